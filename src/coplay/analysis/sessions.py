"""The sessions under a folder, as every analysis first sees them."""

import contextlib
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from coplay.errors import UserError
from coplay.study.enrolment import Standing, standing
from coplay.study.records import SessionInfo
from coplay.study.store import Store, find_sessions


@dataclass(frozen=True)
class Session:
    folder: Path
    name: str
    """Its path under the surveyed folder. Unlike the participant's code, it is always unique."""
    info: SessionInfo
    standing: Standing
    position: int
    """How many activities of its plan are done."""

    @property
    def finished(self) -> bool:
        return self.position >= self.info.plan_length


def survey(folder: Path) -> list[Session]:
    sessions = []
    for found in find_sessions(folder):
        name = found.relative_to(folder).as_posix() if found != folder else folder.resolve().name
        with reading(found) as store:
            sessions.append(Session(found, name, store.info, standing(found), store.position))
    if not sessions:
        raise UserError(
            f"There are no sessions under {folder}. Older lab logs need `coplay import` first."
        )
    return sessions


@contextlib.contextmanager
def reading(folder: Path) -> Iterator[Store]:
    """The store as of one moment, even while its session is being played."""
    try:
        with Store(folder) as store:
            store.connection.execute("BEGIN")
            yield store
    except sqlite3.DatabaseError as error:
        raise UserError(f"Cannot read the session in {folder}: {error}") from error
