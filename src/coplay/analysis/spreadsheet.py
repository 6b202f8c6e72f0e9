"""The one reader of CSV files, as people and their spreadsheets save them."""

import csv
import io
import itertools
import math
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from coplay.errors import UserError

MAX_BYTES = 200_000_000
MAX_TITLE_LINES = 50
SEPARATORS = ",;\t|"


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """Trimmed text, by `column_key`. A cell that the row lacks is empty."""

    def number(self, column: str) -> float:
        """A cell with a decimal point or comma. Not for numbers that may group their thousands."""
        text = self.cells[column]
        try:
            value = float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            found = f"{text!r:.40}" if text else "nothing"
            raise BadRow(f"line {self.line}: {column} must be a number; found {found}")
        return value


class BadRow(UserError):
    """Its message begins with the line, and leaves the file to whoever knows it."""


class NoHeader(UserError):
    """The file is not the table that was asked for."""


def column_key(heading: str) -> str:
    """`Travelled  Distance` and `travelled-distance` both head `travelled_distance`."""
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")


def read_rows(path: Path, required: Collection[str]) -> Iterator[Row]:
    """The rows that hold anything, below the first line that has all the `required` columns."""
    text = _read_text(path)
    try:
        separator, header_line, columns = _find_header(path, text, required)
        lines = itertools.islice(io.StringIO(text), header_line, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for raw_cells in reader:
            line, cells = header_line + reader.line_num, [cell.strip() for cell in raw_cells]
            if not any(cells) or _repeats(columns, cells):
                continue
            if any(cells[len(columns) :]):
                raise UserError(
                    f"{path}, line {line}: more cells than the header has columns. "
                    "A file with decimal commas needs semicolons between its cells."
                )
            cells += [""] * (len(columns) - len(cells))
            named = dict(zip(columns, cells, strict=False))
            named.pop("", None)
            yield Row(line, named)
    except csv.Error as error:
        raise UserError(f"{path} is not a CSV file: {error}") from error


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise NoHeader(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error


def _find_header(path: Path, text: str, required: Collection[str]) -> tuple[str, int, list[str]]:
    fewest_missing, nearest = list(required), ""
    for line, content in enumerate(itertools.islice(io.StringIO(text), MAX_TITLE_LINES), start=1):
        splits = {s: next(csv.reader([content], delimiter=s), []) for s in SEPARATORS}
        for separator in sorted(splits, key=lambda s: -len(splits[s])):
            columns = [column_key(heading) for heading in splits[separator]]
            missing = [name for name in required if name not in columns]
            if not missing:
                named = sorted(filter(None, columns))
                for name, following in itertools.pairwise(named):
                    if name == following:
                        raise UserError(f"{path}, line {line}: two columns are called {name}")
                return separator, line, columns
            if len(missing) < len(fewest_missing) or (not nearest and len(columns) > 1):
                fewest_missing, nearest = missing, f". Line {line} has {content.strip()!r:.300}"
    raise NoHeader(f"{path} has no header with the columns {', '.join(fewest_missing)}{nearest}")


def _repeats(columns: list[str], cells: list[str]) -> bool:
    return all(column_key(cell) == name for cell, name in zip(cells, columns, strict=False))
