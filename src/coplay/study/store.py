"""One session's SQLite file. It needs only the standard library, so that it opens at once."""

import contextlib
import dataclasses
import fcntl
import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from coplay.errors import UserError
from coplay.study.records import (
    AnswerRow,
    GameRecord,
    GameRow,
    SessionInfo,
    Step,
    UpdateRow,
    now,
)

FORMAT = 1
STORE_NAME = "session.sqlite"
STEP_COLUMNS = len(Step._fields) - 2


class Packed(NamedTuple):
    """Named arrays, as `coplay.study.packing` writes and reads them."""

    hash: str
    npz: bytes


class StoreUnwritable(UserError):
    """Nothing of the transaction was written, and it can be tried again."""


def session_folder(study_folder: Path, participant: str) -> Path:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", participant):
        raise UserError(
            f"{participant!r} cannot be a participant's code. "
            "Use a pseudonym of letters A to Z, digits, - and _, such as P007."
        )
    return study_folder / participant


@contextlib.contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Keep a session to one process. The system lets go of it if that process is killed."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise UserError(f"The session in {folder} is running. Stop it first.") from error
        yield
    finally:
        os.close(descriptor)


def find_sessions(folder: Path) -> list[Path]:
    """The folders of all the sessions in or under a folder."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder")
    return sorted(path.parent for path in folder.rglob(STORE_NAME))


def deliver(content: bytes, folder: Path) -> None:
    """Put a store into its folder, where it appears whole or not at all."""
    draft = folder / f".{os.getpid()}.draft"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(folder / STORE_NAME)
    except OSError as error:
        raise StoreUnwritable(f"Cannot write to {folder}: {error.strerror}") from error


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        path = folder / STORE_NAME
        if not path.is_file():
            raise UserError(f"{folder} is not one participant's session, such as data/P001")
        try:
            # Even a reader opens it for writing, to roll back what a crash left half done.
            uri = f"{path.absolute().as_uri()}?mode=rw"
            self.connection = sqlite3.connect(uri, uri=True, timeout=30)
            (version,) = self.connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise UserError(f"{path} has format {version}, which needs a newer coplay")
            self.info = SessionInfo(**json.loads(self._value("SELECT info FROM session")))
        except (sqlite3.DatabaseError, TypeError, ValueError) as error:
            raise UserError(f"{path} is damaged, or not a coplay session: {error}") from error
        # Also syncs the journal's removal, so that a commit outlives a power cut.
        self.connection.execute("PRAGMA synchronous = EXTRA")

    @classmethod
    def create(cls, folder: Path, info: SessionInfo, inputs: Sequence[Packed] = ()) -> Self:
        with contextlib.closing(sqlite3.connect(":memory:")) as memory:
            memory.executescript(Path(__file__).with_name("schema.sql").read_text())
            memory.execute(f"PRAGMA user_version = {FORMAT}")
            for name in state_columns(info):
                memory.execute(f"ALTER TABLE steps ADD COLUMN {name} REAL")
            memory.execute("INSERT INTO session VALUES (?)", [_as_json(info)])
            memory.executemany("INSERT OR IGNORE INTO arrays VALUES (?, ?)", inputs)
            memory.executemany(
                "INSERT INTO inputs VALUES (?, ?)", enumerate(p.hash for p in inputs)
            )
            memory.commit()
            content = memory.serialize()
        if (folder / STORE_NAME).exists():
            raise UserError(f"{folder} already holds a session, which is never overwritten")
        deliver(content, folder)
        return cls(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    @property
    def position(self) -> int:
        """How many activities of the plan are done."""
        return int(self._value("SELECT coalesce(max(position) + 1, 0) FROM progress"))

    @property
    def finished(self) -> bool:
        return self.position >= self.info.plan_length

    @property
    def has_content(self) -> bool:
        tables = ("progress", "games", "answers", "events WHERE kind = 'note'")
        return any(self._value(f"SELECT 1 FROM {table}") for table in tables)

    def outcome_counts(self) -> dict[str, int]:
        query = "SELECT outcome, count(*) FROM games GROUP BY outcome"
        return {"win": 0, "loss": 0, "void": 0} | dict(self.connection.execute(query))

    def games(self) -> dict[int, GameRow]:
        """By id, in the order played, with the void ones."""
        rows = self.connection.execute(f"SELECT id, {', '.join(GameRow._fields)} FROM games")
        return {game_id: GameRow(*row) for game_id, *row in rows}

    def steps(self, game_id: int) -> list[Step]:
        size = len(self.info.state_names)
        rows = self.connection.execute("SELECT * FROM steps WHERE game_id = ?", [game_id])
        return [
            Step._make((*row[2 : 2 + STEP_COLUMNS], row[-2 * size : -size], row[-size:]))
            for row in rows
        ]

    def answers(self) -> list[AnswerRow]:
        return [AnswerRow(*row) for row in self.connection.execute("SELECT * FROM answers")]

    def inputs(self) -> list[Packed]:
        query = "SELECT hash, npz FROM inputs JOIN arrays USING (hash) ORDER BY number"
        return [Packed(*row) for row in self.connection.execute(query)]

    def arrays(self, content_hash: str) -> Packed:
        npz = self._value("SELECT npz FROM arrays WHERE hash = ?", content_hash)
        if npz is None:
            raise UserError(f"The agent {content_hash[:12]} is no longer in {self.folder}")
        return Packed(content_hash, npz)

    def latest_agent(self) -> Packed | None:
        content_hash = self._value("SELECT agent_hash FROM progress ORDER BY position DESC")
        return self.arrays(content_hash) if content_hash else None

    def commit(
        self,
        agent: Packed | None = None,
        game: GameRecord | None = None,
        updates: UpdateRow | None = None,
        answers: Iterable[AnswerRow] = (),
    ) -> None:
        """Record the plan's next activity and the agent it left, in one transaction.

        A void game is recorded too, but the plan stays where it is.
        """
        with self._transaction():
            position = self.position
            if game is not None:
                self._insert_game(position, game)
                if game.row.outcome == "void":
                    return
            if updates is not None:
                self._insert("updates", [(position, *updates)])
            if agent is not None:
                self._insert("arrays", [agent], "OR IGNORE")
            self._insert_answers(answers)
            self._insert("progress", [(position, agent and agent.hash)])

    def void_last_game(self, reason: str) -> None:
        """Take the plan and the agent back to just before the last game that counted."""
        with self._transaction():
            position = self._value("SELECT max(position) FROM games WHERE outcome != 'void'")
            for query in (
                "UPDATE games SET outcome = 'void', flags = :reason"
                " WHERE position = :position AND outcome != 'void'",
                "DELETE FROM progress WHERE position >= :position",
                "DELETE FROM updates WHERE position >= :position",
            ):
                self.connection.execute(query, {"position": position, "reason": reason})

    def add_answers(self, answers: Iterable[AnswerRow]) -> None:
        with self._transaction():
            self._insert_answers(answers)

    def erase_inputs(self, numbers: Iterable[int], info: SessionInfo) -> None:
        """Overwrite some of transfer's inputs on the disk, and replace the session's details.

        The first agent goes too, since it may be a copy of an input.
        """
        self.connection.execute("PRAGMA secure_delete = ON")
        with self._transaction():
            self.connection.execute("UPDATE session SET info = ?", [_as_json(info)])
            for number in numbers:
                erase = "DELETE FROM arrays WHERE hash = (SELECT hash FROM inputs WHERE number = ?)"
                self.connection.execute(erase, [number])
            self.connection.execute(
                "DELETE FROM arrays WHERE hash = coalesce("
                "(SELECT agent_hash FROM games WHERE id = 1), (SELECT agent_hash FROM progress))"
            )

    def add_event(self, kind: str, text: str) -> None:
        with self._transaction():
            self._insert("events", [(now(), self.position, kind, text)])

    def _insert_game(self, position: int, game: GameRecord) -> None:
        game_id = self._value("SELECT coalesce(max(id), 0) + 1 FROM games")
        self._insert("games", [(game_id, position, *game.row)])
        self._insert("keys", [(game_id, *key) for key in game.keys])
        self._insert(
            "steps",
            [
                (game_id, number, *step[:STEP_COLUMNS], *step.state, *step.next_state)
                for number, step in enumerate(game.steps, start=1)
            ],
        )

    def _insert_answers(self, answers: Iterable[AnswerRow]) -> None:
        """Skipping an item on the screen never erases an answer from paper."""
        for row in answers:
            skipped = row.answer is None and row.medium == "screen"
            self._insert("answers", [row], "OR IGNORE" if skipped else "OR REPLACE")

    def _insert(self, table: str, rows: Sequence[Sequence[Any]], on_conflict: str = "") -> None:
        if rows:
            slots = ", ".join("?" * len(rows[0]))
            self.connection.executemany(f"INSERT {on_conflict} INTO {table} VALUES ({slots})", rows)

    def _value(self, query: str, *parameters: object) -> Any:
        row = self.connection.execute(query, parameters).fetchone()
        return row and row[0]

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self.connection:
                self.connection.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.OperationalError as error:
            raise StoreUnwritable(f"Cannot write to {self.folder}: {error}") from error


def _as_json(info: SessionInfo) -> str:
    return json.dumps(dataclasses.asdict(info))


def state_columns(info: SessionInfo) -> list[str]:
    """The steps table's columns for the task's state, quoted for SQL."""
    names = [*info.state_names, *(f"next_{name}" for name in info.state_names)]
    return ['"{}"'.format(name.replace('"', '""')) for name in names]
