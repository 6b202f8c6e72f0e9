"""What was made from a session, so that a withdrawal can find it again."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

FORMAT = 1
LOG_NAME = "derived.jsonl"


class Derived(NamedTuple):
    kind: str
    out: Path
    files: tuple[Path, ...]


def record_derived(
    sessions: Iterable[Path], kind: str, out: Path, files: Iterable[Path] | None = None
) -> None:
    """Note in each session's folder that `out` was made from it. Name a folder's `files`."""
    paths = [path.resolve() for path in (out, *([out] if files is None else files))]
    for session in sessions:
        study_folder = session.resolve().parent
        # Inside the study's folder they are relative to it, so that it can be moved.
        named = [
            str(p.relative_to(study_folder) if p.is_relative_to(study_folder) else p) for p in paths
        ]
        entry = {"format": FORMAT, "kind": kind, "out": named[0], "files": named[1:]}
        # Sessions in a read-only archive can be analysed, though nobody can withdraw from them.
        with contextlib.suppress(OSError), (session / LOG_NAME).open("a") as log:
            log.write(json.dumps(entry) + "\n")


def derived_from(session: Path) -> list[Derived]:
    log, study_folder = session / LOG_NAME, session.resolve().parent
    found = []
    for line in log.read_text().splitlines() if log.exists() else []:
        with contextlib.suppress(json.JSONDecodeError):  # A line that a crash cut short.
            entry = json.loads(line)
            files = tuple(study_folder / file for file in entry["files"])
            found.append(Derived(entry["kind"], study_folder / entry["out"], files))
    return list(dict.fromkeys(found))
