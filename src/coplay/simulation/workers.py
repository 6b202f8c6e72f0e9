"""Running jobs here, on a local Dask cluster, or on a lab's own."""

import contextlib
import itertools
import logging
import os
import signal
import tempfile
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from coplay.errors import UserError

if TYPE_CHECKING:
    from distributed import Client, Worker

CONNECT_S = 10
WAIT_FOR_WORKERS_S = 600
JOBS_PER_THREAD = 2
"""Enough in flight that no worker idles, and few enough that memory stays flat."""


class Job(NamedTuple):
    name: str
    work: Callable[[], bytes]


Result = tuple[str, bytes | UserError]


def run_jobs(
    jobs: Iterator[Job], count: int, workers: int | None, scheduler: str | None
) -> Iterator[Result]:
    """Each job's name with its result or its error, as it finishes."""
    if scheduler and workers:
        raise UserError("--workers sizes a local cluster. With --scheduler, start workers there.")
    workers = min(workers or _core_count(), count)
    if not count or (workers == 1 and not scheduler):
        yield from ((job.name, _attempt(job.work)) for job in jobs)
        return
    with _connect(scheduler) if scheduler else _local_cluster(workers) as client:
        yield from _run_on(client, jobs)


@contextlib.contextmanager
def _local_cluster(workers: int) -> Iterator["Client"]:
    from distributed import Client, LocalCluster

    with (
        # Ours to remove, since a worker that is stopped in mid-session leaves its files behind.
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            # Dask runs any code that reaches it, so nothing may listen beyond this machine.
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
            preload=[__name__],
            local_directory=scratch,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def dask_setup(worker: "Worker") -> None:
    """Dask calls this in each local worker. Ctrl-C is left to the command, which stops them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = worker.local_directory


@contextlib.contextmanager
def _connect(scheduler: str) -> Iterator["Client"]:
    from distributed import Client
    from distributed.comm.addressing import get_address_host_port

    # Its tracebacks would bury the message that says what to do.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        get_address_host_port(scheduler)  # A client with a malformed address hangs at exit.
        client = Client(scheduler, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("Waiting for a worker to join %s", scheduler)
            try:
                client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_S)
            except TimeoutError as error:
                raise UserError(f"No worker joined the scheduler at {scheduler}") from error
        yield client


def _run_on(client: "Client", jobs: Iterator[Job]) -> Iterator[Result]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker, as_completed

    running = as_completed(loop=client.loop)
    names: dict[object, str] = {}
    while True:
        try:
            room = JOBS_PER_THREAD * max(sum(client.nthreads().values()), 1) - len(names)
            for job in itertools.islice(jobs, max(room, 0)):
                future = client.submit(_attempt, job.work, pure=False)
                names[future.key] = job.name
                running.add(future)
            if not names:
                return
            future = next(running)
            result = future.result()  # If its worker was lost, Dask has another do it again.
        except KilledWorker:
            result = UserError("every worker that tried it died. Did they run out of memory?")
        except (CancelledError, OSError) as error:
            raise UserError(
                f"The cluster failed: {error}\nRun the same command again to go on."
            ) from error
        yield names.pop(future.key), result
        future.release()


def _attempt(work: Callable[[], bytes]) -> bytes | UserError:
    try:
        return work()
    except UserError as error:
        return error


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
