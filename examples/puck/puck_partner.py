"""A simulated person, who lets go when the puck looks set to glide on to the spot."""

import numpy as np
from puck import DRAG_PER_S

from coplay.simulation.partner import Population, Reaction
from coplay.study.plan import Game
from coplay.tasks.task import State, Task


class PuckPartner:
    def __init__(self, task: Task, rng: np.random.Generator, population: Population | None) -> None:
        self._delay_s = rng.uniform(0.1, 0.19)
        self._noise_m = rng.uniform(0.03, 0.1)

    def begin(self, game: Game, rng: np.random.Generator) -> None:
        self._rng = rng

    def react(self, state: State) -> Reaction:
        x, y, vx, vy = state
        return Reaction(self._delay_s, human_action=self._key(y, vy), agent_action=self._key(x, vx))

    def _key(self, position: float, velocity: float) -> int:
        stops_at_m = position + velocity / DRAG_PER_S + self._rng.normal(0, self._noise_m)
        return int(stops_at_m < -0.1) - int(stops_at_m > 0.1)
