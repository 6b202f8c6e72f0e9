"""What people ask of a running session: the operator by service, the participant by window."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import rospy
from coplay_ros.msg import KeyEvent
from coplay_ros.srv import Text
from std_srvs.srv import Trigger

from coplay.errors import UserError
from coplay.ros import graph
from coplay.study.store import Store, StoreUnwritable

MAX_NOTE_CHARACTERS = 10_000

Pauser = Literal["operator", "focus", "space"]
Response = tuple[bool, str]


class Controls:
    """Requests arrive on ROS's threads and wait here until the game loop looks."""

    def __init__(
        self, folder: Path, halt: Callable[[], None], needs_focus: bool, on_arm: bool
    ) -> None:
        self.pauses: dict[Pauser, str] = {}
        self.void_reason: str | None = None
        self.stop_reason: str | None = None
        self.game_in_play: int | None = None
        self._folder = folder
        self._halt = halt
        self._needs_focus = needs_focus
        self._on_arm = on_arm
        rospy.Service("/pause", Trigger, self._on_pause)
        rospy.Service("/go_on", Trigger, self._on_go_on)
        rospy.Service("/void_game", Text, self._on_void)
        rospy.Service("/void_previous_game", Text, self._on_void_previous)
        rospy.Service("/note", Text, self._on_note)
        rospy.Service("/stop", Trigger, self._on_stop)
        graph.subscribe(graph.KEY_EVENTS, KeyEvent, self._on_key)

    @property
    def pause_in_play(self) -> str | None:
        """On the arm the space bar waits for the game's end, or it would undo any losing game."""
        pauses = self.pauses.copy().items()
        return next((reason for by, reason in pauses if by != "space" or not self._on_arm), None)

    def pause(self, by: Pauser, reason: str) -> None:
        self.pauses[by] = reason
        # From this thread, since the game loop may be training while the arm travels.
        if self.pause_in_play:
            self._halt()

    def stop(self, reason: str) -> None:
        self.stop_reason = self.stop_reason or reason

    def record(self, kind: str, text: str) -> None:
        """A full disk, which is reported by itself, must not stop the report of a fault."""
        with contextlib.suppress(StoreUnwritable), Store(self._folder) as store:
            store.add_event(kind, text)

    def _on_pause(self, _: Any) -> Response:
        self.pause("operator", "Paused by the operator. Run `coplay go` to go on.")
        return True, "Paused."

    def _on_go_on(self, _: Any) -> Response:
        was_paused = [self.pauses.pop(by, None) for by in ("operator", "space")]
        if "focus" in self.pauses:
            return True, "The session goes on when the participant's window is clicked."
        return (True, "Going on.") if any(was_paused) else (False, "The session is not paused.")

    def _on_void(self, request: Any) -> Response:
        if self.game_in_play is not None:
            return self._void(self.game_in_play, request.text)
        with Store(self._folder) as store:
            newest = list(store.games().values())[-1:]
        if newest and newest[0].outcome == "void":
            self._on_note(request)
            earlier = "To void the game before it too, add --previous."
            return True, f"Game {newest[0].game} is void already. Your reason is noted. {earlier}"
        return self._on_void_previous(request)

    def _on_void_previous(self, request: Any) -> Response:
        if self.game_in_play is not None:
            return False, "A game is in play. Void that one first."
        with Store(self._folder) as store:
            if store.finished:
                return False, "The session has finished."
            counted = [game.game for game in store.games().values() if game.outcome != "void"]
        return self._void(counted[-1], request.text) if counted else (False, "No game counts yet.")

    def _void(self, game: int, reason: str) -> Response:
        self.void_reason = f"Voided by the operator: {reason[:MAX_NOTE_CHARACTERS]}"
        return True, f"Game {game} is void, and will be played again."

    def _on_note(self, request: Any) -> Response:
        if not 0 < len(request.text.strip()) <= MAX_NOTE_CHARACTERS:
            return False, f"A note has 1 to {MAX_NOTE_CHARACTERS:,} characters."
        try:
            with Store(self._folder) as store:
                store.add_event("note", request.text)
        except UserError as error:
            return False, str(error)
        return True, "Noted."

    def _on_stop(self, _: Any) -> Response:
        self.stop("Stopped by the operator.")
        self._halt()
        return True, "Stopping."

    def _on_key(self, event: Any) -> None:
        if event.key == "close":
            self.stop("The participant's window was closed.")
        elif event.key == "focus" and event.pressed:
            self.pauses.pop("focus", None)
        elif event.key == "focus" and self._needs_focus:
            self.pause("focus", "Paused: the participant's window lost the focus.")
        elif event.key == "space" and event.pressed and not self.pauses.pop("space", None):
            self.pause("space", "Paused with the space bar.")
