"""The marble maze (Lygerakis 2021): tilt a tray until the ball rolls into the goal.

Lengths are in board units, and rates are per frame of 1/60 s.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field, field_validator

from coplay.tasks.maze_board import CELL, GOAL_HALF_WIDTH, PAPER_BOARD, Board, read_board
from coplay.tasks.maze_route import shortest_route
from coplay.tasks.task import KeyBinding, Plant, Point, State, States, Task

TILT_RATE_RAD = 0.01
MAX_TILT_RAD = 0.5
ACCELERATION_PER_RAD = 0.1
BOUNCE = -0.25


class Maze(Task):
    state_names: ClassVar[tuple[str, ...]] = (
        *("x", "y", "vx", "vy"),
        *("tilt_x", "tilt_y", "tilt_rate_x", "tilt_rate_y"),
    )
    length_unit: ClassVar[str] = "board units"
    tick_s: ClassVar[float] = 1 / 60
    # One person has all four arrows. A second person, on the left of the keyboard, has W and S.
    key_bindings: ClassVar[Mapping[str, KeyBinding]] = {
        "left": KeyBinding("human", 1),
        "right": KeyBinding("human", -1),
        "up": KeyBinding("agent", 1),
        "down": KeyBinding("agent", -1),
        "w": KeyBinding("agent", 1),
        "s": KeyBinding("agent", -1),
    }
    goal_catches: ClassVar[bool] = True
    view: ClassVar[str] = "coplay.display.maze:MazeView"
    partner: ClassVar[str] = "coplay.simulation.maze_partner:make_partner"
    reference: ClassVar[str | None] = "coplay.learning.maze_reference:MazeController"

    kind: str = "maze"
    max_steps: int = Field(200, ge=1, le=10_000)
    keys: Literal["latched", "held"] = "held"
    board: str = PAPER_BOARD
    """The board from above, a row on each line after `board: |`: `#` for a wall, `.` for floor,
    `S` for each start and `G` for the goal. At most 32 cells a side."""
    time_out_reward: float | None = None
    """The reward for the last step of a lost game, if it is to differ from the other steps'."""
    distance_reward: float = 0
    """Added to `step_reward` for each unit of straight distance between the ball and the goal."""

    @field_validator("board", mode="before")
    @classmethod
    def _playable(cls, drawing: Any) -> str:
        if not isinstance(drawing, str):
            raise ValueError("write `board: |` and the rows below it, or YAML takes # for comments")
        return read_board(drawing).drawing

    @property
    def layout(self) -> Board:
        return read_board(self.board)

    @property
    def starts(self) -> Sequence[Point]:
        return self.layout.starts

    @property
    def goal(self) -> Point:
        return self.layout.goal

    @property
    def goal_radius(self) -> float:
        return GOAL_HALF_WIDTH

    @property
    def bounds(self) -> tuple[State, State]:
        room = [-edge - CELL for edge in self.layout.corner]
        # What the ball gains by rolling from wall to wall at full tilt.
        speeds = [math.sqrt(2 * ACCELERATION_PER_RAD * MAX_TILT_RAD * 2 * half) for half in room]
        high = (*room, *speeds, MAX_TILT_RAD, MAX_TILT_RAD, TILT_RATE_RAD, TILT_RATE_RAD)
        return tuple(-limit for limit in high), high

    def is_won(self, state: States) -> Any:
        """The plant looks for the goal at every frame, and the ball stays once it is there."""
        x, y = self.goal
        return (abs(state[0] - x) <= GOAL_HALF_WIDTH) & (abs(state[1] - y) <= GOAL_HALF_WIDTH)

    def reward(self, state: States, won: Any, timed_out: Any) -> Any:
        reward = self.step_reward
        if self.distance_reward:
            x, y = self.goal
            reward += self.distance_reward * ((state[0] - x) ** 2 + (state[1] - y) ** 2) ** 0.5
        if self.time_out_reward is not None:
            reward = timed_out * self.time_out_reward + (1 - timed_out) * reward
        return won * self.win_reward + (1 - won) * reward

    def score(self, steps: int, total_reward: float) -> float:
        return self.max_steps - steps

    def potential(self, state: States) -> Any:
        """By the way round the walls: 0 at the goal, and -1 at the farthest place."""
        route = shortest_route(self.layout)
        return -route.distance(state[0], state[1]) / route.longest

    def has_room_at(self, x: Any, y: Any) -> Any:
        return self.layout.has_room_at(x, y)

    def plant(self) -> Plant:
        from coplay.tasks.maze_physics import Tray

        return Tray(self.layout)
