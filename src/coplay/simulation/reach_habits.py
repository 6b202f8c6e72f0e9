"""The model of how people play the reach game: what they see, and what they may do about it.

At each glance, a small network gives the odds of holding the key, or of changing to either other
key in each quarter of the time until the next glance. A few numbers, the traits, tell people apart.
`coplay.analysis.partner_fit` fits the network and the traits; `reach_partner` plays them.
"""

import math
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, ValidationError, model_validator

from coplay.errors import UserError
from coplay.settings import Settings
from coplay.simulation.partner import Population
from coplay.tasks.reach import Reach
from coplay.tasks.task import State

GLANCE_S = 0.2
MOMENTS = 4
MOMENT_S = GLANCE_S / MOMENTS
HOLD = 2 * MOMENTS
"""The last choice. Each one before it is one of the two other keys, at one of the moments."""
SIGHT_SIZE = 11
PRACTICE_SIZE = 3


class Hand(NamedTuple):
    """The key in force, since when, and the one before it."""

    key: int = 0
    since_s: float = 0.0
    earlier_key: int = 0


class Eyes:
    """Turns a state into the network's input, in terms that carry over to other settings."""

    def __init__(self, task: Reach) -> None:
        self._goal_x_m, self._goal_y_m = task.goal_m
        self._acceleration_m_s2 = task.human_acceleration_m_s2

    def __call__(self, state: State, hand: Hand, now_s: float) -> tuple[int, tuple[float, ...]]:
        """Which way is ahead, and the sight. Ahead is where the key pushes, or else the goal."""
        x, y, vx, vy = state
        key, since_s, earlier_key = hand
        ahead = key or (1 if y < self._goal_y_m else -1)
        # In units of the key's own strength, the same timing is right at any acceleration.
        past_goal_s2 = ahead * (y - self._goal_y_m) / self._acceleration_m_s2
        to_stop_s = ahead * vy / self._acceleration_m_s2
        overshoot_s2 = past_goal_s2 + to_stop_s * abs(to_stop_s) / 2
        agent_off_m = x - self._goal_x_m
        held_s = now_s - since_s
        return ahead, (
            math.asinh(8 * past_goal_s2),
            math.asinh(3 * to_stop_s),
            math.asinh(8 * overshoot_s2),
            math.asinh(50 * abs(agent_off_m)) - 1,
            10 * vx if agent_off_m > 0 else -10 * vx,
            math.log(held_s + 0.1),
            ahead,
            key == 0,
            key == earlier_key,  # Only before the game's first key.
            earlier_key * ahead,
            math.exp(-now_s / 2),
        )


def practice(game_number: int, alone: bool) -> tuple[float, ...]:
    """The input that stays the same through a game."""
    played = math.log(game_number)
    return (1.0, played - 1, 0.0) if alone else (0.0, 0.0, (played - 3.5) / 2)


def other_keys(key: int, ahead: int) -> tuple[int, int]:
    return -ahead, 0 if key else ahead


class Layer(Settings):
    weights: tuple[tuple[float, ...], ...]
    biases: tuple[float, ...]


class Habits(Settings):
    """A partners file for the reach game."""

    format: Literal[1]
    partner: Literal["coplay.simulation.reach_partner:make_partner"]
    source: str
    """What it was fitted to, and whose data that is."""
    last_game: int = Field(ge=1)
    """The most games that anyone played. Practice is not extrapolated beyond it."""
    traits: tuple[tuple[float, ...], ...] = Field(min_length=1)
    """A row for each person."""
    layers: tuple[Layer, Layer, Layer]
    """From sight, practice and traits to the choices' log odds, with tanh between."""

    @classmethod
    def of(cls, population: Population) -> Self:
        try:
            return cls.model_validate(population)
        except ValidationError as error:
            problem = error.errors()[0]
            raise UserError(
                "The partners file is not one that this release of `coplay fit-partners` writes: "
                f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
            ) from error

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        inputs = SIGHT_SIZE + PRACTICE_SIZE + np.shape(self.traits)[1]
        for layer in self.layers:
            if np.shape(layer.weights) != (len(layer.biases), inputs):
                raise ValueError("the layers do not fit each other")
            inputs = len(layer.biases)
        if inputs != HOLD + 1:
            raise ValueError(f"the last layer must have {HOLD + 1} outputs")
        return self
