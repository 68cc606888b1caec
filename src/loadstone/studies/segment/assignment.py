"""How a saved method assigns rows to segments."""

from typing import NamedTuple, Protocol, Self

from loadstone.blocks.rows import Array


class Assignment(NamedTuple):
    labels: Array
    distances: Array  # of each row from its segment
    firmness: Array  # from 0, on a border, to 1


class Classifier(Protocol):
    """A method's stored form: a msgspec struct that checks its own shapes when it is made."""

    @property
    def k(self) -> int: ...

    @property
    def width(self) -> int:
        """The columns of the points that it takes."""

    @property
    def rule(self) -> str:
        """A sentence on how new rows were assigned."""

    def renumbered(self, numbers: Array) -> Self:
        """The same segments, with segment i now numbered `numbers[i]`."""

    def assign(self, points: Array, labels: Array | None = None) -> Assignment:
        """Each row's segment, unless `labels` gives it, and how well the row fits there."""
