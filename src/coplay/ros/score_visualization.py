"""/score_visualization: the participant's window."""

import contextlib
import json
import sys
import threading
import time

import rospy
from coplay_ros import msg, srv

from coplay.display.keyboard import FOCUS, Actions
from coplay.display.screen import Screen
from coplay.display.window import Window
from coplay.errors import UserError
from coplay.ros import graph
from coplay.study.forms import Answers

ANSWER = "/answer"
FLUSH_S = 0.2
"""rospy sends from other threads, and drops what they still hold when it shuts down."""


class Node(rospy.SubscribeListener):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._window = Window(self._publish_key, self._send_answers)
        self._subscribed = threading.Event()
        rospy.init_node("score_visualization")
        self._keys = rospy.Publisher(
            graph.KEY_EVENTS, msg.KeyEvent, self, tcp_nodelay=True, queue_size=100
        )
        graph.subscribe(graph.SCREEN, msg.Screen, self._on_screen)
        graph.subscribe(graph.STATE, msg.State, self._on_state)

    def run(self) -> None:
        beat, beat_at_s = graph.heartbeat(), 0.0
        while not (rospy.is_shutdown() or self._window.closed):
            self._window.step()
            if self._subscribed.is_set():
                self._subscribed.clear()
                self._publish_key(FOCUS, self._window.focused)
            if time.monotonic() >= beat_at_s:
                beat_at_s = time.monotonic() + graph.HEARTBEAT_PERIOD_S
                beat()
        self._window.close()
        if self._window.closed:
            time.sleep(FLUSH_S)

    def peer_subscribe(self, topic_name: str, topic_publish: object, peer_publish: object) -> None:
        # Answered by the drawing loop, so that an old value cannot overtake a change.
        self._subscribed.set()

    def _on_screen(self, message: msg.Screen) -> None:
        self._window.feed.put_screen(Screen.model_validate_json(message.json))

    def _on_state(self, message: msg.State) -> None:
        actions = Actions(message.human_action, message.agent_action)
        self._window.feed.put_state(graph.state_of(message), actions, message.header.stamp.to_sec())

    def _publish_key(self, key: str, pressed: bool) -> None:
        event = msg.KeyEvent(key=key, pressed=pressed)
        event.header.stamp = rospy.Time.now()
        graph.publish(self._keys, event)

    def _send_answers(self, serial: int, answers: Answers) -> None:
        def call() -> None:
            # In a replay nobody serves it. In a session, the window sends them again.
            with contextlib.suppress(rospy.ROSException, rospy.ServiceException, OSError):
                text = json.dumps({"serial": serial, "answers": answers})
                rospy.ServiceProxy(ANSWER, srv.Text)(text)

        threading.Thread(target=call, daemon=True).start()


def main() -> None:
    try:
        with contextlib.suppress(KeyboardInterrupt):
            Node().run()
    except UserError as error:
        sys.exit(str(error))
