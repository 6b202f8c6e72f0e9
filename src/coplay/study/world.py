"""What the runner asks of the world, be it the live graph or a simulation.

The person is part of the world: their keys act whenever they are pressed, between agent steps.
"""

from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from coplay.study.forms import Answers, Form
from coplay.study.plan import Game
from coplay.study.records import GameRow, KeyChange
from coplay.tasks.task import State


class Sample(NamedTuple):
    """The end of a step, with the actions that were really in force."""

    state: State
    time_s: float
    agent_action: int
    human_action: int
    human_mean: float


class Trace(NamedTuple):
    """What the world saw during a whole game."""

    keys: list[KeyChange]
    flags: str = ""


class GameVoided(Exception):
    """From `step`: this game does not count, and is played again."""


class LastGameVoided(Exception):
    """From anything that waits between games: the game before is played again."""


class World(Protocol):
    def prepare(self, game: Game) -> None:
        """Begin to get this game ready, and return at once, so that training can go on."""

    def reset(self, game: Game) -> State:
        """Start the game, at rest and with no action in force, and give its first state."""

    def step(self, agent: int | None, human: int | None = None) -> Sample:
        """Play one step. An axis whose action is None is left to the keys."""

    def stop(self) -> Trace:
        """End the game, and hold still."""

    def announce(self, result: GameRow) -> None:
        """Tell the participant the result, which is on disk by now."""

    def hold(self, break_s: float) -> AbstractContextManager[None]:
        """A break that lasts for the `with` block, and for `break_s` at least."""

    def ask(self, form: Form) -> Answers: ...

    def wait_for_operator(self, problem: str) -> None:
        """Report a failed write, and return to try again. Raise it, if nobody is there."""
