"""The maze study with simulated partners, beside the paper's claims: the results in docs/maze.md.

It takes about 12 minutes of one core. With `--out DIR` it keeps the sessions, and plays only those
that are missing. With `--figure FILE` it also draws the docs' picture.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from coplay.simulation.cohort import run_cohort
from coplay.simulation.sweep import sweep
from coplay.study.store import Store

SLOW_UPDATE_S = 25 * 60 / (154_000 - 28_000)
"""What an update must cost for 126,000 fewer to save the 25 minutes that the paper reports."""
COLOURS = {"154k": "#0072b2", "28k": "#d55e00", "28k-descending": "#009e73"}


class Results(NamedTuple):
    """Each is by participant and test block. Times are cumulative, to the end of that block."""

    scores: np.ndarray
    play_minutes: np.ndarray
    slow_minutes: np.ndarray


def read_session(folder: Path) -> np.ndarray:
    with Store(folder) as store:
        games = list(store.games().values())
        query = "SELECT count FROM updates WHERE kind = 'offline' ORDER BY block"
        updates = np.cumsum([0, *(count for (count,) in store.connection.execute(query))])
    played_s = np.cumsum([game.duration_s for game in games])
    blocks = [
        [i for i, game in enumerate(games) if (game.phase, game.block) == ("test", block)]
        for block in range(1, len(updates) + 1)
    ]
    scores = [np.mean([games[i].score for i in block]) for block in blocks]
    play_s = played_s[[block[-1] for block in blocks]]
    return np.array([scores, play_s / 60, (play_s + SLOW_UPDATE_S * updates) / 60])


def half_width(values: np.ndarray) -> np.ndarray:
    """Of the mean's 95% interval, over participants."""
    return stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)


def interval(values: np.ndarray, sign: str = "") -> str:
    return f"{values.mean():{sign}.0f} ± {half_width(values):.0f}".replace("-", "−")


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def print_conditions(results: dict[str, Results]) -> None:
    scores = [f"Score after {trials}" for trials in (0, 10, 20, 40, 70)]
    rows = []
    for name, result in results.items():
        minutes = result.play_minutes[:, -1], result.slow_minutes[:, -1]
        rows.append([f"`{name}`", *map(interval, [*result.scores.T[[0, 1, 2, 4, 7]], *minutes])])
    print_table(["Condition", *scores, "Minutes of play", "With slow updates"], rows)


def print_contrasts(results: dict[str, Results]) -> None:
    """Every partner plays in every condition, so the differences are paired."""
    measures: dict[str, Callable[[Results], np.ndarray]] = {
        "Early score": lambda result: result.scores[:, 1:4].mean(axis=1),
        "Late score": lambda result: result.scores[:, 5:].mean(axis=1),
        "Largest fall": lambda result: -np.diff(result.scores[:, 1:]).min(axis=1, initial=0),
        "Minutes of play": lambda result: result.play_minutes[:, -1],
        "With slow updates": lambda result: result.slow_minutes[:, -1],
    }
    budgets = [("154k", "28k"), ("28k-descending", "28k"), ("28k-descending", "154k")]
    pairs = [(f"{kind}-{a}", f"{kind}-{b}") for a, b in budgets for kind in ("offline", "online")]
    pairs += [(f"online-{budget}", f"offline-{budget}") for budget in COLOURS]
    rows = [
        [f"`{a}` − `{b}`"]
        + [interval(of(results[a]) - of(results[b]), "+") for of in measures.values()]
        for a, b in pairs
    ]
    print_table(["Difference", *measures], rows)


def draw(results: dict[str, Results], path: Path) -> None:
    figure = Figure(figsize=(11, 3.9), layout="constrained")
    titles = "Test score", "Cumulative minutes of play", "The same, with slow updates"
    for index, (axes, title) in enumerate(zip(figure.subplots(1, 3), titles, strict=True)):
        for name, result in results.items():
            kind, budget = name.split("-", 1)
            mean, half = result[index].mean(axis=0), half_width(result[index])
            trials, colour = 10 * np.arange(len(mean)), COLOURS[budget]
            axes.plot(trials, mean, "--" if kind == "online" else "-", color=colour, label=name)
            axes.fill_between(trials, mean - half, mean + half, color=colour, alpha=0.1, lw=0)
        axes.set(title=title, xlabel="Training trials", ylim=(0, 200 if index == 0 else 100))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=6)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=36)
    parser.add_argument("--out", type=Path)
    parser.add_argument("--figure", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cohort = run_cohort(
            sweep("maze"),
            arguments.out or Path(scratch),
            arguments.participants,
            on_progress=lambda done, total: print(f"{done} of {total} sessions", end="\r"),
        )
        results = {
            name: Results(*np.stack([read_session(folder) for folder in folders], axis=1))
            for name, folders in cohort.items()
        }
    print("\n")
    print_conditions(results)
    print_contrasts(results)
    if arguments.figure:
        draw(results, arguments.figure)


if __name__ == "__main__":
    main()
