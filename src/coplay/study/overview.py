"""Where every participant of a study has got to."""

from pathlib import Path
from typing import NamedTuple

from coplay.errors import UserError
from coplay.study import enrolment
from coplay.study.store import Store, find_sessions


class Line(NamedTuple):
    participant: str
    condition: str
    standing: str
    session: str
    games: str = ""
    wins: str = ""
    remarks: str = ""


def overview(folder: Path) -> list[Line]:
    lines = {
        _name(folder, session): _session_line(folder, session) for session in find_sessions(folder)
    }
    for code, entry in enrolment.entries(folder).items():
        waiting = Line(code, entry.condition or "", entry.status, "not begun", remarks=entry.reason)
        lines.setdefault(code, waiting)
    return sorted(lines.values())


def _name(folder: Path, session: Path) -> str:
    return str(session.relative_to(folder)) if session != folder else session.resolve().name


def _session_line(folder: Path, session: Path) -> Line:
    status, reason = enrolment.standing(session)
    try:
        with Store(session) as store:
            info, counts = store.info, store.outcome_counts()
            progress = "finished" if store.finished else "unfinished"
    except UserError as error:
        return Line(_name(folder, session), "", status, "unreadable", remarks=str(error))
    remarks = [reason, f"{counts['void']} void" if counts["void"] else ""]
    return Line(
        _name(folder, session),
        info.condition,
        "simulated" if info.simulated and status == "unenrolled" else status,
        progress,
        f"{counts['win'] + counts['loss']}/{info.game_count}",
        str(counts["win"]),
        "; ".join(filter(None, remarks)),
    )
