"""Time `coplay simulate` as a user runs it, with the peak memory of all its processes together.

The scaling rows use sessions of one round. `--whole` uses whole ones, and takes about 8 minutes.
"""

import argparse
import tempfile

from benchmarks.measuring import Cost, cost_of

ONE_ROUND = ["--set=protocol.rounds=1", "--set=updates.offline=2000"]


def measure(*options: str, study: str = "thesis") -> Cost:
    with tempfile.TemporaryDirectory() as out:
        return cost_of("coplay", "simulate", study, "--out", out, *options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--whole", action="store_true")
    cases = {
        "1 whole session, one core": ["--condition=no-transfer"],
        "16 whole sessions, two cores": ["--workers=2", "--participants=8"],
    }
    if parser.parse_args().whole:
        cases["160 whole sessions, two cores"] = ["--workers=2", "--participants=80"]
    else:
        for participants in 4, 40:
            options = ["--workers=2", f"--participants={participants}", *ONE_ROUND]
            cases[f"{2 * participants} sessions of one round, two cores"] = options
    measure("--condition=no-transfer", *ONE_ROUND)  # Compiles the learner, if nothing has yet.
    print("| `coplay simulate thesis` | Seconds | Peak memory, MB |\n| --- | --- | --- |")
    for name, options in cases.items():
        seconds, megabytes = measure(*options)
        print(f"| {name} | {seconds:.1f} | {megabytes:.0f} |", flush=True)
    seconds, megabytes = measure("--workers=2", "--participants=6", study="maze")
    print(f"| `maze` instead: 36 whole sessions, two cores | {seconds:.1f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main()
