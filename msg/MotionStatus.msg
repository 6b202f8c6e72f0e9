# On /motion_status: latched, at each change and at 10 Hz.
string DISARMED=disarmed
string HOLD=hold
string RESET=reset
string PLAY=play
string FAULT=fault

Header header
string mode
string reason                    # In a fault, its cause. While disarmed, what /arm would refuse.
uint32 fault_count               # Rises with each latch. A respawned node starts again at 0.
float64 speed_scaling            # The pendant's speed slider, 0 to 1.
float64 lowest_speed_scaling     # Since the last game began. Below 1, that game was slowed.
float64 period_p99_s             # The control period, since the node started.
float64 period_max_s
string[] peers                   # The watched streams, with the longest silence of each while
float64[] worst_gaps_s           # the arm moved, and the silence that would latch.
float64[] gap_limits_s
