"""The functions that `import loadstone` offers."""

import os
from dataclasses import replace
from inspect import Parameter, signature
from pathlib import Path
from typing import Any, Protocol

from loadstone.api.catalogue import STUDY_COMMANDS
from loadstone.api.execute import execute, load_model
from loadstone.api.inspection import Inspected
from loadstone.api.request import from_toml, make_request
from loadstone.api.result import Model, Result
from loadstone.base.mentions import as_keyword, spell
from loadstone.tables import read
from loadstone.tables.options import ReadOptions
from loadstone.tables.table import Table


class StudyFunction(Protocol):
    def __call__(self, data: Any = None, *, example: bool = False, **options: Any) -> Result: ...


def _study_function(name: str) -> StudyFunction:
    def function(data: Any = None, *, example: bool = False, **options: Any) -> Result:
        return execute(make_request(name, data, options, example=example))

    command = STUDY_COMMANDS[name]
    keywords = [Parameter(o.name, Parameter.KEYWORD_ONLY, default=o.default) for o in command.options]
    keywords.append(Parameter("client", Parameter.KEYWORD_ONLY, default=None))
    plain = signature(function)
    function.__signature__ = plain.replace(parameters=[*plain.parameters.values()][:-1] + keywords)  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = name
    function.__doc__ = "\n".join(
        [
            f"{command.question}\n\nParameters\n----------",
            "data\n    A path, or a pandas or Polars frame.\nexample\n    Use a built-in simulated table instead.",
            "client\n    A distributed.Client to run on.",
            *(f"{option.name}\n    {spell(option.help, as_keyword)}" for option in command.options),
        ]
    )
    return function


def __getattr__(name: str) -> StudyFunction:
    """Each study is a function of its own name."""
    if name not in STUDY_COMMANDS:
        raise AttributeError(name)
    globals()[name] = _study_function(name)
    return globals()[name]


def load(path: str | os.PathLike[str]) -> Model:
    """Open a `model.loadstone`. No code in the file is run."""
    return load_model(Path(path).expanduser())


def run(spec: str | os.PathLike[str], data: Any = None, *, scheduler: Any = None) -> Result:
    """Repeat the run that a `study.toml` describes, on its own file or on `data`."""
    return execute(from_toml(Path(spec).expanduser(), data, scheduler))


def inspect(data: Any, **options: Any) -> Inspected:
    """How a file or frame is read: each column's type, role, gaps and range, and anything suspicious."""
    return Inspected(data, options)


def read_table(data: Any, **options: Any) -> Table:
    """Read a file or frame as the studies do. `.data` is the typed Polars frame, and `.notes` what was decided."""
    table = read.read_table(data, ReadOptions.parse(options))
    notes = (replace(n, text=spell(n.text, as_keyword), advice=spell(n.advice, as_keyword)) for n in table.notes)
    problems = {name: spell(problem, as_keyword) for name, problem in table.problems.items()}
    return table.with_messages(tuple(notes), problems)
