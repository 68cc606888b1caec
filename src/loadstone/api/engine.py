"""The choice between memory and Dask, which no other module of the API knows about.

Requests are parsed with its help, so it loads the readers only when a table is read.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from loadstone.api.formats import FORMATS
from loadstone.base.errors import OptionError
from loadstone.base.memo import memoized
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.upload import Upload, path_of
from loadstone.studies.registry import STUDIES
from loadstone.tables.options import ReadOptions

if TYPE_CHECKING:
    from loadstone.api.request import Request
    from loadstone.tables.table import Column, Table

CLIENT_KEYWORDS = ("client", "scheduler", "engine")  # in Python, each of these takes a client
_IN_MEMORY = f"leave out {mention('engine')} and {mention('scheduler')}, to work in memory"


class DaskClient(Protocol):
    """A `distributed.Client`, for annotations that must hold without Dask installed."""

    def scheduler_info(self) -> Any: ...


def split_client(given: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
    """The options without any client that stands among them, and that client or None."""
    holders = [name for name in CLIENT_KEYWORDS if not isinstance(given.get(name), str | None)]
    options = {name: value for name, value in given.items() if name not in (*holders, "client")}
    return options, given[holders[0]] if holders else given.get("client")


def portable_options(request: "Request") -> dict[str, Any]:
    """The options to store in a spec. One that is passed on must not make its reader connect to anything."""
    options = request.options.stated()
    if options.pop("scheduler", None) or request.client is not None:
        options["engine"] = "dask"
    return options


def require_portable(options: Mapping[str, Any], spec: Path) -> None:
    """Refuse a spec that names a cluster to connect to."""
    for name in ("scheduler", "client"):
        if name in options:
            raise OptionError(
                f"{spec} cannot name a {name}. Take it out, and give {mention('scheduler')} when you run it."
            )


def check_engine(request: "Request") -> None:
    """Refuse, before any work, what the chosen engine cannot do."""
    if not _is_on_dask(request):
        return
    if request.file is None or str(request.file) == "-" or request.options.query:
        raise OptionError(
            f"Dask's workers read files. Give a Parquet or CSV file or folder, or {_IN_MEMORY}.", "engine"
        )
    if study := STUDIES.get(request.command):
        if study.on_dask is None:
            raise OptionError(
                f"`{study.name}` cannot run on Dask, since it needs all its rows at once. Run it on a sample that "
                f"fits, and score all the rows with `apply` and {mention('engine', 'dask')}; or {_IN_MEMORY}.",
                "engine",
            )
        for name, (allowed, instead) in study.on_dask.items():
            if (value := getattr(request.options, name)) not in allowed:
                given = mention(name, value if isinstance(value, str | bool) else str(value))
                raise OptionError(f"{given} cannot run on Dask. {instead}, or {_IN_MEMORY}.", name)
    for name in request.formats:
        if FORMATS[name].needs_all_rows:
            raise OptionError(
                f"{mention('format', name)} cannot run on Dask, since that file holds every row. "
                f"Read rows.parquet instead, or {_IN_MEMORY}.",
                "format",
            )


def read_in_memory(source: object, options: ReadOptions, expected: "dict[str, Column] | None" = None) -> "Table":
    """The table of a file or frame. `expected` holds how a saved model read its columns."""
    from loadstone.base.memory import require_memory
    from loadstone.tables.read import read_table
    from loadstone.tables.readers.limits import TABLE_GROWTH

    def read(options: ReadOptions) -> "Table":
        step("Reading the table")
        if isinstance(source, Path | Upload) and path_of(source).is_file():
            advice = f"Add {mention('engine', 'dask')}, or keep fewer rows or columns in the file."
            require_memory(TABLE_GROWTH * path_of(source).stat().st_size, advice)
        return read_table(source, options, expected)

    return memoized("table", read, options.narrowed(ReadOptions), given=expected)


def read_for(request: "Request", expected: "dict[str, Column] | None" = None) -> "Table":
    """The request's table, on the engine that it asks for."""
    options = request.options
    if not _is_on_dask(request):
        return read_in_memory(request.source, options, expected)
    from loadstone.blocks.cluster import engine_for
    from loadstone.tables.multifile.distributed import read_distributed

    engine = engine_for(options.scheduler if request.client is None else request.client)
    step("Reading the table")
    return read_distributed(request.source, options.narrowed(ReadOptions), expected or {}, engine)


def _is_on_dask(request: "Request") -> bool:
    return request.client is not None or request.options.engine == "dask" or bool(request.options.scheduler)
