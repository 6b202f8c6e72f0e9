"""From a task's units to what a network sees. It is saved with the weights that expect it."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coplay.learning.agent import Arrays
from coplay.tasks.task import Task


class Scaling(NamedTuple):
    centre: NDArray[np.float64]
    half_range: NDArray[np.float64]

    @classmethod
    def to_unit_range(cls, task: Task) -> Self:
        low, high = np.array(task.bounds)
        return cls((high + low) / 2, (high - low) / 2)

    @classmethod
    def none(cls, task: Task) -> Self:
        return cls(np.zeros(len(task.state_names)), np.ones(len(task.state_names)))

    @classmethod
    def from_state(cls, state: Arrays) -> Self:
        return cls(state["scaling.centre"], state["scaling.half_range"])

    def state(self) -> Arrays:
        return {"scaling.centre": self.centre, "scaling.half_range": self.half_range}

    def __call__(self, states: ArrayLike) -> NDArray[np.float64]:
        scaled: NDArray[np.float64] = (np.asarray(states) - self.centre) / self.half_range
        return scaled
