# The measured state of the task, on /ee_state at every tick.
Header header
geometry_msgs/Point position     # For the arm: the flange in base_link, in metres.
geometry_msgs/Vector3 velocity
float64[] extra                  # A task's further state. Empty for the arm.
int8 human_action                # The actions really in force: -1, 0 or 1.
int8 agent_action
bool playing
