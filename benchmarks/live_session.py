"""A whole study through the live graph, with the simulated partner, on a busy machine.

For the thesis this takes over an hour. Arguments are those of experiment.launch:

    scripts/env python -m benchmarks.live_session DIR study:=thesis condition:=ppr
"""

import argparse
import contextlib
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import rosbag

from benchmarks.measuring import memory_mb
from tests.support.live import launched

SAMPLE_S = 10


def play(folder, arguments, spinners, real_time):
    memory, busy = [], []
    with contextlib.ExitStack() as stack:
        launch = stack.enter_context(launched(folder, real_time=real_time, **arguments))
        for _ in range(spinners):
            stack.enter_context(launch.beside(sys.executable, "-c", "while True: pass"))
        launch.wait_for_stage("playing")
        while launch.process.poll() is None:
            memory.append(memory_mb(launch.process.pid) + memory_mb(launch.master.process.pid))
            busy.append(psutil.cpu_percent(SAMPLE_S))
            if launch.stage() == "paused":
                launch.coplay("arm", check=False)  # The latch is counted, and the session goes on.
    return launch, memory[:-1], busy


def report(launch, memory, busy):
    games = launch.games()
    wins = Counter(g.block for g in games if g.phase == "test" and g.outcome == "win")
    blocks = sorted({game.block for game in games if game.phase == "test"})
    with rosbag.Bag(str(launch.session / "session-001.bag")) as bag:
        heights = [state.position.z for _, state, _ in bag.read_messages(["/ee_state"])]
        *_, (_, status, _) = (
            m for m in bag.read_messages(["/motion_status"]) if m[1].mode == "hold"
        )
        minutes, size_mb = (bag.get_end_time() - bag.get_start_time()) / 60, bag.size / 1e6
    whole = [game.duration_s for game in games if game.steps == 150]
    rows = {
        "Length": f"{minutes:.0f} min, {len(games)} games, a bag of {size_mb:.0f} MB",
        "Cores busy": f"{statistics.fmean(busy):.0f}% on average, at least {min(busy):.0f}%",
        "Test wins by block": " ".join(str(wins[block]) for block in blocks),
        "Latches": status.fault_count,
        "Void or flagged games": [game.flags for game in games if game.flags],
        "Height": f"within {(max(heights) - min(heights)) * 1e3:.3f} mm",
        "Control period": f"p99 {status.period_p99_s * 1e3:.2f} ms",
        "150-step games": whole and f"{min(whole):.4f} to {max(whole):.4f} s",
        "Memory": f"{memory[0]:.0f} MB at first, {memory[len(memory) // 2]:.0f} MB half way, "
        f"{memory[-1]:.0f} MB at last",
    }
    gaps = zip(status.peers, status.worst_gaps_s, status.gap_limits_s, strict=True)
    for peer, gap_s, limit_s in gaps:
        rows[f"Longest silence, {peer}"] = f"{gap_s * 1e3:.0f} of {limit_s * 1e3:.0f} ms"
    print("| What | Measured |\n| --- | --- |")
    print(*(f"| {name} | {value} |" for name, value in rows.items()), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("arguments", nargs="*")
    parser.add_argument("--spinners", type=int, default=psutil.cpu_count())
    parser.add_argument("--real-time", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    options.folder.mkdir(parents=True)
    arguments = dict(word.split(":=", 1) for word in options.arguments)
    began_s = time.monotonic()
    measured = play(options.folder.absolute(), arguments, options.spinners, options.real_time)
    print(f"Played in {(time.monotonic() - began_s) / 60:.0f} minutes.\n")
    report(*measured)


if __name__ == "__main__":
    main()
