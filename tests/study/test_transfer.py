import os
from pathlib import Path

import numpy as np
import pytest

from coplay.errors import UserError
from coplay.learning.agent import AgentSettings
from coplay.study.learner import Learner
from coplay.study.session import stored_condition
from coplay.study.store import Store
from coplay.study.transfer import Hooks, Transfer
from coplay.study.transfer_methods import PolicyReuse
from tests.support.sessions import content, coplay, query, simulated

SOURCES = (
    "SELECT phase, block, avg(source = 'expert'), avg(source = 'random')"
    " FROM steps JOIN games ON id = game_id GROUP BY 1, 2"
)
TESTS_ONLY = {"protocol": {"rounds": 1, "training_games": 0, "test_games": 30}, "updates": {}}


def wins(session):
    return query(session, "SELECT avg(outcome = 'win') FROM games")[0][0]


def test_the_expert_acts_with_psi_in_training_games_only(tmp_path):
    session = simulated(
        tmp_path,
        task={"max_steps": 500, "goal_radius_m": 1e-6},
        protocol={"training_games": 1, "random_training_games": 1},
        transfer=[{"kind": "policy-reuse", "psi": 0.7, "psi_decay": 0.4}],
    )
    shares = {(phase, block): rest for phase, block, *rest in query(session, SOURCES)}
    assert shares["train", 1] == pytest.approx([0.7, 0.3], abs=0.06)
    assert shares["train", 2] == pytest.approx([0.3, 0], abs=0.06)
    assert shares["test", 1] == shares["test", 2] == [0, 0]


def test_psi_falls_to_zero_and_can_mean_what_the_printed_equation_says():
    shares = [PolicyReuse(kind="policy-reuse").expert_share(games) for games in (0, 69, 100)]
    assert shares == pytest.approx([0.7, 0.01, 0])
    printed = PolicyReuse(kind="policy-reuse", psi_is_expert_share=False)
    assert printed.expert_share(0) == pytest.approx(0.3)


@pytest.mark.parametrize("time_out", ["truncation", "terminal"])
def test_shaping_telescopes_and_keeps_the_raw_reward(tmp_path, time_out):
    transfer = [{"kind": "shaping", "scale": 5}]
    session = simulated(tmp_path, transfer=transfer, agent={"discount": 1, "time_out": time_out})
    with Store(session) as store:
        steps, task = store.steps(1), stored_condition(store.info).task
    assert {step.reward for step in steps} == {-1}
    gain = task.potential(steps[-1].next_state) * (time_out != "terminal") - task.potential(
        steps[0].state
    )
    assert sum(step.shaped_reward - step.reward for step in steps) == pytest.approx(5 * gain)


def test_demonstrations_come_from_the_chosen_session_at_each_rounds_share(tmp_path):
    teacher = simulated(tmp_path / "teacher")

    def pupil(name, shares):
        method = {"kind": "demonstrations", "sources": [str(teacher)], "last_games": 2}
        return simulated(tmp_path / name, transfer=[method | {"shares": shares}])

    unaided, late = content(teacher)["updates"], content(pupil("late", [0, 0.5]))["updates"]
    assert late[0] == unaided[0]
    assert late[1] != unaided[1]
    with Store(tmp_path / "late" / "P1") as store:
        assert len(Learner(stored_condition(store.info), store).agent.demonstrations) == 40


def test_another_participant_plays_a_blocks_saved_agent(tmp_path):
    teacher = simulated(tmp_path / "teacher")
    agents = "SELECT DISTINCT agent_hash FROM games WHERE phase = 'test' AND block = ?"
    for block in (1, 2):
        start = [{"kind": "warm-start", "agent": "../teacher/P1", "block": block}]
        guest = simulated(tmp_path / f"guest{block}", seed=9, transfer=start, **TESTS_ONLY)
        assert query(guest, agents, 1) == query(teacher, agents, block)


def test_the_shipped_expert_is_one(tmp_path):
    full = TESTS_ONLY | {"task": {"max_steps": 150}}
    expert = simulated(tmp_path / "a", transfer=[{"kind": "warm-start"}], **full)
    assert wins(expert) > wins(simulated(tmp_path / "b", **full)) + 0.4


@pytest.mark.skipif("COPLAY_LAB_DATA" not in os.environ, reason="needs the lab's logs")
def test_the_thesis_checkpoint_is_an_expert_too(tmp_path):
    checkpoint = Path(os.environ["COPLAY_LAB_DATA"]) / "expert"
    coplay("expert", "--from", checkpoint / "actor_sac", "--out", tmp_path / "frozen.npz")
    full = TESTS_ONLY | {"task": {"max_steps": 150}}
    full["agent"] = {"observations": "raw"}
    played = [
        simulated(tmp_path / name, transfer=[{"kind": "warm-start", "agent": str(source)}], **full)
        for name, source in {"a": checkpoint, "b": tmp_path / "frozen.npz"}.items()
    ]
    assert wins(played[0]) == wins(played[1]) > wins(simulated(tmp_path / "c", **full)) + 0.4


def test_an_expert_is_trained_and_never_overwritten(tmp_path):
    out = tmp_path / "mine.npz"
    assert "won" in coplay("expert", "--rounds", 1, "--out", out)
    assert "exists" in coplay("expert", "--out", out, fails=True)
    session = simulated(tmp_path, transfer=[{"kind": "policy-reuse", "expert": "mine.npz"}])
    assert query(session, "SELECT count(*) FROM steps WHERE source = 'expert'")[0][0]


@pytest.mark.parametrize(
    ("settings", "refusal"),
    [
        ({"transfer": [{"kind": "policy-reuse", "expert": "gone.npz"}]}, "Cannot find"),
        ({"transfer": [{"kind": "policy-reuse", "expert": "junk.npz"}]}, "damaged"),
        ({"transfer": [{"kind": "policy-reuse"}], "task": {"kind": "maze"}}, "for the reach task"),
        ({"transfer": [{"kind": "warm-start"}], "agent": {"observations": "raw"}}, "scaled"),
        ({"transfer": [{"kind": "policy-reuse", "expert": "~nobody-at-all/e.npz"}]}, "Cannot find"),
        ({"transfer": [{"kind": "warm-start", "block": 2}]}, "has no block 2"),
        ({"transfer": [{"kind": "warm-start"}], "agent": {"hidden_units": [8, 8]}}, "hidden units"),
    ],
)
def test_what_cannot_be_loaded_is_refused_before_a_session_exists(tmp_path, settings, refusal):
    (tmp_path / "junk.npz").write_text("junk")
    with pytest.raises(UserError, match=refusal):
        simulated(tmp_path, **settings)
    assert not (tmp_path / "P1").exists()


class PushRight(Hooks):
    def choose(self, state, earlier_training_games, rng):
        return 2


class OwnTransfer(Transfer):
    def hooks(self, task, agent, loaded):
        return PushRight()


class Tally:
    def __init__(self):
        self.updates = 0

    def act(self, state, rng, training):
        return 0

    def remember(self, experience, demonstration=False):
        pass

    def learn(self, lesson):
        self.updates += lesson.updates
        return {"critic_loss": self.updates, "my_own_measure": 1.0}

    def state(self):
        return {"updates": np.array(self.updates)}

    def restore(self, state):
        self.updates = int(state["updates"])


class OwnAgent(AgentSettings):
    def build(self, task, choice_count, seed):
        return Tally()


def test_a_researchers_own_agent_and_transfer_method(tmp_path):
    session = simulated(
        tmp_path,
        agent={"kind": f"{__name__}:OwnAgent"},
        transfer=[{"kind": f"{__name__}:OwnTransfer"}],
    )
    actions = "SELECT DISTINCT phase, source, agent_action FROM steps JOIN games ON id = game_id"
    assert set(query(session, actions)) == {("train", "expert", 1), ("test", "own", -1)}
    assert query(session, "SELECT critic_loss FROM updates") == [(10,), (20,)]
