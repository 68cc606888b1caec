"""The typing tool's two files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loadstone.studies.extras import Extra
from loadstone.studies.model_file import write_model
from loadstone.studies.outcome import FittedModel
from loadstone.studies.segment.typing_tool.fit import TypingTool
from loadstone.studies.segment.typing_tool.workbook import write_workbook
from loadstone.tables.table import Table


@dataclass(frozen=True)
class ShortModel(Extra):
    model: FittedModel

    def value(self, table: Table) -> FittedModel:
        return self.model

    def write(self, table: Table, path: Path) -> None:
        write_model(path, "segment", self.model)

    def file_name(self, table: Table, stem: str) -> str:
        return f"{stem}.loadstone"

    def with_model(self, wrap: Callable[[Any], Any]) -> "ShortModel":
        return ShortModel(wrap(self.model))


@dataclass(frozen=True)
class TypingWorkbook(Extra):
    tool: TypingTool

    def value(self, table: Table) -> TypingTool:
        return self.tool

    def write(self, table: Table, path: Path) -> None:
        write_workbook(self.tool, path)

    def file_name(self, table: Table, stem: str) -> str:
        return f"{stem}.xlsx"
