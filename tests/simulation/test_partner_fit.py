import json

import numpy as np
import pytest
from typer.testing import CliRunner

from coplay.analysis import partner_fit
from coplay.analysis.partner_fit import fit_population
from coplay.analysis.partner_fit_data import gather, read_person
from coplay.cli import app
from coplay.errors import UserError
from coplay.simulation.cohort import run_cohort
from coplay.simulation.reach_habits import HOLD, SIGHT_SIZE
from coplay.simulation.reach_partner import ReachPartner
from coplay.simulation.sweep import sweep
from coplay.study.derived import derived_from
from coplay.study.enrolment import mark
from tests.support.made_up import short_setup, write_session


def simulate(out, participants, games=30, population=None):
    settings = ["protocol.rounds=0", "updates.offline=0", f"protocol.baseline_games={games}"]
    setups = sweep("thesis", ["no-transfer"], settings)
    return run_cohort(setups, out, participants, population=population, workers=1)["no-transfer"]


def change_shares(sessions):
    return np.array([np.mean(read_person(session).choices != HOLD) for session in sessions])


def test_the_fit_sees_what_the_partner_saw_and_chose(tmp_path, monkeypatch):
    seen, choose = [], ReachPartner._choose

    def spy(self, sight):
        choice, lateness = choose(self, sight)
        seen.append((*sight, choice))
        return choice, lateness

    monkeypatch.setattr(ReachPartner, "_choose", spy)
    person = read_person(*simulate(tmp_path, 1, games=3))
    sights, choices = np.array(seen)[:, :-1], np.array(seen)[:, -1]
    # The world rounds a key's time to its 8 ms ticks, which may move it to the moment before.
    np.testing.assert_allclose(person.inputs[:, :SIGHT_SIZE], sights, atol=0.08)
    np.testing.assert_array_equal(person.choices // 4, choices // 4)
    assert np.mean(person.choices == choices) > 0.95


def test_partners_fitted_to_one_person_play_like_that_person(tmp_path):
    sessions = simulate(tmp_path / "pilot", 6)
    shares = change_shares(sessions)
    assert shares.max() > 1.4 * shares.min()
    for person in shares.argmin(), shares.argmax():
        population = fit_population([read_person(sessions[person])], "test", updates=800)
        clones = simulate(tmp_path / str(person), 2, population=population)
        assert change_shares(clones) == pytest.approx(shares[person], rel=0.15)


def test_the_command_fits_own_sessions_and_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.setattr(partner_fit.fit_population, "__defaults__", (50,))
    sessions, out = simulate(tmp_path / "pilot", 2, games=15), tmp_path / "new" / "partners.json"
    command = ["fit-partners", str(tmp_path / "pilot"), "--out", str(out), "--credit", "Our lab."]
    assert CliRunner().invoke(app, command).exit_code == 0
    population = json.loads(out.read_text())
    assert population["source"].endswith("2 simulated partners. Our lab.")
    assert len(population["traits"]) == 2
    assert derived_from(sessions[0])[0].out == out.resolve()
    assert "exists" in str(CliRunner().invoke(app, command).exception)


def test_only_real_people_who_count_are_fitted_where_there_are_any(tmp_path):
    simulate(tmp_path, 1, games=1)
    for code in "P1", "P2":
        write_session(tmp_path / code, short_setup())
    write_session(tmp_path / "P3", short_setup(study="maze"))
    mark(tmp_path, "P2", "excluded", "Misread the keys")
    people, simulated, left_out = gather(tmp_path)
    assert ([person.folder.name for person in people], simulated) == (["P1"], False)
    assert list(left_out.values()) == [1, 1, 1]


def test_nothing_to_fit_is_refused_by_its_cause(tmp_path):
    with pytest.raises(UserError, match="no sessions"):
        gather(tmp_path)
    write_session(tmp_path / "P1", short_setup(study="maze"))
    with pytest.raises(UserError, match="reach task"):
        gather(tmp_path)
    write_session(tmp_path / "P2", short_setup())
    with pytest.raises(UserError, match="Too little play"):
        fit_population(gather(tmp_path).people, "test")
