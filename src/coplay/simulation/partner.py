"""What a simulated person does. The same partner plays in process and in the live graph."""

import pkgutil
from typing import Any, NamedTuple, Protocol

import numpy as np

from coplay.study.plan import Game
from coplay.study.streams import Streams
from coplay.tasks.task import State, Task

Population = dict[str, Any]
"""The content of a partners file, from which a task's partners are drawn."""


class Reaction(NamedTuple):
    """The keys that the person changes to, at some moment of the coming step."""

    after_s: float
    human_action: int
    agent_action: int = 0
    """Counts only where people have both axes."""


class Partner(Protocol):
    def begin(self, game: Game, rng: np.random.Generator) -> None:
        """Start afresh. To be resumable, practice must follow from `game.number` alone."""

    def react(self, state: State) -> Reaction:
        """Called at the start of every step."""


class PartnerMaker(Protocol):
    def __call__(
        self, task: Task, rng: np.random.Generator, population: Population | None
    ) -> Partner:
        """Draw one person, from the task's own population unless another is given."""


def draw_partner(streams: Streams, population: Population | None = None) -> Partner:
    task = streams.condition.task
    make: PartnerMaker = pkgutil.resolve_name(task.partner)
    return make(task, streams("partner"), population)
