"""What a benchmark declares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

Contender = Callable[[Any], Any]


class Timed(NamedTuple):
    """The answer of a contender that keeps its own time, as R does."""

    seconds: float
    answer: Any


@dataclass(frozen=True)
class Case:
    name: str
    make_input: Callable[[], Any]
    ours: Contender
    peers: dict[str, Contender]
    target: float  # the fastest agreeing peer's time over ours
    agree: Callable[[Any, Any], bool]  # of our answer and a peer's
    most_megabytes: float | None = None
