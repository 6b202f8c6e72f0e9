"""Beginning a session, or finding the one to go on with."""

import difflib
import importlib.metadata
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

import yaml

from coplay.errors import UserError
from coplay.study.condition import Condition
from coplay.study.packing import pack
from coplay.study.plan import make_plan
from coplay.study.records import SessionInfo
from coplay.study.saved_agents import find_source, made_from
from coplay.study.store import STORE_NAME, Packed, Store
from coplay.study.study_file import Study


@dataclass(frozen=True)
class Setup:
    """One condition with the content of the files that it names: all that a session needs."""

    study: str
    name: str
    condition: Condition
    inputs: tuple[Packed, ...] = ()
    made_from: tuple[list[str], ...] = ()

    @classmethod
    def load(cls, study: Study, name: str) -> Self:
        condition = study.conditions[name]
        inputs = (
            pack(method.load(condition.task, condition.agent, condition.choice_count, study.folder))
            for method in condition.transfer
        )
        origins = (
            [
                i
                for source in method.sources_used
                for i in made_from(find_source(source, study.folder))
            ]
            for method in condition.transfer
        )
        return cls(study.name, name, condition, tuple(inputs), tuple(origins))

    def describe(
        self,
        participant: str,
        seed: int,
        *,
        origin: Literal["live", "simulated", "imported"],
        robot: str,
        simulated: bool,
        details: dict[str, Any] | None = None,
    ) -> SessionInfo:
        task = self.condition.task
        return SessionInfo(
            study=self.study,
            condition=self.name,
            participant=participant,
            origin=origin,
            robot=robot if task.on_arm else "none",
            simulated=simulated,
            seed=seed,
            settings=self.condition.model_dump(mode="json"),
            state_names=list(task.state_names),
            plan_length=len(make_plan(self.condition, seed)),
            game_count=self.condition.protocol.game_count,
            code_version=code_version(),
            details=details or {},
            made_from=list(self.made_from),
        )


def open_session(folder: Path, info: SessionInfo, inputs: tuple[Packed, ...]) -> Store:
    """Create the session, or open the one that is there if it is the same session."""
    if not (folder / STORE_NAME).exists():
        return Store.create(folder, info, inputs)
    store = Store(folder)
    require_same_session(store, info, inputs)
    return store


def require_same_session(store: Store, info: SessionInfo, inputs: tuple[Packed, ...]) -> None:
    stored = _identity(store.info, tuple(store.inputs()))
    if lines := difference(stored, _identity(info, inputs)):
        raise UserError(
            f"The session in {store.folder} began with other settings. "
            f"Put them back to go on with it, or use another folder.\n{lines}"
        )


def difference(stored: dict[str, Any], now: dict[str, Any]) -> str:
    lines = (yaml.safe_dump(each, allow_unicode=True).splitlines(True) for each in (stored, now))
    return "".join(difflib.unified_diff(next(lines), next(lines), "stored", "now", n=2))


def stored_condition(info: SessionInfo) -> Condition:
    return Condition.model_validate(info.settings)


def _identity(info: SessionInfo, inputs: tuple[Packed, ...]) -> dict[str, Any]:
    return {
        "study": info.study,
        "condition": info.condition,
        "participant": info.participant,
        "origin": info.origin,
        "simulated partner": info.simulated,
        "simulated arm": info.robot == "sim",
        "session seed": info.seed,
        "details": info.details,
        "content of transfer's files": [packed.hash[:12] for packed in inputs],
        # Through the model, so that a setting added by a later release is no difference.
        "settings": stored_condition(info).model_dump(mode="json"),
    }


@cache
def code_version() -> str:
    """The release, and the commit too when running from a checkout."""
    release = importlib.metadata.version("coplay")
    checkout = Path(__file__).parents[3]
    if not (checkout / ".git").exists():
        return release
    describe = ["git", "-C", str(checkout), "describe", "--always", "--dirty"]
    commit = subprocess.run(describe, capture_output=True, text=True, check=False).stdout.strip()
    return f"{release}+{commit}" if commit else release
