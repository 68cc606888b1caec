"""The registry of ways to predict. It loads no heavy library."""

import importlib
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from loadstone.studies.predict.methods.base import PredictionMethod


class PredictionMethodEntry(NamedTuple):
    module: str  # in this package; its `METHOD` is the class
    title: str  # as it reads within a sentence
    result_columns: tuple[str, ...] = ()  # those that it may add to the rows


AUTO = "auto"
METHODS = {
    AUTO: PredictionMethodEntry("auto", "prediction"),
    "neighbours": PredictionMethodEntry("neighbours", "nearest neighbours", ("neighbours",)),
    "linear": PredictionMethodEntry("linear", "a linear model", ("reasons",)),
    "boosted": PredictionMethodEntry("boosted", "boosted trees", ("reasons",)),
    "blend": PredictionMethodEntry("blend", "a blend", ("reasons",)),
}
UNNAMED_METHOD = "neighbours"  # that of a stored model with no `method` field

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[*METHODS]


def method_class(name: str) -> "type[PredictionMethod]":
    return importlib.import_module(f"{__name__}.{METHODS[name].module}").METHOD
