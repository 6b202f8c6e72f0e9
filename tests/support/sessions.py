"""Short simulated sessions through the real runner, and what they leave in the store."""

import subprocess

import yaml

from coplay.simulation.session import describe_simulated, simulate_session
from coplay.study.session import Setup
from coplay.study.store import Store
from coplay.study.study_file import load_study

TIMINGS = {"games": {"ended_at"}, "updates": {"duration_s", "idle_s"}}


def study_file(folder, task=None, protocol=None, **sections):
    study = {
        "task": {"kind": "reach", "max_steps": 20} | (task or {}),
        "protocol": {"rounds": 2, "training_games": 2, "test_games": 1} | (protocol or {}),
        "updates": {"offline": 20},
    }
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "short.yaml"
    path.write_text(yaml.safe_dump(study | sections))
    return path


def setup_of(path, condition="default"):
    return Setup.load(load_study(path), condition)


def simulated(folder, seed=1, **settings):
    """Play `study_file(**settings)` as the participant P1, and give the session's folder."""
    simulate_session(setup_of(study_file(folder, **settings)), folder / "P1", seed)
    return folder / "P1"


def new_store(folder, **settings):
    setup = setup_of(study_file(folder, **settings))
    return Store.create(folder / "P1", describe_simulated(setup, "P1", 1, None), setup.inputs)


def query(session, sql, *parameters):
    with Store(session) as store:
        return store.connection.execute(sql, parameters).fetchall()


def content(session):
    """Every table, without the columns that hold clock times."""
    tables = {}
    for table in ("progress", "games", "steps", "keys", "updates", "answers", "arrays"):
        columns = [row[1] for row in query(session, f"PRAGMA table_info({table})")]
        kept = ", ".join(f'"{name}"' for name in columns if name not in TIMINGS.get(table, ()))
        tables[table] = query(session, f"SELECT {kept} FROM {table}")
    return tables


def coplay(*words, fails=False, typed="", **options):
    """Run the command as a user does, and give all that it printed."""
    command = ["coplay", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, input=typed, **options)
    output = done.stdout + done.stderr
    assert bool(done.returncode) == fails, output
    assert "Traceback" not in output, output
    return output
