import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from coplay.analysis.lab_logs.importer import find_logs, import_log
from coplay.analysis.lab_logs.team_session import STAVROU_TABLE
from coplay.cli import app
from coplay.errors import UserError
from coplay.study.session import stored_condition
from coplay.study.store import Store, find_sessions
from tests.support.lab_logs import edit, write_familiarisation, write_team_log

NAME = "14K_every10_uniform_200ms_P01_no_TL_1"


@pytest.fixture
def log(tmp_path):
    write_team_log(tmp_path / NAME)
    return tmp_path / NAME


def imported(path, out="out"):
    (found,) = find_logs([path])
    return Store(import_log(found, path.parent / out).folder)


def damage(store):
    rows = store.connection.execute("SELECT text FROM events WHERE kind = 'damage'")
    return "\n".join(text for (text,) in rows)


def content(store):
    keys = store.connection.execute("SELECT * FROM keys").fetchall()
    return [(row, store.steps(game_id)) for game_id, row in store.games().items()], keys


def test_games_and_steps_arrive_in_the_order_they_were_played(tmp_path):
    truth = write_team_log(tmp_path / NAME)
    store = imported(tmp_path / NAME)
    played = truth["test_data.csv"][:10] + truth["data.csv"] + truth["test_data.csv"][10:]
    games = store.games()
    assert [(g.game, g.phase, g.block) for g in games.values()][9:21:5] == [
        (10, "test", 1),
        (15, "train", 1),
        (20, "train", 1),
    ]
    assert games[30].block == 2
    timing_errors_s = []
    for (game_id, game), (samples, keys) in zip(games.items(), played, strict=True):
        steps = store.steps(game_id)
        assert [(s.agent_action, s.human_action, s.next_state) for s in steps] == [
            (s.agent_action, s.human_action, s.state) for s in samples
        ]
        assert game.reward == sum(step.reward for step in steps) == game.score - 150
        assert (game.outcome == "win") == (steps[-1].reward == 10)
        times_s = store.connection.execute("SELECT time_s FROM keys WHERE game_id = ?", [game_id])
        timing_errors_s += [t - key.time_s for (t,), key in zip(times_s, keys, strict=True)]
    assert np.percentile(np.abs(timing_errors_s), 75) < 0.012
    info = store.info
    assert (info.participant, info.origin, info.simulated) == ("P01", "imported", False)
    assert store.finished
    assert not damage(store)


@pytest.mark.parametrize(
    ("ending", "condition"),
    [
        ("", "ppr"),
        ("_2", "ppr"),
        ("_TL", "ppr"),
        ("_no_tl", "no-transfer"),
        ("_LfD_TL_2", "demonstrations"),
    ],
)
def test_the_folders_name_gives_the_condition(log, ending, condition):
    store = imported(log.rename(log.with_name(f"28K_every10_descending_200ms_P7{ending}")))
    updates = stored_condition(store.info).updates
    assert (store.info.participant, store.info.condition) == ("P7", condition)
    assert (updates.offline, updates.schedule) == (28_000, "descending")


def test_the_goal_is_the_one_that_the_games_end_in(log, tmp_path):
    other = tmp_path / NAME.replace("P01", "P02")
    write_team_log(other, STAVROU_TABLE)
    assert stored_condition(imported(log).info).task.goal == (-0.264, 0.242)
    assert stored_condition(imported(other).info).task.goal == (-0.265, 0.251)


def test_initials_never_reach_the_session(log):
    (log / "actor_sac").write_text("damaged")
    named = log.rename(log.with_name(NAME.replace("P01", "QZW")))
    store = imported(named)
    assert "QZW" not in store.folder.name
    assert b"QZW" not in store.connection.serialize()
    assert imported(named).folder == store.folder


def as_from_a_spreadsheet(text):
    rows = [line.split(",")[::-1] for line in text.upper().splitlines()]
    lines = [";".join(row).replace(".", ",") for row in rows]
    return "\ufeffPilot, March\r\n\r\n" + "\r\n;;\r\n".join(lines)


def test_a_spreadsheets_copy_gives_the_same_and_adds_nothing(log, tmp_path):
    games_file = write_familiarisation(tmp_path)
    before = [content(imported(path)) for path in (log, games_file)]
    for file in [*log.rglob("*.csv"), *tmp_path.glob("*.txt")]:
        edit(file, as_from_a_spreadsheet)
    assert [content(imported(path, "again")) for path in (log, games_file)] == before
    assert not any(import_log(path, tmp_path / "out").new for path in (log, games_file))
    assert len(find_sessions(tmp_path / "out")) == 2


def test_another_session_under_the_same_code_is_refused(log, tmp_path):
    before = content(imported(log))
    write_team_log(second := tmp_path / NAME.replace("_1", "_2"), seed=1)
    with pytest.raises(UserError, match="never overwritten"):
        imported(second)
    assert content(Store(tmp_path / "out" / "P01")) == before


def without_line(number):
    return lambda text: "".join(x for i, x in enumerate(text.splitlines(True), 1) if i != number)


@pytest.mark.parametrize(
    ("file", "change", "games", "with_steps", "message"),
    [
        ("rl_data.csv", lambda text: "", 30, 20, "rl_data.csv holds no steps"),
        ("rl_data.csv", lambda text: text[:-1000], 30, 29, "steps of 1 of 10 games"),
        ("rl_data.csv", without_line(3), 30, 29, "steps of 1 of 10 games"),
        ("rl_data.csv", lambda text: text.replace("e-01,", "e-01x,", 1), 30, 29, "line 2"),
        ("data.csv", lambda text: text[:-30], 29, 29, "Game 20 is missing: data.csv, line 11"),
        ("test_data.csv", without_line(21), 29, 29, "lists 19 of 20"),
        ("test_data.csv", lambda text: "", 10, 10, "test_data.csv is missing or empty"),
    ],
)
def test_a_damaged_session_keeps_the_rest_and_says_so(
    log, file, change, games, with_steps, message
):
    whole = {row.game: steps for row, steps in content(imported(log, "whole"))[0]}
    edit(log / "data" / file, change)
    store = imported(log)
    kept = content(store)[0]
    assert len(kept) == games
    assert sum(steps == whole[row.game] for row, steps in kept) == with_steps
    assert sum(bool(steps) for _, steps in kept) == with_steps
    assert message in damage(store)


def test_a_lost_row_does_not_move_later_games_into_its_place(log):
    whole = {row.game: row for row in imported(log, "whole").games().values()}
    edit(log / "data" / "test_data.csv", without_line(4))
    kept = {row.game: row for row in imported(log).games().values()}
    assert kept == {number: row for number, row in whole.items() if number != 3}


@pytest.mark.parametrize("note", ["First round", "(s),(m)", "Total,12.5"])
def test_a_note_among_the_games_is_refused(log, tmp_path, note):
    for file in log / "data" / "data.csv", write_familiarisation(tmp_path):
        edit(file, lambda text: text.replace("\n", f"\n{note}\n", 1))
        with pytest.raises(UserError, match="line 2: this is not a game"):
            imported(file)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_checkpoints_code_is_not_run(log, tmp_path):
    (log / "actor_sac").write_bytes(pickle.dumps(Touch(tmp_path / "ran"), protocol=2))
    store = imported(log)
    assert not (tmp_path / "ran").exists()
    assert store.latest_agent() is None
    assert "actor_sac is damaged" in damage(store)


def test_familiarisation_becomes_practice_games_with_their_keys(tmp_path):
    games, keys = content(imported(write_familiarisation(tmp_path)))
    assert [(g.phase, g.outcome, g.steps, g.reward, g.duration_s) for g, _ in games] == [
        ("practice", "win", 14, -3, 2.7),
        ("practice", "loss", 50, -50, 10.01),
    ]
    assert keys == [(1, 1, 1), (1, 1.9, -1), (2, 0.5, 1), (2, 1.2, 0)]


def test_familiarisation_without_its_keys_keeps_its_games(tmp_path):
    games_file = write_familiarisation(tmp_path)
    (tmp_path / "F01_stats.txt").unlink()
    store = imported(games_file)
    assert len(store.games()) == 2
    assert "No key presses" in damage(store)


def test_any_part_of_a_log_stands_for_the_whole(log, tmp_path):
    games_file = write_familiarisation(tmp_path)
    (tmp_path / "README.txt").write_text("Notes")
    parts = [log / "data", log / "data" / "rl_data.csv", tmp_path / "F01_stats.txt", tmp_path]
    assert find_logs(parts) == [log, games_file]
    for path, message in (tmp_path / "README.txt", "no logs"), (tmp_path / "x", "not exist"):
        with pytest.raises(UserError, match=message):
            find_logs([path])


def test_the_command_imports_what_it_can_and_fails_for_the_rest(log, tmp_path):
    bad = shutil.copytree(log, tmp_path / NAME.replace("P01", "P00"))
    edit(bad / "data" / "data.csv", lambda text: text.replace("Rewards", "Points"))
    result = CliRunner().invoke(app, ["import", str(tmp_path), "--out", str(tmp_path / "out")])
    assert "no header with the columns rewards" in result.output
    assert "1 of 2 logs were refused" in str(result.exception)
    assert [session.name for session in find_sessions(tmp_path / "out")] == ["P01"]
