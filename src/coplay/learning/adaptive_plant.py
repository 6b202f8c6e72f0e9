"""What the actions do, learned from the steps played: a sparse linear model between the walls."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from coplay.learning.scaling import Scaling
from coplay.tasks.task import Task

Table = NDArray[np.float64]
"""A row for each step."""
Column = NDArray[np.float64]

# Lengths and spreads are in scaled units, in which each number of a state spans -1 to 1.
_LIMIT_MARGIN = 0.02
_FIRST_NOISE = 0.05
_LEAST_NOISE = 0.001
_FIT_ROUNDS = 20
_TAIL_DEGREES = 3
_WALL_CHECKS_PER_STEP = 4
_PROBE_STEPS = 5
_LEAST_RESPONSE = 0.1  # Of the largest.


class PlantModel(NamedTuple):
    """Its `actions` have four columns: the agent's and the person's, then those of the step
    before, through which it learns a lag of up to one step."""

    task: Task
    scaling: Scaling
    weights: Table
    noise: Column

    @classmethod
    def fit(cls, task: Task, states: Table, actions: Table, next_states: Table) -> Self:
        scaling = Scaling.to_unit_range(task)
        causes = np.column_stack([scaling(states), actions])
        changes = (next_states - states) / scaling.half_range
        unhindered = _unhindered(task, scaling, next_states)
        fits = [
            _regress(causes[rows], change[rows])
            for rows, change in zip(unhindered.T, changes.T, strict=True)
        ]
        weights, noise = map(np.array, zip(*fits, strict=True))
        return cls(task, scaling, weights.T, noise)

    def lag(self) -> Column:
        """What an action of +1 has yet to add to the velocities when its step ends."""
        late = np.zeros(len(self.noise))
        late[2:4] = (self.weights[-2] * self.scaling.half_range)[2:4]
        return late

    def moved_by_person(self) -> NDArray[np.bool_]:
        """Which numbers of the state answer to a key that is held for a while."""
        response = np.zeros(len(self.noise))
        for _ in range(_PROBE_STEPS):
            response += np.r_[response, 0, 1, 0, 1] @ self.weights
        moved: NDArray[np.bool_] = np.abs(response) > _LEAST_RESPONSE * np.abs(response).max()
        moved[:2] = moved[2:4]
        return moved

    def step(self, states: Table, actions: Table, rng: np.random.Generator) -> Table:
        """A wall is taken to stop the motion on its own axis."""
        changes = np.column_stack([self.scaling(states), actions]) @ self.weights
        changes += self.noise * rng.standard_normal(states.shape)
        changes *= self.scaling.half_range
        after = np.clip(states + changes, *self.task.bounds).T.copy()
        after[:2] = states.T[:2]
        strides = changes.T[:2] / _WALL_CHECKS_PER_STEP
        for _ in range(_WALL_CHECKS_PER_STEP):
            for axis in range(2):
                before = after[axis].copy()
                after[axis] += strides[axis]
                blocked = ~self.task.has_room_at(after[0], after[1])
                after[axis, blocked], after[axis + 2, blocked] = before[blocked], 0
            if self.task.goal_catches:
                strides[:, self.task.is_won(after)] = 0
        next_states: Table = after.T
        return next_states


def _unhindered(task: Task, scaling: Scaling, states: Table) -> NDArray[np.bool_]:
    """For each number of each state, whether it is clear of its limits and of the walls."""
    clear = np.abs(scaling(states)) < 1 - _LIMIT_MARGIN
    for axis, margin in enumerate(np.diag(_LIMIT_MARGIN * scaling.half_range[:2])):
        for beside in states[:, :2] - margin, states[:, :2] + margin:
            clear[:, axis + 2] &= task.has_room_at(*beside.T)
        clear[:, axis] = clear[:, axis + 2]
    return clear


def _regress(causes: Table, effects: Column) -> tuple[Column, float]:
    """Linear weights, and the spread that they leave.

    Automatic relevance determination zeroes the causes that the data do not call for, so that a
    few steps in one corner hold for the whole board. Student-t errors discount collisions.
    """
    count, size = causes.shape
    precisions, trust, variance = np.ones(size), np.ones(count), _FIRST_NOISE**2
    for _ in range(_FIT_ROUNDS):
        trusted = causes.T * trust / variance
        covariance = np.linalg.inv(trusted @ causes + np.diag(precisions))
        weights = covariance @ (trusted @ effects)
        determined = 1 - precisions * covariance.diagonal()
        precisions = np.clip(determined / (weights**2 + 1e-12), 1, 1e8)
        squares = (effects - causes @ weights) ** 2
        variance = _LEAST_NOISE**2 + float(trust @ squares) / max(count - determined.sum(), 1)
        trust = (_TAIL_DEGREES + 1) / (_TAIL_DEGREES + squares / variance)
    return weights, float(np.sqrt(variance))
