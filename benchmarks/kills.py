"""SIGKILL simulated sessions at random moments, and compare each with its unbroken twin."""

import itertools
import tempfile
from pathlib import Path

import numpy as np

from coplay.simulation.session import simulate_session
from coplay.study.session import Setup
from coplay.study.study_file import load_study
from tests.support.kills import play_through_kills
from tests.support.sessions import content

KILLS = 200
SHORTER = {"protocol.rounds": "3", "updates.offline": "1500"}
CASES = (
    ("thesis", "ppr", SHORTER, 0.04),
    ("transfer", "demonstrations", SHORTER, 0.08),
    ("maze", "online-28k", SHORTER, 0.1),
    ("rapid", "adaptive", {"updates.after_each_game": "300"}, 0.03),
)


def main():
    print("| Study | Condition | Kills | Same as unbroken |\n| --- | --- | --- | --- |")
    total = 0
    for seed, (study, condition, overrides, life_s) in enumerate(itertools.cycle(CASES)):
        if total >= KILLS:
            break
        setup = Setup.load(load_study(study, overrides, [condition]), condition)
        with tempfile.TemporaryDirectory() as scratch:
            whole, broken = Path(scratch, "whole", "P1"), Path(scratch, "broken", "P1")
            simulate_session(setup, whole, seed)
            kills = play_through_kills(setup, broken, seed, np.random.default_rng(seed), life_s)
            print(f"| {study} | {condition} | {kills} | {content(broken) == content(whole)} |")
        total += kills
    print(f"\n{total} kills. None took away a stored game, or this would have failed.")


if __name__ == "__main__":
    main()
