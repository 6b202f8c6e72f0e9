"""One whole simulated session."""

from pathlib import Path

from coplay.simulation.partner import Population
from coplay.simulation.world import SimulatedWorld
from coplay.study.runner import Runner
from coplay.study.session import Setup, open_session
from coplay.study.streams import Streams


def simulate_session(
    setup: Setup, folder: Path, seed: int, population: Population | None = None
) -> None:
    """Play a session into `folder`, which names the participant, or finish the one there."""
    info = setup.describe(folder.name, seed, origin="simulated", robot="sim", simulated=True)
    with open_session(folder, info, setup.inputs) as store:
        Runner(store, SimulatedWorld(Streams(setup.condition, seed), population)).run()
