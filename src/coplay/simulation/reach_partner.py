"""A person at the reach game, drawn from a population that was fitted to real ones."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from coplay.simulation.partner import Population, Reaction, shipped_population
from coplay.simulation.reach_habits import (
    GLANCE_S,
    HOLD,
    MOMENT_S,
    MOMENTS,
    SIGHT_SIZE,
    Eyes,
    Habits,
    Hand,
    other_keys,
    practice,
)
from coplay.study.plan import Game
from coplay.tasks.reach import Reach
from coplay.tasks.task import State, Task

NOVELTY = 0.4
"""How far a drawn person departs from a fitted one, as a share of the population's spread."""

Floats = NDArray[np.float64]


class ReachPartner:
    def __init__(self, task: Reach, habits: Habits, traits: Floats) -> None:
        self._task = task
        self._last_game = habits.last_game
        self._traits = traits
        self._eyes = Eyes(task)
        first, self._second, self._head = (np.array(layer.weights) for layer in habits.layers)
        self._from_sight = first[:, :SIGHT_SIZE].copy()
        self._from_person = first[:, SIGHT_SIZE:]
        self._biases = [np.array(layer.biases) for layer in habits.layers]

    def begin(self, game: Game, rng: np.random.Generator) -> None:
        practised = practice(min(game.number, self._last_game), alone=game.players == "person")
        self._mindset = self._biases[0] + self._from_person @ np.r_[practised, self._traits]
        self._whims = self._draw_whims(rng)
        self._hand = Hand()
        self._now_s = 0.0

    def react(self, state: State) -> Reaction:
        step_s, began_s = self._task.step_s, self._now_s
        self._now_s += step_s
        hand, glanced_s = self._hand, 0.0
        while True:
            ahead, sight = self._eyes(state, hand, began_s + glanced_s)
            choice, lateness = self._choose(sight)
            if choice != HOLD:
                other, moment = divmod(choice, MOMENTS)
                after_s = glanced_s + (moment + lateness) * MOMENT_S
                if after_s < step_s:
                    key = other_keys(hand.key, ahead)[other]
                    self._hand = Hand(key, began_s + after_s, hand.key)
                    return Reaction(after_s, key)
            glanced_s += GLANCE_S
            if glanced_s >= step_s:
                return Reaction(0.0, hand.key)
            state = self._a_glance_later(state)

    def _choose(self, sight: tuple[float, ...]) -> tuple[int, float]:
        whim, lateness = next(self._whims)
        hidden = np.tanh(self._from_sight.dot(sight) + self._mindset)
        hidden = np.tanh(self._second.dot(hidden) + self._biases[1])
        return int((self._head.dot(hidden) + whim).argmax()), lateness

    def _draw_whims(self, rng: np.random.Generator) -> Iterator[tuple[Floats, float]]:
        """The best choice after Gumbel noise is a draw from the odds. Batches are quicker."""
        while True:
            whims = rng.gumbel(size=(32, HOLD + 1)) + self._biases[2]
            yield from zip(whims, rng.random(len(whims)).tolist(), strict=True)

    def _a_glance_later(self, state: State) -> State:
        """People keep watching through an agent's step that is longer than a glance."""
        x, y, vx, vy = state
        gain_m_s = self._hand.key * self._task.human_acceleration_m_s2 * GLANCE_S
        return x + vx * GLANCE_S, y + (vy + gain_m_s / 2) * GLANCE_S, vx, vy + gain_m_s


def make_partner(
    task: Task, rng: np.random.Generator, population: Population | None
) -> ReachPartner:
    assert isinstance(task, Reach)
    habits = Habits.of(shipped_population() if population is None else population)
    return ReachPartner(task, habits, _draw_traits(np.array(habits.traits), rng))


def _draw_traits(people: Floats, rng: np.random.Generator) -> Floats:
    """Someone like one of the people, in a way that keeps their mean and covariance."""
    mean = people.mean(axis=0)
    deviations = people - mean
    model = deviations[rng.integers(len(people))]
    novel = rng.standard_normal(len(people)) @ deviations / math.sqrt(len(people))
    traits: Floats = mean + math.sqrt(1 - NOVELTY**2) * model + NOVELTY * novel
    return traits
