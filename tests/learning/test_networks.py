"""The torch modules, the frozen policy and the thesis's checkpoint."""

import os
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from coplay.errors import UserError
from coplay.learning.policy import Policy, thesis_actor_state
from coplay.learning.sac import Sac
from coplay.learning.settings import SacSettings
from tests.support.transitions import buffer_of, random_transitions

OBSERVATION = (0.5, -2.0, 1.5, 3.0)


@pytest.fixture
def sac():
    return Sac(4, 9, SacSettings(hidden_units=(17, 30), actor_learning_rate=0.01), seed=0)


def train(sac):
    sac.update(buffer_of(random_transitions(50, action_count=9)), 20, np.random.default_rng(0))


def softmax(module):
    return module(torch.tensor(OBSERVATION)).softmax(0).detach().numpy()


def test_the_modules_see_updates_and_the_learner_sees_their_changes(sac):
    modules = nn.ModuleDict({"actor": sac.actor, "critics": sac.critics})
    train(sac)
    for name, tensor in modules.state_dict().items():
        np.testing.assert_array_equal(tensor, sac.state()[name])
    assert sac.probabilities(OBSERVATION) == pytest.approx(softmax(sac.actor), abs=1e-6)

    optimiser = torch.optim.SGD(sac.actor.parameters(), lr=0.05)
    for _ in range(30):
        optimiser.zero_grad()
        (-sac.actor(torch.tensor(OBSERVATION)).log_softmax(0)[7]).backward()
        optimiser.step()
    assert sac.probabilities(OBSERVATION)[7] > 0.9


def test_actions_follow_the_probabilities(sac):
    rng, probabilities = np.random.default_rng(0), sac.probabilities(OBSERVATION)
    actions = [sac.act(OBSERVATION, rng) for _ in range(20_000)]
    assert np.bincount(actions) / len(actions) == pytest.approx(probabilities, abs=0.01)
    assert {sac.act(OBSERVATION, rng, greedy=True) for _ in range(20)} == {probabilities.argmax()}


@pytest.mark.parametrize(
    ("observation", "cause"), [((1, 2, 3), "observes 4 numbers"), ((1, 2, 3, np.nan), "not finite")]
)
def test_a_bad_observation_gives_no_action(observation, cause, sac):
    with pytest.raises(UserError, match=cause):
        sac.act(observation, np.random.default_rng(0))


def test_a_policy_stays_as_it_was_frozen(sac):
    policy, before = Policy.from_state(sac.state()), sac.probabilities(OBSERVATION)
    train(sac)
    assert (policy.observation_size, policy.action_count) == (4, 9)
    np.testing.assert_array_equal(policy.probabilities(np.array(OBSERVATION)), before)
    assert not np.allclose(sac.probabilities(OBSERVATION), before)


def test_a_policy_needs_a_whole_actor(sac):
    with pytest.raises(UserError, match="no actor"):
        Policy.from_state({"gains": np.ones(3)})
    with pytest.raises(UserError, match=r"actor\.second\.weight has the shape"):
        Policy.from_state(sac.state() | {"actor.second.weight": np.ones((30, 5))})


def thesis_actor(action_count=3):
    torch.manual_seed(0)
    layers = nn.Linear(4, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, action_count)
    return nn.ModuleDict({"actor_mlp": nn.Sequential(*layers)})


def test_the_thesis_actions_are_put_in_our_order(tmp_path):
    actor = thesis_actor()
    torch.save(actor.state_dict(), tmp_path / "actor_sac")
    coast, forwards, backwards = softmax(actor["actor_mlp"])
    policy = Policy.from_state(thesis_actor_state(tmp_path / "actor_sac"))
    assert policy.probabilities(OBSERVATION) == pytest.approx([backwards, coast, forwards], 1e-5)


@pytest.mark.skipif("COPLAY_LAB_DATA" not in os.environ, reason="needs the lab's logs")
def test_the_thesis_expert_sets_off_toward_the_goal():
    checkpoint = Path(os.environ["COPLAY_LAB_DATA"], "expert", "actor_sac")
    policy = Policy.from_state(thesis_actor_state(checkpoint))
    for y_m in 0.17, 0.33:
        pushes = [policy.probabilities((x_m, y_m, 0, 0)) @ (-1, 0, 1) for x_m in (-0.349, -0.189)]
        assert pushes[0] > 0 > pushes[1]


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "No such file"),
        (Path.mkdir, "Is a directory"),
        (Path.touch, "damaged"),
        (lambda path: path.write_text("game,score\n1,150\n"), "damaged"),
        (lambda path: torch.save(thesis_actor(), path), "weights alone"),
        (lambda path: torch.save([torch.ones(3)], path), "lacks actor_mlp.0.weight"),
        (lambda path: torch.save(nn.Linear(4, 3).state_dict(), path), "lacks actor_mlp.0.weight"),
        (lambda path: torch.save(thesis_actor(9).state_dict(), path), "has 9 actions"),
    ],
)
def test_another_file_is_not_taken_for_the_thesis_actor(write, cause, tmp_path):
    write(tmp_path / "expert")
    with pytest.raises(UserError, match=cause) as refusal:
        thesis_actor_state(tmp_path / "expert")
    assert str(tmp_path / "expert") in str(refusal.value)
