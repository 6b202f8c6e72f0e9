"""The rows of a session's store. Their fields are its columns."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

Phase = Literal["practice", "train", "test"]
Outcome = Literal["win", "loss", "void"]
Source = Literal["random", "own", "expert", "person", "none", "unknown"]
"""Who chose the action on the agent's axis. Imported logs do not say."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class SessionInfo:
    study: str
    condition: str
    participant: str
    origin: Literal["live", "simulated", "imported"]
    robot: str
    """`sim`, `ur3`, `external`, or `none` for a task without the arm."""
    simulated: bool
    """Whether a simulated partner played, in process or through the live graph."""
    seed: int
    settings: dict[str, Any]
    """The resolved `Condition`."""
    state_names: list[str]
    plan_length: int
    game_count: int
    code_version: str
    created_at: str = field(default_factory=now)
    details: dict[str, Any] = field(default_factory=dict)
    """What else decided the session, such as the simulated partners or the imported files."""
    made_from: list[list[str]] = field(default_factory=list)
    """For each transfer method, the identities of the sessions whose data it brought in."""

    @property
    def identity(self) -> str:
        """Tells this session from any other, wherever it is moved, without naming it."""
        described = f"{self.study} {self.participant} {self.seed} {self.created_at}"
        return hashlib.sha256(described.encode()).hexdigest()[:16]


class Step(NamedTuple):
    time_s: float
    """Play time at the end of the step."""
    agent_action: int
    human_action: int
    """The key in force at the end of the step."""
    human_mean: float
    """The person's action, averaged over the step."""
    source: Source
    reward: float
    shaped_reward: float
    state: tuple[float, ...]
    next_state: tuple[float, ...]


class KeyChange(NamedTuple):
    time_s: float
    human_action: int


class GameRow(NamedTuple):
    game: int
    block: int
    phase: Phase
    outcome: Outcome
    steps: int
    reward: float
    score: float
    duration_s: float
    distance_m: float
    """The length of the path, in the task's unit of length."""
    players: str = "team"
    agent_hash: str | None = None
    """The saved agent as the game began."""
    ended_at: str | None = None
    flags: str = ""
    """Why the game is void, or else what was unusual about it."""


class GameRecord(NamedTuple):
    row: GameRow
    steps: list[Step]
    keys: list[KeyChange]


class UpdateRow(NamedTuple):
    block: int
    kind: Literal["offline", "online"]
    count: int  # type: ignore[assignment]  # The column's name hides tuple.count.
    duration_s: float
    idle_s: float
    """How long the participant had no game because of the updates or their break. Between two
    games, the time by which they outlasted the result on the screen."""
    critic_loss: float | None = None
    actor_loss: float | None = None
    entropy_nats: float | None = None
    temperature: float | None = None


class AnswerRow(NamedTuple):
    form: str
    occasion: str
    item: str
    answer: str | None
    medium: Literal["screen", "paper"] = "screen"
