"""Every wait of the game loop, and what may cut it short."""

import math
import time
from collections.abc import Callable

from coplay.ros.controls import Controls, Pauser
from coplay.ros.readiness import Readiness
from coplay.ros.stage import Stage
from coplay.study.world import LastGameVoided

POLL_S = 0.01
QUIET_START_S = 5.0
"""Nodes that are still starting are not worth a message."""


class SessionStopped(Exception):
    """The session ends here, and can be resumed."""


class Interrupted(Exception):
    """Something stands in the way of play."""


class Waiter:
    def __init__(
        self, controls: Controls, readiness: Readiness, stage: Stage, real_arm: bool
    ) -> None:
        self._controls, self._readiness, self._stage = controls, readiness, stage
        self._real_arm = real_arm
        self.problem: str | None = None
        """What the session is held up by, for the operator."""

    def until(
        self,
        check: Callable[[], None],
        deadline_s: float = math.inf,
        done: Callable[[], object] = bool,
    ) -> None:
        """Wait for a monotonic deadline, or for `done`, unless `check` raises first."""
        check()
        while not done() and (left_s := deadline_s - time.monotonic()) > 0:
            time.sleep(min(left_s, POLL_S))
            check()

    def check_stop(self) -> None:
        if self._controls.stop_reason:
            raise SessionStopped(self._controls.stop_reason)

    def check_between_games(self) -> None:
        if reason := self._controls.void_reason:
            self._controls.void_reason = None
            print(f"coplay: the last game is played again. {reason}", flush=True)
            raise LastGameVoided(reason)
        self.check_stop()

    def check_before_play(self) -> None:
        self.check_between_games()
        if self._readiness.problem_before_play or self._controls.pauses:
            raise Interrupted

    def until_clear(self, check: Callable[[], None]) -> None:
        """Show the participant a pause, and the operator its cause, for as long as it lasts."""
        controls, starting = self._controls, self._stage.screen.stage == "waiting"
        quiet_until_s = time.monotonic() + QUIET_START_S * starting
        ends_by_itself = self._readiness.problem_before_play or controls.pauses
        if self._real_arm and not starting and ends_by_itself and not self._readiness.needs_arming:
            # Someone may have leant in meanwhile, so only the operator lets a real arm go on.
            controls.pauses.setdefault("operator", "When it is safe, run `coplay go`.")

        def clear() -> bool:
            if problem := self._readiness.problem_before_play:
                if time.monotonic() >= quiet_until_s:
                    self.show_pause(problem, "operator")
            elif pauses := controls.pauses.copy():
                self.show_pause(" ".join(pauses.values()), min(pauses))
            else:
                return True
            return False

        try:
            self.until(check, done=clear)
        finally:
            self.problem = None

    def show_pause(self, problem: str, by: Pauser) -> None:
        if (self._stage.screen.stage, self._stage.screen.paused_by) != ("paused", by):
            self._stage.show("paused", paused_by=by)
        if problem != self.problem:
            self.problem = problem
            print(f"coplay: {problem}", flush=True)
            self._controls.record("fault" if problem.startswith("Fault") else "pause", problem)
