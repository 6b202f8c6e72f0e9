"""From the arguments of a launch to the session that it will play."""

import itertools
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coplay.errors import UserError
from coplay.study import enrolment
from coplay.study.session import Setup, difference, open_session, stored_condition
from coplay.study.store import STORE_NAME, Store, exclusive, session_folder
from coplay.study.study_file import Study


@dataclass(frozen=True)
class Seat:
    """Who is about to play, where, and in which condition."""

    folder: Path
    condition: str
    enrolled: bool


def find_seat(study: Study, study_folder: Path, participant: str, condition: str) -> Seat:
    enrolling = enrolment.enrolled_study(study_folder)
    if enrolling not in (None, study.name):
        raise UserError(f"{study_folder} belongs to another study than {study.name}")
    entries = enrolment.entries(study_folder)
    # p001 is P001: a slip of the shift key must not begin a second session.
    known = [*entries, *(path.parent.name for path in study_folder.glob(f"*/{STORE_NAME}"))]
    participant = next((c for c in known if c.lower() == participant.lower()), participant)
    if enrolling and participant not in known:
        raise UserError(
            f"{participant or 'A guest'} is not enrolled in {study_folder}. "
            "Give a participant:= from `coplay enrol`, or another out:="
        )
    folder = session_folder(study_folder, participant or _next_guest(study_folder))
    entry = entries.get(folder.name)
    if entry and entry.condition:
        if condition not in ("", entry.condition):
            raise UserError(f"{folder.name} is enrolled in another condition. Leave condition out.")
        condition = entry.condition
    if _has_begun(folder):
        with Store(folder) as store:
            if store.finished:
                raise UserError(f"{folder.name} has finished, and a session is never overwritten")
            condition = condition or store.info.condition
    elif entry and entry.status == "enrolled":
        _require_same_study(study, study_folder, entries)
    if participant and not condition and len(study.conditions) > 1:
        raise UserError(
            f"{participant} is not enrolled in {study_folder}. Check out:=, or give one of these "
            f"as condition:= {', '.join(study.conditions)}"
        )
    return Seat(folder, study.choose(condition), enrolled=bool(entry and entry.consent))


def _require_same_study(
    study: Study, study_folder: Path, entries: dict[str, enrolment.Entry]
) -> None:
    """An edit between two participants would pass for an effect of their conditions."""
    for code, entry in entries.items():
        if entry.status == "enrolled" and _has_begun(study_folder / code):
            with Store(study_folder / code) as store:
                then, now = stored_condition(store.info), study.conditions.get(store.info.condition)
            wording = {"display", "forms"}
            changes = difference(
                then.model_dump(mode="json", exclude=wording),
                now.model_dump(mode="json", exclude=wording) if now else {},
            )
            if changes:
                raise UserError(
                    f"The study has changed since {code} played it. Put it back, or "
                    f"`coplay mark` those who played the old one as pilots.\n{changes}"
                )


def open_live_session(
    setup: Setup, seat: Seat, robot: str, simulated: bool, details: dict[str, Any]
) -> None:
    """Create the session's store, or check that the one there can be gone on with."""
    folder = seat.folder
    if simulated and seat.enrolled:
        raise UserError(f"{folder.name} is a real participant: a simulated partner cannot stand in")
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder):
        if _has_begun(folder):
            with Store(folder) as store:
                seed = store.info.seed
        else:
            (folder / STORE_NAME).unlink(missing_ok=True)
            # Not from the code: anyone could then find a participant's starts in anonymised data.
            seed = secrets.randbits(63)
        info = setup.describe(
            folder.name, seed, origin="live", robot=robot, simulated=simulated, details=details
        )
        open_session(folder, info, setup.inputs).connection.close()


def _has_begun(folder: Path) -> bool:
    """A launch in which nothing was played, answered or noted holds nobody to its settings."""
    if not (folder / STORE_NAME).exists():
        return False
    with Store(folder) as store:
        return store.has_content


def _next_guest(study_folder: Path) -> str:
    codes = (f"guest-{number:03}" for number in itertools.count(1))
    return next(code for code in codes if not _has_begun(study_folder / code))
