"""How a saved method assigns rows to segments."""

from typing import NamedTuple, Protocol, Self

from loadstone.blocks.rows import Array
from loadstone.studies.segment.points import Points, Space


class Classification(NamedTuple):
    labels: Array
    probability: Array | None = None  # that the row belongs there, from a method that can say


class Assignment(NamedTuple):
    """Each row's segment, and how well it fits there."""

    labels: Array
    probability: Array | None
    distances: Array  # from the segment's centre
    firmness: Array  # from 0, on a border, to 1


class Classifier(Protocol):
    """A method's stored form: a msgspec struct that checks its own shapes when it is made."""

    @property
    def k(self) -> int: ...

    @property
    def rule(self) -> str:
        """A sentence on how new rows were assigned."""

    def fits(self, space: Space) -> bool:
        """Whether it takes the points of this space."""

    def renumbered(self, numbers: Array) -> Self:
        """The same segments, with segment i now numbered `numbers[i]`."""

    def classify(self, points: Points) -> Classification: ...
