"""Finds the Dask cluster to use, or starts one on this computer."""

import contextlib
import functools
import importlib.util
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from loadstone.base.errors import LoadstoneError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.scratch import scratch_folder
from loadstone.base.shutdown import on_exit
from loadstone.base.version import __version__
from loadstone.blocks.partitions import Partitions
from loadstone.blocks.pool import thread_count

_PATIENCE = 30  # seconds


def require_dask() -> None:
    if not all(map(importlib.util.find_spec, ("dask", "distributed"))):
        raise OptionError(
            'Dask is not installed. Install the extra loadstone[dask], from a clone with: pip install ".[dask]". '
            f"Or leave out {mention('engine')} and {mention('scheduler')}, to work in memory.",
            "engine",
        )


def local_cluster(folder: Path, workers: int, memory_limit: Any = "auto") -> Any:
    """A process for each core, reachable from this computer alone."""
    from distributed import LocalCluster

    # Each node has a small web server even with no dashboard, and by default it listens everywhere.
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=memory_limit,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(folder),
        silence_logs=logging.CRITICAL,
        env={"LOADSTONE_THREADS": "1", "POLARS_MAX_THREADS": "1"},
    )


@functools.cache
def _local_client() -> Any:
    """It serves every run of this process. Spilled rows go in a private folder."""
    from distributed import Client

    step("Starting a local cluster")
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(scratch_folder(Path(tempfile.gettempdir()), "loadstone-dask-"))
        try:
            cluster = stack.enter_context(local_cluster(Path(folder), thread_count()))
        except RuntimeError as error:
            raise OptionError(
                f"The local cluster did not start ({str(error).strip()[:80]}). In a script, put the call under "
                '`if __name__ == "__main__":`, since each worker imports the script.',
                "engine",
            ) from error
        client = stack.enter_context(Client(cluster, set_as_default=False))
        on_exit(stack.pop_all().close)
    return client


@functools.cache
def _client_at(address: str) -> Any:
    from distributed import Client

    step("Connecting to the cluster")
    try:
        return Client(address, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise OptionError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that `dask scheduler` printed.",
            "scheduler",
        ) from error


@contextlib.contextmanager
def scheduler_errors(client: Any) -> Iterator[None]:
    """Turns the loss of the scheduler into a message. Dask reports it as one of several errors, by its timing."""
    from distributed.comm import CommClosedError

    try:
        yield
    except LoadstoneError:
        raise
    except Exception as error:
        is_lost = isinstance(error, CommClosedError) or getattr(error, "reason", "") == "scheduler-connection-lost"
        if not is_lost and client.status == "running":
            raise
        raise OptionError(
            "The connection to the Dask scheduler was lost, and nothing was written. "
            "Check that the scheduler is running, and run again.",
            "scheduler",
        ) from error


def _require_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError as error:
        raise OptionError("The cluster has no workers. Start some with `dask worker`.", "scheduler") from error
    # Plain `eval`, since a function of ours could not be loaded where we are not installed.
    probe = "[d.version for d in __import__('importlib.metadata').metadata.distributions(name='loadstone')]"
    for worker, versions in client.run(eval, probe, on_error="ignore").items():
        if __version__ not in versions:
            raise OptionError(
                f"The worker {worker} has {f'loadstone {versions[0]}' if versions else 'no loadstone'}. "
                f"Install loadstone {__version__} on every worker.",
                "scheduler",
            )


def engine_for(scheduler: Any) -> Partitions[Any]:
    """No parts yet, on a client, at an address, or else on the current client or a local cluster."""
    require_dask()
    from distributed import Client

    from loadstone.blocks.on_dask import DaskPartitions

    if isinstance(scheduler, str):
        if _client_at(scheduler).status != "running":
            _client_at.cache_clear()
        client = _client_at(scheduler)
    elif scheduler is None:
        try:
            client = Client.current()
        except ValueError:
            client = _local_client()
    elif isinstance(scheduler, Client) and scheduler.status == "running":
        client = scheduler
    else:
        raise OptionError(f"{scheduler!r} is not a running distributed.Client. Give one, or its address.", "scheduler")
    with scheduler_errors(client):
        _require_workers(client)
    return DaskPartitions(client)
