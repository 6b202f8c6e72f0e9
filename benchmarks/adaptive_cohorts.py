"""The simulated cohorts behind docs/adaptive.md and docs/comparison.md."""

import sys
from pathlib import Path
from typing import NamedTuple

from coplay.simulation.cohort import run_cohort
from coplay.simulation.sweep import sweep
from coplay.study.records import GameRow
from coplay.study.store import Store

SEED = 271828  # It also draws the partners. Nothing was tuned on it.

Sessions = list[list[GameRow]]


class Cohort(NamedTuple):
    study: str
    condition: str
    settings: tuple[str, ...] = ()

    def play(self, out: Path, participants: int) -> Sessions:
        """Each participant's games with an agent. Sessions in `out` are not played again."""
        name = "-".join([self.study, self.condition, *self.settings])
        print(f"Playing {name}", file=sys.stderr)
        setups = sweep(self.study, [self.condition], [f"seed={SEED}", *self.settings])
        (folders,) = run_cohort(setups, out / name, participants, workers=1).values()
        return [_games(folder) for folder in folders]


def _games(folder: Path) -> list[GameRow]:
    with Store(folder) as store:
        return [game for game in store.games().values() if game.phase != "practice"]
