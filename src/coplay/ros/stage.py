"""The game loop's end of the participant's window: what it shows, and the answers it sends back."""

import json
import threading
import time
from typing import Any

import rospy
from coplay_ros.msg import Screen as ScreenMessage
from coplay_ros.srv import Text
from std_msgs.msg import Header

from coplay.display.screen import Screen
from coplay.display.screen import Stage as StageName
from coplay.ros import graph
from coplay.study.forms import MAX_ANSWER_CHARACTERS, Answers

RESEND_PERIOD_S = 0.5


class Stage:
    def __init__(self, first: Screen) -> None:
        self.screen = first
        self.answers: Answers | None = None
        self._ends_s = 0.0
        self._lock = threading.RLock()
        self._topic = graph.publisher(graph.SCREEN, ScreenMessage, latch=True)
        self._send()
        # So that a bag can be played from any point, and a timer cannot drift.
        graph.repeat(self._send, RESEND_PERIOD_S)
        rospy.Service("/answer", Text, self._on_answer)

    def reaches(self, node: str) -> bool:
        return bool(self._topic.impl.has_connection(node))

    def show(
        self, stage: StageName, duration_s: float = 0, elapsed_s: float = 0, **fields: Any
    ) -> None:
        """Fields that are not given stay as they were, but for those of a single stage."""
        with self._lock:
            self.answers = None
            self._ends_s = time.monotonic() + duration_s - elapsed_s
            changes = {"stage": stage, "serial": self.screen.serial + 1, "duration_s": duration_s}
            self.screen = self.screen.model_copy(
                update={"form": None, "paused_by": None} | changes | fields
            )
            self._send()

    def amend(self, **fields: Any) -> None:
        with self._lock:
            self.screen = self.screen.model_copy(update=fields)
            self._send()

    def _send(self) -> None:
        with self._lock:
            remaining_s = max(0.0, self._ends_s - time.monotonic())
            screen = self.screen.model_copy(update={"remaining_s": remaining_s})
            header = Header(stamp=rospy.Time.now())
            graph.publish(self._topic, ScreenMessage(header, screen.model_dump_json()))

    def _on_answer(self, request: Any) -> tuple[bool, str]:
        reply = json.loads(request.text)
        with self._lock:
            form = self.screen.form
            if form is None or reply["serial"] != self.screen.serial:
                return False, "That form is no longer shown."
            given = (reply["answers"].get(item.id) for item in form.items)
            self.answers = {
                item.id: answer and str(answer)[:MAX_ANSWER_CHARACTERS]
                for item, answer in zip(form.items, given, strict=True)
            }
        return True, ""
