"""Who takes part in a study, and in which condition: one small SQLite file in its folder."""

import contextlib
import hashlib
import itertools
import json
import secrets
import sqlite3
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from coplay.errors import UserError
from coplay.study.records import now
from coplay.study.store import STORE_NAME, session_folder

FORMAT = 1
REGISTER_NAME = "enrolment.sqlite"
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS study (
    design TEXT, salt BLOB NOT NULL, codes_issued INTEGER NOT NULL, withdrawn INTEGER NOT NULL
);
INSERT INTO study SELECT NULL, :salt, 0, 0 WHERE NOT EXISTS (SELECT * FROM study);
CREATE TABLE IF NOT EXISTS participants (
    participant TEXT PRIMARY KEY COLLATE NOCASE, condition TEXT, status TEXT NOT NULL,
    reason TEXT NOT NULL, consent TEXT, enrolled_at TEXT, place INTEGER, identity BLOB UNIQUE
);
PRAGMA user_version = {FORMAT}
"""

Status = Literal["enrolled", "unenrolled", "pilot", "excluded", "dropped-out"]


class Standing(NamedTuple):
    status: Status
    reason: str = ""


class Entry(NamedTuple):
    participant: str
    condition: str | None
    status: Status
    reason: str
    consent: str | None
    """The version of the consent form that was signed."""


class Design(NamedTuple):
    """What the allocation follows from. It cannot change once someone is enrolled."""

    study: str
    seed: int
    conditions: Sequence[str]

    def condition_at(self, place: int) -> str:
        """Permuted blocks: each condition comes once, in a seeded order, before any comes again."""
        block, turn = divmod(place, len(self.conditions))

        def lot(condition: str) -> bytes:
            return hashlib.sha256(f"{self.study} {self.seed} {block} {condition}".encode()).digest()

        return sorted(self.conditions, key=lot)[turn]


def default_folder(study_name: str) -> Path:
    return Path.home() / "coplay-data" / study_name


def enrol(
    folder: Path,
    design: Design,
    consent: str,
    *,
    identity: str | None = None,
    pilot_reason: str | None = None,
    pilot_condition: str | None = None,
) -> Entry:
    """Give the next pseudonym and the first free place. A pilot takes no place."""
    if not consent.strip():
        raise UserError("Name the version of the consent form, such as --consent v1")
    with _register(folder) as register:
        _require_same_design(register, design)
        digest = _new_identity(register, identity) if identity is not None else None
        participant = _next_code(register, folder)
        if pilot_reason is None:
            query = "SELECT place FROM participants WHERE status = 'enrolled'"
            taken = {place for (place,) in register.execute(query)}
            place = next(place for place in itertools.count() if place not in taken)
            entry = Entry(participant, design.condition_at(place), "enrolled", "", consent)
        else:
            place, reason = None, _required(pilot_reason)
            entry = Entry(participant, pilot_condition, "pilot", reason, consent)
        row = (*entry, now(), place, digest)
        register.execute("INSERT INTO participants VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
    return entry


def mark(folder: Path, participant: str, status: Status | None, reason: str) -> None:
    """Take someone out of the analysis, which frees their place, or with None put them back."""
    has_session = (session_folder(folder, participant) / STORE_NAME).exists()
    if not has_session and participant not in entries(folder):
        raise UserError(f"{folder} has no participant {participant}")
    with _register(folder) as register:
        register.execute(
            "INSERT OR IGNORE INTO participants (participant, status, reason) VALUES (?, '', '')",
            [participant],
        )
        register.execute(
            "UPDATE participants SET reason = ?, status ="
            " coalesce(?, CASE WHEN place IS NULL THEN 'unenrolled' ELSE 'enrolled' END)"
            " WHERE participant = ?",
            [_required(reason), status, participant],
        )


def forget(folder: Path, participant: str) -> None:
    """Leave nothing but a count. The code is never issued again."""
    with _register(folder) as register:
        register.execute("DELETE FROM participants WHERE participant = ?", [participant])
        register.execute("UPDATE study SET withdrawn = withdrawn + 1")


def entries(folder: Path) -> dict[str, Entry]:
    rows = _read(folder, f"SELECT {', '.join(Entry._fields)} FROM participants ORDER BY 1")
    return {str(row[0]): Entry._make(row) for row in rows}


def withdrawn_count(folder: Path) -> int:
    return sum(int(str(count)) for (count,) in _read(folder, "SELECT withdrawn FROM study"))


def enrolled_study(folder: Path) -> str | None:
    designs = _read(folder, "SELECT design FROM study WHERE design IS NOT NULL")
    return Design(*json.loads(str(designs[0][0]))).study if designs else None


def standing(session: Path) -> Standing:
    session = session.resolve()
    query = "SELECT status, reason FROM participants WHERE participant = ?"
    rows = _read(session.parent, query, session.name)
    return Standing._make(rows[0]) if rows else Standing("unenrolled")


def _required(reason: str) -> str:
    if not reason.strip():
        raise UserError("Give a reason: the report states it")
    return reason


def _require_same_design(register: sqlite3.Connection, design: Design) -> None:
    design = design._replace(conditions=sorted(design.conditions))
    register.execute("UPDATE study SET design = ? WHERE design IS NULL", [json.dumps(design)])
    stored = Design(*json.loads(register.execute("SELECT design FROM study").fetchone()[0]))
    if stored != design:
        raise UserError(
            f"This folder enrols for the study {stored.study}, with seed {stored.seed} and the "
            f"conditions {', '.join(stored.conditions)}. Changing any of them would unbalance the "
            "groups: put them back, or use another folder."
        )


def _new_identity(register: sqlite3.Connection, identity: str) -> bytes:
    """A slow salted hash, which recognises a person again without naming them."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", identity).casefold()))
    if not letters:
        raise UserError("--identity needs letters or digits, such as a student number")
    (salt,) = register.execute("SELECT salt FROM study").fetchone()
    digest = hashlib.scrypt(letters.encode(), salt=salt, n=2**14, r=8, p=1)
    query = "SELECT participant FROM participants WHERE identity = ?"
    if known := register.execute(query, [digest]).fetchone():
        raise UserError(f"This person is already enrolled, as {known[0]}")
    return digest


def _next_code(register: sqlite3.Connection, folder: Path) -> str:
    while True:
        register.execute("UPDATE study SET codes_issued = codes_issued + 1")
        code = "P{:03}".format(*register.execute("SELECT codes_issued FROM study").fetchone())
        if not (folder / code).exists():
            return code


def _read(folder: Path, query: str, *parameters: str) -> list[tuple[object, ...]]:
    if not (folder / REGISTER_NAME).exists():
        return []
    with _connect(folder) as (register, version):
        return register.execute(query, parameters).fetchall() if version else []


@contextlib.contextmanager
def _register(folder: Path) -> Iterator[sqlite3.Connection]:
    """One transaction, which two people enrolling at once take in turn."""
    folder.mkdir(parents=True, exist_ok=True)
    with _connect(folder) as (register, _), register:
        register.execute("PRAGMA secure_delete = ON")
        register.execute("BEGIN IMMEDIATE")
        for statement in SCHEMA.split(";"):
            register.execute(statement, {"salt": secrets.token_bytes(16)})
        yield register


@contextlib.contextmanager
def _connect(folder: Path) -> Iterator[tuple[sqlite3.Connection, int]]:
    path = folder / REGISTER_NAME
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=30)) as register:
            (version,) = register.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise UserError(f"{path} has format {version}, which needs a newer coplay")
            yield register, version
    except sqlite3.DatabaseError as error:
        raise UserError(f"Cannot use {path}: {error}") from error
