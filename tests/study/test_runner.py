import resource
import signal

import numpy as np
import pytest

from coplay.errors import UserError
from coplay.simulation.session import simulate_session
from coplay.simulation.world import SimulatedWorld
from coplay.study.packing import content_hash
from coplay.study.runner import Runner
from coplay.study.session import stored_condition
from coplay.study.streams import Streams
from coplay.study.world import GameVoided, LastGameVoided
from tests.support.kills import FORKING, play_through_kills
from tests.support.sessions import content, new_store, query, setup_of, simulated, study_file

ONLINE = {"updates": {"offline": 20, "online_per_step": 1}}
EVERY_TRANSFER = [{"kind": kind} for kind in ("policy-reuse", "demonstrations", "shaping")]


def world_for(store, kind=SimulatedWorld):
    return kind(Streams(stored_condition(store.info), store.info.seed))


def final_agent(session):
    return query(session, "SELECT agent_hash FROM progress ORDER BY position DESC")[0]


def test_each_game_is_on_disk_before_the_next_and_names_the_agent_that_acted(tmp_path):
    with new_store(tmp_path, **ONLINE) as store:
        runner, acting = Runner(store, world_for(store)), []
        for activity in runner.activities():
            if hasattr(activity, "number"):
                assert query(store.folder, "SELECT count(*) FROM games") == [(activity.number - 1,)]
                acting.append(content_hash(runner.learner.agent.state()))
        assert [game.agent_hash for game in store.games().values()] == acting
        assert len(set(acting)) == 5


def test_only_training_games_enter_the_buffer(tmp_path):
    with new_store(tmp_path, protocol={"practice_games": 1, "baseline_games": 1}) as store:
        runner = Runner(store, world_for(store))
        runner.run()
        steps = sum(game.steps for game in store.games().values() if game.phase == "train")
        assert len(runner.learner.agent.buffer) == steps


def test_rewards_and_scores_follow_the_rules(tmp_path):
    easy = {"max_steps": 150, "goal_radius_m": 0.03, "goal_speed_m_s": 0.1}
    session = simulated(tmp_path, task=easy, protocol={"test_games": 10})
    games = query(session, "SELECT outcome, steps, reward, score, duration_s FROM games")
    assert "win" in {game[0] for game in games}
    for outcome, steps, reward, score, duration_s in games:
        assert reward == (11 - steps if outcome == "win" else -150)
        assert (score, duration_s) == (150 + reward, pytest.approx(0.2 * steps))


@pytest.mark.parametrize("settings", [{}, ONLINE])
def test_a_void_game_is_kept_but_changes_nothing(tmp_path, settings):
    class Troubled(SimulatedWorld):
        steps = resets = 0

        def reset(self, game):
            self.resets += 1
            if self.resets == 4:  # After the updates that learned from it.
                raise LastGameVoided("looked away")
            return super().reset(game)

        def step(self, *actions):
            self.steps += 1
            if self.steps == 5:
                raise GameVoided("sneezed")
            return super().step(*actions)

    with new_store(tmp_path / "troubled", **settings) as store:
        Runner(store, world_for(store, Troubled)).run()
    calm = simulated(tmp_path / "calm", **settings)

    voids = query(store.folder, "SELECT game, steps, flags FROM games WHERE outcome = 'void'")
    assert voids == [(1, 4, "sneezed"), (2, 20, "looked away")]
    assert final_agent(store.folder) == final_agent(calm)
    assert content(store.folder)["updates"] == content(calm)["updates"]


@pytest.mark.parametrize("settings", [{"transfer": EVERY_TRANSFER}, ONLINE])
def test_a_killed_session_ends_as_an_unbroken_one_does(tmp_path, settings):
    setup = setup_of(study_file(tmp_path, protocol={"rounds": 10}, **settings))
    simulate_session(setup, tmp_path / "whole" / "P1", seed=3)
    broken = tmp_path / "broken" / "P1"
    assert play_through_kills(setup, broken, 3, np.random.default_rng(0), longest_life_s=0.005)
    assert content(broken) == content(tmp_path / "whole" / "P1")


def test_a_full_disk_waits_for_the_operator_and_loses_nothing(tmp_path):
    class Attended(SimulatedWorld):
        def wait_for_operator(self, problem):
            resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
            (tmp_path / "told").write_text(problem)

    def play_on_a_full_disk():
        with new_store(tmp_path / "full") as store:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
            Runner(store, world_for(store, Attended)).run()

    roomy = simulated(tmp_path / "roomy")
    child = FORKING.Process(target=play_on_a_full_disk)
    child.start()
    child.join()
    assert "Cannot write to" in (tmp_path / "told").read_text()
    assert content(tmp_path / "full" / "P1") == content(roomy)


def test_a_changed_study_is_refused_with_the_difference(tmp_path):
    simulated(tmp_path)
    with pytest.raises(UserError, match=r"- +batch_size: 256\n\+ +batch_size: 64"):
        simulated(tmp_path, agent={"batch_size": 64})


def test_adding_a_form_changes_nothing_that_is_learned(tmp_path):
    asked = simulated(tmp_path / "asked", protocol={"before": ["fluency"]})
    assert final_agent(asked) == final_agent(simulated(tmp_path / "plain"))


def test_participants_can_share_their_first_agent(tmp_path):
    def first_agents(name, **settings):
        sessions = (simulated(tmp_path / f"{name}{seed}", seed, **settings) for seed in (1, 2))
        return {query(session, "SELECT agent_hash FROM games")[0] for session in sessions}

    assert len(first_agents("own")) == 2
    assert len(first_agents("shared", shared_streams=["weights"])) == 1


@pytest.mark.parametrize(
    ("section", "key", "value"),
    [
        ("agent", "observations", "raw"),
        ("agent", "time_out", "terminal"),
        ("agent", "greedy", "in-tests"),
        ("agent", "greedy", "always"),
        ("agent", "buffer_size", 10),
        ("task", "step_s", 0.08),
        ("task", "step_reward", -2),
        ("task", "lag_s", 0.1),
        ("task", "human_acceleration_m_s2", 0.4),
        ("task", "agent_acceleration_m_s2", -0.2),
        ("task", "max_speed_m_s", 0.02),
        ("task", "starts_m", [[-0.3, 0.2]]),
        ("task", "goal_m", [-0.3, 0.3]),
        ("task", "workspace", {"x_min_m": -0.5, "x_max_m": 0}),
        ("task", "practice", {"max_steps": 3}),
        ("task", "practice", {"start_inset_m": 0.01}),
        ("protocol", "random_training_games", 3),
        ("updates", "after_each_game", 2),
    ],
)
def test_a_setting_has_an_effect(tmp_path, section, key, value):
    usual = {"protocol": {"practice_games": 1}, "updates": {"offline": 20}}
    changed = usual | {section: usual.get(section, {}) | {key: value}}
    assert content(simulated(tmp_path / "a", **usual)) != content(
        simulated(tmp_path / "b", **changed)
    )
