# From the motion node to the watchdog, on /watchdog/motion_pulse at every tick.
bool armed
bool moving
