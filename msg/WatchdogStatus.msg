# On /watchdog/status at every tick. It is also the watchdog's heartbeat.
string reason                    # Why the watchdog is sending zeros. Empty while it is not.
float64 worst_gap_s              # The motion node's longest silence while the arm moved.
