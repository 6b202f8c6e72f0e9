"""Steering the ball along the route by eye. Simulated partners and the reference build on it."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from coplay.tasks.maze import ACCELERATION_PER_RAD, MAX_TILT_RAD
from coplay.tasks.maze_board import CELL, Board
from coplay.tasks.maze_physics import clamp
from coplay.tasks.maze_route import SPACING, shortest_route
from coplay.tasks.task import State

Aims = NDArray[np.float64]
"""By row and column of the route's grid, the x and y of the place to head for."""


class Style(NamedTuple):
    speed: float
    """The speed to travel at, in board units a frame."""
    response_frames: float
    """The time allowed for putting a wrong velocity right."""
    foresight_frames: float
    """How far ahead the ball's position and velocity are judged."""
    slack_rad: float
    """A smaller error in the tilt is left alone."""


@lru_cache(maxsize=16)
def aims_on(board: Board, ahead: float = CELL) -> Aims:
    return shortest_route(board, clearance=CELL / 2).waypoints(ahead)


@njit(cache=True)
def grid_point(grid: NDArray[np.float64], x: float, y: float) -> tuple[int, int]:
    """The row and column of the route's grid that are nearest to a position."""
    rows, columns = grid.shape[:2]
    row = clamp(y / SPACING, (rows - 1) / 2) + rows / 2
    return int(row), int(clamp(x / SPACING, (columns - 1) / 2) + columns / 2)


@njit(cache=True)
def misjudge(state: State, errors: NDArray[np.float64]) -> State:
    """The position, velocity and tilts, as someone sees them who is out by `errors`."""
    x, y, vx, vy, tilt_x, tilt_y = state[:6]
    ball = x + errors[0], y + errors[1], vx + errors[2], vy + errors[3]
    return (*ball, tilt_x + errors[4], tilt_y + errors[5])


@njit(cache=True)
def steer(state: State, aims: Aims, style: tuple[float, ...]) -> tuple[int, int]:
    """The actions for the agent's axis and the person's. `style` has the fields of `Style`."""
    x, y, vx, vy, tilt_x, tilt_y = state[:6]
    speed, response_frames, foresight_frames, slack_rad = style
    row, column = grid_point(aims, x, y)
    to_x = aims[row, column, 0] - (x + vx * foresight_frames)
    to_y = aims[row, column, 1] - (y + vy * foresight_frames)
    pace = speed / max(math.sqrt(to_x**2 + to_y**2), CELL)
    rad_per_speed = 1 / (ACCELERATION_PER_RAD * response_frames)
    wanted_x_rad = (pace * to_y - vy) * rad_per_speed - tilt_x * foresight_frames / response_frames
    wanted_y_rad = (vx - pace * to_x) * rad_per_speed - tilt_y * foresight_frames / response_frames
    return _press(wanted_x_rad, tilt_x, slack_rad), _press(wanted_y_rad, tilt_y, slack_rad)


@njit(cache=True)
def _press(wanted_rad: float, tilt_rad: float, slack_rad: float) -> int:
    error_rad = clamp(wanted_rad, MAX_TILT_RAD) - tilt_rad
    return int(error_rad > slack_rad) - int(error_rad < -slack_rad)
