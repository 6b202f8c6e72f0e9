"""The look of every figure: sized for a paper, and never telling things apart by colour alone."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

COLUMN_IN, PAGE_IN = 3.5, 7.0
DPI = 200
MAX_BANDS = 2
"""More error bands than this would hide each other, so more conditions get error bars."""

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^Dv<>PXph*"
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "----", "||||", "++++")

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A name with dollar signs is text.
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titley": 1,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "legend.columnspacing": 1.2,
    "pdf.fonttype": 42,  # Publishers refuse matplotlib's default, Type 3.
}


class Look(NamedTuple):
    line: dict[str, Any]
    bar: dict[str, Any]


def look(index: int) -> Look:
    """The cycles have different lengths, so looks repeat only after hundreds of conditions."""
    colour = COLOURS[index % len(COLOURS)]
    marker, dashes = MARKERS[index % len(MARKERS)], DASHES[index % len(DASHES)]
    bar = {"facecolor": colour, "edgecolor": "white", "hatch": HATCHES[index % len(HATCHES)]}
    return Look({"color": colour, "marker": marker, "linestyle": dashes}, bar | {"linewidth": 0.3})


def panels(count: int = 1, columns: int = 3, height_in: float = 2.3, **options: Any) -> list[Axes]:
    """A new figure's axes: a column wide if there is one, and otherwise a page wide."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    width_in = COLUMN_IN if count == 1 else PAGE_IN
    figure = Figure(figsize=(width_in, rows * height_in), dpi=DPI, layout="constrained")
    FigureCanvasAgg(figure)
    grid = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def panel_for(conditions: Sequence[str]) -> Axes:
    """A figure of one panel, which is a page wide if it has many curves to keep apart."""
    (axes,) = panels()
    if len(conditions) > 3:
        figure_of(axes).set_size_inches(PAGE_IN, 3)
    return axes


def figure_of(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure


def label_axes(axes: Axes, x: str, y: str = "", title: str = "") -> None:
    """For whole numbers along x."""
    axes.set(xlabel=x, ylabel=y, title=wrapped(title))
    axes.xaxis.set_major_locator(MaxNLocator(9, integer=True, min_n_ticks=1))
    axes.locator_params("y", nbins=5)
    axes.grid(axis="y")


def draw_means(axes: Axes, rows: pd.DataFrame, column: str, conditions: Sequence[str]) -> None:
    """By block, each condition's mean over participants, with its standard error."""
    cells = rows.groupby(["condition", "block"])[column].agg(["mean", "sem"]).reset_index()
    for index, condition in enumerate(conditions):
        if (own := cells[cells.condition == condition]).empty:
            continue
        line = look(index).line
        block, mean, error = (own[name].to_numpy() for name in ("block", "mean", "sem"))
        low, high = mean - error, mean + error
        if len(block) > 1 and len(conditions) <= MAX_BANDS:
            axes.fill_between(block, low, high, color=line["color"], alpha=0.2, linewidth=0)
        else:
            block = block + 0.4 * ((index + 0.5) / len(conditions) - 0.5)
            axes.vlines(block, low, high, color=line["color"], linewidth=0.7)
        axes.plot(block, mean, label=condition, **line)
    axes.set_xlim(rows.block.min() - 0.4, rows.block.max() + 0.4)


def with_legend(axes: Sequence[Axes], title: str | None = None) -> Figure:
    """The figure, with one legend for all its panels in a strip of its own below them."""
    figure = figure_of(axes[0])
    entries: dict[str, Artist] = {}
    for panel in axes:
        handles, labels = panel.get_legend_handles_labels()
        entries |= dict(zip(map(wrapped, labels), handles, strict=True))
    if entries:
        entry_in = 0.5 + 0.065 * max(len(line) for text in entries for line in text.split("\n"))
        rows = math.ceil(len(entries) / max(figure.get_figwidth() // entry_in, 1))
        columns = math.ceil(len(entries) / rows)
        figure.legend(
            list(entries.values()),
            list(entries),
            loc="outside lower center",
            ncols=columns,
            title=title,
        )
        figure.set_figheight(figure.get_figheight() + 0.1 + 0.17 * (rows + bool(title)))
    return figure


def wrapped(text: str, width: int = 32) -> str:
    return textwrap.fill(text, width)


def save(figure: Figure, stem: Path, mark: str) -> None:
    if mark:
        figure.suptitle(mark, x=0.99, ha="right", size=7, color="#555555")
        figure.set_figheight(figure.get_figheight() + 0.15)
    # Laid out once here, or each file would cost two drawings.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    figure.savefig(f"{stem}.png", dpi=DPI)
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
