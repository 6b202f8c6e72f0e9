"""What a simulated person does. The same partner plays in process and in the live graph."""

import json
import pkgutil
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from coplay.errors import UserError
from coplay.settings import SHIPPED
from coplay.study.plan import Game
from coplay.study.streams import Streams
from coplay.tasks.task import State, Task

MAX_FILE_BYTES = 20_000_000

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


def read_population(path: Path) -> Population:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        population = json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not a partners file, which is JSON: {error}") from error
    if not isinstance(population, dict):
        raise UserError(f"{path} is not a partners file. `coplay fit-partners` writes one.")
    return population


@cache
def shipped_population() -> Population:
    return read_population(SHIPPED / "partners.json")


def population_for(task: Task, given: Population | None) -> Population | None:
    """The population that will really play. None, if the task's partners need no file."""
    if given is None and shipped_population()["partner"] == task.partner:
        return shipped_population()
    return given
