import pytest

from coplay.errors import UserError
from coplay.simulation.sweep import sweep


def test_every_combination_becomes_a_named_condition():
    setups = sweep(
        "thesis",
        ["ppr"],
        ["transfer.0.psi=0.5, 0.9", "agent.hidden_units=[16,16],[64,32]", "task.lag_s=0.1"],
    )
    assert {
        s.name: (s.condition.transfer[0].psi, s.condition.agent.hidden_units) for s in setups
    } == {
        "ppr--psi-0_5--hidden_units-16_16": (0.5, (16, 16)),
        "ppr--psi-0_5--hidden_units-64_32": (0.5, (64, 32)),
        "ppr--psi-0_9--hidden_units-16_16": (0.9, (16, 16)),
        "ppr--psi-0_9--hidden_units-64_32": (0.9, (64, 32)),
    }
    assert {setup.condition.task.lag_s for setup in setups} == {0.1}


def test_names_stay_apart_and_short_whatever_the_values():
    goals = (
        "task.goal_m=[-0.26,0.24],[ -0.26,0.24],[-0.260000000000000000000000000000000000001,0.24]"
    )
    names = [setup.name for setup in sweep("thesis", ["no-transfer"], [goals])]
    assert len(set(names)) == 3
    assert max(map(len, names)) <= 64


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["task.lag_s"], "KEY=A,B,C"),
        (["task.lag_s=0.1,0.1"], "each value once"),
        (["task.lag_s=0.1", "task.lag_s=0.2"], "twice"),
        (["agent.hidden_units=[1,2"], "cannot split"),
        (["task.lagg_s=0.1"], "no such setting"),
        (["task.lag_s=0.1,9"], "task.lag_s"),
        (["task.lag_s=0,05"], "task.lag_s"),
        ([f"{key}={','.join(map(str, range(11)))}" for key in "abc"], "limit"),
    ],
)
def test_a_wrong_setting_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        sweep("thesis", (), settings)
