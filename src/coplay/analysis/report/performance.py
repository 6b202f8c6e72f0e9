"""How well the teams played: familiarisation, learning curves and wins."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from coplay.analysis.measures import MEASURES, Results
from coplay.analysis.report import canvas
from coplay.analysis.report.content import NOTHING, Chart, Item, Table, number

MEAN_AND_ERROR = "the mean of the participants' own means, with its standard error"
MIN_BLOCKS_FOR_A_CURVE = 3


def familiarisation(results: Results) -> Iterator[Item]:
    practice = results.analysed_blocks("practice")
    if practice.empty:
        return
    (axes,) = canvas.panels()
    wins = np.arange(practice.games.max() + 1)
    below = np.zeros_like(wins)
    for condition, rows in practice.groupby("condition", sort=False):
        people = np.bincount(rows.wins, minlength=len(wins))
        bar = canvas.look(results.conditions.index(str(condition))).bar
        axes.bar(wins, people, bottom=below, label=str(condition), **bar)
        below += people
    canvas.label_axes(axes, "Familiarisation games won", "Participants")
    axes.locator_params("y", integer=True)
    axes.set_ylim(0, 1.05 * below.max())
    caption = f"Wins in the familiarisation games, out of {wins[-1]}."
    yield Chart("familiarisation", caption, canvas.with_legend([axes]))
    rows_by_person = practice[["session", "condition", "wins", "games"]].to_numpy().tolist()
    header = ["Session", "Condition", "Wins", "Games"]
    yield Table("Each participant's familiarisation.", header, rows_by_person, 2, folded=True)


def learning_curves(results: Results) -> Iterator[Item]:
    tests = results.analysed_blocks("test")
    if tests.empty:
        return
    baseline = all(s.protocol.baseline_games for s in results.settings.values())
    note = " Block 1 is played with a random agent." if baseline else ""
    definitions = {
        "normalised_distance": " It is the path's length × the share of the game's time used, "
        "so lower is better."
    }
    for measure in ("normalised_distance", "reward", "score"):
        axes = canvas.panel_for(results.conditions)
        canvas.draw_means(axes, tests, measure, results.conditions)
        canvas.label_axes(axes, "Test block", results.label(measure))
        caption = f"{MEASURES[measure]} in the test games: {MEAN_AND_ERROR}."
        caption += definitions.get(measure, "") + note
        yield Chart(measure.replace("_", "-"), caption, canvas.with_legend([axes]))

    if tests.block.max() < MIN_BLOCKS_FOR_A_CURVE:
        yield _game_by_game(results, tests)

    cells = tests.groupby(["condition", "block"], sort=False)
    means, errors = cells[list(MEASURES)].mean(), cells[list(MEASURES)].sem()
    rows = [
        [*cell, size, *(f"{number(m)} ± {number(e, 2)}" for m, e in zip(mean, error, strict=True))]
        for cell, size, mean, error in zip(
            means.index, cells.size(), means.to_numpy(), errors.to_numpy(), strict=True
        )
    ]
    header = ["Condition", "Test block", "Participants", *map(results.label, MEASURES)]
    yield Table("The test blocks in numbers: mean ± standard error.", header, rows, folded=True)


def _game_by_game(results: Results, tests: pd.DataFrame) -> Chart:
    games = results.games.merge(tests[["session", "phase", "block"]])
    games = games.assign(block=games.groupby("session").cumcount() + 1)
    axes = canvas.panel_for(results.conditions)
    canvas.draw_means(axes, games, "reward", results.conditions)
    canvas.label_axes(axes, "Test game", "Reward")
    caption = "Reward in each test game: the mean over participants, with its standard error."
    return Chart("reward-by-game", caption, canvas.with_legend([axes]))


def wins(results: Results) -> Iterator[Item]:
    phases = {"Training": results.analysed_blocks("train"), "Test": results.analysed_blocks("test")}
    if phases := {name: rows for name, rows in phases.items() if not rows.empty}:
        panels = canvas.panels(len(phases), sharey=True)
        for axes, (name, rows) in zip(panels, phases.items(), strict=True):
            canvas.draw_means(axes, rows, "wins_percent", results.conditions)
            canvas.label_axes(axes, f"{name} block", title=f"{name} games")
        panels[0].set(ylabel="Games won (%)", ylim=(-4, 104))
        yield Chart("wins", f"Games won: {MEAN_AND_ERROR}.", canvas.with_legend(panels))

    training = results.blocks[results.blocks.phase == "train"]
    if not training.empty:
        so_far = training.assign(wins=training.groupby("session").wins.cumsum())
        so_far = so_far.pivot(index="session", columns="block", values="wins")
        counts = {
            name: [NOTHING if np.isnan(count) else int(count) for count in row]
            for name, row in zip(so_far.index, so_far.to_numpy(), strict=True)
        }
        table = [
            [s.name + " (left out)" * (s.name in results.cohort.left_out), s.info.condition]
            + counts[s.name]
            for s in results.cohort.sessions
            if s.name in counts
        ]
        caption = "Each participant's training games won, up to the end of each training block."
        header = ["Session", "Condition", *so_far.columns]
        yield Table(caption, header, table, text_columns=2, folded=len(table) > 20)


def individual_curves(results: Results) -> Iterator[Item]:
    tests = results.blocks[results.blocks.phase == "test"]
    if tests.empty:
        return
    by_condition = tests.groupby("condition", sort=False)
    panels = canvas.panels(by_condition.ngroups, sharey=True)
    left_out = list(dict.fromkeys(tests.session[~tests.analysed]))
    for axes, (condition, rows) in zip(panels, by_condition, strict=True):
        line = canvas.look(results.conditions.index(str(condition))).line
        curves: pd.DataFrame = rows.pivot(index="block", columns="session", values="reward")
        analysed = curves.drop(columns=left_out, errors="ignore")
        # One line with gaps draws far faster than a line for each participant.
        gapped = np.vstack([analysed.to_numpy(), np.full(analysed.shape[1], np.nan)])
        blocks = np.tile([*curves.index, np.nan], analysed.shape[1])
        axes.plot(blocks, gapped.T.ravel(), ".-", color=line["color"], lw=0.8, ms=4, alpha=0.75)
        for name in curves.columns.intersection(left_out):
            marker = canvas.look(left_out.index(name)).line["marker"]
            axes.plot(curves[name], "k--", marker=marker, mfc="white", label=f"Left out: {name}")
        canvas.label_axes(axes, "Test block", title=str(condition))
        axes.set_xlim(tests.block.min() - 0.4, tests.block.max() + 0.4)
    for axes in panels[::3]:
        axes.set_ylabel("Reward")
    caption = "Each participant's mean reward in the test games."
    caption += " Dashed curves are in no mean and no test." * bool(left_out)
    yield Chart("participants", caption, canvas.with_legend(panels))
