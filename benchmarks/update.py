"""Time the SAC update on one core, beside JAX and Tianshou if they are installed.

docs/learner.md says how to install them.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from coplay.learning.replay import ReplayBuffer
from coplay.learning.sac import Sac
from coplay.learning.settings import SacSettings

OBSERVATIONS, ACTIONS, STEPS = 4, 3, 10_000
CASES = [  # Hidden units, batch size, steps in the buffer.
    *((hidden, 256, STEPS) for hidden in (32, 17, 64, 256)),
    *((hidden, batch, STEPS) for hidden in (32, 256) for batch in (32, 100, 1024)),
    (32, 256, 1_000_000),
]
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}
FASTEST_XLA_FLAGS = "--xla_cpu_multi_thread_eigen=false --xla_cpu_prefer_vector_width=512"
START_UP = """
import time; start = time.perf_counter()
from coplay.learning.sac import Sac
from coplay.learning.settings import SacSettings
Sac(4, 3, SacSettings(), seed=0); print(time.perf_counter() - start)
"""

Updater = Callable[[int], object]


def transitions(steps: int) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(0)
    before, after = rng.standard_normal((2, steps, OBSERVATIONS), np.float32)
    rewards = rng.standard_normal(steps, np.float32)
    return before, rng.integers(ACTIONS, size=steps), rewards, after, rng.random(steps) < 0.02


def coplay_updater(data: tuple[np.ndarray, ...], settings: SacSettings) -> Updater:
    buffer, rng = ReplayBuffer(OBSERVATIONS, settings.buffer_size), np.random.default_rng(0)
    buffer.add(*data)
    sac = Sac(OBSERVATIONS, ACTIONS, settings, seed=0)
    return lambda count: sac.update(buffer, count, rng)


def peer_updater(peer: str, data: tuple[np.ndarray, ...], settings: SacSettings) -> Updater | None:
    if find_spec(peer) is None:
        return None
    return import_module(f"benchmarks.peers.{peer}_sac").updater(data, ACTIONS, settings)


def microseconds(repeat: Updater, count: int) -> float:
    """The CPU time of one of `count` repetitions: the median of five runs, after one to warm up."""
    runs_s = []
    for _ in range(6):
        start = time.process_time()
        repeat(count)
        runs_s.append(time.process_time() - start)
    return float(np.median(runs_s[1:])) / count * 1e6


def default_update_us() -> float:
    return microseconds(coplay_updater(transitions(STEPS), SacSettings()), 2000)


def in_child(code: str, **variables: str) -> float:
    command = [sys.executable, "-c", code]
    return float(subprocess.check_output(command, env=os.environ | variables))


def beside(ours_us: float, peer: Updater | None, count: int) -> str:
    if peer is None:
        return "not installed | "
    peer_us = microseconds(peer, count)
    return f"{peer_us:,.0f} | {peer_us / ours_us:.1f}×"


def print_sizes() -> None:
    print("| Hidden | Batch | Buffer | coplay, µs | JAX scan, µs | Speed-up |")
    print("| --- " * 6 + "|")
    for hidden, batch, steps in CASES:
        settings = SacSettings(hidden_units=(hidden, hidden), batch_size=batch)
        data, count = transitions(steps), min(1000, max(10, 2**28 // (hidden**2 * batch)))
        ours_us = microseconds(coplay_updater(data, settings), count)
        jax = beside(ours_us, peer_updater("jax", data, settings), count)
        print(f"| {hidden} | {batch:,} | {steps:,} | {ours_us:,.1f} | {jax} |", flush=True)


def print_defaults() -> None:
    settings, data, rng = SacSettings(), transitions(STEPS), np.random.default_rng(0)
    update, sac = coplay_updater(data, settings), Sac(OBSERVATIONS, ACTIONS, settings, seed=0)
    ours_us = default_update_us()
    with tempfile.TemporaryDirectory() as cache:
        cold_s, warm_s = (in_child(START_UP, NUMBA_CACHE_DIR=cache) for _ in range(2))
        child = "from benchmarks.update import default_update_us; print(default_update_us())"
        avx2_us = in_child(child, NUMBA_CACHE_DIR=cache, **AVX2)
    online_us = microseconds(lambda count: [update(1) for _ in range(count)], 1000)
    act_us = microseconds(lambda count: [sac.act((0, 1, 0, 1), rng) for _ in range(count)], 1000)
    tianshou = beside(ours_us, peer_updater("tianshou", data, settings), 50)

    print("| 4-32-32-3, batch 256 | µs | Times coplay's update |\n| --- | --- | --- |")
    print(f"| coplay's update | {ours_us:.1f} | |")
    print(f"| The same, compiled for AVX2 only | {avx2_us:.1f} | {avx2_us / ours_us:.1f}× |")
    print(f"| The same, one update a call | {online_us:.1f} | {online_us / ours_us:.1f}× |")
    print(f"| Tianshou's update | {tianshou} |")
    print(f"| Choosing an action | {act_us:.1f} | |")
    print(f"\nImport and construction: {cold_s:.1f} s the first time, then {warm_s:.2f} s.")


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ.setdefault("XLA_FLAGS", FASTEST_XLA_FLAGS)
    print_sizes()
    print()
    print_defaults()
