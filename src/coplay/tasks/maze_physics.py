"""The tray and its ball, frame by frame. The physics node and every simulation run this code."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from coplay.tasks.maze import ACCELERATION_PER_RAD, BOUNCE, MAX_TILT_RAD, TILT_RATE_RAD
from coplay.tasks.maze_board import BALL_RADIUS, CELL, GOAL_HALF_WIDTH, Board
from coplay.tasks.task import Point, State

MAX_SPEED = CELL / 2
"""Faster than the largest board allows, and too slow to jump a wall."""

Walls = NDArray[np.bool_]


class Tray:
    def __init__(self, board: Board) -> None:
        self._walls, self._goal = board.walls, board.goal
        self.reset((*board.starts[0], 0.0, 0.0, 0.0, 0.0, 0.0, 0.0))

    def reset(self, state: State, /) -> None:
        if len(state) != 8 or not all(map(math.isfinite, state)):
            raise ValueError("the state must be 8 finite numbers")
        if is_wall(self._walls, float(state[0]), float(state[1])):
            raise ValueError("the ball must be on the board's floor")
        self._state = tuple(map(float, state))
        self.advance(0, 0, 0)  # Compiles now, rather than in a game's first frame.

    def advance(self, ticks: int, agent: int, human: int, /) -> State:
        self._state = roll(self._state, self._walls, self._goal, ticks, agent, human)
        return self._state


@njit(cache=True)
def roll(state: State, walls: Walls, goal: Point, frames: int, agent: int, human: int) -> State:
    x, y, vx, vy, tilt_x, tilt_y, rate_x, rate_y = state
    for _ in range(frames):
        tilt_x, rate_x = _turn(tilt_x, agent)
        tilt_y, rate_y = _turn(tilt_y, human)
        if in_goal(goal, x, y):
            vx = vy = 0.0
            continue
        vx = clamp(vx - ACCELERATION_PER_RAD * tilt_y, MAX_SPEED)
        vy = clamp(vy + ACCELERATION_PER_RAD * tilt_x, MAX_SPEED)
        if is_wall(walls, x + vx + math.copysign(BALL_RADIUS, vx), y):
            vx *= BOUNCE
        if is_wall(walls, x, y + vy + math.copysign(BALL_RADIUS, vy)):
            vy *= BOUNCE
        # Met diagonally, a wall's corner lies ahead on neither axis.
        if is_wall(walls, x + vx, y + vy):
            vx, vy = vx * BOUNCE, vy * BOUNCE
        x, y = x + vx, y + vy
    return x, y, vx, vy, tilt_x, tilt_y, rate_x, rate_y


@njit(cache=True, inline="always")
def is_wall(walls: Walls, x: float, y: float) -> bool:
    rows, columns = walls.shape
    row, column = y / CELL + rows / 2, x / CELL + columns / 2
    return not (0 <= row < rows and 0 <= column < columns) or bool(walls[int(row), int(column)])


@njit(cache=True)
def in_goal(goal: Point, x: float, y: float) -> bool:
    return abs(x - goal[0]) <= GOAL_HALF_WIDTH and abs(y - goal[1]) <= GOAL_HALF_WIDTH


@njit(cache=True)
def clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@njit(cache=True)
def _turn(tilt_rad: float, action: int) -> tuple[float, float]:
    """The next tilt and its rate, which is 0 against the stop."""
    wanted_rad = tilt_rad + TILT_RATE_RAD * action
    if abs(wanted_rad) > MAX_TILT_RAD:
        return clamp(wanted_rad, MAX_TILT_RAD), 0.0
    return wanted_rad, TILT_RATE_RAD * action
