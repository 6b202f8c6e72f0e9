"""/teleop_keyboard: from the window's keys, or a terminal's, to the person's actions."""

import os
import re
import select
import sys
import termios
import threading
import tty

import rospy
from coplay_ros import msg
from geometry_msgs.msg import Twist

from coplay.display.keyboard import Actions, Keyboard
from coplay.display.screen import Screen
from coplay.ros import graph

TERMINAL_KEY = re.compile(r"\x1b[\[O][0-9;]*(?P<final>.)|.", re.DOTALL)
TERMINAL_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}


class Node:
    def __init__(self) -> None:
        self._keyboard = Keyboard()
        self._lock = threading.Lock()
        self._actions = graph.publisher(graph.HUMAN_ACTION, Twist)
        graph.subscribe(graph.SCREEN, msg.Screen, self._on_screen)
        graph.subscribe(graph.KEY_EVENTS, msg.KeyEvent, self._on_key)

    def read_terminal(self) -> None:
        terminal = sys.stdin.fileno()
        settings = termios.tcgetattr(terminal)
        try:
            tty.setcbreak(terminal)
            print("Play with the task's keys, here or in the window. Ctrl-C ends.", flush=True)
            while not rospy.is_shutdown():
                if select.select([terminal], [], [], 0.1)[0]:
                    if not (typed := os.read(terminal, 1024)):
                        return
                    self._on_typed(typed.decode(errors="replace"))
        finally:
            termios.tcsetattr(terminal, termios.TCSADRAIN, settings)

    def _on_typed(self, typed: str) -> None:
        for key in TERMINAL_KEY.finditer(typed):
            with self._lock:
                self._publish(self._keyboard.tap(TERMINAL_ARROWS.get(key["final"], key[0].lower())))

    def _on_screen(self, message: msg.Screen) -> None:
        screen = Screen.model_validate_json(message.json)
        with self._lock:
            self._publish(self._keyboard.follow(screen))

    def _on_key(self, event: msg.KeyEvent) -> None:
        with self._lock:
            self._publish(self._keyboard.handle(event.key, event.pressed))

    def _publish(self, actions: Actions | None) -> None:
        if actions is not None:
            twist = Twist()
            twist.linear.x, twist.linear.y = actions
            graph.publish(self._actions, twist)


def main() -> None:
    rospy.init_node("teleop_keyboard")
    node = Node()
    graph.start_heartbeat()
    if rospy.get_param("~terminal", True) and sys.stdin.isatty():
        node.read_terminal()
    else:
        rospy.spin()
