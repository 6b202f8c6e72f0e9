"""A noisy, delayed person for the reach game."""

import numpy as np

from coplay.simulation.partner import Population, Reaction
from coplay.study.plan import Game
from coplay.tasks.reach import Reach
from coplay.tasks.task import State


class ReachPartner:
    def __init__(self, task: Reach, rng: np.random.Generator) -> None:
        self._task = task
        self._delay_s = rng.uniform(0.1, 0.19)
        self._noise_m = rng.uniform(0.006, 0.014)

    def begin(self, game: Game, rng: np.random.Generator) -> None:
        self._rng = rng

    def react(self, state: State) -> Reaction:
        _, y, _, vy = state
        braking_m = vy * abs(vy) / (2 * self._task.human_acceleration_m_s2)
        miss_m = self._task.goal[1] - y - braking_m - vy * self._delay_s
        miss_m += self._rng.normal(0, self._noise_m)
        return Reaction(self._delay_s, 1 if miss_m > 0 else -1)


def make_partner(
    task: Reach, rng: np.random.Generator, population: Population | None
) -> ReachPartner:
    return ReachPartner(task, rng)
