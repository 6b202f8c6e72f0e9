"""Progress bars. They go to a terminal's standard error, and leave nothing behind."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn

T = TypeVar("T")


def with_progress(items: Sequence[T], doing: str) -> Iterator[T]:
    with _bars() as bars:
        yield from bars.track(items, description=doing)


@contextlib.contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[int, int], None]]:
    """For work that counts for itself: call what this gives with the number done and the total."""
    with _bars() as bars:
        bar = bars.add_task(doing, total=None)
        yield lambda done, total: bars.update(bar, completed=done, total=total)


def _bars() -> Progress:
    console = Console(stderr=True)
    columns = SpinnerColumn(), *Progress.get_default_columns(), MofNCompleteColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
