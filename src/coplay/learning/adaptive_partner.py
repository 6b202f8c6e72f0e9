"""What the person tends to do, learned from the steps played: a softmax regression."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from coplay.learning.adaptive_plant import Column, Table
from coplay.learning.scaling import Scaling
from coplay.tasks.task import Task

_RIDGE = 0.1
_NEWTON_STEPS = 8
_SLOPE_SPAN = 0.1
_NEARNESS = 4


class PartnerModel(NamedTuple):
    """The person is taken to watch what their own keys move, and the way to the goal.

    With more to go on, chance in a game or two suggests that the agent can steer the person, and
    it learns to try. `earlier` is always the person's mean action in the step before.
    """

    task: Task
    watched: NDArray[np.bool_]
    weights: Column

    @classmethod
    def fit(
        cls, task: Task, watched: NDArray[np.bool_], states: Table, earlier: Column, means: Column
    ) -> Self:
        """A step in which the key changed counts partly for each action."""
        shares = np.column_stack([np.maximum(-means, 0), 1 - np.abs(means), np.maximum(means, 0)])
        cues = _cues(task, watched, states, earlier)
        size = cues.shape[-1]
        weights = np.zeros(size)
        for _ in range(_NEWTON_STEPS):
            chances = _softmax(cues @ weights)
            gradient = np.einsum("na,nak->k", chances - shares, cues) + _RIDGE * weights
            centred = cues - np.einsum("na,nak->nk", chances, cues)[:, None]
            spread = (centred * np.sqrt(chances)[..., None]).reshape(-1, size)
            weights -= np.linalg.solve(spread.T @ spread + _RIDGE * np.eye(size), gradient)
        return cls(task, watched, weights)

    def at_random(self) -> Self:
        return self._replace(weights=np.zeros_like(self.weights))

    def act(self, states: Table, earlier: Column, rng: np.random.Generator) -> Column:
        logits = _cues(self.task, self.watched, states, earlier) @ self.weights
        choices = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
        return np.asarray(choices - 1, np.float64)


def _cues(task: Task, watched: NDArray[np.bool_], states: Table, earlier: Column) -> Table:
    """By step and action, what speaks for it. What speaks for +1 speaks against -1."""
    half_range = Scaling.to_unit_range(task).half_range
    offsets = (states - task.at_rest(task.goal)) / half_range
    slopes = [
        (task.potential((states + span).T) - task.potential((states - span).T)) / _SLOPE_SPAN
        for span in np.diag(_SLOPE_SPAN * half_range)[:2][watched[:2]]
    ]
    sides = np.tanh(_NEARNESS * offsets[:, :4][:, watched[:4]])
    pushes = np.column_stack([offsets[:, watched], sides, *np.clip(slopes, -1, 1), earlier])
    cues = np.zeros((len(states), 3, 2 + pushes.shape[1]))
    cues[:, 0, 2:], cues[:, 2, 2:] = -pushes, pushes
    cues[:, 1, 0], cues[:, 1, 1] = 1, np.abs(earlier)
    return cues


def _softmax(logits: Table) -> Table:
    odds: Table = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
