"""Where the games were played: one team's paths, and heat maps."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.patches import Circle
from numpy.typing import NDArray

from coplay.analysis.measures import Results
from coplay.analysis.report import canvas
from coplay.analysis.report.content import Chart, Item, counted, number
from coplay.analysis.report.details import GRID, Details, read_paths
from coplay.analysis.sessions import Session
from coplay.tasks.task import Task

SAMPLE_GAMES = 3
COARSE_GRID = 5
"""One team's steps are counted in this many cells a side, so that the numbers can be read."""
GOAL: dict[str, Any] = {
    "marker": "P",
    "color": "#D55E00",
    "mec": "white",
    "mew": 0.4,
    "ms": 5,
    "ls": "",
}


def positions(results: Results, details: dict[str, Details]) -> Iterator[Item]:
    logged = {
        condition: sessions
        for condition in results.conditions
        if (
            sessions := [
                session
                for session in results.cohort.analysed
                if session.info.condition == condition and _blocks(results, details, session)
            ]
        )
    }
    if not logged:
        if not results.analysed_blocks("test").empty:
            yield "There are no paths and no heat maps, because no session has its steps."
        return
    yield _heat_maps(results, details, logged)
    for sessions in logged.values():
        typical = _typical(results, details, sessions)
        yield _team(results, details[typical.name], typical, _blocks(results, details, typical))


def _blocks(results: Results, details: dict[str, Details], session: Session) -> list[int]:
    """The test blocks that were played to their end and have steps."""
    return [
        b for b in details[session.name].visits if (session.name, "test", b) not in results.unplayed
    ]


def _first_middle_last(blocks: list[int]) -> list[int]:
    return sorted({blocks[0], blocks[(len(blocks) - 1) // 2], blocks[-1]})


def _typical(results: Results, details: dict[str, Details], sessions: list[Session]) -> Session:
    """By rule, so that nobody picks a flattering one: of those who got furthest, the median."""
    furthest = max(len(_blocks(results, details, session)) for session in sessions)
    sessions = [s for s in sessions if len(_blocks(results, details, s)) == furthest]
    distance = results.analysed_blocks("test").groupby("session").normalised_distance.mean()
    return sorted(sessions, key=lambda s: distance.get(s.name, 0.0))[(len(sessions) - 1) // 2]


def _team(results: Results, details: Details, session: Session, blocks: list[int]) -> Chart:
    task, blocks = results.settings[session.name].task, _first_middle_last(blocks)
    games = results.games
    games = games[(games.session == session.name) & (games.phase == "test")]
    games = games[games.id.isin(details.games_with_steps)]
    columns = min(SAMPLE_GAMES, games.groupby("block").size().max()) + 1
    panels = canvas.panels(len(blocks) * columns, columns, height_in=1.92)
    canvas.figure_of(panels[0]).set_figwidth(canvas.PAGE_IN * columns / (SAMPLE_GAMES + 1))
    for index, block in enumerate(blocks):
        *boards, counts = panels[index * columns : (index + 1) * columns]
        played = games[games.block == block]
        played = played.iloc[_first_middle_last(list(range(len(played))))]
        paths = read_paths(session, played.id.tolist())
        for axes, path, game, outcome in zip(
            boards, paths, played.game, played.outcome, strict=False
        ):
            _draw_board(axes, task, f"Game {game}: {outcome}")
            _draw_path(axes, task, path)
        for spare in boards[len(paths) :]:
            spare.set_visible(False)
        boards[0].set_ylabel(f"Test block {block}")
        _draw_counts(counts, task, details.visits[block])
    condition = session.info.condition
    caption = (
        f"The median team of {condition}, by normalised distance among those with steps: "
        f"{session.name}. Paths of a block's first, middle and last game, and how many steps of "
        f"the whole block ended in each region. {_size(task)}"
    )
    name = "paths-" + re.sub(r"[^A-Za-z0-9_-]", "_", condition)[:64]
    return Chart(name, caption, canvas.with_legend(panels, title=condition))


def _heat_maps(
    results: Results, details: dict[str, Details], logged: dict[str, list[Session]]
) -> Chart:
    maps: dict[str, dict[int, list[NDArray[np.float64]]]] = {name: {} for name in logged}
    for condition, sessions in logged.items():
        for session in sessions:
            for block in _blocks(results, details, session):
                visits = details[session.name].visits[block]
                maps[condition].setdefault(block, []).append(100 * visits / visits.sum())
    blocks = _first_middle_last(sorted({block for own in maps.values() for block in own}))
    cells = [(condition, block) for condition in logged for block in blocks]
    shares = {(c, b): np.mean(maps[c][b], axis=0) for c, b in cells if b in maps[c]}
    scale = PowerNorm(0.5, vmin=0, vmax=max(share.max() for share in shares.values()))

    small = len(cells) > 9
    columns = 6 if small else len(blocks) if blocks[1:] else 3
    panels = canvas.panels(len(cells), columns, height_in=1.5 if small else 2.2)
    for axes, (condition, block) in zip(panels, cells, strict=True):
        if (condition, block) not in shares:
            axes.set_visible(False)
            continue
        task = results.settings[logged[condition][0].name].task
        mesh = axes.pcolormesh(
            *_edges(task, GRID), shares[condition, block], cmap="Blues", norm=scale
        )
        name = canvas.wrapped(condition, 16 if small else 32)
        _draw_board(axes, task, f"{name}\nBlock {block}, n = {len(maps[condition][block])}")
        axes.plot(*task.goal, label="Goal", **GOAL)
    figure = canvas.with_legend(panels)
    figure.colorbar(mesh, ax=panels, label="Share of steps (%)", shrink=0.8, aspect=30, pad=0.02)
    caption = (
        "Where the steps of the test blocks ended: the mean over the n teams that have steps, on a "
        f"square-root scale. {_size(task)}"
    )
    return Chart("heat-maps", caption, figure)


def _edges(task: Task, cells: int) -> list[NDArray[np.float64]]:
    low, high = task.bounds
    return [np.linspace(low[axis], high[axis], cells + 1) for axis in (0, 1)]


def _size(task: Task) -> str:
    width, height = (number(np.ptp(edges)) for edges in _edges(task, 1))
    return f"Each board is {width} × {height} {task.length_unit}, with x to the right and y up."


def _draw_outline(axes: Axes, task: Task, title: str) -> None:
    x, y = _edges(task, 1)
    # The view is left to fit what is drawn, for a real arm may overshoot the outline.
    axes.plot(x[[0, 1, 1, 0, 0]], y[[0, 0, 1, 1, 0]], color="#999999", linewidth=0.6)
    axes.use_sticky_edges = False
    axes.set(title=title, aspect="equal", xticks=[], yticks=[], xmargin=0.025, ymargin=0.025)
    axes.spines[:].set(visible=False)


def _draw_board(axes: Axes, task: Task, title: str) -> None:
    _draw_outline(axes, task, title)
    x, y = (edges[:-1] + np.diff(edges) / 2 for edges in _edges(task, 240))
    walls = ~np.asarray(task.has_room_at(*np.meshgrid(x, y)))
    if walls.any():
        axes.contourf(x, y, walls, levels=[0.5, 1.5], colors="#bbbbbb")


def _draw_path(axes: Axes, task: Task, path: NDArray[np.float64]) -> None:
    axes.plot(*path.T, color="#555555", linewidth=0.7, label="Path")
    axes.add_patch(Circle(task.goal, task.goal_radius, fill=False, color=GOAL["color"], zorder=3))
    axes.plot(*task.goal, label="Goal", **GOAL)
    axes.plot(*path[0], "s", color="#009E73", ms=4.5, label="Start")
    axes.plot(*path[-1], "o", color="#0072B2", label="End")


def _draw_counts(axes: Axes, task: Task, visits: NDArray[np.int64]) -> None:
    merged = GRID // COARSE_GRID
    counts = visits.reshape(COARSE_GRID, merged, COARSE_GRID, merged).sum(axis=(1, 3))
    x, y = _edges(task, COARSE_GRID)
    axes.pcolormesh(x, y, counts, cmap="Blues", vmin=0)
    _draw_outline(axes, task, counted(int(counts.sum()), "step"))
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > 0.6 * counts.max() else "black"
        centre = (x[column : column + 2].mean(), y[row : row + 2].mean())
        axes.text(
            *centre, str(count), color=colour, size=6.5, ha="center", va="center", in_layout=False
        )
