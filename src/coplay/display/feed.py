"""The latest screen and state, put in by the threads that receive them."""

import threading
import time

from coplay.display.keyboard import Actions
from coplay.display.scene import Moment
from coplay.display.screen import Screen
from coplay.tasks.task import State

LONGEST_GUESS_S = 1.0
"""Timers run on for this long after a screen was last sent, and then stand still."""


class Feed:
    """Timers follow the states' stamps, so that they slow down and pause with a replay."""

    def __init__(self) -> None:
        self.has_news = False
        self._lock = threading.Lock()
        self._screen: Screen | None = None
        self._moment = Moment()
        self._stamp_s: float | None = None
        self._received_s = 0.0
        self._received_stamp_s: float | None = None

    def put_screen(self, screen: Screen) -> None:
        with self._lock:
            # A screen that is only sent again stays the same object, and is not drawn again.
            timeless = screen.model_copy(update={"remaining_s": 0})
            if timeless != self._screen:
                self._screen = timeless
            self._moment = self._moment._replace(remaining_s=screen.remaining_s)
            self._received_s, self._received_stamp_s = time.monotonic(), self._stamp_s
            self.has_news = True

    def put_state(self, state: State, actions: Actions, stamp_s: float) -> None:
        with self._lock:
            self._moment = self._moment._replace(state=state, actions=actions)
            self._stamp_s = stamp_s
            self.has_news = True

    def latest(self) -> tuple[Screen | None, Moment]:
        with self._lock:
            self.has_news = False
            if self._stamp_s and self._received_stamp_s not in (None, self._stamp_s):
                elapsed_s = self._stamp_s - self._received_stamp_s
            else:
                elapsed_s = time.monotonic() - self._received_s
            remaining_s = self._moment.remaining_s - min(max(elapsed_s, 0), LONGEST_GUESS_S)
            return self._screen, self._moment._replace(remaining_s=remaining_s)
