"""Writing results: files that appear whole, and CSV in which text stays text."""

import contextlib
import csv
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from coplay.errors import UserError

FORMULA_STARTS = ("=", "+", "-", "@")


def _defused(row: Iterable[object]) -> list[object]:
    """An apostrophe keeps a spreadsheet from running text as a formula. Numbers are untouched."""
    return [
        f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
        for cell in row
    ]


class CsvFile:
    def __init__(self, path: Path, header: Sequence[str]) -> None:
        self._file = path.open("w", encoding="utf-8", newline="")
        self._writer = csv.writer(self._file)
        self.write([header])

    def write(self, rows: Iterable[Iterable[object]]) -> None:
        self._writer.writerows(map(_defused, rows))

    def close(self) -> None:
        self._file.close()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with contextlib.closing(CsvFile(path, header)) as file:
        file.write(rows)


@contextlib.contextmanager
def drafting(out: Path, kind: str, written: list[Path]) -> Iterator[Path]:
    """A folder to write in. Its files move to `out`, and are listed in `written`, only if all
    went well, so that a failure leaves the earlier results as they were."""
    if out.is_file():
        raise UserError(f"{out} is a file, and --out takes a folder")
    draft = out / f"coplay-{kind}-draft"
    shutil.rmtree(draft, ignore_errors=True)  # What a killed run left.
    draft.mkdir(parents=True)
    try:
        yield draft
        for path in sorted(path for path in draft.rglob("*") if path.is_file()):
            target = out / path.relative_to(draft)
            target.parent.mkdir(exist_ok=True)
            written.append(path.replace(target))
    finally:
        shutil.rmtree(draft)
