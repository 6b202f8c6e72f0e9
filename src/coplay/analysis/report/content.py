"""What a page is made of. All text in it is plain, and only the template makes markup."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

NOTHING = "–"


class Chart(NamedTuple):
    name: str
    """That of its files."""
    caption: str
    figure: Figure


class Picture(NamedTuple):
    """A chart, once it is drawn."""

    name: str
    caption: str
    png_base64: str
    width_in: float


class Table(NamedTuple):
    caption: str
    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    text_columns: int = 1
    """The columns after these hold numbers."""
    folded: bool = False
    """Whether the reader has to open it."""


Item = str | Chart | Table


def number(value: float, digits: int = 3) -> str:
    """To that many significant digits, or to the unit if it has more."""
    if math.isnan(value):
        return NOTHING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    whole_digits = math.floor(math.log10(abs(value))) + 1 if abs(value) > 1e-12 else digits
    return f"{value:z,.{max(digits - whole_digits, 0)}f}".replace("-", "−")


def p_value(p: float, smallest: float = 0.0001) -> str:
    if math.isnan(p):
        return NOTHING
    return f"< {smallest:g}" if p < smallest else f"{p:.4f}"


def mean_and_sd(values: "pd.Series[float]") -> str:
    spread = f" ({number(values.std(), 2)})" if values.count() > 1 else ""
    return number(values.mean()) + spread


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[object]) -> str:
    *others, last = map(str, names)
    return f"{', '.join(others)} and {last}" if others else last
