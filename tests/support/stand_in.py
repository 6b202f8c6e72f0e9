"""Stands in for a node: `python -m tests.support.stand_in NAME`.

It beats that node's heartbeat, and publishes each line of its input: TOPIC REPEAT VALUE...
"""

import socketserver
import sys

import rospy
from coplay_ros.msg import State
from genpy.dynamic import generate_dynamic
from geometry_msgs.msg import Twist, Vector3
from std_msgs.msg import Bool, Empty, Float64, Float64MultiArray

IDLE_CALLER_S = 0.5
SAFETY_MODE = "ur_dashboard_msgs/SafetyMode"
SafetyMode = generate_dynamic(SAFETY_MODE, "uint8 NORMAL=1\nuint8 mode")[SAFETY_MODE]

TOPICS = {
    "rl_control": {
        "/agent_action_topic": (Float64, Float64),
        "/train_topic": (Bool, lambda flag: Bool(bool(flag))),
    },
    "teleop_keyboard": {"/human_action_topic": (Twist, lambda x: Twist(linear=Vector3(x, 0, 0)))},
    "stranger": {
        "/joint_group_vel_controller/command": (
            Float64MultiArray,
            lambda *values: Float64MultiArray(data=values),
        ),
        "/speed_scaling_factor": (Float64, Float64),
        "/ur_hardware_interface/safety_mode": (SafetyMode, lambda mode: SafetyMode(int(mode))),
    },
}
TOPICS["both_players"] = TOPICS["rl_control"] | TOPICS["teleop_keyboard"]


def main(name):
    # rospy's server hangs up on an idle caller after 60 s. No test lasts that long, so hasten it.
    socketserver.StreamRequestHandler.timeout = IDLE_CALLER_S
    rospy.init_node(name, disable_rosout=True)
    topics = TOPICS.get(name, {})
    publishers = {
        topic: rospy.Publisher(topic, kind, queue_size=10_000)
        for topic, (kind, _) in topics.items()
    }
    if name == "recorder":
        rospy.Subscriber("/ee_state", State)
    heartbeat = rospy.Publisher(f"/heartbeat/{name}", Empty, queue_size=1)
    rospy.Timer(rospy.Duration(0.05), lambda _: heartbeat.publish())
    for line in sys.stdin:
        topic, repeat, *values = line.split()
        while not publishers[topic].get_num_connections():
            rospy.sleep(0.01)
        for _ in range(int(repeat)):
            publishers[topic].publish(topics[topic][1](*map(float, values)))


if __name__ == "__main__":
    main(sys.argv[1])
