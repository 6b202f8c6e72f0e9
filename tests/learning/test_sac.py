import math
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from coplay.errors import UserError
from coplay.learning.replay import ReplayBuffer
from coplay.learning.sac import Sac, TrainingDiverged
from coplay.learning.settings import SacSettings
from tests.support.transitions import assert_same_state, buffer_of, random_transitions


def learner(seed=0, **settings):
    return Sac(4, 3, SacSettings(**settings), seed)


@pytest.fixture
def buffer():
    return buffer_of(random_transitions(300))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_learns_a_delayed_reward_at_the_target_entropy(rng):
    # From the start, only action 2 leads on to the state in which action 0 pays.
    start, middle = (1, 0, 0, 0), (0, 1, 0, 0)
    steps = [(start, action, 0, middle, action != 2) for action in range(3)]
    steps += [(middle, action, float(action == 0), start, True) for action in range(3)]
    buffer, sac = buffer_of(tuple(zip(*steps, strict=True))), learner()
    sac.update(buffer, 8000, rng)
    assert [sac.act(state, rng, greedy=True) for state in (start, middle)] == [2, 0]
    assert sac.update(buffer, 1000, rng).entropy_nats == pytest.approx(0.4, abs=0.02)


def test_starts_with_xavier_weights_from_its_seed():
    state = learner(seed=1).state()
    assert_same_state(learner(seed=1).state(), state)
    weights = state["critics.0.second.weight"]
    assert 0.95 < np.abs(weights).max() / math.sqrt(6 / 64) <= 1
    assert np.all(state["actor.head.bias"] == np.float32(0.01))
    assert np.array_equal(weights, state["targets.0.second.weight"])
    assert not np.array_equal(weights, state["critics.1.second.weight"])
    assert not np.array_equal(weights, learner(seed=2).state()["critics.0.second.weight"])


def test_the_split_of_updates_between_calls_changes_nothing(buffer):
    states = []
    for counts in [1200], [1, 0, 699, 500]:
        sac, rng = learner(), np.random.default_rng(5)
        for count in counts:
            sac.update(buffer, count, rng)
        states.append(sac.state())
    assert_same_state(*states)


def test_diagnostics_are_means_over_the_call(buffer):
    sac, rng = learner(), np.random.default_rng(5)
    *losses, temperatures = np.transpose([sac.update(buffer, 1, rng) for _ in range(600)])
    at_once = learner().update(buffer, 600, np.random.default_rng(5))
    assert at_once == pytest.approx((*np.mean(losses, axis=1), temperatures[-1]))


def test_goes_on_bit_for_bit_in_another_process_that_never_loads_torch(buffer, rng, tmp_path):
    sac, file = learner(hidden_units=(17, 30), batch_size=100), tmp_path / "state.npz"
    sac.update(buffer, 200, rng)
    np.savez(file, **sac.state())
    script = """
import sys, numpy as np
from coplay.learning.sac import Sac
from coplay.learning.settings import SacSettings
from tests.support.transitions import buffer_of, random_transitions
sac = Sac(4, 3, SacSettings(hidden_units=(17, 30), batch_size=100), seed=99)
sac.restore(dict(np.load(sys.argv[1])))
sac.update(buffer_of(random_transitions(300)), 200, np.random.default_rng(7))
np.savez(sys.argv[1], **sac.state())
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, file], cwd=Path(__file__).parents[2], check=True)
    sac.update(buffer, 200, np.random.default_rng(7))
    assert_same_state(dict(np.load(file)), sac.state())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"critics.1.head.bias": np.zeros(10)}, r"critics.1.head.bias has the shape \(10,\)"),
        ({"moments.actor.first.weight": None}, "lacks moments.actor.first.weight"),
        ({"log_temperature": np.array(np.nan)}, "log_temperature .* finite"),
        ({"log_temperature": np.array("one")}, "log_temperature .* finite"),
    ],
)
def test_a_state_that_does_not_fit_is_refused_whole(changes, cause):
    sac, saved = learner(), learner(seed=1).state() | changes
    with pytest.raises(UserError, match=cause):
        sac.restore({name: array for name, array in saved.items() if array is not None})
    assert_same_state(sac.state(), learner().state())


@pytest.mark.parametrize("field", [0, 2, 3], ids=["observation", "reward", "next observation"])
@pytest.mark.parametrize("poison", [np.nan, np.inf, -1e30])
def test_divergence_keeps_the_last_good_weights(field, poison, buffer):
    transitions = random_transitions(5000)
    transitions[field][17], transitions[4][17] = poison, False
    poisoned, sac, twin = buffer_of(transitions), learner(), learner()
    with pytest.raises(TrainingDiverged, match="not finite"):
        sac.update(poisoned, 1000, np.random.default_rng(0))

    good_updates = int(sac.state()["step"])
    assert good_updates > 0
    twin.update(poisoned, good_updates, np.random.default_rng(0))
    assert_same_state(sac.state(), twin.state())
    assert all(map(math.isfinite, sac.update(buffer, 5, np.random.default_rng(0))))


def test_a_dead_unit_leaves_no_denormal_moments(buffer, rng):
    sac = learner()
    sac.update(buffer, 10, rng)
    state = sac.state()
    state["actor.first.bias"][0] = -1000
    sac.restore(state)
    sac.update(buffer, 1000, rng)
    assert state["moments.actor.first.bias"][0] != 0
    assert sac.state()["moments.actor.first.bias"][0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"buffer": ReplayBuffer(4, 9)}, "no transitions"),
        ({"buffer": buffer_of(random_transitions(9, observation_size=8))}, "observations of 8"),
        ({"buffer": buffer_of(random_transitions(99, action_count=9))}, "action index 8"),
        ({"demonstration_share": 0.5}, "no demonstrations"),
        ({"demonstration_share": 0.5, "demonstrations": ReplayBuffer(4, 9)}, "no demonstrations"),
        ({"demonstration_share": 80}, "within 0 to 1"),
        ({"count": -1}, "-1 updates"),
    ],
)
def test_refuses_what_it_cannot_learn_from(arguments, cause, buffer, rng):
    with pytest.raises(UserError, match=cause):
        learner().update(**{"buffer": buffer, "count": 1, "rng": rng} | arguments)


def test_can_learn_from_demonstrations_alone(buffer):
    shown, lived = learner(), learner()
    shown.update(ReplayBuffer(4, 9), 20, np.random.default_rng(0), buffer, 1)
    lived.update(buffer, 20, np.random.default_rng(0))
    assert_same_state(shown.state(), lived.state())


def test_other_threads_run_in_the_middle_of_a_compiled_call(buffer, rng):
    sac, count = learner(hidden_units=(128, 128)), 400  # Few enough for one call.
    training = threading.Thread(target=sac.update, args=(buffer, count, rng))
    steps_seen = set()
    training.start()
    while training.is_alive():
        steps_seen.add(int(sac.state()["step"]))
        training.join(0.001)
    assert steps_seen - {0, count}


def test_memory_does_not_grow_with_the_count(buffer, rng):
    sac, peaks = learner(), []
    for count in 2000, 10_000:
        tracemalloc.start()
        sac.update(buffer, count, rng)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
