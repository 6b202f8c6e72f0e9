"""The `rapid` study through the live graph, beside its simulated twins: about an hour.

A twin has the live session's seed, and so the same partner and starts.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.adaptive_outcomes import interval
from coplay.simulation.session import simulate_session
from coplay.study.session import Setup
from coplay.study.store import Store
from coplay.study.study_file import load_study
from tests.support.live import launched

PARTICIPANTS, AT_ONCE = 48, 4


def play_live(folder):
    folder.mkdir()
    with launched(folder, study="rapid", condition="adaptive", bag="false") as launch:
        while launch.process.poll() is None:
            time.sleep(1)
            if launch.stage() == "paused":  # Its void game is played again.
                launch.coplay("arm", check=False)
    return launch.session


def twin(session, condition):
    folder = session.with_name(condition)
    with Store(session) as store:
        simulate_session(Setup.load(load_study("rapid"), condition), folder, store.info.seed)
    return folder


def results_of(session):
    with Store(session) as store:
        games = [g for g in store.games().values() if g.phase == "test" and g.outcome != "void"]
    return np.mean([game.outcome == "win" for game in games]), np.mean([g.steps for g in games])


def main():
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(AT_ONCE) as pool:
        live = list(pool.map(play_live, (Path(scratch, str(n)) for n in range(PARTICIPANTS))))
        cohorts = {
            "`adaptive`, live": live,
            "`adaptive`, simulated": [twin(session, "adaptive") for session in live],
            "`reference`, simulated": [twin(session, "reference") for session in live],
        }
        print(f"| {PARTICIPANTS} partners | Wins, % | Lowest participant, % | Steps a game |")
        print("| --- | --- | --- | --- |")
        for name, sessions in cohorts.items():
            wins, steps = np.array([results_of(session) for session in sessions]).T
            print(
                f"| {name} | {interval(100 * wins)} | {100 * wins.min():.0f} | {interval(steps)} |"
            )


if __name__ == "__main__":
    main()
