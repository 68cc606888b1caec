"""All the rows of a study, wherever they lie: a sample, and a map with an ordered reduce."""

import functools
from collections.abc import Callable
from typing import Generic, TypeVar

from loadstone.blocks.partitions import LocalPartitions, Partitions, add_nested

T = TypeVar("T")
U = TypeVar("U")

SAMPLE_ROWS = 200_000


class Dataset(Generic[T]):
    """A value for each batch of rows, and the same value for a random sample of them.

    The sample is the first `SAMPLE_ROWS` rows of a shuffle that depends on their values alone, so it is the same
    on every engine. Where one batch in memory is the sample, each function runs on it only once.
    """

    def __init__(self, partitions: Partitions[T], sample: Callable[[], T] | None = None) -> None:
        """Without `sample`, the one partition is the sample."""
        self.partitions, self._sample = partitions, sample

    @classmethod
    def of(cls, value: T) -> "Dataset[T]":
        """Rows that are few enough to be their own sample."""
        return cls(LocalPartitions(value))

    @functools.cached_property
    def sample(self) -> T:
        return self._sample() if self._sample else self.whole

    @property
    def whole(self) -> T:
        """Every row in one batch, for methods that need them all at once and so are refused on a cluster."""
        value = self.partitions.local()
        assert value is not None, "the rows lie in several partitions"
        return value

    def map(self, function: Callable[[T], U]) -> "Dataset[U]":
        """`function` of each batch. `Partitions` has the rules that such a function must follow."""
        return Dataset(self.partitions.map(function), (lambda: function(self.sample)) if self._sample else None)

    def zip(self, other: "Dataset[U]") -> "Dataset[tuple[T, U]]":
        """Pairs of values for the same rows."""
        paired = self.partitions.zip(other.partitions)
        return Dataset(paired, (lambda: (self.sample, other.sample)) if self._sample else None)

    def persist(self) -> "Dataset[T]":
        """The same values, computed once for several passes."""
        return Dataset(self.partitions.persist(), (lambda: self.sample) if self._sample else None)

    def reduce(self, function: Callable[[T], U], merge: Callable[[U, U], U] = add_nested) -> U:
        """`function` of each batch, merged in order. By default the results are added up."""
        return self.partitions.reduce(function, merge)
