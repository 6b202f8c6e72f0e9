import numpy as np
import pytest

from coplay.errors import UserError
from coplay.simulation.partner import read_population, shipped_population
from coplay.simulation.reach_partner import make_partner
from coplay.simulation.world import SimulatedWorld
from coplay.study.condition import Condition
from coplay.study.plan import Game
from coplay.study.streams import Streams
from coplay.tasks.reach import Reach


def play(task, seed, number=100, games=4):
    """The samples of 30 s games in which the agent waits in line with the goal."""
    world = SimulatedWorld(Streams(Condition(task=task), seed))
    samples = []
    for game in range(games):
        start = (task.goal[0], task.starts[game % 2][1])
        world.reset(Game(number + game, "test", 1, task, start))
        samples += [world.step(0) for _ in range(round(30 / task.step_s))]
    return samples


def typical_miss_m(task, number=100):
    samples = [sample for seed in range(12) for sample in play(task, seed, number, games=2)]
    return np.median([abs(sample.state[1] - task.goal[1]) for sample in samples])


def test_key_habits_vary_as_the_labs_participants_did():
    keys = np.array([[s.human_action for s in play(Reach(), seed, 40)] for seed in range(40)])
    changes_per_s = (np.diff(keys) != 0).mean(axis=1) / 0.2
    coasting = (keys == 0).mean(axis=1)
    assert 1.0 < np.median(changes_per_s) < 1.5
    assert 0.2 < changes_per_s.std() < 0.5
    assert coasting.min() < 0.04
    assert 0.17 < coasting.max() < 0.5


def test_they_win_most_familiarisation_games_after_a_delay():
    rules, wins, delays_s = Reach().for_practice(), [], []
    for seed in range(40):
        world = SimulatedWorld(Streams(Condition(task=Reach()), seed))
        for number in range(1, 8):
            world.reset(Game(number, "practice", 1, rules, rules.starts[0], "person"))
            wins.append(any(rules.is_won(world.step(0).state) for _ in range(50)))
            delays_s += [key.time_s for key in world.stop().keys[:1]]
    assert 0.65 < np.mean(wins) < 0.87
    assert 0.8 < np.median(delays_s) < 1.5


def test_they_improve_with_practice_but_not_beyond_what_was_recorded():
    practised_m = typical_miss_m(Reach(), 148)
    assert typical_miss_m(Reach(), 1) > 1.5 * practised_m
    assert typical_miss_m(Reach(), 100_000) == pytest.approx(practised_m, rel=0.25)


@pytest.mark.parametrize(
    ("changes", "miss_m"),
    [
        ({}, 0.013),
        ({"goal_m": (-0.3, 0.29)}, 0.013),
        ({"human_acceleration_m_s2": 0.04}, 0.013),
        ({"human_acceleration_m_s2": 0.4}, 0.04),
        ({"lag_s": 0.1}, 0.025),
        ({"step_s": 0.04}, 0.015),
        ({"step_s": 0.4}, 0.02),
    ],
)
def test_they_still_keep_to_the_goal_when_the_game_changes(changes, miss_m):
    assert typical_miss_m(Reach(**changes)) < miss_m


def test_lag_makes_them_worse():
    assert typical_miss_m(Reach(lag_s=0.2)) > 1.5 * typical_miss_m(Reach())


def test_a_game_depends_on_no_earlier_one():
    assert play(Reach(), 3, 7, games=3)[300:] == play(Reach(), 3, 9, games=1)


@pytest.mark.parametrize(
    "changes",
    [{"format": 2}, {"traits": []}, {"traits": [[0.0]]}, {"traits": [[0.0] * 4, [0.0]]}, {"x": 1}],
)
def test_a_wrong_population_is_refused(changes):
    with pytest.raises(UserError, match="partners file"):
        make_partner(Reach(), np.random.default_rng(0), shipped_population() | changes)


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\x00\x01", b"[" * 100_000], ids=len)
def test_a_file_of_another_kind_is_refused(tmp_path, content):
    (path := tmp_path / "partners.json").write_bytes(content)
    with pytest.raises(UserError, match="not a partners file"):
        read_population(path)
