"""All that the runner asks of an agent. Any algorithm that does this much can play."""

from abc import abstractmethod
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from coplay.settings import Settings
from coplay.tasks.task import State, Task

Arrays = dict[str, NDArray[Any]]

BUILT_IN_AGENTS = {
    "sac": "coplay.learning.settings:SacSettings",
    "adaptive": "coplay.learning.adaptive:AdaptiveSettings",
    "reference": "coplay.learning.reference:ReferenceSettings",
}


def actions_of(choice: int, choice_count: int) -> tuple[int, int | None]:
    """An agent's choice as its own axis's action and, if it has nine choices, the other's."""
    return choice % 3 - 1, choice // 3 - 1 if choice_count == 9 else None


def choice_of(agent_action: int, human_action: int, choice_count: int) -> int:
    return agent_action + 1 + (3 * (human_action + 1) if choice_count == 9 else 0)


class Experience(NamedTuple):
    """Consecutive steps of training games, one row each, in the task's own units."""

    states: NDArray[np.float64]
    choices: NDArray[np.int64]
    human_means: NDArray[np.float64]
    """The person's action, averaged over the step."""
    rewards: NDArray[np.float64]
    next_states: NDArray[np.float64]
    won: NDArray[np.bool_]
    timed_out: NDArray[np.bool_]


class Lesson(NamedTuple):
    """One request to train."""

    updates: int
    rng: np.random.Generator
    demonstration_share: float = 0.0


class Agent(Protocol):
    """To resume, the runner builds an agent anew, has it `remember` every training game so far,
    and calls `restore`. It must then do exactly what the first would have done, so all chance
    comes from the generators that it is handed."""

    def act(self, state: State, rng: np.random.Generator, training: bool) -> int:
        """Choose 0, 1 or 2, for an action of -1, 0 or +1. See `actions_of` for both axes.

        Each game has one generator of its own, so another `rng` means that a new game has begun.
        """

    def remember(self, experience: Experience, demonstration: bool = False) -> None: ...

    def learn(self, lesson: Lesson) -> dict[str, float]:
        """Train, and give any of `critic_loss`, `actor_loss`, `entropy_nats` and `temperature`."""

    def state(self) -> Arrays:
        """All that `learn` changes."""

    def restore(self, state: Arrays) -> None: ...


class AgentSettings(Settings):
    kind: str
    """`sac`, `adaptive`, `reference`, or your own as `module:Class`."""

    @abstractmethod
    def build(self, task: Task, choice_count: int, seed: int) -> Agent: ...
