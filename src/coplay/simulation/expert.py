"""Training an expert, as the thesis did with a practised person, but with simulated ones."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from coplay.learning.schedules import UpdateSchedule
from coplay.simulation.partner import draw_partner
from coplay.simulation.world import SimulatedWorld
from coplay.study.condition import Condition, Protocol
from coplay.study.plan import Game
from coplay.study.runner import Runner
from coplay.study.saved_agents import EXPERT_GAMES, freeze_expert
from coplay.study.session import Setup
from coplay.study.store import Store
from coplay.study.streams import Streams
from coplay.tasks.task import State, Task

UPDATES_PER_ROUND = 14_000


class _ManyPartners(SimulatedWorld):
    """A new person for every game: an expert must suit anyone, and one alone may be hopeless."""

    def reset(self, game: Game) -> State:
        seed = int(self._streams("partner", game.number, 0).integers(2**31))
        self._partner = draw_partner(Streams(self._streams.condition, seed))
        return super().reset(game)


def train_expert(
    task: Task, rounds: int, seed: int, out: Path, on_progress: Callable[[int, int], None]
) -> float:
    """Write an expert file, and give the share of its last games that it won."""
    condition = Condition(
        task=task,
        protocol=Protocol(rounds=rounds, random_training_games=10),
        updates=UpdateSchedule(offline=rounds * UPDATES_PER_ROUND),
    )
    info = Setup("expert", "expert", condition).describe(
        "expert", seed, origin="simulated", robot="sim", simulated=True
    )
    with tempfile.TemporaryDirectory() as folder, Store.create(Path(folder), info) as store:
        for _ in Runner(store, _ManyPartners(Streams(condition, seed))).activities():
            on_progress(store.position, info.plan_length)
        freeze_expert(store.folder, out)
        last_games = list(store.games().values())[-EXPERT_GAMES:]
    return sum(game.outcome == "win" for game in last_games) / len(last_games)
