"""What a game must say about itself. Runner, learner and store know nothing else of it."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

from pydantic import Field, field_validator

from coplay.settings import Settings

State = tuple[float, ...]
"""What the agent observes, in the task's units. It always begins with x, y, vx, vy."""

States = Any
"""One State, or an array with a row for each of its numbers and a column for each state."""

Point = tuple[float, float]

Players = Literal["team", "person", "solo", "pair", "agent"]
"""Who has the two axes: a person and the agent, a person on their own axis only, a person on
both, two people, or the agent on both."""

BUILT_IN_TASKS = {"reach": "coplay.tasks.reach:Reach", "maze": "coplay.tasks.maze:Maze"}


class KeyBinding(NamedTuple):
    axis: Literal["human", "agent"]
    action: int


class Plant(Protocol):
    """The thing that moves, in process."""

    def reset(self, state: State, /) -> None: ...

    def advance(self, ticks: int, agent: int, human: int, /) -> State:
        """Run for some ticks with an action of -1, 0 or 1 in force on each axis."""


class Task(Settings):
    """A game for two axes.

    `is_won`, `reward` and `potential` use plain arithmetic, so that they judge one state quickly
    and a whole array of imagined ones alike.
    """

    state_names: ClassVar[tuple[str, ...]]
    length_unit: ClassVar[str]
    tick_s: ClassVar[float]
    key_bindings: ClassVar[Mapping[str, KeyBinding]]
    """By pygame's name for the key."""
    on_arm: ClassVar[bool] = False
    """Whether the live plant is the arm. If not, `plant()` runs in the physics node."""
    separate_axes: ClassVar[bool] = False
    """Whether the way to the goal along each axis is the same wherever the other one is."""
    goal_catches: ClassVar[bool] = False
    """Whether touching the goal at any moment of a step wins, and not only at its end."""
    allowed_players: ClassVar[tuple[Players, ...]] = ("team", "solo", "pair", "agent")
    practice_players: ClassVar[Players] = "solo"

    # Named as module:name, so that the rules can be read without pygame or numba.
    view: ClassVar[str]
    """A `coplay.display.view.View`."""
    partner: ClassVar[str]
    """A `coplay.simulation.partner.PartnerMaker`."""
    reference: ClassVar[str | None] = None
    """Given the task, makes a function from state to action that may use the true dynamics."""

    kind: str
    """`reach`, `maze`, or your own as `module:Class`."""
    step_s: float = Field(0.2, ge=0.04, le=2)
    """How long an action of the agent lasts: a whole number of the task's ticks."""
    max_steps: int = Field(ge=1, le=10_000)
    """A game that is not won in this many steps is lost."""
    keys: Literal["latched", "held"]
    """Whether a key stays in force until the next one, or acts only while it is down."""
    step_reward: float = -1
    """The reward for each step but the winning one."""
    win_reward: float = 10
    """The reward for the winning step."""

    @field_validator("step_s")
    @classmethod
    def _whole_ticks(cls, step_s: float) -> float:
        if not math.isclose(step_s / cls.tick_s, round(step_s / cls.tick_s), rel_tol=1e-6):
            raise ValueError(f"must be a whole number of ticks of {cls.tick_s:.6g} s")
        return step_s

    @property
    def ticks_per_step(self) -> int:
        return round(self.step_s / self.tick_s)

    @property
    @abstractmethod
    def starts(self) -> Sequence[Point]: ...

    @property
    @abstractmethod
    def goal(self) -> Point: ...

    @property
    @abstractmethod
    def goal_radius(self) -> float: ...

    @property
    @abstractmethod
    def bounds(self) -> tuple[State, State]:
        """The lowest and highest usual value of each number in a state."""

    @abstractmethod
    def is_won(self, state: States) -> Any: ...

    @abstractmethod
    def plant(self) -> Plant: ...

    def at_rest(self, position: Point) -> State:
        return (*position, *(0.0,) * (len(self.state_names) - 2))

    def reward(self, state: States, won: Any, timed_out: Any) -> Any:
        """The reward for the step that ended in `state`."""
        return self.step_reward + won * (self.win_reward - self.step_reward)

    def score(self, steps: int, total_reward: float) -> float:
        return self.max_steps + total_reward

    def potential(self, state: States) -> Any:
        """How promising a state looks, for reward shaping: 0 at the goal, -1 a board away."""
        low, high = self.bounds
        distance = ((state[0] - self.goal[0]) ** 2 + (state[1] - self.goal[1]) ** 2) ** 0.5
        return -distance / math.dist(low[:2], high[:2])

    def has_room_at(self, x: Any, y: Any) -> Any:
        """Whether the walls leave room at a position, or at each of an array of them."""
        low, high = self.bounds
        return (low[0] <= x) & (x <= high[0]) & (low[1] <= y) & (y <= high[1])

    def for_practice(self) -> Self:
        """The rules of the familiarisation games."""
        return self
