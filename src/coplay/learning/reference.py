"""The ceiling for a learning agent: the task's own controller, which is given the dynamics."""

import pkgutil
from collections.abc import Callable

import numpy as np

from coplay.errors import UserError
from coplay.learning.agent import Agent, AgentSettings, Arrays, Experience, Lesson, choice_of
from coplay.tasks.task import State, Task

Controller = Callable[[State], int]
"""From the state at the start of a step to -1, 0 or 1 on the agent's axis."""

ACTIONS = (0, -1, 1)
"""In the order in which a controller breaks ties: doing nothing comes first."""


class ReferenceSettings(AgentSettings):
    """The best controller that could be written for the task. It learns nothing."""

    kind: str = "reference"

    def build(self, task: Task, choice_count: int, seed: int) -> Agent:
        if task.reference is None:
            raise UserError(f"The {task.kind} task names no reference controller")
        if choice_count != 3:
            raise UserError("The reference agent plays one axis; set protocol.players to team")
        return ReferenceAgent(pkgutil.resolve_name(task.reference)(task))


class ReferenceAgent:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    def act(self, state: State, rng: np.random.Generator, training: bool) -> int:
        return choice_of(self._controller(state), 0, choice_count=3)

    def remember(self, experience: Experience, demonstration: bool = False) -> None:
        """It knows all that it ever will."""

    def learn(self, lesson: Lesson) -> dict[str, float]:
        return {}

    def state(self) -> Arrays:
        return {}

    def restore(self, state: Arrays) -> None:
        """It has no state."""
