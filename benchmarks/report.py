"""`coplay report`, `export` and `power` on 16 and 160 simulated sessions of the thesis's length."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from coplay.study.store import STORE_NAME, find_sessions

COPLAY = Path(sys.executable).with_name("coplay")


def run(*arguments: object) -> str:
    """The command's cells of the table."""
    began_s = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen([COPLAY, *map(str, arguments)], stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"coplay {arguments[0]} failed")
    wall_s, cpu_s = time.perf_counter() - began_s, usage.ru_utime + usage.ru_stime
    return f"{wall_s:.1f} | {cpu_s:.1f} | {usage.ru_maxrss / 1024:.0f}"


def tenfold(source: Path, target: Path) -> None:
    """Copies cost as much to analyse as new sessions. Each needs its own seed to be counted."""
    for copy in range(10):
        for session in find_sessions(source):
            folder = shutil.copytree(session, target / f"{session.name}-{copy}")
            with contextlib.closing(sqlite3.connect(folder / STORE_NAME)) as store, store:
                seed = "json_extract(info, '$.seed') + ?"
                store.execute(f"UPDATE session SET info = json_set(info, '$.seed', {seed})", [copy])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large, out = (Path(scratch, name) for name in ("16", "160", "out"))
        # With few updates the teams lose more, which makes for more steps to read.
        run(
            "simulate",
            "thesis",
            "--participants",
            8,
            "--set",
            "updates.offline=700",
            "--out",
            small,
        )
        tenfold(small, large)
        print("| Command | Sessions | Seconds | CPU seconds | Peak MB |")
        print("| --- | --- | --- | --- | --- |")
        for command in ("report", "export"):
            for folder in (small, large):
                cells = run(command, folder, "--out", out / command)
                print(f"| `coplay {command}` | {folder.name} | {cells} |", flush=True)
        print(f"| `coplay power` | {large.name} | {run('power', large)} |")


if __name__ == "__main__":
    main()
