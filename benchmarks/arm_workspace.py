"""10,000 seeded random and wall-seeking games through the kinematics, the joints and the lag."""

import os
from concurrent.futures import ThreadPoolExecutor

from coplay.progress import with_progress
from tests.support.arm import AGILE, probe

GAMES_PER_SESSION = 100
CASES = [
    ("The thesis's rules", 5000, {}, {}),
    ("1 m/s² on both axes", 4000, AGILE, {}),
    ("1 m/s², lag 0", 500, AGILE | {"lag_s": 0}, {}),
    ("1 m/s², lag 200 ms", 500, AGILE | {"lag_s": 0.2}, {}),
    ("1 m/s², the arm 10 ms later than `lag_s`", 200, AGILE, {"true_lag_s": 0.04}),
    ("1 m/s², the arm 30 ms later than `lag_s`", 200, AGILE, {"true_lag_s": 0.06}),
]


def main() -> None:
    rows = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, games, arm, plant in CASES:
            jobs = [
                pool.submit(probe, "games", arm, games=GAMES_PER_SESSION, seed=seed, **plant)
                for seed in range(games // GAMES_PER_SESSION)
            ]
            shown = with_progress(jobs, name)
            sessions = [job.result() for job in shown]
            worst = {key: max(session[key] for session in sessions) for key in sessions[0]}
            rows.append(
                f"| {name} | {games:,} | {1e3 * worst['outside_m']:.2f} "
                f"| {1e3 * worst['height_error_m']:.2f} | {worst['joint_speed_share']:.0%} |"
            )
    print("| Case | Games | Most outside (mm) | Height error (mm) | Fastest joint (of its limit) |")
    print("| --- | --- | --- | --- | --- |", *rows, sep="\n")


if __name__ == "__main__":
    main()
