"""Short games played in the fitted models, thousands at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coplay.learning.adaptive import AdaptiveSettings
from coplay.learning.adaptive_partner import PartnerModel
from coplay.learning.adaptive_plant import Column, PlantModel, Table
from coplay.learning.agent import Experience
from coplay.tasks.task import Task

GAME_STEPS = 10
_RANDOM_CHOICES = 0.3
_NEAR_GOAL_STARTS = 0.6
_START_JITTER = 0.02  # Of the range.

Choices = NDArray[np.int64]


class Games(NamedTuple):
    """Each array is indexed by step, then by game. The agent sees `states` and `next_states`, in
    which the lag is allowed for. The rules judge `reached`."""

    states: Table
    choices: Choices
    at_random: NDArray[np.bool_]
    next_states: Table
    reached: Table
    won: NDArray[np.bool_]


class Imagination:
    """The plant and the partner, as the steps played so far show them."""

    def __init__(
        self, settings: AdaptiveSettings, task: Task, choice_count: int, played: Experience
    ) -> None:
        self._settings, self._task, self._choice_count = settings, task, choice_count
        self._visited = played.states
        actions, earlier = actions_in(played)
        both = np.hstack([actions, earlier])
        self.plant = PlantModel.fit(task, played.states, both, played.next_states)
        watched = self.plant.moved_by_person()
        self._left_to_person = watched & task.separate_axes & (choice_count == 3)
        partner = PartnerModel.fit(task, watched, played.states, earlier[:, 1], played.human_means)
        self.partner = partner if settings.partner_model == "fitted" else partner.at_random()

    def play(
        self, count: int, policy: Callable[[Table], Choices], rng: np.random.Generator
    ) -> Games:
        """A game goes on after it is won, so that all are as long. Ignore those steps."""
        states, earlier = self._starts(count, rng), np.zeros((count, 2))
        seen, lag, steps = states, self.plant.lag(), []
        for _ in range(GAME_STEPS):
            at_random = rng.random(count) < _RANDOM_CHOICES
            random_choices = rng.integers(self._choice_count, size=count)
            choices = np.where(at_random, random_choices, policy(seen))
            alone = self._choice_count == 9
            human = choices // 3 - 1 if alone else self.partner.act(states, earlier[:, 1], rng)
            actions = np.column_stack([choices % 3 - 1, human])
            after = self.plant.step(states, np.hstack([actions, earlier]), rng)
            seen_after = after + lag * actions[:, :1]
            steps.append((seen, choices, at_random, seen_after, after, self._task.is_won(after.T)))
            states, seen, earlier = after, seen_after, actions
        return Games._make(map(np.array, zip(*steps, strict=True)))

    def potential(self, states: Table) -> Column:
        """Where the task allows, without the person's axis: to the agent that is only noise."""
        goal = self._task.at_rest(self._task.goal)
        potential: Column = self._task.potential(np.where(self._left_to_person, goal, states).T)
        return potential

    def _starts(self, count: int, rng: np.random.Generator) -> Table:
        """Anywhere, but more often slow and near the goal. Or else beside a real state."""
        task = self._task
        low, high = np.array(task.bounds)
        anywhere = rng.uniform(low, high, (count, len(low)))
        anywhere[:, 2:] *= rng.random((count, 1))
        goal = np.array(task.at_rest(task.goal))
        near_goal = goal + (anywhere - goal) * rng.random(anywhere.shape)
        anywhere = np.where(rng.random((count, 1)) < _NEAR_GOAL_STARTS, near_goal, anywhere)

        visited = rng.normal(rng.choice(self._visited, count), _START_JITTER * (high - low))
        exploring = rng.random((count, 1)) < self._settings.exploring_starts
        starts: Table = np.clip(np.where(exploring, anywhere, visited), low, high)
        walled = ~task.has_room_at(starts[:, 0], starts[:, 1])
        starts[walled] = rng.choice([task.at_rest(start) for start in task.starts], walled.sum())
        return starts


def actions_in(played: Experience) -> tuple[Table, Table]:
    """The agent's and the person's action in each step, and in the step before it."""
    actions = np.column_stack([played.choices % 3 - 1, played.human_means])
    earlier = np.zeros_like(actions)
    earlier[1:] = (actions * ~(played.won | played.timed_out)[:, None])[:-1]
    return actions, earlier


def look_ahead(
    games: Games, rewards: Table, discount: float, steps: int
) -> tuple[Table, Table, Table]:
    """Each step's return over up to `steps` steps, the state after them, and how final that is.

    A return stops short of a random choice. The update weighs the last state's value by
    γ · (1 − terminal), so a fractional `terminal` gives the γⁿ that n steps call for.
    """
    goes_on = ~games.won
    goes_on[:-1] &= ~games.at_random[1:]
    goes_on[-1] = False
    returns, ends, weights = rewards, games.next_states, 1.0 - games.won
    for _ in range(steps - 1):
        returns = rewards + goes_on * discount * np.roll(returns, -1, axis=0)
        ends = np.where(goes_on[..., None], np.roll(ends, -1, axis=0), games.next_states)
        weights = np.where(goes_on, discount * np.roll(weights, -1, axis=0), 1.0 - games.won)
    return returns, ends, 1 - weights
