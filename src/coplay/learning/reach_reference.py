"""The reference for reach: dynamic programming on the agent's axis of the true control law.

The axes are independent, so all that the agent can do is leave the person the widest opening: be
as near the goal and as slow as its coarse actions allow, as soon as it can, and stay there.
"""

import math
from collections import deque
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import NdBSpline
from scipy.sparse import csr_array

from coplay.learning.reference import ACTIONS
from coplay.tasks.reach import Reach
from coplay.tasks.task import State

DISCOUNT = 0.95  # As if each step had a chance of one in twenty to be the last.
SWEEPS = 150
MAX_POSITIONS = 601
VELOCITY_SPACING_M_S = 0.005
AT_REST_M_S = 0.005

Floats = NDArray[np.float64]


class ReachController:
    def __init__(self, task: Reach) -> None:
        self._task = task
        self._solution = _solve(task)
        self._in_flight = deque[int](maxlen=math.ceil(task.lag_s / task.step_s))

    def __call__(self, state: State) -> int:
        if self._is_new_game(state):
            self._in_flight.clear()
        action = self._solution.best_action(*self._once_the_lag_has_passed(state))
        self._in_flight.appendleft(action)
        return action

    def _is_new_game(self, state: State) -> bool:
        task = self._task
        nearest_m = min(math.dist(state[:2], start) for start in task.starts)
        return nearest_m <= 2 * task.reset_tolerance_m and math.hypot(*state[2:]) < AT_REST_M_S

    def _once_the_lag_has_passed(self, state: State) -> tuple[float, float]:
        """Where the actions that the arm has not yet followed will take it."""
        task, (x, _, vx, _) = self._task, state
        for age, action in reversed(list(enumerate(self._in_flight))):
            duration_s = min(task.step_s, task.lag_s - age * task.step_s)
            wanted = vx + task.agent_acceleration_m_s2 * action * duration_s
            reached = min(max(wanted, -task.max_speed_m_s), task.max_speed_m_s)
            x += (vx + reached) / 2 * duration_s + (reached - vx) * task.tick_s / 2
            vx = reached
        return x, vx


class _Solution:
    """The worth of every position and velocity of an arm without lag."""

    def __init__(self, task: Reach) -> None:
        space = task.workspace
        self._task = task
        self._plant = task.model_copy(update={"lag_s": 0.0}).plant()
        # A lagging arm is judged on where this one was, this many ticks into a step.
        self._judged_tick = task.ticks_per_step - round(task.lag_s % task.step_s / task.tick_s)

        count = math.ceil((space.x_max_m - space.x_min_m) / task.goal_radius_m * 20) + 1
        self._positions = np.linspace(space.x_min_m, space.x_max_m, min(count, MAX_POSITIONS))
        # The velocities that whole steps reach lie on the grid, so that they stay exact.
        change = abs(task.agent_acceleration_m_s2) * task.step_s
        spacing = max(change / math.ceil(change / VELOCITY_SPACING_M_S), VELOCITY_SPACING_M_S / 5)
        top = math.ceil(task.max_speed_m_s / spacing)
        self._velocities = spacing * np.arange(-top, top + 1, dtype=float)

        grid = list(product(self._positions.tolist(), self._velocities.tolist()))
        openings, moves = self._outcomes(grid)
        self._values = np.zeros(len(grid))
        for _ in range(SWEEPS):
            worth = openings + DISCOUNT * (moves @ self._values)
            self._values = worth.reshape(len(ACTIONS), -1).max(axis=0)

    def best_action(self, x: float, vx: float) -> int:
        space = self._task.workspace
        openings, moves = self._outcomes([(min(max(x, space.x_min_m), space.x_max_m), vx)])
        return ACTIONS[np.argmax(openings + DISCOUNT * (moves @ self._values))]

    def _outcomes(self, states: list[tuple[float, float]]) -> tuple[Floats, csr_array]:
        """For each action and state: the opening that the step leaves, and where it ends."""
        task, plant, y = self._task, self._plant, self._task.goal[1]
        before, after = self._judged_tick, task.ticks_per_step - self._judged_tick
        rows = []
        for action, (x, vx) in product(ACTIONS, states):
            plant.reset((x, y, vx, 0.0))
            rows.append(plant.advance(before, action, 0) + plant.advance(after, action, 0))
        judged_x, judged_vx, end_x, end_vx = np.array(rows).T[::2]
        # The share of the winning positions and speeds that is left for the person's axis.
        room = np.maximum(1 - ((judged_x - task.goal[0]) / task.goal_radius_m) ** 2, 0)
        leeway = np.maximum(1 - (judged_vx / task.goal_speed_m_s) ** 2, 0)
        return np.sqrt(room * leeway), self._interpolation(end_x, end_vx)

    def _interpolation(self, x: Floats, vx: Floats) -> csr_array:
        """The matrix that turns values on the grid into values at these states."""
        axes = self._positions, self._velocities
        points = np.column_stack([np.clip(x, *axes[0][[0, -1]]), np.clip(vx, *axes[1][[0, -1]])])
        knots = tuple(np.pad(axis, 1, mode="edge") for axis in axes)
        matrix = NdBSpline.design_matrix(points, knots, 1)
        shape = len(points), axes[0].size * axes[1].size  # It leaves out empty last columns.
        return csr_array((matrix.data, matrix.indices, matrix.indptr), shape=shape)


_solve = lru_cache(maxsize=8)(_Solution)


def make_controller(task: Reach) -> ReachController:
    return ReachController(task)
