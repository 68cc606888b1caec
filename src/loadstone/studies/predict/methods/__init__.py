"""The registry of ways to predict. It loads no heavy library."""

import importlib
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from loadstone.studies.predict.methods.base import PredictionMethod


class PredictionMethodEntry(NamedTuple):
    module: str  # in this package; its `METHOD` is the class
    title: str  # as it reads within a sentence
    result_columns: tuple[str, ...] = ()  # those that it may add to the rows


METHODS = {
    "neighbours": PredictionMethodEntry("neighbours", "nearest neighbours", ("neighbours",)),
}
DEFAULT_METHOD = "neighbours"
UNNAMED_METHOD = "neighbours"  # that of a stored model with no `method` field


def method_class(name: str) -> "type[PredictionMethod]":
    return importlib.import_module(f"{__name__}.{METHODS[name].module}").METHOD
