"""Writing results: files that appear whole, and CSV in which text stays text."""

import contextlib
import csv
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import track

FORMULA_STARTS = ("=", "+", "-", "@")

T = TypeVar("T")


def as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula. Numbers are untouched."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


class CsvFile:
    def __init__(self, path: Path, header: Sequence[str]) -> None:
        self._file = path.open("w", encoding="utf-8", newline="")
        self._writer = csv.writer(self._file)
        self.write([header])

    def write(self, rows: Iterable[Iterable[object]]) -> None:
        self._writer.writerows(map(as_text, row) for row in rows)

    def close(self) -> None:
        self._file.close()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with contextlib.closing(CsvFile(path, header)) as file:
        file.write(rows)


@contextlib.contextmanager
def drafting(out: Path, written: list[Path]) -> Iterator[Path]:
    """A folder to write in. Its files move to `out`, and are listed in `written`, only if all
    went well, so that a failure leaves the earlier results as they were."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=out) as draft:
        yield Path(draft)
        for path in sorted(path for path in Path(draft).rglob("*") if path.is_file()):
            target = out / path.relative_to(draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            written.append(path.replace(target))


def with_progress(items: Sequence[T], doing: str) -> Iterable[T]:
    console = Console(stderr=True)
    return track(items, doing, console=console, transient=True, disable=not console.is_terminal)
