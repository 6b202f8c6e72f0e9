"""How long the maze's parts take: a simulated step, the paper's updates, the reference's choice."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from coplay.learning.maze_reference import MazeController
from coplay.simulation.session import simulate_session
from coplay.study.learner import Learner
from coplay.study.session import Setup
from coplay.study.store import Store
from coplay.study.study_file import load_study
from coplay.tasks.maze import Maze
from tests.support.playing import steps_taken


def seconds(work: Callable[[], object]) -> float:
    began_s = time.perf_counter()
    work()
    return time.perf_counter() - began_s


def step_s(task: Maze) -> float:
    steps = steps_taken(task, lambda state: None, people=10, games=100).sum()
    return seconds(lambda: steps_taken(task, lambda state: None, people=10, games=100)) / steps


def main() -> None:
    one_round = {"protocol.rounds": "1", "updates.offline": "100"}
    setup = Setup.load(load_study("maze", one_round), "online-154k")
    task, rng = setup.condition.task, np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        simulate_session(setup, Path(scratch) / "P1", seed=0)
        with Store(Path(scratch) / "P1") as store:
            learner, steps = Learner(setup.condition, store), store.steps(11)

    def online_update() -> None:
        learner.remember(steps[-1:], None)
        learner.learn(1, 1, rng)

    online_s = [seconds(online_update) for _ in range(5000)]
    round_s = statistics.median(seconds(lambda: learner.learn(1, 22_000, rng)) for _ in range(3))
    reference = MazeController(task)
    choice_s = seconds(lambda: [reference(step.state) for step in steps]) / len(steps)

    print("| Maze | Time |\n| --- | --- |")
    print(f"| A simulated step, partner included | {step_s(task) * 1e6:.1f} µs |")
    print(f"| Storing a step and one online update, median | {np.median(online_s) * 1e3:.3f} ms |")
    print(f"| The same, 99th percentile | {np.percentile(online_s, 99) * 1e3:.3f} ms |")
    print(f"| The longest offline round, 22,000 updates | {round_s:.2f} s |")
    print(f"| One choice of the reference | {choice_s * 1e3:.2f} ms |")


if __name__ == "__main__":
    main()
