"""Reach (Tsitos 2022): bring the arm's laser dot to the goal, slowly."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from coplay._motion import SimulatedArm
from coplay.settings import Settings
from coplay.tasks.task import KeyBinding, Plant, Players, Point, State, States, Task


class Workspace(Settings):
    """The rectangle in `base_link` that the flange never leaves."""

    x_min_m: float = Field(-0.359, ge=-0.6, le=0.6)
    """The low end of the agent's axis."""
    x_max_m: float = Field(-0.179, ge=-0.6, le=0.6)
    """The high end of the agent's axis."""
    y_min_m: float = Field(0.160, ge=-0.6, le=0.6)
    """The low end of the person's axis."""
    y_max_m: float = Field(0.340, ge=-0.6, le=0.6)
    """The high end of the person's axis."""
    height_m: float = Field(0.173, ge=-0.3, le=0.6)
    """The height at which the flange stays."""

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if min(self.x_max_m - self.x_min_m, self.y_max_m - self.y_min_m) < 0.04:
            raise ValueError("each maximum must be at least 0.04 m above its minimum")
        return self

    def contains(self, point: Point) -> bool:
        return self.x_min_m <= point[0] <= self.x_max_m and self.y_min_m <= point[1] <= self.y_max_m


class Practice(Settings):
    """How the familiarisation games differ. They start in line with the goal."""

    max_steps: int = Field(50, ge=1, le=10_000)
    """The length of a familiarisation game."""
    goal_speed_m_s: float = Field(0.02, gt=0)
    """The highest speed that wins one."""
    start_inset_m: float = Field(0.001, ge=0, le=0.02)
    """How far inside the low end of the person's axis it starts."""


class Reach(Task):
    state_names: ClassVar[tuple[str, ...]] = ("x", "y", "vx", "vy")
    length_unit: ClassVar[str] = "m"
    tick_s: ClassVar[float] = 0.008
    key_bindings: ClassVar[Mapping[str, KeyBinding]] = {
        "i": KeyBinding("human", 1),
        "up": KeyBinding("human", 1),
        ",": KeyBinding("human", -1),
        "down": KeyBinding("human", -1),
        "k": KeyBinding("human", 0),
        "left": KeyBinding("human", 0),
        "right": KeyBinding("human", 0),
    }
    on_arm: ClassVar[bool] = True
    separate_axes: ClassVar[bool] = True
    allowed_players: ClassVar[tuple[Players, ...]] = ("team",)
    practice_players: ClassVar[Players] = "person"
    view: ClassVar[str] = "coplay.display.reach:ReachView"
    partner: ClassVar[str] = "coplay.simulation.reach_partner:make_partner"
    reference: ClassVar[str | None] = "coplay.learning.reach_reference:make_controller"

    kind: str = "reach"
    max_steps: int = Field(150, ge=1, le=10_000)
    keys: Literal["latched", "held"] = "latched"
    workspace: Workspace = Workspace()
    starts_m: tuple[Point, ...] = Field(
        ((-0.349, 0.170), (-0.349, 0.330), (-0.189, 0.170), (-0.189, 0.330)), min_length=1
    )
    """Where games may start, as [x, y]."""
    goal_m: Point = (-0.264, 0.242)
    """The goal, as [x, y]."""
    goal_radius_m: float = Field(0.01, gt=0, le=0.1)
    """How near the dot must be at the end of a step."""
    goal_speed_m_s: float = Field(0.05, gt=0)
    """The highest speed that wins."""
    human_acceleration_m_s2: float = Field(0.1, gt=0, le=1)
    """What a key does on the y axis."""
    agent_acceleration_m_s2: float = Field(0.2, ge=-1, le=1)
    """What an action does on the x axis. A negative value reverses the axis."""
    max_speed_m_s: float = Field(0.2, gt=0, le=0.25)
    """The speed limit on each axis."""
    lag_s: float = Field(0.03, ge=0, le=0.2)
    """How late the arm follows a command. Braking allows for it, and the simulated arm has it."""
    reset_gain_per_s: float = Field(1.0, ge=0.5, le=5)
    """Between games the arm moves at this many times its distance from the start."""
    reset_tolerance_m: float = Field(0.0005, ge=0.0001, le=0.01)
    """How near to the start it gets."""
    practice: Practice = Practice()

    @field_validator("agent_acceleration_m_s2")
    @classmethod
    def _moves(cls, acceleration_m_s2: float) -> float:
        if acceleration_m_s2 == 0:
            raise ValueError("must not be 0, or the agent could not move")
        return acceleration_m_s2

    @model_validator(mode="after")
    def _inside_workspace(self) -> Self:
        for key, point in [("goal_m", self.goal_m), *(("starts_m", p) for p in self.starts_m)]:
            if not self.workspace.contains(point):
                raise ValueError(f"{key} {list(point)} is outside the workspace")
        return self

    @property
    def starts(self) -> Sequence[Point]:
        return self.starts_m

    @property
    def goal(self) -> Point:
        return self.goal_m

    @property
    def goal_radius(self) -> float:
        return self.goal_radius_m

    @property
    def bounds(self) -> tuple[State, State]:
        space, speed = self.workspace, self.max_speed_m_s
        return (
            (space.x_min_m, space.y_min_m, -speed, -speed),
            (space.x_max_m, space.y_max_m, speed, speed),
        )

    def is_won(self, state: States) -> Any:
        x, y, vx, vy = state
        near = (x - self.goal_m[0]) ** 2 + (y - self.goal_m[1]) ** 2 <= self.goal_radius_m**2
        return near & (vx**2 + vy**2 <= self.goal_speed_m_s**2)

    def for_practice(self) -> Self:
        start = (self.goal_m[0], self.workspace.y_min_m + self.practice.start_inset_m)
        return self.model_copy(
            update={
                "starts_m": (start,),
                "max_steps": self.practice.max_steps,
                "goal_speed_m_s": self.practice.goal_speed_m_s,
            }
        )

    def plant(self) -> Plant:
        return SimulatedArm(**self._control_law())

    def arm_parameters(self) -> dict[str, float]:
        """What the motion node, the watchdog and the simulated arm read from `/coplay/arm`."""
        return self._control_law() | {
            "height_m": self.workspace.height_m,
            "reset_gain_per_s": self.reset_gain_per_s,
            "reset_tolerance_m": self.reset_tolerance_m,
            "goal_x_m": self.goal_m[0],
            "goal_y_m": self.goal_m[1],
            "goal_radius_m": self.goal_radius_m,
        }

    def _control_law(self) -> dict[str, float]:
        return self.workspace.model_dump(exclude={"height_m"}) | self.model_dump(
            include={"human_acceleration_m_s2", "agent_acceleration_m_s2", "max_speed_m_s", "lag_s"}
        )
