"""A simulated session that is killed at random moments, and resumed until it is done."""

import multiprocessing
import time

from coplay.simulation.session import simulate_session
from coplay.study.store import STORE_NAME, Store
from tests.support.sessions import content

# A child starts with everything imported and compiled, so a kill lands in the session's own work.
FORKING = multiprocessing.get_context("fork")


def play_through_kills(setup, folder, seed, rng, longest_life_s):
    """Give the number of kills. Fails if a kill takes away anything that had been stored."""
    kills, stored_games = 0, []
    while True:
        child = FORKING.Process(target=simulate_session, args=(setup, folder, seed))
        child.start()
        time.sleep(rng.uniform(0, longest_life_s))
        child.kill()
        child.join()
        assert child.exitcode <= 0, "The session could not be resumed"
        if not (folder / STORE_NAME).exists():
            kills, longest_life_s = kills + 1, longest_life_s * 1.1
            continue
        games = content(folder)["games"]
        assert games[: len(stored_games)] == stored_games
        if games == stored_games:
            longest_life_s *= 1.1  # So that a busy machine gets there too.
        stored_games = games
        with Store(folder) as store:
            assert store.connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            if store.finished:
                return kills
        kills += 1
