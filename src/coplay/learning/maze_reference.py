"""The reference for the maze: at every step, look ahead on the true physics.

Each action is followed by steering along the route, beside several imagined people who are late
and imprecise. The action that reaches the goal soonest on average is taken. It knows how people
play in general, and nothing of this one but the key that they hold.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from coplay.learning.reference import ACTIONS
from coplay.tasks.maze import ACCELERATION_PER_RAD, Maze
from coplay.tasks.maze_board import CELL
from coplay.tasks.maze_physics import Walls, in_goal, roll
from coplay.tasks.maze_route import shortest_route
from coplay.tasks.maze_steering import Aims, Style, aims_on, grid_point, misjudge, steer
from coplay.tasks.task import Point, State

Floats = NDArray[np.float64]

OWN_STYLE = tuple(Style(speed=2.3, response_frames=37.0, foresight_frames=24.0, slack_rad=0.05))
HORIZON_S = 3.0
LEAST_STEPS = 10

# The imagined people, who differ in their delay and their luck.
PEOPLE = 64
LEAST_DELAY_FRAMES = 12  # The slowest takes twice as long.
PERSON_STYLE = tuple(Style(1.3, 47.0, 11.0, 0.075))
PERSON_ERRORS = (6.0, 6.0, 0.22, 0.22, 0.055, 0.055)
PERSON_LAPSES = 0.15

# Past the horizon, what is left is guessed from the distance.
FRAMES_PER_UNIT = 0.8
FRAMES_TO_SETTLE = 96.0


class _Model(NamedTuple):
    walls: Walls
    goal: Point
    frames_per_step: int
    distances: Floats
    own_aims: Aims
    person_aims: Aims
    errors: Floats
    """By imagined person and step. They never change, so an action follows from the state."""
    lapses: NDArray[np.bool_]


class MazeController:
    def __init__(self, task: Maze) -> None:
        board, rng = task.layout, np.random.default_rng(0)
        shape = (PEOPLE, max(round(HORIZON_S / task.step_s), LEAST_STEPS))
        self._model = _Model(
            walls=board.walls,
            goal=board.goal,
            frames_per_step=task.ticks_per_step,
            distances=shortest_route(board).distances,
            own_aims=aims_on(board, ahead=2 * CELL),
            person_aims=aims_on(board),
            errors=rng.normal(0, PERSON_ERRORS, (*shape, len(PERSON_ERRORS))),
            lapses=rng.random(shape) < PERSON_LAPSES,
        )
        self(task.at_rest(task.starts[0]))  # Compiles now, rather than in the first step.

    def __call__(self, state: State) -> int:
        return min(ACTIONS, key=lambda action: _frames_left(self._model, state, action))


@njit(cache=True)
def _frames_left(model: _Model, state: State, action: int) -> float:
    total = 0.0
    for person in range(len(model.errors)):
        total += _play_out(model, person, state, action)
    return total / len(model.errors)


@njit(cache=True)
def _play_out(model: _Model, person: int, state: State, agent: int) -> float:
    walls, goal, frames = model.walls, model.goal, model.frames_per_step
    people, horizon = model.lapses.shape
    # A delay of over a step is a reaction to the step before, and the rest passes within this one.
    steps_late, early = divmod(LEAST_DELAY_FRAMES * (people + person) // people, frames)
    seen, human = _a_step_ago(state, frames), int(np.sign(state[7]))
    for step in range(horizon):
        judged, seen = misjudge(seen if steps_late else state, model.errors[person, step]), state
        state = roll(state, walls, goal, early, agent, human)
        if not model.lapses[person, step]:
            human = steer(judged, model.person_aims, PERSON_STYLE)[1]
        state = roll(state, walls, goal, frames - early, agent, human)
        if in_goal(goal, state[0], state[1]):
            return float((step + 1) * frames)
        agent = steer(state, model.own_aims, OWN_STYLE)[0]
    distance = model.distances[grid_point(model.distances, state[0], state[1])]
    return float(horizon * frames + FRAMES_TO_SETTLE + FRAMES_PER_UNIT * distance)


@njit(cache=True)
def _a_step_ago(state: State, frames: int) -> State:
    """Roughly: as if the ball had met no wall."""
    x, y, vx, vy, tilt_x, tilt_y, rate_x, rate_y = state
    gain = ACCELERATION_PER_RAD * frames
    ball = x - vx * frames, y - vy * frames, vx + gain * tilt_y, vy - gain * tilt_x
    return (*ball, tilt_x - rate_x * frames, tilt_y - rate_y * frames, rate_x, rate_y)
