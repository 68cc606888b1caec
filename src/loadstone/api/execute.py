"""Carries out a request."""

from dataclasses import replace
from pathlib import Path

from loadstone.api.request import Request
from loadstone.api.result import Model, Result
from loadstone.base.progress import step
from loadstone.studies.model_file import read_model
from loadstone.studies.registry import STUDIES
from loadstone.tables.options import ReadOptions
from loadstone.tables.read import read_table


def load_model(path: Path) -> Model:
    return Model(*read_model(path), path)


def execute(request: Request) -> Result:
    if request.model is not None:
        return load_model(request.model).answer(request)
    study, options = STUDIES[request.command], request.options
    assert isinstance(options, ReadOptions)
    step("Reading the table")
    if request.source is None:
        example = study.part("example")
        table = read_table(example.table(), options)
        table = replace(table, origin=replace(table.origin, name=f"{example.NAME}.csv"))
    else:
        table = read_table(request.source, options)
    return Result(request, study.name, table, study.part("study").run(table, options))
