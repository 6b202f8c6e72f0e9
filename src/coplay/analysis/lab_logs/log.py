"""What every kind of log is read into."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from coplay.analysis.spreadsheet import Row, read_rows
from coplay.errors import UserError
from coplay.learning.agent import Arrays
from coplay.study.packing import content_hash
from coplay.study.records import GameRecord
from coplay.study.session import Setup

SUMMARY = re.compile(r"(total|sum|mean|average)s?:?", re.IGNORECASE)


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


def read_game_rows(path: Path, columns: Sequence[str]) -> list[Row]:
    """A game's number is its place in the file, so a note or a total must not pass for one."""
    rows = list(read_rows(path, columns))
    for line, cells in rows:
        has_number = any(re.search(r"\d", cells[column]) for column in columns)
        if not has_number or any(map(SUMMARY.fullmatch, cells.values())):
            raise UserError(f"{path}, line {line}: this is not a game. Remove the line.")
    return rows


def _digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()
