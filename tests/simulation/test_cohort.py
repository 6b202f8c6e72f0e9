import contextlib
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from distributed import Client
from typer.testing import CliRunner

from coplay.cli import app
from coplay.errors import UserError
from coplay.settings import SHIPPED
from coplay.simulation import cohort, workers
from coplay.simulation.cohort import run_cohort
from coplay.simulation.partner import shipped_population
from coplay.simulation.sweep import sweep
from coplay.study.store import STORE_NAME, Store, find_sessions
from tests.support.made_up import SHORT
from tests.support.master import free_port, wait_until

SETTINGS = [f"{key}={value}" for key, value in SHORT.items()]
COMMAND = ["simulate", "thesis", *(f"--set={setting}" for setting in SETTINGS)]


def results(out):
    """Everything but clock times: each step, and the hash of each agent."""
    found = {}
    for session in find_sessions(out):
        with Store(session) as store:
            assert store.finished
            found[session.name] = [
                (game._replace(ended_at=None), store.steps(game_id))
                for game_id, game in store.games().items()
            ]
    return found


def run(out, participants=3, settings=(), **options):
    setups = sweep("thesis", (), [*SETTINGS, *settings])
    return run_cohort(setups, out, participants, **{"workers": 1} | options)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    run(out := tmp_path_factory.mktemp("cohort"))
    return results(out)


@contextlib.contextmanager
def dask(program, *arguments, **options):
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command = [sys.executable, "-m", "dask", program, *arguments, *loopback]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_each_partner_plays_in_every_condition(expected):
    assert len(expected) == 6
    # Practice and the baseline come before the conditions differ.
    openings = {code: [steps for _, steps in games[:4]] for code, games in expected.items()}
    assert openings["sim-ppr-002"] == openings["sim-no-transfer-002"] != openings["sim-ppr-001"]
    assert expected["sim-ppr-002"] != expected["sim-no-transfer-002"]


def test_a_local_cluster_gives_the_same_and_listens_on_loopback_only(tmp_path, expected):
    listening = set()

    def look(done, total):
        for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                sockets = process.net_connections()
                listening.update(s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN)

    run(tmp_path, workers=2, on_progress=look)
    assert results(tmp_path) == expected
    assert listening == {"127.0.0.1"}


def test_a_killed_worker_of_a_separate_cluster_loses_nothing(tmp_path, expected):
    shutil.copy(SHIPPED / "expert.npz", expert := tmp_path / "expert.npz")
    setups = [
        *sweep("thesis", ["no-transfer"], SETTINGS),
        *sweep("thesis", ["ppr"], [*SETTINGS, f"transfer.0.expert={expert}"]),
    ]
    expert.unlink()  # The workers must need none of our files.
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    worker = ["worker", address, "--no-nanny", "--nthreads", "1"]
    own_temporary_folder = os.environ | {"TMPDIR": str(tmp_path)}
    with (
        dask("scheduler", "--port", str(port), env=own_temporary_folder),
        dask(*worker, env=own_temporary_folder),
        dask(*worker, "--name", "doomed", env=own_temporary_folder) as doomed,
        Client(address, timeout=60, set_as_default=False) as observer,
        ThreadPoolExecutor() as background,
    ):
        observer.wait_for_workers(2, timeout=60)
        running = background.submit(run_cohort, setups, tmp_path / "out", 3, scheduler=address)
        wait_until(lambda: any(observer.processing("doomed").values()), "a session on the worker")
        doomed.kill()
        assert not running.done()
        running.result(timeout=120)
    assert results(tmp_path / "out") == expected


def test_an_interrupted_run_goes_on_where_it_stopped(tmp_path, expected):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, on_progress=interrupt)
    first = {path: path.stat().st_ino for path in tmp_path.rglob(STORE_NAME)}
    progress = []
    run(tmp_path, on_progress=lambda done, total: progress.append(done))
    assert progress == [2, 3, 4, 5, 6]
    assert {path: path.stat().st_ino for path in first} == first
    assert results(tmp_path) == expected


def test_ctrl_c_stops_a_cluster_quietly_and_leaves_only_whole_sessions(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        ["coplay", *COMMAND, "--out", tmp_path, "--participants=500", "--workers=2"],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(scratch)},
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        assert any(line.startswith("Simulated 1 of") for line in command.stderr)
        os.killpg(command.pid, signal.SIGINT)
        assert "Traceback" not in command.stderr.read()
    assert command.returncode == 130
    assert 1 <= len(results(tmp_path)) < 1000
    assert not find_sessions(scratch)


def test_a_run_is_not_resumed_with_other_settings_or_partners(tmp_path):
    run(tmp_path, 1)
    others = shipped_population() | {"traits": [[0.0] * 4]}
    for options, message in (
        ({"population": others}, "partners"),
        ({"settings": ["seed=1"]}, "seed"),
    ):
        with pytest.raises(UserError, match=f"(?s)other settings.*{message}"):
            run(tmp_path, 2, **options)
    assert len(find_sessions(tmp_path)) == 2


def test_a_session_that_fails_does_not_stop_the_others(tmp_path, monkeypatch):
    def play(store, population, real=cohort.play):
        if store.info.participant == "sim-ppr-001":
            raise UserError("Training diverged")
        real(store, population)

    monkeypatch.setattr(cohort, "play", play)
    with pytest.raises(UserError, match="sim-ppr-001: Training diverged"):
        run(tmp_path, 2)
    assert len(results(tmp_path)) == 3


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "127.0.0.1", "tpc://127.0.0.1:{}"])
def test_a_scheduler_that_is_not_there_is_named(tmp_path, monkeypatch, address):
    monkeypatch.setattr(workers, "CONNECT_S", 0.2)
    with pytest.raises(UserError, match="Cannot reach a Dask scheduler"):
        run(tmp_path, workers=None, scheduler=address.format(free_port()))


def test_the_command_marks_its_sessions_and_obeys_the_seed(tmp_path, expected):
    options = ["--out", str(tmp_path), "--condition", "ppr", "--seed", "5"]
    result = CliRunner().invoke(app, [*COMMAND, *options])
    assert "Simulated condition" in result.output
    with Store(*find_sessions(tmp_path)) as store:
        assert (store.info.origin, store.info.simulated) == ("simulated", True)
    assert results(tmp_path)["sim-ppr-001"] != expected["sim-ppr-001"]


def test_the_maze_refuses_the_reach_games_partners(tmp_path):
    options = ["--out", str(tmp_path), "--partners", str(SHIPPED / "partners.json")]
    result = CliRunner().invoke(app, ["simulate", "maze", *options])
    assert "no partners file" in str(result.exception)
    assert not find_sessions(tmp_path)


def test_one_session_does_not_load_dask(tmp_path):
    options = ["--out", str(tmp_path), "--condition", "ppr"]
    script = f"""
import sys
from coplay.cli import app
app({[*COMMAND, *options]!r}, standalone_mode=False)
sys.exit("distributed" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert len(results(tmp_path)) == 1
