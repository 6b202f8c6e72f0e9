"""How strong the reference agents are with simulated partners, for docs/reference.md."""

from functools import partial

import numpy as np

from benchmarks.maze_study import half_width, print_table
from coplay.learning.maze_reference import OWN_STYLE, MazeController
from coplay.learning.reach_reference import ReachController
from coplay.tasks.maze import Maze
from coplay.tasks.maze_board import CELL
from coplay.tasks.maze_steering import aims_on, steer
from coplay.tasks.reach import Reach
from tests.support.playing import steps_taken

FIRST_PERSON = 1000
"""The maze's reference was tuned with partners of lower seeds."""
REACH_VARIANTS = {
    "As shipped": {},
    "Agent's axis reversed": {"agent_acceleration_m_s2": -0.2},
    "Accelerations of 0.4 m/s²": {"agent_acceleration_m_s2": 0.4, "human_acceleration_m_s2": 0.4},
    "A lag of 100 ms": {"lag_s": 0.1},
    "Goal at (−0.31, 0.29)": {"goal_m": (-0.31, 0.29)},
}

play = partial(steps_taken, first_person=FIRST_PERSON)


def mean(by_person_and_game: np.ndarray, sign: str = "") -> str:
    by_person = by_person_and_game.mean(axis=1)
    return f"{by_person.mean():{sign}.1f} ± {half_width(by_person):.1f}".replace("-", "−")


def reference_and_parked(task: Reach, people: int) -> tuple[np.ndarray, np.ndarray]:
    parked = task.model_copy(update={"starts_m": [(task.goal[0], y) for _, y in task.starts]})
    return (
        play(task, ReachController(task), people=people, games=20),
        play(parked, lambda state: 0, people=people, games=20),
    )


def reach_row(name: str, task: Reach) -> list[str]:
    steps, ideal = reference_and_parked(task, people=96)
    return [name, mean(steps), mean(ideal), mean(steps - ideal, "+")]


def weakest_row(name: str, steps: np.ndarray) -> list[str]:
    in_time = (steps < Reach().max_steps).mean(axis=1)
    return [name, f"{in_time.mean():.1%}", f"{in_time.min():.0%}", f"{(in_time < 0.8).sum()}"]


def main() -> None:
    rows = [reach_row(name, Reach(**settings)) for name, settings in REACH_VARIANTS.items()]
    print_table(["Reach", "Reference's steps", "Parked on the goal", "Difference"], rows)
    both = reference_and_parked(Reach(), people=480)
    rows = list(map(weakest_row, ["The reference", "Parked on the goal"], both))
    print_table(["480 partners", "Won before the last step", "Lowest", "Partners under 80%"], rows)

    task, rng = Maze(), np.random.default_rng(0)
    aims = aims_on(task.layout, ahead=2 * CELL)
    controllers = {
        "Random actions": lambda state: int(rng.integers(-1, 2)),
        "The partner, on both axes": lambda state: None,
        "Steering along the route": lambda state: steer(state, aims, OWN_STYLE)[0],
        "The reference": MazeController(task),
    }
    rows = [
        [name, mean(task.max_steps - play(task, controller, people=48, games=12))]
        for name, controller in controllers.items()
    ]
    print_table(["On the maze's second axis", "Score"], rows)


if __name__ == "__main__":
    main()
