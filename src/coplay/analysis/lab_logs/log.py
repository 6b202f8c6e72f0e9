"""What every kind of log is read into."""

import hashlib
import re
from dataclasses import dataclass, field

from coplay.learning.agent import Arrays
from coplay.study.packing import content_hash
from coplay.study.records import GameRecord
from coplay.study.session import Setup


@dataclass
class Log:
    label: str
    """What the lab called the participant. It may be their initials."""
    setup: Setup
    games: list[GameRecord]
    agent: Arrays | None = None
    damage: list[str] = field(default_factory=list)
    """What is missing. These texts are stored, so they hold no path, which may name a person."""

    @property
    def participant(self) -> str:
        """The label if it is a code such as P07, or else a pseudonym that the data decide."""
        if re.fullmatch(r"[A-Za-z]?[0-9]{1,6}|expert", self.label):
            return self.label if self.label == "expert" else self.label.upper()
        first_games = [f"{g.row.duration_s:.2e} {g.row.distance_m:.2e}" for g in self.games[:3]]
        return "X" + _digest(first_games or self.fingerprint)[:7].upper()

    @property
    def fingerprint(self) -> str:
        """Tells logs apart by what a spreadsheet's rounding cannot change."""
        games = [
            (row.game, row.outcome, row.steps, [step[1:3] for step in steps], len(keys))
            for row, steps, keys in self.games
        ]
        return _digest((self.setup.name, games, self.agent and content_hash(self.agent)))


def _digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()
