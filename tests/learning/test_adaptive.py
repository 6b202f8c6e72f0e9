import subprocess
import sys

import numpy as np
import pytest

from coplay.errors import UserError
from coplay.learning.adaptive import AdaptiveSettings
from coplay.learning.agent import Experience, Lesson
from coplay.simulation.session import simulate_session
from coplay.simulation.sweep import sweep
from coplay.simulation.world import SimulatedWorld
from coplay.study.runner import Runner
from coplay.study.session import stored_condition
from coplay.study.store import Store
from coplay.study.streams import Streams
from coplay.study.study_file import load_study
from coplay.tasks.maze import Maze
from coplay.tasks.reach import Reach
from tests.support.sessions import content, new_store, query, simulated

SHORT = {"agent": {"kind": "adaptive"}, "updates": {"after_each_game": 40}}
TESTED = "SELECT avg(outcome = 'win'), avg(steps) FROM games WHERE phase = 'test'"


def outcome(folder, study, *settings, condition="adaptive"):
    (setup,) = sweep(study, [condition], settings)
    simulate_session(setup, folder / condition, seed=3)
    return query(folder / condition, TESTED)[0]


def saved_actor(session):
    with Store(session) as store:
        runner = Runner(store, SimulatedWorld(Streams(stored_condition(store.info), 1)))
    return runner.learner.agent.state()["actor.head.weight"]


@pytest.mark.parametrize(
    "change", ["task.lag_s=0.03", "task.lag_s=0.1", "task.agent_acceleration_m_s2=-0.2"]
)
def test_two_games_of_reach_bring_it_near_the_reference(tmp_path, change):
    wins, steps = outcome(tmp_path, "rapid", change)
    assert wins >= 0.9
    assert steps < 1.4 * outcome(tmp_path, "rapid", change, condition="reference")[1]


@pytest.mark.parametrize("players", ["team", "agent"])
def test_it_learns_the_maze_with_a_partner_or_alone(tmp_path, players):
    wins, steps = outcome(tmp_path, "maze-rapid", f"protocol.players={players}")
    assert wins >= 0.9
    assert steps < 60


def test_it_parks_on_the_goal_after_a_noisy_game_with_a_passive_partner(monkeypatch):
    task, rng = Reach(), np.random.default_rng(0)
    plant = task.plant()
    monkeypatch.setattr(Reach, "plant", None)  # The agent may not use it.
    agent = AdaptiveSettings().build(task, 3, seed=0)

    def play(start, steps, training):
        states, choices = [task.at_rest(start)], []
        plant.reset(states[0])
        for _ in range(steps):
            choices.append(agent.act(states[-1], rng, training))
            ticks = task.ticks_per_step + int(rng.integers(-1, 2))
            state = plant.advance(ticks, choices[-1] - 1, 0)
            states.append(tuple(rng.normal(state, [0.0004, 0.0004, 0.002, 0.002])))
        return np.array(states), np.array(choices)

    states, choices = play(task.starts[0], 40, training=True)
    never = np.zeros(40, bool)
    agent.remember(
        Experience(states[:-1], choices, np.zeros(40), -np.ones(40), states[1:], never, never)
    )
    agent.learn(Lesson(6000, rng))
    for x, _ in task.starts:
        states, _ = play((x, task.goal[1]), 40, training=False)
        assert task.is_won(states.T).any()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"task": {"kind": "maze"}},
        {"task": {"max_steps": 4}, "updates": {"online_per_step": 1}},
        {"agent": {"kind": "adaptive", "recent_steps": 30}, "task": {"lag_s": 0.1}},
        {"transfer": [{"kind": kind} for kind in ("policy-reuse", "demonstrations", "shaping")]},
    ],
)
def test_a_session_resumed_before_every_activity_equals_an_unbroken_one(tmp_path, changes):
    unbroken = simulated(tmp_path / "unbroken", **SHORT | changes)
    with new_store(tmp_path / "resumed", **SHORT | changes) as store:
        while not store.finished:
            world = SimulatedWorld(Streams(stored_condition(store.info), 1))
            activities = Runner(store, world).activities()
            next(activities)
            next(activities, None)
    assert content(tmp_path / "resumed" / "P1") == content(unbroken)


@pytest.mark.parametrize(
    "changes",
    [
        {"agent": {"kind": "adaptive", name: value}}
        for name, value in {
            "imagined_steps_per_update": 0,
            "recent_steps": 10,
            "partner_model": "random",
            "exploring_starts": 0,
            "return_steps": 1,
            "guidance": 0,
            "time_out": "terminal",
            "observations": "raw",
        }.items()
    ]
    + [{"transfer": [{"kind": kind}]} for kind in ("policy-reuse", "demonstrations", "shaping")],
)
def test_each_setting_and_transfer_method_changes_what_is_learned(tmp_path, changes):
    usual = saved_actor(simulated(tmp_path / "usual", **SHORT))
    changed = saved_actor(simulated(tmp_path / "changed", **SHORT | changes))
    assert not np.array_equal(usual, changed)


@pytest.mark.parametrize("kind", ["adaptive", "sac"])
def test_another_participant_can_play_with_a_saved_agent(tmp_path, kind):
    outcome(tmp_path, "rapid", "protocol.test_games=1")
    session = simulated(
        tmp_path / "next",
        task={"max_steps": 150},
        agent={"kind": kind},
        transfer=[{"kind": "warm-start", "agent": str(tmp_path / "adaptive")}],
        protocol={"rounds": 1, "training_games": 0, "test_games": 20},
        updates={},
    )
    assert query(session, TESTED)[0][0] >= 0.8


def test_an_actor_that_is_sure_of_one_action_everywhere_recovers(tmp_path):
    state = AdaptiveSettings().build(Reach(), 3, seed=0).state()
    state["actor.head.bias"][0] = 50
    arrays = {f"agent.{name}": array for name, array in state.items()}
    np.savez(tmp_path / "stuck.npz", format=1, task="reach", **arrays)
    start = f"transfer=[{{kind: warm-start, agent: {tmp_path}/stuck.npz}}]"
    wins, _ = outcome(tmp_path, "rapid", start, "protocol.random_training_games=1")
    assert wins >= 0.9


def test_it_goes_on_learning_from_the_shipped_expert(tmp_path):
    wins, _ = outcome(tmp_path, "rapid", "transfer=[{kind: warm-start}]")
    assert wins >= 0.9


@pytest.mark.parametrize("task", [Reach(), Maze(), Reach(step_reward=0, win_reward=0)])
def test_one_motionless_step_is_no_reason_to_fail(task):
    agent, rng = AdaptiveSettings().build(task, 3, seed=0), np.random.default_rng(0)
    with pytest.raises(UserError, match="no game to learn from"):
        agent.learn(Lesson(10, rng))
    still, no = np.array([task.at_rest(task.starts[0])]), np.zeros(1, bool)
    agent.remember(Experience(still, np.ones(1, int), np.zeros(1), -np.ones(1), still, no, ~no))
    assert np.isfinite(list(agent.learn(Lesson(10, rng)).values())).all()


def test_the_transfer_study_is_on_equal_terms():
    conditions = load_study("transfer").conditions
    assert list(conditions) == ["no-transfer", "ppr", "demonstrations", "shaping", "adaptive"]
    for condition in conditions.values():
        protocol, updates = condition.protocol, condition.updates
        assert protocol.game_count - protocol.practice_games == 150
        assert updates.offline + 70 * updates.after_each_game == 98_000
        assert (condition.agent.observations, condition.agent.time_out) == ("scaled", "truncation")


def test_in_the_demo_the_agent_goes_from_random_to_good(tmp_path):
    simulate_session(sweep("demo")[0], tmp_path / "P1", seed=1)
    (_, at_random), (wins, trained) = query(tmp_path / "P1", f"{TESTED} GROUP BY block")
    assert wins > 0.8
    assert trained < at_random / 2


def test_reading_the_studies_loads_no_learner():
    script = (
        "import sys; from coplay.study.study_file import load_study; load_study('demo');"
        "sys.exit(bool({'numba', 'torch', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
