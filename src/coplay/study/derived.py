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
    entry = {
        "format": FORMAT,
        "kind": kind,
        "out": str(out.resolve()),
        "files": [str(file.resolve()) for file in ([out] if files is None else files)],
    }
    for session in sessions:
        # Sessions in a read-only archive can be analysed, though nobody can withdraw from them.
        with contextlib.suppress(OSError), (session / LOG_NAME).open("a") as log:
            log.write(json.dumps(entry) + "\n")


def derived_from(session: Path) -> list[Derived]:
    log = session / LOG_NAME
    found = []
    for line in log.read_text().splitlines() if log.exists() else []:
        with contextlib.suppress(json.JSONDecodeError):  # A line that a crash cut short.
            entry = json.loads(line)
            found.append(
                Derived(entry["kind"], Path(entry["out"]), tuple(map(Path, entry["files"])))
            )
    return list(dict.fromkeys(found))
