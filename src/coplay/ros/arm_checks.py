"""The doctor's checks of a running arm. They only listen."""

import itertools
import time
from typing import Any

import rosgraph
import rospy
from coplay_ros.msg import MotionStatus
from sensor_msgs.msg import JointState

from coplay.errors import UserError
from coplay.ros import graph
from coplay.ros.operator import join_graph

LISTEN_S = 1.5
LOWEST_RATE_HZ = 110
HIGHEST_RATE_HZ = 140


def is_published(topic: str) -> bool:
    if not rosgraph.is_master_online():
        return False
    return topic in dict(rosgraph.Master("/coplay").getPublishedTopics(""))


def check_state_rate() -> str:
    join_graph()
    arrivals_s: list[float] = []

    def note(message: Any) -> None:
        if "elbow_joint" in message.name:  # Not a gripper's, on the same topic.
            arrivals_s.append(time.monotonic())

    subscriber = graph.subscribe("/joint_states", JointState, note)
    time.sleep(LISTEN_S)
    subscriber.unregister()
    gaps_s = [later - earlier for earlier, later in itertools.pairwise(arrivals_s)]
    rate_hz = len(gaps_s) / sum(gaps_s) if gaps_s else 0.0
    if not LOWEST_RATE_HZ <= rate_hz <= HIGHEST_RATE_HZ:
        raise UserError(
            f"/joint_states comes at {rate_hz:.0f} Hz, not 125. Run one driver, give the arm a "
            "wired link of its own, and close other programs."
        )
    return f"{rate_hz:.0f} Hz, with at most {max(gaps_s) * 1e3:.0f} ms between two states."


def check_pose() -> str:
    join_graph()
    try:
        status = rospy.wait_for_message(graph.MOTION_STATUS, MotionStatus, LISTEN_S)
    except rospy.ROSException as error:
        raise UserError("The motion node is not running. Launch with robot:=external.") from error
    if status.mode == MotionStatus.FAULT:
        raise UserError(f"Fault: {status.reason}. Mend that, then run `coplay arm`.")
    if status.mode == MotionStatus.DISARMED and status.reason:
        raise UserError(f"The arm cannot be armed: {status.reason}")
    return (
        "It can be armed where it is." if status.mode == MotionStatus.DISARMED else "It is armed."
    )
