"""Run the timed benchmarks, or those named. With --write, put their tables in the docs."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
TABLE = r"(<!-- benchmarks\.{name} -->\n).*?(<!-- end -->)"
TIMED = re.findall(r"<!-- benchmarks\.(\w+) -->", PAGE.read_text())
# These would slow numpy's BLAS, or make Python compile coplay again for every command.
HANDICAPS = ("OPENBLAS_", "PYTHONDONTWRITEBYTECODE")


def run(name, write):
    env = {key: value for key, value in os.environ.items() if not key.startswith(HANDICAPS)}
    table = subprocess.check_output(
        [sys.executable, "-m", f"benchmarks.{name}"], env=env, text=True
    )
    print(f"## {name}\n\n{table}", flush=True)
    if write:
        place = re.compile(TABLE.format(name=name), re.DOTALL)
        PAGE.write_text(place.sub(lambda old: f"{old[1]}\n{table}\n{old[2]}", PAGE.read_text()))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", default=TIMED, metavar="NAME", help=", ".join(TIMED))
parser.add_argument("--write", action="store_true")
options = parser.parse_args()
for name in options.names:
    run(name, options.write)
