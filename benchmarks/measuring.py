"""The time and memory of a command, as a user runs it."""

import contextlib
import subprocess
import tempfile
import time
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def memory_mb(pid):
    """The resident sets of a process and all below it, with shared pages counted in each."""
    total_bytes = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            total_bytes += process.memory_info().rss
    return total_bytes / 1e6


def cost_of(*command, **options):
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output:
        began_s, peak_mb = time.perf_counter(), 0.0
        process = subprocess.Popen(words, stdout=output, stderr=output, **options)
        while process.poll() is None:
            peak_mb = max(peak_mb, memory_mb(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(min(0.1, (time.perf_counter() - began_s) / 20))
        seconds = time.perf_counter() - began_s
        if process.returncode:
            output.seek(0)
            raise RuntimeError(f"{' '.join(words)} failed:\n{output.read()}")
    return Cost(seconds, peak_mb)
