"""Finding logs, and writing each as a session exactly once."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from coplay.analysis.lab_logs.familiarisation import (
    KEYS_SUFFIX,
    is_games_file,
    read_familiarisation,
)
from coplay.analysis.lab_logs.log import Log
from coplay.analysis.lab_logs.team_session import is_session_folder, read_team_session
from coplay.errors import UserError
from coplay.study.packing import pack
from coplay.study.plan import Game, make_plan
from coplay.study.store import STORE_NAME, Store, deliver, session_folder


class Imported(NamedTuple):
    folder: Path
    log: Log
    new: bool


def find_logs(paths: Iterable[Path]) -> list[Path]:
    """The session folders and familiarisation files in or under the paths."""
    logs: list[Path] = []
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist")
        if not (found := list(_logs_at(Path(os.path.abspath(path))))):  # noqa: PTH100
            raise UserError(
                f"There are no logs in {path}. A session's folder holds data.csv, test_data.csv or "
                "actor_sac; a familiarisation file has the columns time_duration and "
                "travelled_distance."
            )
        logs += found
    return list(dict.fromkeys(logs))


def import_log(path: Path, out: Path) -> Imported:
    """Import one of the paths that `find_logs` gave."""
    log = read_team_session(path) if path.is_dir() else read_familiarisation(path)
    folder = session_folder(out, log.participant)
    if (folder / STORE_NAME).exists():
        with Store(folder) as store:
            if store.info.details.get("fingerprint") == log.fingerprint:
                return Imported(folder, log, new=False)
        raise UserError(
            f"{path} differs from the session in {folder}, which is never overwritten. If it is a "
            "mended copy, move that session away. If it is another session, use another --out."
        )
    with tempfile.TemporaryDirectory() as scratch:
        deliver(_as_store(log, Path(scratch)), folder)
    return Imported(folder, log, new=True)


def _logs_at(path: Path) -> Iterator[Path]:
    """A file, or the data folder, stands for the session that it is part of."""
    if path.is_file():
        games_file = path.with_stem(path.stem.removesuffix(KEYS_SUFFIX) or path.stem)
        if games_file.is_file() and is_games_file(games_file):
            yield games_file
        elif is_session_folder(path.parent):
            yield from _logs_at(path.parent)
        return
    for parent, subfolders, files in os.walk(path):
        folder = Path(parent)
        subfolders.sort()
        if is_session_folder(folder):
            subfolders[:] = [name for name in subfolders if name.lower() != "data"]
            yield folder.parent if folder.name.lower() == "data" else folder
        else:
            yield from filter(is_games_file, (folder / name for name in sorted(files)))


def _as_store(log: Log, scratch: Path) -> bytes:
    details = {"fingerprint": log.fingerprint}
    info = log.setup.describe(
        log.participant, 0, origin="imported", robot="ur3", simulated=False, details=details
    )
    left = {record.row.game: record for record in log.games}
    with Store.create(scratch, info) as store:
        store.connection.execute("PRAGMA synchronous = OFF")  # Only the delivered copy must last.
        for activity in make_plan(log.setup.condition, 0):
            record = left.pop(activity.number, None) if isinstance(activity, Game) else None
            # The checkpoint is the agent that the last game left.
            store.commit(pack(log.agent) if log.agent and not left else None, record)
            if not left:
                break
        for text in log.damage:
            store.add_event("damage", text)
        return store.connection.serialize()
