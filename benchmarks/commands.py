"""Every `coplay` command that needs no running session: cold, warm, and on ten times the input.

Cold means with empty numba and matplotlib caches. The usual input is the thesis's 16 sessions.
"""

import contextlib
import itertools
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

from benchmarks.measuring import cost_of
from coplay.study.store import STORE_NAME, find_sessions
from tests.support.lab_logs import write_team_log

FORM = "{title: T, items: [{id: fun, text: Fun}]}"
# With few updates the teams lose more, which makes for more steps to read.
STUDY = f"""
extends: thesis
updates: {{offline: 700}}
protocol: {{on_paper: [f]}}
forms: {{f: {FORM}}}
"""

# {n} is 1 or 10, and {new} is a name that nothing has yet.
COMMANDS = {
    "--help": None,
    "status": ("sessions{n}", "16 sessions"),
    "plan": ("games{n}.yaml", "157 games"),
    "enrol": ("thesis --consent v1 --identity {new} --out sessions{n}", "16 sessions"),
    "mark": ("sessions{n} sim-ppr-001-0 included --reason test", "16 sessions"),
    "answers": ("answers{n}.csv sessions{n} --form f", "16 rows"),
    "export": ("sessions{n} --out {new}", "16 sessions"),
    "export --anonymise": ("sessions{n} --out {new}", "16 sessions"),
    "report": ("sessions{n} --out {new}", "16 sessions"),
    "power": ("sessions10", "160 sessions"),
    "replay": ("long{n}/sim-default-001 --game 1 --out {new}.gif", "a 30 s game"),
    "import": ("logs{n} --out {new}", "4 logs of 30 games"),
    "fit-partners": ("some{n} --out {new}.json", "4 sessions"),
    "expert --from": ("sessions1/sim-ppr-001-0 --out {new}.npz", "a session"),
    "expert": ("--rounds {n} --out {new}.npz", "1 round of the usual 30"),
    "simulate": ("rapid --condition adaptive --participants {n} --out {new}", "1 `rapid` session"),
    "withdraw": ("sessions{n} sim-no-transfer-00{turn}-0 --yes", "16 sessions"),
}


def copy_sessions(sources, target, copies):
    """Copies cost as much as new sessions. Each needs its own seed to count as another."""
    for copy, session in itertools.product(range(copies), sources):
        folder = shutil.copytree(session, target / f"{session.name}-{copy}")
        with contextlib.closing(sqlite3.connect(folder / STORE_NAME)) as store, store:
            seed = "json_extract(info, '$.seed') + ?"
            store.execute(f"UPDATE session SET info = json_set(info, '$.seed', {seed})", [copy])


def make_inputs():
    Path("study.yaml").write_text(STUDY)
    cost_of("coplay", "simulate", "study.yaml", "--participants", 8, "--out", "cohort")
    cohort = find_sessions(Path("cohort"))
    for n in (1, 10):
        copy_sessions(cohort, Path(f"sessions{n}"), n)
        copy_sessions(cohort[:4], Path(f"some{n}"), n)
        Path(f"games{n}.yaml").write_text(f"extends: thesis\nprotocol: {{rounds: {7 * n}}}")
        rows = [f"{session.name},3" for session in find_sessions(Path(f"sessions{n}"))]
        Path(f"answers{n}.csv").write_text("\n".join(["participant,fun", *rows]))
        for number in range(4 * n):
            name = f"14K_every10_uniform_200ms_P{number}_no_TL"
            write_team_log(Path(f"logs{n}", name), seed=number)
        Path(f"long{n}.yaml").write_text(
            f"task: {{kind: reach, max_steps: {150 * n}, goal_radius_m: 1e-6}}\n"
            "protocol: {training_games: 0, test_games: 1}"
        )
        cost_of("coplay", "simulate", f"long{n}.yaml", "--out", f"long{n}")


def main():
    names = (f"new{number}" for number in itertools.count())
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        make_inputs()
        print("| `coplay …` | Input | Cold | Warm | Ten times the input |\n" + "| --- " * 5 + "|")
        for command, details in COMMANDS.items():
            arguments, usual = details or ("", "")
            caches = dict.fromkeys(("NUMBA_CACHE_DIR", "MPLCONFIGDIR"), f"{scratch}/{next(names)}")
            runs = [(1, caches), (1, {}), (10, {})][: 3 if "{n}" in arguments else 2]
            costs = []
            for turn, (n, env) in enumerate(runs, start=1):
                words = f"{command} {arguments}".format(n=n, new=next(names), turn=turn).split()
                costs.append(cost_of("coplay", *words, env=os.environ | env))
            cold, warm, *tenfold = costs
            cells = [f"`{command}`", usual, f"{cold.seconds:.2f} s", warm, *(tenfold or [""])]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
