"""Carries out a request."""

from dataclasses import replace

from loadstone.api.completed_run import CompletedRun
from loadstone.api.engine import check_engine, read_for
from loadstone.api.examples import example_of
from loadstone.api.formats import check_template
from loadstone.api.request import Request
from loadstone.base.progress import step
from loadstone.studies.model_file import read_model
from loadstone.studies.outcome import FittedModel
from loadstone.studies.registry import STUDIES
from loadstone.studies.score_sql import require_writable_layout, require_writable_model, require_writable_study
from loadstone.studies.shaping import apply_model, run_study
from loadstone.studies.spec import ApplyOptions, StudyOptions
from loadstone.tables.read import read_table
from loadstone.tables.table import Table


def execute(request: Request) -> CompletedRun:
    """Run the study, or apply the model file, that a request names."""
    if request.model is not None:
        return score_rows(request, *read_model(request.model))
    check_engine(request)
    check_template(request.options.template)
    options = request.options
    assert isinstance(options, StudyOptions)
    study, wants_sql = STUDIES[request.command], "sql" in request.formats
    if wants_sql:
        require_writable_study(study, options)
    if request.source is None:
        table, options = _read_example(request.command, options)
    else:
        table = read_for(request)
    check_layout = require_writable_layout if wants_sql else None
    return CompletedRun(request, request.command, *run_study(study, table, options, check_layout))


def score_rows(request: Request, study: str, model: FittedModel) -> CompletedRun:
    """Apply a study's fitted model to the request's table."""
    assert isinstance(request.options, ApplyOptions)
    check_engine(request)
    check_template(request.options.template)
    if "sql" in request.formats:
        require_writable_model(STUDIES[study], model)
    table = read_for(request, {column.name: column for column in model.columns})
    return CompletedRun(request, study, *apply_model(model, table, request.options))


def _read_example(study: str, options: StudyOptions) -> tuple[Table, StudyOptions]:
    """The study's simulated table, and the options with the example's own in place of any that are unset."""
    step("Reading the table")
    example = example_of(study)
    options = replace(options, **{name: value for name, value in example.options.items() if not getattr(options, name)})
    table = read_table(example.frame, options)
    return replace(table, origin=replace(table.origin, name=example.file_name)), options
