"""The model of a study file: everything that decides one participant's session."""

from typing import Annotated, Literal, Self

from pydantic import Field, SerializeAsAny, model_validator

from coplay.learning.agent import BUILT_IN_AGENTS, AgentSettings
from coplay.learning.schedules import UpdateSchedule
from coplay.learning.settings import SacSettings
from coplay.settings import Name, Settings, chosen_by_kind
from coplay.study.forms import Form
from coplay.study.presentation import Presentation
from coplay.study.transfer import BUILT_IN_TRANSFERS, Transfer
from coplay.tasks.task import BUILT_IN_TASKS, Players, Task

MAX_GAMES = 100_000

GameCount = Annotated[int, Field(ge=0, le=MAX_GAMES)]
Stream = Literal["starts", "policy", "replay", "weights", "partner"]
AnyTask = Annotated[SerializeAsAny[Task], chosen_by_kind(Task, BUILT_IN_TASKS)]
AnyAgent = Annotated[SerializeAsAny[AgentSettings], chosen_by_kind(AgentSettings, BUILT_IN_AGENTS)]
AnyTransfer = Annotated[SerializeAsAny[Transfer], chosen_by_kind(Transfer, BUILT_IN_TRANSFERS)]


class Protocol(Settings):
    """Practice, a test of the random agent, then rounds of training, updates and tests."""

    players: Players = "team"
    """`team` is a person with the agent. The maze also has `pair` (two people), `solo` (one person
    on both axes) and `agent` (the agent on both)."""
    practice_games: GameCount = 0
    """Familiarisation games, without the agent."""
    baseline_games: GameCount = 0
    """Test games with a random agent, before any training."""
    rounds: int = Field(1, ge=0, le=10_000)
    """How often training games, updates and test games repeat."""
    training_games: GameCount = 10
    """In each round. Only these are learned from."""
    test_games: GameCount = 10
    """In each round."""
    random_training_games: GameCount = 0
    """In this many of the first training games, the agent's own choices are random."""
    break_s: float = Field(0, ge=0, le=3600)
    """The break between a round's training and test games, within which the agent trains."""
    starts: Literal["random", "balanced"] = "random"
    """`balanced` uses every start once, in a random order, before any is used again."""
    before: tuple[Name, ...] = ()
    """Forms to show first, by name."""
    after_each_round: tuple[Name, ...] = ()
    """Forms to show after each round."""
    after: tuple[Name, ...] = ()
    """Forms to show last."""
    on_paper: tuple[Name, ...] = ()
    """Forms that are never shown, but whose answers `coplay answers` stores."""

    @property
    def game_count(self) -> int:
        per_round = self.training_games + self.test_games
        return self.practice_games + self.baseline_games + self.rounds * per_round

    @property
    def form_names(self) -> tuple[str, ...]:
        return (*self.before, *self.after_each_round, *self.after, *self.on_paper)

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if not 1 <= self.game_count <= MAX_GAMES:
            raise ValueError(f"has {self.game_count:,} games; a session has 1 to {MAX_GAMES:,}")
        for names in (self.before, self.after_each_round, self.after):
            if len(set(names)) < len(names):
                raise ValueError("lists a form twice in the same place")
        return self


class Condition(Settings):
    """A study file's settings, with those of one of its conditions laid over them."""

    seed: int = Field(0, ge=0, lt=2**63)
    """Decides the enrolment's order, simulated cohorts and the shared streams. A live session
    draws a seed of its own, and stores it."""
    shared_streams: tuple[Stream, ...] = ()
    """Random streams that are the same for every participant, such as the agent's first
    `weights`."""
    task: AnyTask
    agent: AnyAgent = SacSettings()
    transfer: tuple[AnyTransfer, ...] = ()
    protocol: Protocol = Protocol()
    updates: UpdateSchedule = UpdateSchedule()
    display: Presentation = Presentation()
    forms: dict[Name, Form] = Field(default_factory=dict)
    """Instructions and questionnaires, by name."""

    @property
    def choice_count(self) -> int:
        return 9 if self.protocol.players == "agent" else 3

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        protocol, updates = self.protocol, self.updates
        if protocol.players not in self.task.allowed_players:
            allowed = ", ".join(self.task.allowed_players)
            raise Disagreement("protocol.players", f"the {self.task.kind} task allows: {allowed}")
        if updates.per_round and len(updates.per_round) != protocol.rounds:
            raise Disagreement("updates.per_round", f"must list {protocol.rounds} rounds")
        if any(updates.by_round(protocol.rounds)) and not protocol.training_games:
            raise Disagreement("protocol.training_games", "updates need games to learn from")
        for place in ("before", "after_each_round", "after", "on_paper"):
            if unknown := set(getattr(protocol, place)) - set(self.forms):
                raise Disagreement(f"protocol.{place}", f"no form is called {min(unknown)}")
        return self


class Disagreement(ValueError):
    """A setting that is valid alone, but not beside the others."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key
