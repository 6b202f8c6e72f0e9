"""Enrolment, marks, paper answers and withdrawal."""

import struct
from collections import Counter

import pytest

from coplay.analysis.paper_answers import import_answers
from coplay.errors import UserError
from coplay.simulation.session import simulate_session
from coplay.study import enrolment
from coplay.study.forms import Form
from coplay.study.live_session import find_seat, open_live_session
from coplay.study.session import Setup
from coplay.study.store import Store, exclusive
from coplay.study.study_file import load_study
from tests.support.sessions import content, coplay, query, setup_of, simulated, study_file

DESIGN = enrolment.Design("thesis", 0, ["no-transfer", "ppr"])
FORM = {
    "title": "After",
    "items": [
        {"id": "fun", "text": "Fun?", "points": 5},
        {"id": "hand", "text": "Hand?", "kind": "choice", "choices": ["Left", "Right"]},
        {"id": "more", "text": "More?", "kind": "text"},
    ],
}


def enrol(folder, count, design=DESIGN):
    return [enrolment.enrol(folder, design, "v1") for _ in range(count)]


def test_conditions_are_seeded_and_stay_balanced(tmp_path):
    three = enrolment.Design("s", 0, ["a", "b", "c"])
    order = [entry.condition for entry in enrol(tmp_path / "one", 12, three)]
    assert all(sorted(order[i : i + 3]) == ["a", "b", "c"] for i in range(0, 12, 3))
    assert order == [entry.condition for entry in enrol(tmp_path / "same", 12, three)]
    assert order != [e.condition for e in enrol(tmp_path / "other", 12, three._replace(seed=1))]
    with pytest.raises(UserError, match="unbalance"):
        enrol(tmp_path / "one", 1, three._replace(conditions=["a", "b"]))


def test_a_drop_outs_place_is_refilled_and_a_pilot_takes_none(tmp_path):
    first = enrol(tmp_path, 4)
    enrolment.mark(tmp_path, "P002", "dropped-out", "moved away")
    enrolment.enrol(tmp_path, DESIGN, "v1", pilot_reason="dry run", pilot_condition="ppr")
    (refill,) = enrol(tmp_path, 1)
    assert (refill.participant, refill.condition) == ("P006", first[1].condition)
    counted = [e.condition for e in enrolment.entries(tmp_path).values() if e.status == "enrolled"]
    assert Counter(counted) == {"no-transfer": 2, "ppr": 2}
    assert enrolment.standing(tmp_path / "P002") == ("dropped-out", "moved away")


def test_one_person_is_not_enrolled_twice_and_is_not_named(tmp_path):
    words = ("enrol", "thesis", "--out", tmp_path, "--consent", "v2")
    assert "participant:=P001" in coplay(*words, typed="Ελένη 12345\n")
    assert "already enrolled, as P001" in coplay(*words, "--identity", "ΕΛΕΝΗ-12345", fails=True)
    assert b"12345" not in (tmp_path / enrolment.REGISTER_NAME).read_bytes()
    assert enrolment.entries(tmp_path)["P001"].consent == "v2"


def test_a_launch_takes_the_enrolled_condition_and_no_other(tmp_path):
    (entry,) = enrol(tmp_path, 1)
    study, other = load_study("thesis"), {"ppr": "no-transfer", "no-transfer": "ppr"}
    seat = find_seat(study, tmp_path, "p001", "")
    assert (seat.folder.name, seat.condition) == ("P001", entry.condition)
    with pytest.raises(UserError, match="another condition"):
        find_seat(study, tmp_path, "P001", other[entry.condition])
    with pytest.raises(UserError, match="real participant"):
        open_live_session(Setup.load(study, seat.condition), seat, "sim", True, {})
    with pytest.raises(UserError, match="P01 is not enrolled"):
        find_seat(study, tmp_path, "P01", "ppr")
    with pytest.raises(UserError, match="A guest is not enrolled"):
        find_seat(study, tmp_path, "", "ppr")
    with pytest.raises(UserError, match="another study"):
        find_seat(load_study("demo"), tmp_path, "P001", "")


def test_guests_get_new_codes_and_an_unplayed_launch_binds_nobody(tmp_path):
    study = load_study("thesis")
    open_live_session(
        Setup.load(study, "ppr"), find_seat(study, tmp_path, "", "ppr"), "sim", False, {}
    )
    seat = find_seat(study, tmp_path, "", "no-transfer")
    open_live_session(Setup.load(study, "no-transfer"), seat, "sim", False, {})
    with Store(seat.folder) as store:
        assert (store.info.participant, store.info.condition) == ("guest-001", "no-transfer")
        store.add_event("note", "begun")
    assert find_seat(study, tmp_path, "", "ppr").folder.name == "guest-002"


@pytest.fixture
def folder(tmp_path):
    """Two finished sessions of a study with a form on paper, and one that has not begun."""
    path = study_file(tmp_path, protocol={"on_paper": ["after"]}, forms={"after": FORM})
    design = enrolment.Design("short", 0, ["default"])
    for seed, entry in enumerate(enrol(tmp_path / "data", 3, design)[:2]):
        simulate_session(setup_of(path), tmp_path / "data" / entry.participant, seed)
    return tmp_path / "data"


def test_a_study_cannot_change_between_its_participants(folder, tmp_path):
    assert find_seat(load_study(tmp_path / "short.yaml"), folder, "P003", "").enrolled
    edited = load_study(tmp_path / "short.yaml", {"updates.offline": "30"})
    with pytest.raises(UserError, match=r"(?s)since P001 played.*-  offline: 20\n\+  offline: 30"):
        find_seat(edited, folder, "P003", "")
    for code in ("P001", "P002"):
        enrolment.mark(folder, code, "pilot", "an earlier design")
    assert find_seat(edited, folder, "P003", "").enrolled


def test_status_shows_everyone(folder):
    coplay("mark", folder, "P002", "excluded", "--reason", "knew the hypothesis")
    lines = [" ".join(line.split()) for line in coplay("status", folder).splitlines()]
    assert lines[1].startswith("P001 default enrolled finished 6/6")
    assert lines[2].endswith("knew the hypothesis")
    assert lines[3:] == ["P003 default enrolled not begun", "", "default: 1 of 2 finished"]
    coplay("mark", folder, "P002", "included", "--reason", "a mistake")
    assert "2 of 3 finished" in coplay("status", folder)


@pytest.mark.parametrize(
    "sheet",
    [
        'participant,fun,hand,more\nP001,4E+00,Ｌｅｆｔ,"=1+1, <b>"\nP002,,,\n',
        'participant,fun,hand,more\nP001,4,Left,"=1+1, <b>"\nP002,,,\n',
        "\ufeffMy study\r\n\r\nMore;Participant;FUN;Hand\r\n"
        "=1+1, <b>;p001;4,0;left\r\n;;;\r\n;P002;;\r\n",
    ],
)
def test_paper_answers_are_stored_once_and_can_be_corrected(folder, tmp_path, sheet):
    (tmp_path / "sheet.csv").write_text(sheet)
    (tmp_path / "mistyped.csv").write_text("participant,fun,hand,more\nP001,1,,\nP002,2,,\n")
    for name in ("mistyped.csv", "sheet.csv", "sheet.csv"):
        assert import_answers(tmp_path / name, folder, "after", None) == 2
    assert query(folder / "P002", "SELECT DISTINCT answer FROM answers") == [(None,)]
    assert dict(query(folder / "P001", "SELECT item, answer FROM answers")) == {
        "fun": "4",
        "hand": "Left",
        "more": "=1+1, <b>",
    }


@pytest.mark.parametrize(
    ("row", "refusal"),
    [
        ("P001,3,,", "line 3: P001 is in the sheet twice"),
        ("P009,3,,", "line 3: 'P009' has not begun"),
        ("P002,6,,", "line 3: fun must be empty or one of 1, 2, 3, 4, 5"),
        ("P002,2.5,,", "line 3: fun must be"),
        ("P002,,both,", "line 3: hand must be"),
    ],
)
def test_a_wrong_sheet_stores_nothing(folder, tmp_path, row, refusal):
    (tmp_path / "sheet.csv").write_text(f"participant,fun,hand,more\nP001,4,,\n{row}\n")
    with pytest.raises(UserError, match=refusal):
        import_answers(tmp_path / "sheet.csv", folder, "after", None)
    assert not query(folder / "P001", "SELECT * FROM answers")


@pytest.mark.parametrize("ids", [("q1", "q1"), ("Q1", "q1"), ("a-b", "a_b"), ("q1", "Participant")])
def test_items_that_would_share_a_column_on_a_sheet_are_refused(ids):
    with pytest.raises(ValueError, match=f"the id {ids[1]} cannot be told from"):
        Form(title="", items=[{"id": name, "text": "?"} for name in ids])


def test_a_sheet_without_the_column_shows_the_header_that_it_has(folder, tmp_path):
    (tmp_path / "sheet.csv").write_text("Answers\ncode;fun;hand;more\nP001;4;;\n")
    with pytest.raises(UserError, match=r"columns participant\. Line 2 has 'code;fun;hand;more'"):
        import_answers(tmp_path / "sheet.csv", folder, "after", None)


def test_withdrawal_leaves_nothing_of_them_in_the_folder(folder, tmp_path):
    with Store(folder / "P001") as store:
        store.add_event("note", "wore a striped scarf")
        their_step = store.steps(1)[3].state[1]
    (folder / "P001" / "session-001.bag").write_text("wore a striped scarf")
    borrowing = [{"kind": "demonstrations", "sources": ["data/P001"]}]
    simulate_session(setup_of(study_file(tmp_path, transfer=borrowing)), folder / "X1", 5)
    coplay("export", folder, "--out", folder / "tables")
    coplay("export", folder, "--out", tmp_path / "elsewhere")
    coplay("expert", "--from", folder / "P001", "--out", folder / "teacher.npz")
    (folder / "typed.csv").write_text("participant\nP001\n")

    def holding(*traces):
        files = (path for path in folder.rglob("*") if path.is_file())
        return [path.name for path in files if any(t in path.read_bytes() for t in traces)]

    their_bytes = struct.pack("d", their_step)
    assert holding(their_bytes) == ["session.sqlite"]
    coplay("withdraw", folder, "P001", typed="n\n", fails=True)
    with exclusive(folder / "P001"):
        assert "running" in coplay("withdraw", folder, "P001", "--yes", fails=True)
    printed = coplay("withdraw", folder, "P001", typed="y\n")

    assert holding(b"P001", b"striped scarf", their_bytes) == ["typed.csv"]
    assert not (folder / "teacher.npz").exists()
    assert f"export: {tmp_path / 'elsewhere'}" in printed
    assert "typed.csv" in printed
    assert "Withdrawn: 1" in coplay("status", folder)
    assert len(query(folder / "X1", "SELECT * FROM games")) == 6
    assert enrol(folder, 1, enrolment.Design("short", 0, ["default"]))[0].participant == "P004"


def test_withdrawal_follows_the_data_and_not_the_name(folder, tmp_path):
    coplay("expert", "--from", folder / "P001", "--out", folder / "frozen.npz")
    simulated(tmp_path / "pilot").rename(tmp_path / "pilot" / "P001")
    for name, agent in {"heir": "data/frozen.npz", "stranger": "pilot/P001"}.items():
        path = study_file(tmp_path, transfer=[{"kind": "warm-start", "agent": agent}])
        simulate_session(setup_of(path), folder / name, 5)
    theirs = query(folder / "P001", "SELECT agent_hash FROM progress")[-1]
    assert theirs in query(folder / "heir", "SELECT hash FROM arrays")
    untouched = content(folder / "stranger")

    moved = folder.rename(tmp_path / "moved")
    coplay("withdraw", moved, "P001", "--yes")
    assert not (moved / "frozen.npz").exists()
    assert theirs not in query(moved / "heir", "SELECT hash FROM arrays")
    assert content(moved / "stranger") == untouched


@pytest.mark.parametrize("code", ["..", "../data", "/tmp", "", "P001/..", "P001\n"])
def test_a_code_cannot_lead_outside_the_folder(folder, code):
    assert "cannot be a participant's code" in coplay("withdraw", folder, code, "--yes", fails=True)
    assert (folder / "P001").exists()
