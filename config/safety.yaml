# The lab's limits, which no study can change. docs/safety.md explains them.

# The longest silences while the arm moves. A process that dies is noticed at once, so these
# only catch one that freezes.
motion_timeout_s: 0.1
joint_state_timeout_s: 0.1
watchdog_timeout_s: 0.5
heartbeat_timeout_s: 2.0
# Takes the place of the first three while the arm holds still.
holding_timeout_s: 2.0

speed_cap_m_s: 0.25       # A study that asks for more on an axis cannot be armed.
reset_speed_m_s: 0.2
reset_grace_s: 2.0        # How much longer than an unhindered reset one may take.
arming_margin_m: 0.05     # How far from the workspace and its height the arm may be armed.
stray_margin_m: 0.01      # How far from them it may stray in a game before it latches.
min_singular_value: 0.04  # Of the Jacobian. The thesis's far corner has 0.08.
