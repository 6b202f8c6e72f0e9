"""Which sessions may be analysed together, and which are left out of the analysis."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from coplay.analysis.sessions import Session


class Kind(NamedTuple):
    """Sessions that differ in any of these are never pooled."""

    study: str
    task: str
    simulated_partner: bool
    simulated_arm: bool

    @property
    def mark(self) -> str:
        """What every figure and table must say. Empty for people and real equipment."""
        if self.simulated_partner:
            return "Simulated partners"
        return "Simulated arm" if self.simulated_arm else ""

    def __str__(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.study, self.task, self.mark.lower()))))


@dataclass(frozen=True)
class Cohort:
    kind: Kind
    sessions: Sequence[Session]
    left_out: dict[str, str]
    """By session, why it is in no mean and no test."""

    @property
    def analysed(self) -> list[Session]:
        return [session for session in self.sessions if session.name not in self.left_out]


def cohorts_of(sessions: Sequence[Session]) -> list[Cohort]:
    by_kind = defaultdict(list)
    for session in sorted(sessions, key=lambda s: (natural(s.info.condition), natural(s.name))):
        info = session.info
        kind = Kind(info.study, info.settings["task"]["kind"], info.simulated, info.robot == "sim")
        by_kind[kind].append(session)
    return [Cohort(kind, members, _left_out(members)) for kind, members in sorted(by_kind.items())]


def natural(name: str) -> list[str]:
    """A key that sorts P2 before P10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _left_out(sessions: Sequence[Session]) -> dict[str, str]:
    reasons: dict[str, str] = {}
    first_of: dict[object, str] = {}
    for session in sorted(sessions, key=lambda session: session.info.created_at):
        info, (status, reason) = session.info, session.standing
        # The tests need independent rows. A simulated partner is its seed, whatever its code.
        person = (info.condition, info.seed) if info.simulated else info.participant.casefold()
        if status in ("pilot", "excluded"):
            reasons[session.name] = f"{status}: {reason}"
        elif (first := first_of.setdefault(person, session.name)) != session.name:
            reasons[session.name] = f"the same participant as the earlier session {first}"
    return reasons
