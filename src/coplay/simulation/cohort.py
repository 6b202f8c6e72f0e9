"""Many simulated sessions. Each follows from its seed alone, wherever and whenever it is played."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from coplay.errors import UserError
from coplay.simulation.partner import Population, draw_partner, population_for
from coplay.simulation.session import describe_simulated, play
from coplay.simulation.workers import Job, run_jobs
from coplay.study.records import SessionInfo
from coplay.study.session import Setup, code_version, require_same_session
from coplay.study.store import STORE_NAME, Packed, Store, deliver, exclusive, session_folder
from coplay.study.streams import Streams, participant_seed


@dataclass(frozen=True)
class _Place:
    setup: Setup
    number: int
    population: Population | None

    @property
    def participant(self) -> str:
        return f"sim-{self.setup.name}-{self.number:03}"

    def describe(self) -> SessionInfo:
        # The seed ignores the condition, so that each partner plays in every one.
        seed = participant_seed(self.setup.condition.seed, f"sim-{self.number}")
        return describe_simulated(self.setup, self.participant, seed, self.population)


def run_cohort(
    setups: Sequence[Setup],
    out: Path,
    participants: int,
    *,
    population: Population | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, list[Path]]:
    """Play the sessions that `out` lacks, and give every session's folder by condition.

    One worker means this process. Otherwise the workers are processes of their own, one for each
    core by default, so a script must call this under `if __name__ == "__main__":`.
    """
    if len({setup.name.casefold() for setup in setups}) < len(setups):
        raise UserError("Two conditions have the same name, so their sessions would share folders")
    populations = [population_for(setup.condition.task, population) for setup in setups]
    for setup, chosen in zip(setups, populations, strict=True):
        draw_partner(Streams(setup.condition, 0), chosen)  # Refuses a wrong file before any work.
    places = [
        _Place(setup, number, chosen)
        for number in range(1, participants + 1)
        for setup, chosen in zip(setups, populations, strict=True)
    ]
    out.mkdir(parents=True, exist_ok=True)
    with exclusive(out):
        waiting = [place for place in places if not _is_played(place, out)]
        done, failures = len(places) - len(waiting), []
        on_progress(done, len(places))
        for participant, result in run_jobs(_jobs(waiting), len(waiting), workers, scheduler):
            if isinstance(result, UserError):
                failures.append(f"{participant}: {result}")
            else:
                deliver(result, session_folder(out, participant))
                done += 1
                on_progress(done, len(places))
    if failures:
        summary = f"{len(failures)} sessions failed. The other {done} are in {out}."
        raise UserError("\n".join([summary, *sorted(failures)[:10]]))
    folders: dict[str, list[Path]] = {setup.name: [] for setup in setups}
    for place in places:
        folders[place.setup.name].append(session_folder(out, place.participant))
    return folders


def _is_played(place: _Place, out: Path) -> bool:
    folder = session_folder(out, place.participant)
    if not (folder / STORE_NAME).exists():
        return False
    with Store(folder) as store:
        require_same_session(store, place.describe(), place.setup.inputs)
        return store.finished


def _jobs(places: Sequence[_Place]) -> Iterator[Job]:
    for place in places:
        work = partial(_play_anywhere, place.describe(), place.setup.inputs, place.population)
        yield Job(place.participant, work)


def _play_anywhere(
    info: SessionInfo, inputs: tuple[Packed, ...], population: Population | None
) -> bytes:
    """Everything comes in and goes out as values, for a worker may share no disk with us."""
    here, there = (version.partition("+")[0] for version in (code_version(), info.code_version))
    if here != there:
        raise UserError(f"A worker runs coplay {here}, and this command {there}")
    with (
        tempfile.TemporaryDirectory() as scratch,
        Store.create(Path(scratch), info, inputs) as store,
    ):
        store.connection.execute("PRAGMA synchronous = OFF")  # Only the delivered copy must last.
        play(store, population)
        return store.connection.serialize()
