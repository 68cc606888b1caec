"""The types that the Python API's keywords accept, and the error for a keyword that does not exist."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, Protocol, TypeAlias, TypeVar

import numpy as np

from loadstone.api.commands import COMMANDS

P = ParamSpec("P")
T = TypeVar("T")


class DataFrameLike(Protocol):
    """A pandas or Polars frame, for annotations that must hold without pandas installed."""

    @property
    def columns(self) -> Any: ...


FilePath: TypeAlias = str | os.PathLike[str]
TableLike: TypeAlias = FilePath | DataFrameLike
Integer: TypeAlias = int | np.integer[Any]
Real: TypeAlias = float | np.floating[Any] | np.integer[Any]
NameList: TypeAlias = str | Iterable[str | Real]  # text is split at commas
TextList: TypeAlias = str | Iterable[str]


def suggests_keywords(command: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Make an unknown keyword an `OptionError` that offers the nearest option, in place of a `TypeError`."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        parameters = inspect.signature(function).parameters

        @functools.wraps(function)
        def checked(*args: P.args, **kwargs: P.kwargs) -> T:
            COMMANDS[command].options_class.require_known(name for name in kwargs if name not in parameters)
            return function(*args, **kwargs)

        return checked

    return decorate
