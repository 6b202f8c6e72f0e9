"""The control period, and the margin to a false latch, in a live session that plays and trains."""

import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from coplay.progress import with_progress
from tests.support.arm_graph import MOTION, ArmGraph
from tests.support.live import launched, write_study

DURATION_S = 12
CASES = [  # Name, whether other programs keep every core busy, whether real-time priority is had.
    ("Alone", False, True),
    ("Alone, no real-time priority", False, False),
    ("Every core busy", True, True),
    ("Every core busy, no real-time priority", True, False),
]


def measure(folder: Path, busy: bool, real_time: bool) -> str:
    study = write_study(
        folder,
        task={"max_steps": 10},
        protocol={"rounds": 50, "test_games": 0, "break_s": 0.5},
        updates={"offline": 14_000},
    )
    with (
        launched(folder, real_time=real_time, study=study) as launch,
        closing(ArmGraph(launch.master)) as graph,
    ):
        launch.wait_for_stage("playing")
        for core in range(len(os.sched_getaffinity(0)) if busy else 0):
            graph.spawn(f"load {core}", sys.executable, "-c", "while True: pass")
        graph.follow(MOTION)
        time.sleep(DURATION_S)
        status, states = graph.statuses[-1], list(graph.states)
    periods_ms = 1e3 * np.diff([state.header.stamp.to_sec() for state in states])
    gaps = zip(status.peers, status.worst_gaps_s, status.gap_limits_s, strict=True)
    peer, gap_s, limit_s = max(gaps, key=lambda gap: gap[1] / gap[2])
    return (
        f"{np.percentile(abs(periods_ms - 8), 99):.2f} | {periods_ms.max():.1f} "
        f"| {peer}: {1e3 * gap_s:.0f} of {1e3 * limit_s:.0f} ms | {status.fault_count}"
    )


def main() -> None:
    rows = []
    for name, *case in with_progress(CASES, "Playing"):
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(f"| {name} | {measure(Path(scratch), *case)} |")
    print("| Load | Period's p99 off 8 ms (ms) | Longest period (ms) | Tightest gap | Latches |")
    print("| --- | --- | --- | --- | --- |", *rows, sep="\n")


if __name__ == "__main__":
    main()
