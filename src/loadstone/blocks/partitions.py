"""Values held in partitions: one in this process's memory, or many on a cluster."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")


def add_nested(a: Any, b: Any) -> Any:
    """The sum of two summaries, entry by entry through tuples, lists and dicts."""
    if isinstance(a, dict):
        return a | {key: add_nested(a[key], value) if key in a else value for key, value in b.items()}
    if isinstance(a, tuple | list):
        sums = [add_nested(x, y) for x, y in zip(a, b, strict=True)]
        return type(a)(*sums) if hasattr(a, "_fields") else type(a)(sums)
    return a + b


def identity(value: T) -> T:
    return value


class Partitions(ABC, Generic[T]):
    """An ordered list of values, and the operations that each engine runs on them.

    A function that is given here may be sent to another machine, and run more than once. So it must not change
    its argument, should capture little, and may reach a kernel only through a module's own function: a kernel
    that is captured is compiled afresh.
    """

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def map(self, function: Callable[[T], U]) -> "Partitions[U]":
        """`function` of each partition. A cluster computes it at each use, unless `persist` is called."""

    @abstractmethod
    def collect(self, function: Callable[[T], U]) -> list[U]:
        """`function` of each partition, in order, brought to this process."""

    @abstractmethod
    def zip(self, other: "Partitions[U]") -> "Partitions[tuple[T, U]]": ...

    @abstractmethod
    def scatter(self, values: Iterable[U]) -> "Partitions[U]":
        """Small values as partitions on the same engine."""

    @abstractmethod
    def select(self, indices: Iterable[int]) -> "Partitions[T]":
        """These partitions, in this order."""

    @abstractmethod
    def concat(self, other: "Partitions[T]") -> "Partitions[T]": ...

    def local(self) -> T | None:
        """The one partition, if it is the only one and is in this process. It lets a caller take a shorter way."""
        return None

    def persist(self) -> "Partitions[T]":
        """The same partitions, computed once for several passes."""
        return self

    def reduce(self, function: Callable[[T], U], merge: Callable[[U, U], U] = add_nested) -> U:
        """`function` of each partition, merged in order."""
        return functools.reduce(merge, self.collect(function))

    def shuffle(self, cut: Callable[[T, int, int], T], join: Callable[[Sequence[T]], T]) -> "Partitions[T]":
        """New partitions in key order, with rows of the same 64-bit key in the same one.

        `cut(partition, low, high)` gives the rows whose key is from `low` to `high`.
        """
        return self.scatter([join(self.collect(identity))])


class LocalPartitions(Partitions[T]):
    """Partitions in this process's memory."""

    def __init__(self, *values: T) -> None:
        self._values = values

    def __len__(self) -> int:
        return len(self._values)

    def map(self, function: Callable[[T], U]) -> "LocalPartitions[U]":
        return LocalPartitions(*map(function, self._values))

    def collect(self, function: Callable[[T], U]) -> list[U]:
        return list(map(function, self._values))

    def zip(self, other: Partitions[U]) -> "LocalPartitions[tuple[T, U]]":
        return LocalPartitions(*zip(self._values, other.collect(identity), strict=True))

    def scatter(self, values: Iterable[U]) -> "LocalPartitions[U]":
        return LocalPartitions(*values)

    def select(self, indices: Iterable[int]) -> "LocalPartitions[T]":
        return LocalPartitions(*(self._values[index] for index in indices))

    def concat(self, other: Partitions[T]) -> "LocalPartitions[T]":
        return LocalPartitions(*self._values, *other.collect(identity))

    def local(self) -> T | None:
        return self._values[0] if len(self._values) == 1 else None
