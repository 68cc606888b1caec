"""The registry of ways to segment. It loads no heavy library."""

import importlib
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from loadstone.studies.segment.methods.base import Method


class MethodEntry(NamedTuple):
    module: str  # in this package; its `METHOD` is the class
    own_options: tuple[str, ...] = ()  # those that only some methods take
    runs_on_dask: bool = False


AUTO = "auto"  # stands for the method that `choice.py` picks
METHODS = {
    "kmeans": MethodEntry("kmeans", runs_on_dask=True),
    "mixture": MethodEntry("mixture", runs_on_dask=True),
    "density": MethodEntry("density", runs_on_dask=True),
    "ward": MethodEntry("hierarchical", ("height",)),
    "average": MethodEntry("hierarchical", ("height",)),
    "complete": MethodEntry("hierarchical", ("height",)),
    "single": MethodEntry("hierarchical", ("height",)),
    "medoids": MethodEntry("medoids", ("metric",)),
}

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[AUTO, *METHODS]


def method_class(name: str) -> "type[Method]":
    return importlib.import_module(f"{__name__}.{METHODS[name].module}").METHOD
