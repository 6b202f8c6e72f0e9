"""One whole simulated session."""

import hashlib
import json
from pathlib import Path

from coplay.simulation.partner import Population, population_for
from coplay.simulation.world import SimulatedWorld
from coplay.study.records import SessionInfo
from coplay.study.runner import Runner
from coplay.study.session import Setup, open_session, stored_condition
from coplay.study.store import Store
from coplay.study.streams import Streams
from coplay.tasks.task import Task


def simulate_session(
    setup: Setup, folder: Path, seed: int, population: Population | None = None
) -> None:
    """Play a session into `folder`, which names the participant, or finish the one there."""
    info = describe_simulated(setup, folder.name, seed, population)
    with open_session(folder, info, setup.inputs) as store:
        play(store, population)


def play(store: Store, population: Population | None) -> None:
    streams = Streams(stored_condition(store.info), store.info.seed)
    Runner(store, SimulatedWorld(streams, population)).run()


def describe_simulated(
    setup: Setup, participant: str, seed: int, population: Population | None
) -> SessionInfo:
    details = partner_details(setup.condition.task, population)
    return setup.describe(
        participant, seed, origin="simulated", robot="sim", simulated=True, details=details
    )


def partner_details(task: Task, population: Population | None) -> dict[str, str]:
    """The partners are part of a session's identity, so that none is resumed with others."""
    if (population := population_for(task, population)) is None:
        return {}
    content = json.dumps(population, sort_keys=True).encode()
    return {"partners": hashlib.sha256(content).hexdigest()[:16]}
