"""The pictures of docs/partners.md. `benchmarks.partners` calls these."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

REAL, SIMULATED = "#0072b2", "#d55e00"


def draw_spreads(real: dict[str, list], simulated: dict[str, list], path: Path) -> None:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    rng = np.random.default_rng(0)
    for axes, name in zip(figure.subplots(2, 4).flat, real, strict=True):
        for level, (values, colour) in enumerate([(simulated, SIMULATED), (real, REAL)]):
            heights = level + rng.uniform(-0.25, 0.25, len(values[name]))
            axes.scatter(values[name], heights, s=14, color=colour, alpha=0.6, linewidths=0)
            axes.vlines(np.nanmean(values[name]), level - 0.4, level + 0.4, color="black")
        axes.set_title(name, fontsize=10)
        axes.set_yticks([0, 1], ["Simulated", "Real"])
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=90)


def draw_paths(examples: dict[str, tuple], path: Path) -> None:
    """The first six people by code, each in their first game after the tenth that lasted 15 s."""
    figure = Figure(figsize=(11, 5.6), layout="constrained")
    grid = figure.subplots(3, 6, sharex="row", sharey="row")
    for column, code in zip(grid.T, sorted(examples), strict=False):
        pairs = list(zip(*examples[code], strict=True))[10:]
        games = next(pair for pair in pairs if len(pair[0].states) >= 75)
        rules = games[0].game.rules
        for axes, game, colour in zip(column, games, (REAL, SIMULATED), strict=False):
            x_cm, y_cm = 100 * (np.array(game.states)[:75, :2] - rules.goal).T
            axes.plot(x_cm, y_cm, color=colour, linewidth=1)
            axes.add_patch(Circle((0, 0), 100 * rules.goal_radius, fill=False, zorder=3))
            axes.set(xlim=(-10, 10), ylim=(-10, 10), aspect="equal")
            column[2].plot(np.arange(75) * rules.step_s, y_cm, color=colour, linewidth=1)
        column[0].set_title(code, fontsize=10)
        column[2].axhspan(-1, 1, color="0.9")
        column[2].set_xlabel("s")
    for axes, label in zip(grid[:, 0], ("Real, cm", "Simulated, cm", "Both, y in cm"), strict=True):
        axes.set_ylabel(label)
    figure.savefig(path, dpi=90)
