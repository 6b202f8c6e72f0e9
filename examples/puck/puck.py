"""A task from outside coplay: push a puck across a windy rink, and bring it to rest on the spot."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field

from coplay.tasks.task import KeyBinding, Plant, Point, State, States, Task

HALF_WIDTH_M = 1.0
PUSH_M_S2 = 0.6
DRAG_PER_S = 1.0
TOP_SPEED_M_S = PUSH_M_S2 / DRAG_PER_S


class Puck(Task):
    state_names: ClassVar[tuple[str, ...]] = ("x", "y", "vx", "vy")
    length_unit: ClassVar[str] = "m"
    tick_s: ClassVar[float] = 0.02
    key_bindings: ClassVar[Mapping[str, KeyBinding]] = {
        "up": KeyBinding("human", 1),
        "down": KeyBinding("human", -1),
        "right": KeyBinding("agent", 1),
        "left": KeyBinding("agent", -1),
    }
    view: ClassVar[str] = "puck_view:PuckView"
    partner: ClassVar[str] = "puck_partner:PuckPartner"

    kind: str = "puck:Puck"
    max_steps: int = Field(75, ge=1, le=10_000)
    keys: Literal["latched", "held"] = "held"
    wind_m_s2: float = Field(0.0, ge=-0.3, le=0.3)
    """A steady push along the agent's axis."""

    @property
    def starts(self) -> Sequence[Point]:
        return (-0.8, -0.8), (-0.8, 0.8), (0.8, -0.8), (0.8, 0.8)

    @property
    def goal(self) -> Point:
        return 0.0, 0.0

    @property
    def goal_radius(self) -> float:
        return 0.15

    @property
    def bounds(self) -> tuple[State, State]:
        high = (HALF_WIDTH_M, HALF_WIDTH_M, TOP_SPEED_M_S, TOP_SPEED_M_S)
        return tuple(-limit for limit in high), high

    def is_won(self, state: States) -> Any:
        x, y, vx, vy = state
        return (x**2 + y**2 <= self.goal_radius**2) & (vx**2 + vy**2 <= 0.2**2)

    def plant(self) -> Plant:
        return Rink(self)


class Rink:
    def __init__(self, task: Puck) -> None:
        self._task = task

    def reset(self, state: State, /) -> None:
        self._state = state

    def advance(self, ticks: int, agent: int, human: int, /) -> State:
        x, y, vx, vy = self._state
        for _ in range(ticks):
            x, vx = self._slide(x, vx, agent * PUSH_M_S2 + self._task.wind_m_s2)
            y, vy = self._slide(y, vy, human * PUSH_M_S2)
        self._state = x, y, vx, vy
        return self._state

    def _slide(self, position: float, velocity: float, push_m_s2: float) -> tuple[float, float]:
        velocity += (push_m_s2 - DRAG_PER_S * velocity) * self._task.tick_s
        position += velocity * self._task.tick_s
        if abs(position) > HALF_WIDTH_M:
            return math.copysign(HALF_WIDTH_M, position), 0.0
        return position, velocity
