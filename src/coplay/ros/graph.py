"""The graph's names, and the few habits that its Python nodes share."""

import threading
from collections.abc import Callable
from typing import Any

import rospy
from std_msgs.msg import Empty

HUMAN_ACTION = "/human_action_topic"
AGENT_ACTION = "/agent_action_topic"
SCORE = "/score_topic"
TRAIN = "/train_topic"
STATE = "/ee_state"
MOTION_STATUS = "/motion_status"
SCREEN = "/screen"
KEY_EVENTS = "/key_events"
SESSION_STATUS = "/session_status"

HEARTBEAT_PERIOD_S = 0.05


def publisher(topic: str, message_type: Any, latch: bool = False) -> Any:
    return rospy.Publisher(topic, message_type, queue_size=100, latch=latch, tcp_nodelay=True)


def subscribe(topic: str, message_type: Any, callback: Callable[[Any], None]) -> Any:
    return rospy.Subscriber(topic, message_type, callback, tcp_nodelay=True)


def heartbeat() -> Callable[[], None]:
    """A function that tells the motion node that this node is alive."""
    beats = publisher(f"/heartbeat{rospy.get_name()}", Empty)
    return lambda: publish(beats, Empty())


def start_heartbeat() -> None:
    repeat(heartbeat(), HEARTBEAT_PERIOD_S)


def repeat(action: Callable[[], None], period_s: float) -> None:
    """Like rospy.Timer, but on the monotonic clock, so that setting the time cannot stall it."""
    stopped = threading.Event()
    rospy.on_shutdown(stopped.set)

    def loop() -> None:
        while not stopped.wait(period_s):
            action()

    threading.Thread(target=loop, daemon=True).start()


def publish(topic: Any, message: Any) -> None:
    """Publish, unless the node is shutting down and has closed the topic."""
    try:
        topic.publish(message)
    except rospy.ROSException:
        if not rospy.core.is_shutdown_requested():
            raise


def state_of(message: Any) -> tuple[float, ...]:
    """The task's state in a State message."""
    position, velocity = message.position, message.velocity
    return (position.x, position.y, velocity.x, velocity.y, *message.extra)
