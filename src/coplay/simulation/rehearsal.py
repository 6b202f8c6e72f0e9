"""Whether this machine trains quickly enough that no participant waits for it."""

import tempfile
from pathlib import Path

import numpy as np

from coplay.errors import UserError
from coplay.learning.schedules import UpdateSchedule
from coplay.simulation.world import SimulatedWorld
from coplay.study.condition import Protocol
from coplay.study.runner import Runner
from coplay.study.session import Setup
from coplay.study.store import Store
from coplay.study.streams import Streams
from coplay.study.study_file import Study

SAMPLE_UPDATES = 1000
UNPLANNED_BREAK_S = 10.0
"""The longest wait that passes where the study has no break for a round's updates."""
ONLINE_SHARE_OF_STEP = 0.1


def check_training_time(study: Study) -> str:
    """Time a short training of each condition's agent, and scale it to the study's longest."""
    tightest_share, verdict = 0.0, "This study has no updates."
    for name, condition in study.conditions.items():
        updates, protocol = condition.updates, condition.protocol
        demands = {
            "a round": (
                max(updates.by_round(protocol.rounds), default=0),
                protocol.break_s or UNPLANNED_BREAK_S,
            ),
            "a game": (updates.after_each_game, condition.display.result_s),
            "a step": (updates.online_per_step, ONLINE_SHARE_OF_STEP * condition.task.step_s),
        }
        for occasion, (count, room_s) in demands.items():
            if not count:
                continue
            needed_s = _training_time_s(Setup.load(study, name), count)
            words = f"In {name}, the updates after {occasion} take {needed_s:.2g} of {room_s:g} s."
            if needed_s > room_s:
                raise UserError(f"{words} Allow more time, or use fewer or smaller updates.")
            tightest_share, verdict = max((tightest_share, verdict), (needed_s / room_s, words))
    return verdict


def _training_time_s(setup: Setup, count: int) -> float:
    one_game = Protocol(players=setup.condition.protocol.players, training_games=1, test_games=0)
    condition = setup.condition.model_copy(
        update={"protocol": one_game, "updates": UpdateSchedule()}
    )
    info = Setup(setup.study, setup.name, condition).describe(
        "rehearsal", 0, origin="simulated", robot="sim", simulated=True
    )
    with tempfile.TemporaryDirectory() as tmp, Store.create(Path(tmp), info, setup.inputs) as store:
        runner = Runner(store, SimulatedWorld(Streams(condition, 0)))
        runner.run()

    def time_s(updates: int) -> float:
        return runner.learner.learn(1, updates, np.random.default_rng(0)).duration_s

    time_s(1)  # The first call may load compiled code.
    if count <= 5 * SAMPLE_UPDATES:
        return time_s(count)
    fixed_s = time_s(1)
    return fixed_s + (time_s(SAMPLE_UPDATES) - fixed_s) * count / SAMPLE_UPDATES
