"""A cohort's headline figures, without the wait for a whole report."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from coplay.study.store import Store


class Outcome(NamedTuple):
    play_minutes: float
    """Of training and test games."""
    test_win_shares: list[float]
    """For each test block."""


def outcome_of(session: Path) -> Outcome:
    counted = "FROM games WHERE outcome != 'void' AND phase != 'practice'"
    with Store(session) as store:
        (play_s,) = store.connection.execute(f"SELECT total(duration_s) {counted}").fetchone()
        blocks = store.connection.execute(
            f"SELECT avg(outcome = 'win') {counted} AND phase = 'test' "
            "GROUP BY block ORDER BY block"
        )
        return Outcome(play_s / 60, [share for (share,) in blocks])


def markdown_table(cohort: Mapping[str, Sequence[Path]]) -> str:
    rows = [["Simulated condition", "Sessions", "Minutes of play", "Wins in each test block, %"]]
    for condition, sessions in cohort.items():
        minutes, shares = zip(*map(outcome_of, sessions), strict=True)
        spread = f" ± {statistics.stdev(minutes):.1f}" if len(minutes) > 1 else ""
        wins = (f"{100 * statistics.fmean(block):.0f}" for block in zip(*shares, strict=True))
        rows.append(
            [
                condition,
                f"{len(sessions)}",
                f"{statistics.fmean(minutes):.1f}{spread}",
                " ".join(wins),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
