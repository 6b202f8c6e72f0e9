import csv
import re
import sqlite3
import tracemalloc

import pytest
from typer.testing import CliRunner

from coplay.analysis.export import export
from coplay.analysis.sessions import survey
from coplay.cli import app
from coplay.errors import UserError
from coplay.study.derived import derived_from
from coplay.study.enrolment import mark
from coplay.study.store import STORE_NAME, Store
from tests.support.made_up import FEELINGS, short_setup, write_session

ANSWERS = {"feelings": {"smooth": "4", "fight": "1", "hand": "=right", "more": "=1+1 Μαρία"}}


def table(out, name):
    with (out / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def study(tmp_path):
    folder, setup = tmp_path / "study", short_setup(settings=FEELINGS)
    write_session(folder / "P001", setup, seed=987654321, void_games=[3], answers=ANSWERS)
    write_session(folder / "P002", setup, lambda game: 7, stop_after=4)
    mark(folder, "P002", "pilot", "@Maria's brother")
    with Store(folder / "P001") as store:
        store.add_event("note", ' -cmd|"Maria",\nleft early')
    return folder


def test_tables_hold_what_was_stored(study, tmp_path):
    out = tmp_path / "out"
    result = CliRunner().invoke(app, ["export", str(study), "--out", str(out)])
    assert "Unfinished, and exported as far as it goes: P002" in result.output

    games = table(out, "games")
    assert [(g["game"], g["attempt"], g["outcome"]) for g in games[1:4]] == [
        ("2", "1", "win"),
        ("3", "1", "void"),
        ("3", "2", "win"),
    ]
    assert [game["status"] for game in games] == ["unenrolled"] * 13 + ["pilot"] * 4
    assert float(games[3]["normalised_distance"]) == float(games[3]["distance_m"]) * 5 / 150
    with Store(study / "P001") as store:
        stored = [step for game_id in store.games() for step in store.steps(game_id)]
    steps = [row for row in table(out, "steps") if row["participant"] == "P001"]
    assert [(float(s["x"]), float(s["next_y"]), float(s["reward"])) for s in steps] == [
        (step.state[0], step.next_state[1], step.reward) for step in stored
    ]
    assert [(u["kind"], u["count"]) for u in table(out, "updates")] == [("offline", "100")] * 2
    assert [answer["score"] for answer in table(out, "answers")] == ["4", "5", "", ""]
    assert [(s["finished"], s["games_played"]) for s in table(out, "sessions")] == [
        ("1", "12"),
        ("0", "4"),
    ]
    assert set(derived_from(study / "P002")[0].files) == set(out.iterdir())


def test_formulas_stay_text_and_negative_numbers_stay_numbers(study, tmp_path):
    export(survey(study), tmp_path)
    assert [a["answer"] for a in table(tmp_path, "answers")][2:] == ["'=right", "'=1+1 Μαρία"]
    assert table(tmp_path, "notes")[0]["text"] == '\' -cmd|"Maria",\nleft early'
    assert table(tmp_path, "sessions")[1]["reason"] == "'@Maria's brother"
    assert table(tmp_path, "steps")[0]["reward"] == "-1.0"


@pytest.mark.parametrize("anonymise", [False, True])
def test_the_dictionary_explains_every_column(study, tmp_path, anonymise):
    files = export(survey(study), tmp_path / "out", anonymise)
    entries = {(row["table"], row["column"]) for row in table(tmp_path / "out", "dictionary")}
    items = {("answers", f"item feelings/{item}") for item in ANSWERS["feelings"]}
    assert entries - items == {
        (file.stem, column)
        for file in files
        if file.stem != "dictionary"
        for column in table(file.parent, file.stem)[0]
    }
    assert items <= entries


def test_an_anonymised_export_has_nothing_that_links_back(study, tmp_path):
    files = export(survey(study), tmp_path / "out", anonymise=True)
    text = "".join(file.read_text() for file in files)
    assert not re.findall(r"P00\d|Maria|Μαρία|987654321|\d{4}-\d\d-\d\d|\d\d:\d\d|hash", text)
    assert [a["item"] for a in table(tmp_path / "out", "answers")] == ["smooth", "fight", "hand"]
    games = table(tmp_path / "out", "games")
    assert len(games) == 17
    assert len({(game["participant"], game["status"]) for game in games}) == 2


def test_anonymised_codes_and_order_differ_each_time(study, tmp_path):
    first_rows = []
    for _ in range(25):
        export(survey(study), tmp_path / "out", anonymise=True)
        first_rows.append(table(tmp_path / "out", "sessions")[0])
    assert {row["status"] for row in first_rows} == {"pilot", "unenrolled"}
    assert len({row["participant"] for row in first_rows}) > 20


def test_an_anonymised_export_is_not_put_beside_private_files(study, tmp_path):
    export(survey(study), tmp_path / "out")
    with pytest.raises(UserError, match=r"already holds notes\.csv"):
        export(survey(study), tmp_path / "out", anonymise=True)


def test_sessions_of_two_tasks_and_one_code_stay_apart(tmp_path):
    write_session(tmp_path / "arm" / "P001", short_setup())
    write_session(tmp_path / "maze" / "P001", short_setup(study="maze"), simulated=True)
    export(survey(tmp_path), tmp_path / "out")
    steps = table(tmp_path / "out", "steps")
    assert {(s["session"], s["simulated"], s["next_tilt_x"]) for s in steps} == {
        ("arm/P001", "0", ""),
        ("maze/P001", "1", "0.0"),
    }


def test_a_damaged_session_is_named_and_leaves_the_earlier_export(study, tmp_path):
    out = tmp_path / "out"
    before = {file: file.read_bytes() for file in export(survey(study), out)}
    sqlite3.connect(study / "P002" / STORE_NAME).execute("DROP TABLE keys").connection.close()
    with pytest.raises(UserError, match=r"Cannot read the session in .*P002"):
        export(survey(study), out)
    assert {file: file.read_bytes() for file in out.iterdir()} == before


def test_a_file_is_not_taken_for_the_folder_to_write(study):
    with pytest.raises(UserError, match="takes a folder"):
        export(survey(study), study / "P001" / STORE_NAME)


def test_a_folder_without_sessions_is_refused(tmp_path):
    with pytest.raises(UserError, match="no sessions"):
        survey(tmp_path)


def test_memory_does_not_grow_with_the_steps(tmp_path):
    peaks = []
    for steps in (10, 1000):
        setup = short_setup(settings={"task.max_steps": "1000"})
        folder = write_session(tmp_path / f"P{steps}", setup, lambda game, steps=steps: steps)
        tracemalloc.start()
        export(survey(folder), tmp_path / "out")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 200_000
