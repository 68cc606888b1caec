"""The studies' built-in simulated tables."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from loadstone.studies.registry import STUDIES


@dataclass(frozen=True)
class Example:
    """A simulated table, and the options without which its study would not run or make sense."""

    file_name: str
    frame: pl.DataFrame
    options: dict[str, Any]


def example_of(study: str) -> Example:
    module = STUDIES[study].part("example")
    return Example(f"{module.NAME}.csv", module.table(), vars(module).get("DEFAULTS", {}))
