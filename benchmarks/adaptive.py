"""How long the adaptive agent trains between two games, and how long it keeps other threads out."""

import tempfile
import threading
import time
from pathlib import Path

from coplay.simulation.session import simulate_session
from coplay.simulation.sweep import sweep
from coplay.study.learner import Learner
from coplay.study.store import Store
from coplay.study.streams import Streams

STUDIES = {"rapid": (), "maze-rapid": (), "transfer": ("protocol.rounds=3",)}
LESSONS = 10
BEAT_S = 0.001


def beat(gaps_s, done):
    while not done.is_set():
        began_s = time.perf_counter()
        time.sleep(BEAT_S)
        gaps_s.append(time.perf_counter() - began_s)


def measure(study, settings, folder):
    """Lessons at the end of a session, when there is the most to fit."""
    (setup,) = sweep(study, ["adaptive"], settings)
    simulate_session(setup, folder, seed=1)
    with Store(folder) as store:
        learner = Learner(setup.condition, store)
    updates, rng = setup.condition.updates.after_each_game, Streams(setup.condition, 1)("replay")
    gaps_s, done = [], threading.Event()
    heart = threading.Thread(target=beat, args=(gaps_s, done))
    heart.start()
    lessons_s = [learner.learn(1, updates, rng).duration_s for _ in range(LESSONS)]
    done.set()
    heart.join()
    return f"| {study} | {updates:,} | {max(lessons_s):.2f} s | {1000 * max(gaps_s):.0f} ms |"


def main():
    print(f"| Study | Updates | Longest of {LESSONS} lessons | Longest gap in a 1 ms thread |")
    print("| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for study, settings in STUDIES.items():
            print(measure(study, settings, Path(scratch) / study))


if __name__ == "__main__":
    main()
