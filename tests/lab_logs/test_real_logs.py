"""The importer, the arm and the shipped partners against the lab's own logs."""

import csv

import numpy as np
import pytest

from benchmarks.arm_model import rms_errors
from coplay.analysis.lab_logs.importer import find_logs, import_log
from coplay.learning.policy import thesis_actor_state
from coplay.study.saved_agents import load_agent
from coplay.study.store import Store
from tests.support.lab_logs import LAB_DATA, needs_lab_data

pytestmark = needs_lab_data


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    out = tmp_path_factory.mktemp("imported")
    return {each.folder.name: each for each in (import_log(p, out) for p in find_logs([LAB_DATA]))}


def test_every_layout_is_read(sessions):
    assert len(sessions) == 37
    stepped = [
        each.log for each in sessions.values() if not each.log.damage and each.log.games[0].steps
    ]
    assert len(stepped) == 12
    assert all(len(game.steps) == game.row.steps for log in stepped for game in log.games)
    assert len(sessions["P21"].log.games) == 110
    assert "holds no steps" in sessions["P21"].log.damage[0]
    solo = [game for code, each in sessions.items() if code[0] == "F" for game in each.log.games]
    assert sum(game.row.outcome == "win" for game in solo) / len(solo) == pytest.approx(
        0.77, abs=0.005
    )
    assert any("0.11" in game.row.flags for game in sessions["P08"].log.games)


def test_the_main_measure_is_the_published_one(sessions):
    query = "SELECT avg(distance_m * steps / 150) FROM games WHERE phase = 'test' AND block = ?"
    with (LAB_DATA / "wrs2-input.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 96
    for row in rows:
        with Store(sessions[row["participant"]].folder) as store:
            (measure,) = store.connection.execute(query, [int(row["block"])]).fetchone()
            assert measure == pytest.approx(float(row["normalised_distance"]))
            assert store.info.condition == row["condition"]


def test_the_imported_expert_is_the_checkpoints(sessions):
    agent = load_agent(sessions["expert"].folder, "reach")
    for name, weights in thesis_actor_state(LAB_DATA / "expert" / "actor_sac").items():
        np.testing.assert_array_equal(agent[name], weights)


def test_the_simulated_arm_predicts_the_real_one():
    errors = rms_errors(sorted((LAB_DATA / "two-group-study").iterdir())[:3])
    for case in "The agent's axis", "The person's axis, key held":
        count, position_mm, speed_mm_s = errors[case]
        assert count > 5000
        assert position_mm < 0.6
        assert speed_mm_s < 3
