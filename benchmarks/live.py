"""Time the whole launch as a participant meets it: a real window, real keys, the simulated arm."""

import os
import queue
import tempfile
import time
from pathlib import Path

import numpy as np
import rospy
from coplay_ros.msg import State
from std_msgs.msg import Bool

from benchmarks.measuring import memory_mb
from coplay.display import theme
from coplay.ros import graph
from tests.support.live import launched, write_study
from tests.support.master import private_master
from tests.support.xvfb import private_desktop

KEYCODES = {1: 31, -1: 59}  # I and the comma.
UNWINNABLE = {"max_steps": 150, "goal_radius_m": 1e-6}


def key_latencies_s(launch, desktop):
    """To the state that the motion node sends just after the first joint command with that key."""
    arrivals = queue.Queue()
    graph.subscribe(graph.STATE, State, lambda m: arrivals.put((time.perf_counter(), m)))
    rng, latencies_s, action = np.random.default_rng(0), [], 1
    launch.wait_for_stage("playing")
    until_s = time.monotonic() + 28
    with desktop.keyboard() as tap:
        while time.monotonic() < until_s:
            time.sleep(rng.uniform(0.02, 0.04))
            pressed_s = time.perf_counter()
            tap(KEYCODES[action])
            while (arrival := arrivals.get(timeout=5))[1].human_action != action:
                pass
            latencies_s.append(arrival[0] - pressed_s)
            action = -action
    return np.array(latencies_s)


def session(folder, master, desktop):
    protocol = {"test_games": 0}
    study = write_study(folder, UNWINNABLE, protocol, updates={"offline": 200_000})
    commands_s, training_s = [], []
    with launched(folder, master, desktop, study=study) as launch:
        # By the motion node's stamps, which it takes just after sending each joint command.
        graph.subscribe(graph.STATE, State, lambda m: commands_s.append(m.header.stamp.to_sec()))
        graph.subscribe(graph.TRAIN, Bool, lambda _: training_s.append(time.time()))
        latencies_ms = key_latencies_s(launch, desktop) * 1e3
        memory = memory_mb(launch.process.pid) + memory_mb(master.process.pid)
        launch.wait_for_end()
    times_s = np.array(commands_s)
    began_s, ended_s = training_s[-2:]
    p50, p99 = np.percentile(latencies_ms, [50, 99])
    yield f"Key press to joint command ({len(latencies_ms)})", f"p50 {p50:.1f} ms, p99 {p99:.1f} ms"
    spans = {"playing": (began_s - 30, began_s), "training": (began_s, ended_s)}
    for name, (start_s, end_s) in spans.items():
        periods_s = np.diff(times_s[(times_s > start_s) & (times_s < end_s)])
        error_ms = np.percentile(np.abs(periods_s - 0.008), 99) * 1e3
        yield f"Control period, while {name}", f"p99 within {error_ms:.2f} ms of 8 ms"
    yield "A 150-step game", f"{launch.games()[0].duration_s:.4f} s"
    yield "Memory, all nodes with roslaunch and the master", f"{memory:.0f} MB"


def first_screens(folder, desktop):
    for study, condition in {"demo": "default", "thesis": "ppr", "maze": "online-28k"}.items():
        began_s = time.monotonic()
        arguments = {"study": study, "condition": condition, "participant": study}
        with launched(folder, desktop=desktop, **arguments) as launch:
            launch.wait_for(lambda: desktop.area_of(theme.WIN), "the first screen")
            shown_s = time.monotonic() - began_s
            launch.wait_for(lambda: launch.stage() in ("form", "ready", "countdown"), "the start")
            ready_s = time.monotonic() - began_s
        yield f"Launch of `{study}`", f"first screen {shown_s:.1f} s, under way {ready_s:.1f} s"


def main():
    print("| What | Measured |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as scratch, private_desktop() as desktop:
        folder = Path(scratch)
        rows = list(first_screens(folder, desktop))
        with private_master(folder / "ros") as master:
            os.environ.update(master.env)
            rospy.init_node("benchmark", argv=[], disable_signals=True)
            rows += session(folder, master, desktop)
            rospy.signal_shutdown("done")
    print(*(f"| {name} | {value} |" for name, value in rows), sep="\n")


if __name__ == "__main__":
    main()
