"""Every wait of the game loop, and what may cut it short."""

import math
import time
from collections.abc import Callable

from coplay.ros.controls import Controls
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
    def __init__(self, controls: Controls, readiness: Readiness, stage: Stage) -> None:
        self._controls, self._readiness, self._stage = controls, readiness, stage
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
        self.check_stop()
        if reason := self._controls.void_reason:
            self._controls.void_reason = None
            raise LastGameVoided(reason)

    def check_before_play(self) -> None:
        self.check_between_games()
        if problem := self._readiness.problem_before_play or self.pause_reason:
            raise Interrupted(problem)

    @property
    def pause_reason(self) -> str | None:
        return next(iter(list(self._controls.pauses.values())), None)

    def until_clear(self, check: Callable[[], None]) -> None:
        """Show the participant a pause, and the operator its cause, for as long as it lasts."""
        starting = self._stage.screen.stage == "waiting"
        quiet_until_s = time.monotonic() + QUIET_START_S * starting

        def clear() -> bool:
            not_ready = self._readiness.problem_before_play
            problem = not_ready or self.pause_reason
            if problem and not (not_ready and time.monotonic() < quiet_until_s):
                self._report(problem)
                by = "operator" if not_ready else min(self._controls.pauses, default="operator")
                if self._stage.screen.paused_by != by and not (starting and not_ready):
                    self._stage.show("paused", paused_by=by)
            return problem is None

        try:
            self.until(check, done=clear)
        finally:
            self.problem = None

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            print(f"coplay: {problem}", flush=True)
            self._controls.record("fault" if problem.startswith("Fault") else "pause", problem)
