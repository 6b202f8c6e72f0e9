"""The maze through the runner, learner and store that the reach game uses."""

import itertools
import math

import numpy as np
import pytest

from coplay.learning.agent import actions_of
from coplay.simulation.session import describe_simulated, simulate_session
from coplay.simulation.world import SimulatedWorld
from coplay.study.experience import training_experience
from coplay.study.plan import Game, Training, make_plan
from coplay.study.runner import Runner
from coplay.study.session import Setup, open_session
from coplay.study.store import Store
from coplay.study.streams import Streams
from coplay.study.study_file import load_study

SHORT = {
    "protocol.baseline_games": "1",
    "protocol.rounds": "2",
    "protocol.training_games": "2",
    "protocol.random_training_games": "2",
    "protocol.test_games": "1",
    "updates.offline": "100",
}
SEED = 7


def short(condition="offline-28k", settings=None):
    return Setup.load(load_study("maze", SHORT | (settings or {})), condition)


def played(folder, setup):
    simulate_session(setup, folder, SEED)
    with Store(folder) as store:
        games = [(row, store.steps(game_id)) for game_id, row in store.games().items()]
        return games, store.connection.execute("SELECT kind, count FROM updates").fetchall()


def all_steps(games):
    return [step for _, steps in games for step in steps]


@pytest.mark.parametrize(
    ("name", "rounds", "online", "budget"),
    [
        ("offline-154k", [22_000] * 7, 0, 154_000),
        ("online-154k", [20_000] * 7, 1, 154_000),
        ("offline-28k", [4000] * 7, 0, 28_000),
        ("online-28k", [2000] * 7, 1, 28_000),
        ("offline-28k-descending", [14_000, 7000, 3500, 1750, 875, 437, 438], 0, 28_000),
        ("online-28k-descending", [7000, 3500, 1750, 875, 437, 219, 219], 1, 28_000),
    ],
)
def test_each_conditions_updates(name, rounds, online, budget):
    condition = load_study("maze").conditions[name]
    plan = make_plan(condition, SEED)
    assert [activity.updates for activity in plan if isinstance(activity, Training)] == rounds
    assert condition.updates.online_per_step == online
    games = [activity for activity in plan if isinstance(activity, Game)]
    assert [game.phase for game in games] == ["test"] * 10 + (["train"] * 10 + ["test"] * 10) * 7
    assert [game.random_agent for game in games] == [True] * 20 + [False] * 130
    assert sum(rounds) + online * 70 * condition.task.max_steps == budget
    assert (condition.agent.observations, condition.agent.time_out) == ("raw", "terminal")


def test_one_online_update_follows_each_training_step_and_no_other(tmp_path):
    games, updates = played(tmp_path / "P1", short("online-28k"))
    training = [("online", row.steps) for row, _ in games if row.phase == "train"]
    assert updates == [*training[:2], ("offline", 50), *training[2:], ("offline", 50)]
    assert all(row.score == 200 - row.steps for row, _ in games)
    assert games[1][0].agent_hash != games[2][0].agent_hash


@pytest.mark.parametrize("players", ["solo", "pair"])
def test_people_can_have_both_axes(tmp_path, players):
    setup = short(settings={"protocol.players": players, "updates.offline": "0"})
    games, updates = played(tmp_path / "P1", setup)
    assert {(row.players, row.outcome) for row, _ in games} == {(players, "win")}
    assert {step.source for step in all_steps(games)} == {"person"}
    assert {step.agent_action for step in all_steps(games)} == {-1, 0, 1}
    assert not updates


def test_practice_is_solo(tmp_path):
    games, _ = played(tmp_path / "P1", short(settings={"protocol.practice_games": "1"}))
    assert [(row.phase, row.players) for row, _ in games[:2]] == [
        ("practice", "solo"),
        ("test", "team"),
    ]


def test_the_agent_alone_plays_and_learns_both_axes(tmp_path):
    setup = short(settings={"protocol.players": "agent", "agent.observations": "scaled"})
    games, updates = played(tmp_path / "P1", setup)
    own = [step for step in all_steps(games) if step.source == "own"]
    pairs = [(step.agent_action, step.human_action) for step in own]
    assert set(pairs) == set(itertools.product((-1, 0, 1), repeat=2))
    assert all(step.human_mean == step.human_action for step in own)
    assert updates == [("offline", 50)] * 2
    with Store(tmp_path / "P1") as store:
        learned = np.concatenate([game.choices for game in training_experience(store, 9)])
    trained_on = all_steps(game for game in games if game[0].phase == "train")
    assert [actions_of(choice, 9) for choice in learned] == [step[1:3] for step in trained_on]


def test_the_reward_at_the_ends_is_stored(tmp_path):
    settings = {"task.win_reward": "100", "task.time_out_reward": "-50", "task.max_steps": "60"}
    solo = {"protocol.players": "solo", "protocol.test_games": "5", "updates.offline": "0"}
    games, _ = played(tmp_path / "P1", short(settings=settings | solo))
    assert {(row.outcome, steps[-1].reward) for row, steps in games} == {
        ("win", 100),
        ("loss", -50),
    }
    assert {step.reward for _, steps in games for step in steps[:-1]} == {-1}


def test_the_reward_by_distance_is_stored(tmp_path):
    settings = {"task.step_reward": "0", "task.distance_reward": "-0.01"}
    games, _ = played(tmp_path / "P1", short(settings=settings))
    for step in games[1][1][:-1]:
        assert step.reward == pytest.approx(-0.01 * math.dist(step.next_state[:2], (-104, -104)))


@pytest.mark.parametrize("activities_done", [2, 4, 6])
def test_a_resumed_online_session_is_the_unbroken_one(tmp_path, activities_done):
    setup, folder = short("online-28k-descending"), tmp_path / "broken"
    with open_session(folder, describe_simulated(setup, "broken", SEED, None), ()) as store:
        runner = Runner(store, SimulatedWorld(Streams(setup.condition, SEED)))
        list(itertools.islice(runner.activities(), activities_done + 1))
        assert store.position == activities_done

    def content(games, updates):
        return [(row.agent_hash, steps) for row, steps in games], updates

    assert content(*played(folder, setup)) == content(*played(tmp_path / "whole", setup))
