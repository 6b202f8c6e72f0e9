"""Deleting all that a participant left in a study's folder."""

import contextlib
import dataclasses
import json
import mmap
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from coplay.errors import UserError
from coplay.study import enrolment
from coplay.study.derived import Derived, derived_from
from coplay.study.store import STORE_NAME, Store, exclusive, find_sessions, session_folder


@dataclass(frozen=True)
class Withdrawal:
    """What `carry_out` will do, to be shown first."""

    folder: Path
    participant: str
    session: Path
    derived: list[Derived]
    borrowers: dict[Path, list[int]]
    """Other sessions that store a copy of this one's steps or agent, and the numbers of the
    transfer methods that brought it in."""

    @property
    def derived_files_inside(self) -> list[Path]:
        files = (file for made in self.derived for file in made.files)
        return sorted({f for f in files if f.is_file() and f.resolve().is_relative_to(self.folder)})

    def carry_out(self) -> None:
        with contextlib.ExitStack() as locks:
            for session in filter(Path.exists, (self.session, *self.borrowers)):
                locks.enter_context(exclusive(session))
            for file in self.derived_files_inside:
                file.unlink()
            for borrower, numbers in self.borrowers.items():
                self._take_back_from(borrower, numbers)
            if self.session.exists():
                shutil.rmtree(self.session.resolve())
            self.session.unlink(missing_ok=True)  # If it was a link to the session.
            enrolment.forget(self.folder, self.participant)

    def files_that_mention_them(self) -> list[Path]:
        """Files that coplay did not write, such as a sheet of paper answers."""
        code = re.compile(_as_word(self.participant).encode(), re.IGNORECASE)
        sessions = set(find_sessions(self.folder))
        found = []
        for path in sorted(self.folder.rglob("*")):
            if path.is_file() and path.parent not in sessions and path.stat().st_size:
                with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as m:
                    found += [path] if code.search(m) or code.search(path.name.encode()) else []
        return found

    def _take_back_from(self, borrower: Path, numbers: list[int]) -> None:
        with Store(borrower) as store:
            transfer = list(store.info.settings["transfer"])
            for number in numbers:
                method = re.sub(
                    _as_word(self.participant), "withdrawn", json.dumps(transfer[number])
                )
                transfer[number] = json.loads(method)
            settings = store.info.settings | {"transfer": transfer}
            store.erase_inputs(numbers, dataclasses.replace(store.info, settings=settings))
            store.add_event("damage", "It used a session whose participant has since withdrawn.")


def plan_withdrawal(folder: Path, participant: str) -> Withdrawal:
    folder = folder.resolve()
    session = session_folder(folder, participant)
    if not (session / STORE_NAME).exists() and participant not in enrolment.entries(folder):
        raise UserError(f"{folder} has no participant {participant}")
    infos = {}
    for found in find_sessions(folder):
        # A damaged store is no reason to keep anyone's data.
        with contextlib.suppress(UserError), Store(found) as store:
            infos[found] = store.info
    identity = infos[session].identity if session in infos else None
    borrowers = {
        other: numbers
        for other, info in infos.items()
        if (numbers := [n for n, origins in enumerate(info.made_from) if identity in origins])
    }
    return Withdrawal(folder, participant, session, derived_from(session), borrowers)


def _as_word(participant: str) -> str:
    return rf"(?<![A-Za-z0-9]){re.escape(participant)}(?![A-Za-z0-9])"
