import math

import numpy as np
import pytest

from coplay.errors import UserError
from coplay.learning.reference import ReferenceSettings
from coplay.simulation.session import simulate_session
from coplay.study.session import Setup
from coplay.study.store import Store
from coplay.study.study_file import load_study
from coplay.tasks.maze import Maze
from coplay.tasks.maze_steering import Style, aims_on, steer
from coplay.tasks.reach import Reach
from tests.support.boards import CORRIDOR, random_maze
from tests.support.playing import steps_taken


def reference(task):
    agent, rng = ReferenceSettings().build(task, 3, seed=0), np.random.default_rng(0)
    return lambda state: agent.act(state, rng, training=False) - 1


def reach_alone(task, controller, start, seconds, noise=0.0):
    """The states of a game in which the person presses nothing."""
    plant, rng, states = task.plant(), np.random.default_rng(0), [task.at_rest(start)]
    plant.reset(states[0])
    for _ in range(round(seconds / task.step_s)):
        measured = states[-1] + noise * rng.normal(0, (0.0004, 0, 0.002, 0))
        states.append(plant.advance(task.ticks_per_step, controller(tuple(measured)), 0))
    return states


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"agent_acceleration_m_s2": -0.2},
        {"agent_acceleration_m_s2": 0.4},
        {"agent_acceleration_m_s2": -0.7},
        {"agent_acceleration_m_s2": 0.03},
        {"lag_s": 0},
        {"lag_s": 0.1},
        {"lag_s": 0.2},
        {"lag_s": 0.2, "step_s": 0.04},
        {"goal_m": (-0.32, 0.3)},
        {"goal_m": (-0.18, 0.2)},
        {"max_speed_m_s": 0.05},
        {"goal_radius_m": 0.004},
    ],
    ids=str,
)
def test_reach_parks_on_the_goal_nearly_as_soon_as_physics_allows(settings):
    task = Reach(**settings)
    controller, acceleration = reference(task), abs(task.agent_acceleration_m_s2)
    for start in task.starts[::2]:
        way_m = abs(start[0] - task.goal[0])
        peak_m_s = min(math.sqrt(way_m * acceleration), task.max_speed_m_s)
        fastest_s = way_m / peak_m_s + peak_m_s / acceleration + task.lag_s
        states = reach_alone(task, controller, start, seconds=8)
        parked = states[math.ceil((fastest_s + 1.2) / task.step_s) :]
        assert all(task.is_won((x, task.goal[1], vx, 0)) for x, _, vx, _ in parked)


def test_reach_stays_parked_under_the_real_arms_noise():
    task = Reach()
    states = reach_alone(task, reference(task), task.starts[0], seconds=30, noise=1)
    assert all(task.is_won((x, task.goal[1], vx, 0)) for x, _, vx, _ in states[10:])


def test_reach_carries_nothing_over_from_the_game_before():
    task = Reach(lag_s=0.2, starts_m=((-0.275, 0.17), (-0.189, 0.17)))
    fresh, used = reference(task), reference(task)
    reach_alone(task, used, task.starts[1], seconds=0.2)
    assert reach_alone(task, used, task.starts[0], 3) == reach_alone(task, fresh, task.starts[0], 3)


@pytest.mark.parametrize("step_s", [0.2, 1.0])
def test_looking_ahead_on_the_maze_beats_following_the_route(step_s):
    task = Maze(step_s=step_s)
    aims, style = aims_on(task.layout), tuple(Style(2.0, 30.0, 6.0, 0.06))
    following = steps_taken(task, lambda state: steer(state, aims, style)[0], people=8, games=3)
    looking = steps_taken(task, reference(task), people=8, games=3)
    assert looking.max() < 200
    assert looking.mean() < 0.9 * following.mean()


@pytest.mark.parametrize(
    "task", [Maze(board=CORRIDOR), Maze(step_s=0.1, max_steps=400), random_maze(1), random_maze(2)]
)
def test_the_maze_reference_wins_under_other_settings(task):
    assert steps_taken(task, reference(task), people=2, games=2).max() < 200


@pytest.mark.parametrize("kind", ["reach", "maze"])
def test_a_study_can_name_the_reference_and_it_learns_nothing(tmp_path, kind):
    path = tmp_path / "ceiling.yaml"
    path.write_text(
        f"task: {{kind: {kind}}}\nagent: {{kind: reference}}\nupdates: {{offline: 10}}\n"
        "protocol: {training_games: 2, test_games: 2}"
    )
    simulate_session(Setup.load(load_study(path), "default"), tmp_path / "P1", seed=3)
    with Store(tmp_path / "P1") as store:
        assert store.outcome_counts()["win"] >= 3
        assert len({row.agent_hash for row in store.games().values()}) == 1


def test_what_the_reference_cannot_play_is_refused():
    class Unsolved(Maze):
        reference = None

    with pytest.raises(UserError, match="names no reference"):
        ReferenceSettings().build(Unsolved(), 3, seed=0)
    with pytest.raises(UserError, match="one axis"):
        ReferenceSettings().build(Maze(), 9, seed=0)
