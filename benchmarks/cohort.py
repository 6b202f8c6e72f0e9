"""Time `coplay simulate` as a user runs it, with the peak memory of all its processes together."""

import tempfile

from benchmarks.measuring import Cost, cost_of

CASES = {
    "`thesis`: 1 session, one core": ["thesis", "--condition=no-transfer"],
    "`thesis`: 16 sessions, two cores": ["thesis", "--workers=2", "--participants=8"],
    "`thesis`: 160 sessions, two cores": ["thesis", "--workers=2", "--participants=80"],
    "`maze`: 36 sessions, two cores": ["maze", "--workers=2", "--participants=6"],
}


def measure(*arguments: str) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        return cost_of("coplay", "simulate", *arguments, "--out", out)


def main() -> None:
    measure("rapid", "--condition=adaptive")  # Compiles the learner, if nothing has yet.
    print("| `coplay simulate` | Seconds | Peak memory, MB |\n| --- | --- | --- |")
    for name, arguments in CASES.items():
        seconds, megabytes = measure(*arguments)
        print(f"| {name} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
