"""A condition, expanded into the flat list of things that happen in a session."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from coplay.study.condition import Condition
from coplay.study.forms import Form
from coplay.study.records import Phase
from coplay.study.streams import Streams
from coplay.tasks.task import Players, Point, Task


@dataclass(frozen=True)
class Game:
    number: int
    """From 1, through the whole session."""
    phase: Phase
    block: int
    """From 1, counted apart for each phase."""
    rules: Task
    start: Point
    players: Players = "team"
    random_agent: bool = False
    earlier_training_games: int = 0

    def __str__(self) -> str:
        return f"Game {self.number}: {self.kind}"

    @property
    def kind(self) -> str:
        agent = ", random agent" if self.random_agent else ""
        return f"{self.phase}, block {self.block}, {self.players}{agent}"


@dataclass(frozen=True)
class Training:
    block: int
    updates: int
    break_s: float | None
    """None for training between two games, of which the participant sees nothing."""

    def __str__(self) -> str:
        if self.break_s is None:
            return f"{self.updates:,} updates, while the next game is got ready"
        return f"{self.updates:,} updates" + f", in a break of {self.break_s:g} s" * bool(
            self.break_s
        )


@dataclass(frozen=True)
class Questions:
    name: str
    occasion: str
    """`before`, `round-1`, `round-2` and so on, or `after`."""
    form: Form

    def __str__(self) -> str:
        return f"{'Questionnaire' if self.form.items else 'Instructions'}: {self.name}"


Activity = Game | Training | Questions


def make_plan(condition: Condition, seed: int) -> list[Activity]:
    return list(_Planner(condition, Streams(condition, seed)).session())


def outline(condition: Condition) -> Iterator[str]:
    """The plan for a person to read, with like games on one line."""
    longest_s, between_s = 0.0, condition.display.countdown_s + condition.display.result_s
    plan = make_plan(condition, condition.seed)
    for _, run in groupby(plan, lambda step: step.kind if isinstance(step, Game) else id(step)):
        first, *others = run
        if isinstance(first, Game):
            longest_s += (1 + len(others)) * (
                first.rules.max_steps * first.rules.step_s + between_s
            )
        elif isinstance(first, Training):
            longest_s += first.break_s or 0
        if isinstance(first, Game) and others:
            yield f"Games {first.number} to {first.number + len(others)}: {first.kind}"
        else:
            yield str(first)
    yield f"{longest_s / 60:.0f} minutes if every game is lost, without resets and forms"


class _Planner:
    def __init__(self, condition: Condition, streams: Streams) -> None:
        self._condition = condition
        self._protocol = condition.protocol
        self._streams = streams
        self._played: Counter[Phase] = Counter()

    def session(self) -> Iterator[Activity]:
        protocol, schedule = self._protocol, self._condition.updates
        yield from self._forms(protocol.before, "before")
        for _ in range(protocol.practice_games):
            yield self._game("practice", 1)
        for _ in range(protocol.baseline_games):
            yield self._game("test", 1, random_agent=True)
        for block, updates in enumerate(schedule.by_round(protocol.rounds), start=1):
            for _ in range(protocol.training_games):
                at_random = self._played["train"] < protocol.random_training_games
                yield self._game("train", block, at_random)
                if schedule.after_each_game:
                    yield Training(block, schedule.after_each_game, break_s=None)
            if updates or protocol.break_s:
                yield Training(block, updates, protocol.break_s)
            for _ in range(protocol.test_games):
                yield self._game("test", block + bool(protocol.baseline_games))
            yield from self._forms(protocol.after_each_round, f"round-{block}")
        yield from self._forms(protocol.after, "after")

    def _forms(self, names: tuple[str, ...], occasion: str) -> Iterator[Questions]:
        return (Questions(name, occasion, self._condition.forms[name]) for name in names)

    def _game(self, phase: Phase, block: int, random_agent: bool = False) -> Game:
        task, practice = self._condition.task, phase == "practice"
        rules = task.for_practice() if practice else task
        game = Game(
            number=self._played.total() + 1,
            phase=phase,
            block=block,
            rules=rules,
            start=self._start(rules, phase),
            players=task.practice_players if practice else self._protocol.players,
            random_agent=random_agent,
            earlier_training_games=self._played["train"],
        )
        self._played[phase] += 1
        return game

    def _start(self, rules: Task, phase: Phase) -> Point:
        starts = rules.starts
        cycle_length = len(starts) if self._protocol.starts == "balanced" else 1
        cycle, place = divmod(self._played[phase], cycle_length)
        rng = self._streams("starts", ("practice", "train", "test").index(phase), cycle)
        return starts[int(rng.permutation(len(starts))[place])]
