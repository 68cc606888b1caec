"""The public functions that take no declared options, and the bodies of the generated ones that do."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from loadstone.api.engine import DaskClient
from loadstone.api.execute import execute
from loadstone.api.inspection import InspectionResult, inspect_source
from loadstone.api.keywords import FilePath, TableLike
from loadstone.api.request import from_toml, make_request
from loadstone.api.result import Model, Result
from loadstone.base.mentions import as_keyword, spell
from loadstone.studies.model_file import read_model
from loadstone.tables.database import with_query
from loadstone.tables.options import ReadOptions
from loadstone.tables.read import read_table
from loadstone.tables.table import Table


def load(path: FilePath) -> Model:
    """Open a saved model. No code in the file is run.

    Parameters
    ----------
    path : path-like
        The `model.loadstone` in an output folder.

    Returns
    -------
    Model

    Raises
    ------
    ModelError
        If the file is damaged, or comes from a newer release.

    Examples
    --------
    >>> import loadstone as ls
    >>> folder = ls.components(example=True).save("out")
    >>> ls.load(folder / "model.loadstone").study
    'components'
    """
    file = Path(path).expanduser()
    return Model(*read_model(file), file)


def run(spec: FilePath, data: TableLike | None = None, *, scheduler: str | DaskClient | None = None) -> Result:
    """Repeat the run that a `study.toml` describes.

    Parameters
    ----------
    spec : path-like
        The `study.toml` in an output folder.
    data : path-like or DataFrame, optional
        A table to use in place of the file that the spec names, or the URL of the database for its query.
    scheduler : str or distributed.Client, optional
        The cluster to run on.

    Returns
    -------
    Result

    Examples
    --------
    >>> import loadstone as ls
    >>> first = ls.components(example=True, components=2)
    >>> ls.run(first.save("out") / "study.toml").summary == first.summary
    True
    """
    return Result(execute(from_toml(Path(spec).expanduser(), data, scheduler)))


def call_study(study: str, data: TableLike | None, example: bool, options: dict[str, Any]) -> Result:
    return Result(execute(make_request(study, data, options, example=example)))


def call_inspect(data: TableLike, options: dict[str, Any]) -> InspectionResult:
    return InspectionResult(inspect_source(data, options))


def call_read_table(data: TableLike, options: dict[str, Any]) -> Table:
    parsed = ReadOptions.parse(options)
    table = read_table(with_query(data, parsed.query), parsed)
    notes = (replace(n, text=spell(n.text, as_keyword), advice=spell(n.advice, as_keyword)) for n in table.notes)
    problems = {name: spell(problem, as_keyword) for name, problem in table.problems.items()}
    return table.annotated(notes=tuple(notes), problems=problems)
