import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coplay.errors import UserError
from coplay.study.packing import unpack
from coplay.study.records import GameRecord, GameRow, Step
from coplay.study.store import STORE_NAME, Store, exclusive
from tests.support.sessions import new_store, simulated

NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
ACTIONS = st.integers(-1, 1)
STATES = st.tuples(NUMBERS, NUMBERS, NUMBERS, NUMBERS)
STEPS = st.builds(
    Step, NUMBERS, ACTIONS, ACTIONS, NUMBERS, st.just("own"), NUMBERS, NUMBERS, STATES, STATES
)
GAMES = st.tuples(st.sampled_from(["win", "loss", "void"]), st.lists(STEPS, max_size=3), st.text())


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(GAMES | st.none(), max_size=6))
def test_what_is_committed_is_read_back(tmp_path_factory, happenings):
    """None stands for the operator's voiding of the last game."""
    expected = []
    with new_store(tmp_path_factory.mktemp("store")) as store:
        for happening in happenings:
            counted = [game for game in expected if game[0] != "void"]
            if happening is None:
                store.void_last_game("again")
                for game in counted[-1:]:
                    game[0], game[2] = "void", "again"
            else:
                outcome, steps, flags = happening
                row = GameRow(len(counted) + 1, 1, "train", outcome, 0, 0, 0, 0, 0, flags=flags)
                store.commit(game=GameRecord(row, steps, []))
                expected.append([outcome, steps, flags])
    with Store(store.folder) as store:
        found = [[g.outcome, store.steps(game_id), g.flags] for game_id, g in store.games().items()]
        assert found == expected
        assert store.position == sum(game[0] != "void" for game in expected)


def test_a_session_is_never_overwritten_nor_run_twice(tmp_path):
    with new_store(tmp_path) as store, pytest.raises(UserError, match="never overwritten"):
        Store.create(store.folder, store.info)
    with (
        exclusive(store.folder),
        pytest.raises(UserError, match="running"),
        exclusive(store.folder),
    ):
        pass


def test_a_newer_format_or_another_file_is_refused(tmp_path):
    with new_store(tmp_path) as store:
        store.connection.execute("PRAGMA user_version = 2")
    with pytest.raises(UserError, match="needs a newer coplay"):
        Store(store.folder)
    for junk in (b"", b"not a database" * 100):
        (store.folder / STORE_NAME).write_bytes(junk)
        with pytest.raises(UserError, match="damaged"):
            Store(store.folder)


def test_weights_that_do_not_match_their_hash_are_refused(tmp_path):
    session = simulated(tmp_path)
    with sqlite3.connect(session / STORE_NAME) as connection:
        connection.execute("UPDATE arrays SET npz = (SELECT npz FROM arrays WHERE rowid = 1)")
    with Store(session) as store, pytest.raises(UserError, match="hash"):
        unpack(store.latest_agent())
