"""A scripted person at the maze: they see late and roughly, and now and then look away.

No logs of people playing the maze exist, so nothing here is fitted. The ranges are assumptions.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from coplay.errors import UserError
from coplay.simulation.partner import Population, Reaction
from coplay.study.plan import Game
from coplay.tasks.maze import Maze
from coplay.tasks.maze_steering import Style, aims_on, misjudge, steer
from coplay.tasks.task import State, Task


@dataclass(frozen=True)
class Traits:
    delay_s: float
    """From seeing the ball to moving a finger."""
    position_noise: float
    velocity_noise: float
    tilt_noise_rad: float
    lapses: float
    """The share of steps in which the keys stay as they were, whatever the ball does."""
    style: Style

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        """One skill lies behind all the traits, and each departs from it a little."""
        skill = rng.uniform()

        def between(novice: float, expert: float) -> float:
            return novice + (expert - novice) * (0.7 * skill + 0.3 * rng.uniform())

        delay_s = between(0.40, 0.18)
        return cls(
            delay_s=delay_s,
            position_noise=between(10, 3),
            velocity_noise=between(0.35, 0.1),
            tilt_noise_rad=between(0.08, 0.03),
            lapses=between(0.25, 0.05),
            style=Style(
                speed=rng.uniform(1.0, 1.6),
                response_frames=rng.uniform(40, 55),
                foresight_frames=between(0.3, 1.0) * delay_s / Maze.tick_s,
                slack_rad=rng.uniform(0.06, 0.09),
            ),
        )


class MazePartner:
    """Steers on both axes. The world takes the second only where people have it."""

    def __init__(self, task: Maze, traits: Traits) -> None:
        self.traits = traits
        self._aims = aims_on(task.layout)
        self._style = tuple(traits.style)  # numba takes a plain tuple much faster.
        steps_late, self._after_s = divmod(traits.delay_s, task.step_s)
        self._seen: deque[State] = deque(maxlen=int(steps_late) + 1)

    def begin(self, game: Game, rng: np.random.Generator) -> None:
        self._chances = self._draw_chances(rng)
        self._seen.clear()
        self._keys = Reaction(self._after_s, 0, 0)

    def react(self, state: State) -> Reaction:
        self._seen.append(state)
        errors, lapse = next(self._chances)
        if len(self._seen) == self._seen.maxlen and not lapse:
            agent, human = steer(misjudge(self._seen[0], errors), self._aims, self._style)
            self._keys = Reaction(self._after_s, human, agent)
        return self._keys

    def _draw_chances(self, rng: np.random.Generator) -> Iterator[tuple[NDArray[np.float64], bool]]:
        """For each step, the errors of judgement and whether it is a lapse. Drawn in batches."""
        traits, batch = self.traits, 64
        spreads = np.repeat(
            [traits.position_noise, traits.velocity_noise, traits.tilt_noise_rad], 2
        )
        while True:
            errors = rng.standard_normal((batch, 6)) * spreads
            yield from zip(errors, (rng.random(batch) < traits.lapses).tolist(), strict=True)


def make_partner(
    task: Task, rng: np.random.Generator, population: Population | None
) -> MazePartner:
    assert isinstance(task, Maze)
    if population is not None:
        raise UserError("The maze's partners are scripted, and take no partners file")
    return MazePartner(task, Traits.draw(rng))
