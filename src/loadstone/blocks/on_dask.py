"""Partitions as Dask tasks. Dask schedules them, spills them to disk, and computes them again if a worker dies."""

import contextlib
import functools
import secrets
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import cloudpickle
from dask.base import get_scheduler
from dask.task_spec import Task, TaskRef

from loadstone.base.errors import DataError, OptionError
from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.cluster import scheduler_errors
from loadstone.blocks.partitions import Partitions, add_nested, identity

T = TypeVar("T")
U = TypeVar("U")

MOST_SECONDS_WITHOUT_WORKERS = 45
_FAN = 8  # parts that one task merges, or that one is cut into
_LARGE_FUNCTION_BYTES = 100_000  # a larger one is sent to each worker once, and not with every task


def _size(value: Any) -> int:
    if hasattr(value, "estimated_size"):
        return value.estimated_size()
    if hasattr(value, "nbytes"):
        return value.nbytes
    if isinstance(value, tuple | list):
        return sum(map(_size, value[:1000])) * max(1, len(value) // 1000)
    inside = value if isinstance(value, dict) else getattr(value, "__dict__", None)
    return sys.getsizeof(value) if inside is None or callable(value) else _size(list(inside.values()))


class _Opaque:
    """A task's result. It tells Dask its size, and is opaque to it otherwise."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __sizeof__(self) -> int:
        return _size(self.value)


def _unwrapped(value: Any) -> Any:
    return value.value if isinstance(value, _Opaque) else value


def _call(function: Any, *arguments: Any) -> _Opaque:
    return _Opaque(_unwrapped(function)(*map(_unwrapped, arguments)))


def _together(*values: Any) -> tuple[Any, ...]:
    return values


def _merged(merge: Callable[[U, U], U], *values: U) -> U:
    return functools.reduce(merge, values)


def _joined(join: Callable[[Sequence[T]], T], *values: T) -> T:
    return join(values)


def _cut(cut: Callable[[T, int, int], T], low: int, high: int, value: T) -> T:
    return cut(value, low, high)


def _keys(name: str, number: int) -> list[tuple[str, int]]:
    name = f"loadstone-{name}-{secrets.token_hex(8)}"
    return [(name, place) for place in range(number)]


class DaskPartitions(Partitions[T]):
    """Each partition is a tree of calls, run as one task, on results that `graph` or the cluster holds."""

    def __init__(self, client: Any, calls: Iterable[Any] = (), graph: Mapping[Any, Any] | None = None) -> None:
        self._client, self._calls, self._graph = client, list(calls), dict(graph or {})

    @classmethod
    def of_array(cls, array: Any) -> "DaskPartitions[Any]":
        """The row blocks of a Dask array, for whichever scheduler Dask would use."""
        from dask.core import flatten

        client = getattr(get_scheduler(collections=[array]), "__self__", None)
        return cls(client, map(TaskRef, flatten(array.__dask_keys__())), array.__dask_graph__())

    def __len__(self) -> int:
        return len(self._calls)

    def __reduce__(self) -> Any:
        raise TypeError("A function that is run on parts has captured the parts themselves.")

    def _with(self, calls: Iterable[Any], *graphs: Mapping[Any, Any]) -> "DaskPartitions[Any]":
        graph = dict(self._graph)
        for more in graphs:
            graph.update(more)
        return DaskPartitions(self._client, calls, graph)

    def map(self, function: Callable[[T], U]) -> "DaskPartitions[U]":
        sent: Any = _Opaque(function)
        shared = {}
        if len(cloudpickle.dumps(function)) > _LARGE_FUNCTION_BYTES:
            (key,) = _keys("function", 1)
            shared[key], sent = Task(key, identity, sent), TaskRef(key)
        return self._with((Task(None, _call, sent, call) for call in self._calls), shared)

    def zip(self, other: Partitions[U]) -> "DaskPartitions[tuple[T, U]]":
        assert isinstance(other, DaskPartitions)
        pairs = zip(self._calls, other._calls, strict=True)
        return self._with((Task(None, _call, _together, *pair) for pair in pairs), other._graph)

    def scatter(self, values: Iterable[U]) -> "DaskPartitions[U]":
        return DaskPartitions(self._client, map(_Opaque, values))

    def select(self, indices: Iterable[int]) -> "DaskPartitions[T]":
        return self._with(self._calls[index] for index in indices)

    def concat(self, other: Partitions[T]) -> "DaskPartitions[T]":
        assert isinstance(other, DaskPartitions)
        return self._with(self._calls + other._calls, other._graph)

    def _as_tasks(self, name: str) -> "DaskPartitions[T]":
        keys = _keys(name, len(self))
        tasks = {key: Task(key, _call, identity, call) for key, call in zip(keys, self._calls, strict=True)}
        return self._with(map(TaskRef, keys), tasks)

    def _in_groups(self, function: Callable[..., Any]) -> "DaskPartitions[Any]":
        """One part from each run of neighbours."""
        tasks = self._as_tasks("merge")
        groups = (tasks._calls[start : start + _FAN] for start in range(0, len(self), _FAN))
        return tasks._with(Task(None, _call, _Opaque(function), *group) for group in groups)

    def _submit(self, name: str) -> list[Any]:
        """Futures, or without a cluster the results themselves."""
        from dask.threaded import get

        stop_if_cancelled()
        tasks = self._as_tasks(name)
        keys = [call.key for call in tasks._calls]
        if self._client is None:
            return list((get_scheduler() or get)(tasks._graph, keys))
        with warnings.catch_warnings(), scheduler_errors(self._client):
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.get(tasks._graph, keys, sync=False)

    def collect(self, function: Callable[[T], U]) -> list[U]:
        results = self.map(function)._submit("pass")
        return [held.value for held in (self._awaited(results) if self._client else results)]

    def _wait_for(self, futures: list[Any]) -> None:
        """Until all are done or one has failed. Dask itself would wait for ever on a cluster with no workers left."""
        from distributed import wait

        idle_seconds = 0
        while not any(future.status == "error" for future in futures):
            try:
                with self._client.as_current():
                    wait(futures, timeout=1)
                return
            except TimeoutError:
                stop_if_cancelled()
                idle_seconds = 0 if self._client.nthreads() else idle_seconds + 1
            if idle_seconds > MOST_SECONDS_WITHOUT_WORKERS:
                raise OptionError("The cluster has lost all its workers. Start some, and run again.", "scheduler")

    def _awaited(self, futures: list[Any]) -> list[Any]:
        from distributed import KilledWorker

        try:
            with scheduler_errors(self._client):
                self._wait_for(futures)
                return self._client.gather(futures)
        except KilledWorker as error:
            raise DataError(
                "One part of the table killed several workers in turn, most likely by filling their memory. "
                "Give each worker more, or split the largest files."
            ) from error
        except BaseException:
            if self._client.status == "running":
                with contextlib.suppress(OSError):  # the scheduler may go at any moment
                    self._client.cancel(futures)
            raise

    def reduce(self, function: Callable[[T], U], merge: Callable[[U, U], U] = add_nested) -> U:
        parts = self.map(function)
        while len(parts) > _FAN**2 // 2:
            parts = parts._in_groups(functools.partial(_merged, merge))
        return functools.reduce(merge, parts.collect(identity))

    def persist(self) -> "DaskPartitions[T]":
        """Without a cluster nothing could be spilled, so nothing is kept."""
        return self if self._client is None else DaskPartitions(self._client, self._submit("kept"))

    def shuffle(self, cut: Callable[[T, int, int], T], join: Callable[[Sequence[T]], T]) -> "DaskPartitions[T]":
        """In stages, so that the tasks grow as n log n in the number of parts, and not as its square."""
        tasks: dict[Any, Any] = {}

        def held(parts: DaskPartitions[T]) -> DaskPartitions[T]:
            made = parts._as_tasks("regroup")
            tasks.update(made._graph)
            return DaskPartitions(self._client, made._calls)

        def within(parts: DaskPartitions[T], low: int, size: int) -> list[Any]:
            if len(parts) == 1:
                return parts._calls
            fan, found = 2 ** (min(len(parts), _FAN) - 1).bit_length(), []
            for start in range(low, low + size, size // fan):
                slices = parts.map(functools.partial(_cut, cut, start, start + size // fan - 1))
                found += within(held(slices._in_groups(functools.partial(_joined, join))), start, size // fan)
            return found

        return DaskPartitions(self._client, within(held(self.map(lambda part: join([part]))), 0, 2**64), tasks)
