"""What holds in a session, whichever world it was played in."""

import itertools

import pytest

from coplay.simulation.session import simulate_session
from coplay.study.plan import Game, make_plan
from coplay.study.session import stored_condition
from coplay.study.store import Store
from tests.support.live import launched, write_study
from tests.support.sessions import setup_of


@pytest.mark.parametrize("world", ["simulated", "live"])
@pytest.mark.parametrize(("task", "players"), [("reach", "team"), ("maze", "agent")])
def test_the_contract(tmp_path, world, task, players):
    study = write_study(
        tmp_path,
        task={"kind": task, "max_steps": 10},
        protocol={"players": players, "training_games": 2},
        updates={"after_each_game": 20},
    )
    session = tmp_path / "data" / "P1"
    if world == "simulated":
        simulate_session(setup_of(study), session, seed=1)
    else:
        with launched(tmp_path, study=study) as launch:
            launch.wait_for_end()

    with Store(session) as store:
        assert store.finished
        condition = stored_condition(store.info)
        planned = [a for a in make_plan(condition, store.info.seed) if isinstance(a, Game)]
        played = [store.steps(i) for i, game in store.games().items() if game.outcome != "void"]
    low, high = condition.task.bounds
    for game, steps in zip(planned, played, strict=True):
        assert steps[0].state == pytest.approx(game.rules.at_rest(game.start), abs=0.01)
        assert all(a.next_state == b.state for a, b in itertools.pairwise(steps))
        assert all(a.time_s < b.time_s for a, b in itertools.pairwise(steps))
        assert all(s.time_s > 0.2 * n - 1e-9 for n, s in enumerate(steps, start=1))
        assert all(low[i] - 0.002 <= s.state[i] <= high[i] + 0.002 for s in steps for i in (0, 1))
        assert all(-1 <= step.human_mean <= 1 for step in steps)

    # What is logged is what was applied: an action pushes its own axis its own way.
    driven = condition.task.state_names.index("vx" if task == "reach" else "tilt_x")
    steps = [step for game in played for step in game]
    assert sum(s.agent_action * (s.next_state[driven] - s.state[driven]) for s in steps) > 0
