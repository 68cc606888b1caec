"""Reads a table in memory or on a cluster, and refuses at the start what a cluster cannot do."""

from pathlib import Path
from typing import Any

from loadstone.api.formats import requested_formats
from loadstone.api.request import Request
from loadstone.base.errors import OptionError
from loadstone.base.memo import memoized
from loadstone.base.memory import require_memory
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.upload import Upload, path_of
from loadstone.studies.registry import STUDIES
from loadstone.studies.spec import RunOptions
from loadstone.tables.options import ReadOptions
from loadstone.tables.read import read_table
from loadstone.tables.readers.limits import TABLE_GROWTH
from loadstone.tables.table import Column, Table

_IN_MEMORY = f"leave out {mention('engine')} and {mention('scheduler')}, to work in memory"


def read_in_memory(source: object, options: ReadOptions, expected: dict[str, Column] | None = None) -> Table:
    def read(options: ReadOptions) -> Table:
        step("Reading the table")
        if isinstance(source, Path | Upload) and path_of(source).is_file():
            advice = f"Add {mention('engine', 'dask')}, or keep fewer rows or columns in the file."
            require_memory(TABLE_GROWTH * path_of(source).stat().st_size, advice)
        return read_table(source, options, expected)

    return memoized("table", read, options.narrowed(ReadOptions), given=expected)


def _require_distributable(request: Request) -> None:
    if request.file is None or str(request.file) == "-":
        raise OptionError(
            f"Dask's workers read files. Give a Parquet or CSV file or folder, or {_IN_MEMORY}.", "engine"
        )
    if study := STUDIES.get(request.command):
        if study.on_dask is None:
            raise OptionError(
                f"`{study.name}` cannot run on Dask, since it needs all its rows at once. Run it on a "
                "sample that fits, "
                f"and score all the rows with `apply` and {mention('engine', 'dask')}; or {_IN_MEMORY}.",
                "engine",
            )
        for name, (allowed, instead) in study.on_dask.items():
            if (value := getattr(request.options, name)) not in allowed:
                given = mention(name, value if isinstance(value, str | bool) else str(value))
                raise OptionError(f"{given} cannot run on Dask. {instead}, or {_IN_MEMORY}.", name)
    for name in {"xlsx", "sav"} & set(requested_formats(request)):
        raise OptionError(
            f"{mention('format', name)} cannot run on Dask, since that file holds every row. Read rows.parquet instead, "
            f"or {_IN_MEMORY}.",
            "format",
        )


def is_on_dask(request: Request) -> bool:
    options: Any = request.options
    return request.client is not None or options.engine == "dask" or bool(options.scheduler)


def read_for(request: Request, expected: dict[str, Column] | None = None) -> Table:
    options = request.options
    assert isinstance(options, RunOptions)
    if not is_on_dask(request):
        return read_in_memory(request.source, options, expected)
    from loadstone.blocks.cluster import engine_for
    from loadstone.tables.multifile.distributed import read_distributed

    _require_distributable(request)
    engine = engine_for(options.scheduler if request.client is None else request.client)
    step("Reading the table")
    return read_distributed(request.source, options.narrowed(ReadOptions), expected or {}, engine)
