"""The thesis's comparison in simulation: no transfer, the shipped expert, and the thesis's own.

An outcome study, which takes about 4 s of one core for each session. The thesis's expert is read
from $COPLAY_LAB_DATA, and left out without it.
"""

import argparse
import dataclasses
import os
import tempfile
from pathlib import Path

from coplay.simulation.cohort import run_cohort
from coplay.simulation.outcomes import markdown_table
from coplay.simulation.sweep import sweep


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=8)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, help="Keep the sessions here.")
    options = parser.parse_args()
    setups = sweep("thesis")
    if lab_data := os.environ.get("COPLAY_LAB_DATA"):
        (reuse,) = sweep("thesis", ["ppr"], [f"transfer.0.expert={lab_data}/expert"])
        setups.append(dataclasses.replace(reuse, name="ppr-thesis-expert"))
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        print(
            markdown_table(run_cohort(setups, out, options.participants, workers=options.workers))
        )


if __name__ == "__main__":
    main()
