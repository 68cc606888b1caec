"""What was asked for, and its form on disk: `study.toml`."""

import os
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli_w

from loadstone.api.commands import APPLY_COMMAND, COMMANDS, STUDY_COMMANDS
from loadstone.api.engine import portable_options, require_portable, split_client
from loadstone.api.formats import parse_formats
from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.upload import Upload
from loadstone.base.words import suggestion
from loadstone.studies.registry import STUDIES
from loadstone.studies.spec import RunOptions
from loadstone.tables.database import DatabaseQuery, is_database, with_query
from loadstone.tables.multifile.file_sets import is_file_set, matches, root_of

FORMAT_VERSION = 2
APPLY = APPLY_COMMAND.name
_SPEC_ENTRIES = {"format_version": int, "study": str, "file": str, "example": bool, "model": str, "options": dict}


@dataclass(frozen=True, kw_only=True)
class Request:
    """A command with its table and parsed options."""

    command: str  # a study's name, or APPLY
    source: Any  # a path, an upload, a data frame, a query on a database, or None for the example
    options: RunOptions
    model: Path | Upload | None = None
    client: Any = None  # of the cluster to run on

    @property
    def file(self) -> Path | None:
        if isinstance(self.source, DatabaseQuery):
            return self.source.path
        return Path(self.source).expanduser() if isinstance(self.source, str | os.PathLike) else None

    @property
    def formats(self) -> tuple[str, ...]:
        """Those that were asked for. A template asks for slides."""
        return parse_formats([*self.options.format, *(["pptx"] if self.options.template else [])])

    @property
    def inputs(self) -> list[Path]:
        """Every file or folder that the run reads."""
        file = self.file
        tables = matches(file) if file and is_file_set(file) and not file.is_dir() else [file]
        return [path for path in (*tables, self.model, *self.options.stated().values()) if isinstance(path, Path)]

    @property
    def default_folder(self) -> Path:
        stem = self._source_name().removesuffix(".gz").rsplit(".", 1)[0]
        return Path(f"{'input' if stem == '-' else stem}-{self.command}")

    def _source_name(self) -> str:
        if isinstance(self.source, Upload | DatabaseQuery):
            return self.source.name
        if self.file is None:
            return "example"
        if is_file_set(self.file):
            return root_of(self.file).resolve().name or "input"
        return self.file.name


def make_request(
    command: str, source: Any, options: dict[str, Any], *, example: bool = False, model: Path | Upload | None = None
) -> Request:
    """Parse and check what an interface was given, before any file is read."""
    if example and source is not None:
        raise OptionError(f"Give either a file or {mention('example', True)}, not both.")
    if not example and source is None:
        advice = "" if command == APPLY else f" To try it on simulated data, add {mention('example', True)}."
        raise OptionError(f"Give the file to analyse.{advice}")
    options, client = split_client(options)
    parsed = COMMANDS[command].options_class.parse(options)
    assert isinstance(parsed, RunOptions)
    parsed = replace(parsed, format=parse_formats(parsed.format))
    source = with_query(source, parsed.query)
    if isinstance(source, str | os.PathLike):
        source = Path(source).expanduser()
    return Request(command=command, source=source, options=parsed, model=model, client=client)


def to_toml(request: Request, folder: Path, file: Path | None) -> str:
    """The text of `study.toml`. Paths are relative to the folder, so that a project can be moved as a whole."""
    document: dict[str, Any] = {"format_version": FORMAT_VERSION, "study": request.command}
    if request.source is None:
        document["example"] = True
    elif file and str(request.source) != "-":
        document["file"] = _relative_path(folder, file)
    if request.command == APPLY:
        document["model"] = "model.loadstone"
    options = {
        name: _relative_path(folder, v) if isinstance(v, Path) else v for name, v in portable_options(request).items()
    }
    return tomli_w.dumps({**document, "options": options})


def _relative_path(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.resolve().as_posix()


def _read_spec(path: Path) -> dict[str, Any]:
    """The entries of a `study.toml`, with their names and types checked."""
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise OptionError(f"Cannot read {path} ({reason}). Give the study.toml from an output folder.") from error
    for key, value in document.items():
        if key not in _SPEC_ENTRIES:
            raise OptionError(f"{path} has an unknown entry {key!r}. Options belong under [options].")
        if not isinstance(value, _SPEC_ENTRIES[key]):
            raise OptionError(f"In {path}, {key} cannot be {value!r}. Compare it with a study.toml that a run wrote.")
    if document.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise OptionError(f"{path} was written by a newer release. Upgrade loadstone to run it.")
    return document


def from_toml(path: Path, source: Any = None, scheduler: Any = None) -> Request:
    """The request that a `study.toml` describes. `source` stands in for the file that it names."""
    document = _read_spec(path)
    command, commands = document.get("study", ""), [*STUDY_COMMANDS, APPLY]
    if command not in commands:
        raise OptionError(f"In {path}, study cannot be {command!r}. {suggestion(command, commands)}")
    is_replaced = source is not None
    if source is None and "file" in document:
        source = path.parent / document["file"]
    example = source is None and document.get("example", False) and command != APPLY
    stated = document.get("options", {})
    if source is None and "query" in stated:
        raise OptionError(f"{path} holds a query, but never the address of a server. Give the database's URL after it.")
    if source is None and not example:
        raise OptionError(f"{path} names no file, as when a study is run on a data frame. Give the data after it.")
    model = path.parent / document.get("model", "model.loadstone") if command == APPLY else None
    require_portable(stated, path)
    if is_replaced and not is_database(source):
        stated = {name: value for name, value in stated.items() if name != "query"}
    is_first_format = document.get("format_version") == 1 and command in STUDIES
    given = (
        (STUDIES[command].first_defaults if is_first_format else {})
        | stated
        | ({"scheduler": scheduler} if scheduler else {})
    )
    request = make_request(command, source, given, example=example, model=model)
    named = (option.name for option in request.options.declarations() if Path in option.alternatives)
    beside = {name: path.parent / str(value) for name in named if (value := getattr(request.options, name))}
    # Unlike Path.is_file, os.path.isfile never raises, as it might on a model's own text.
    paths: dict[str, Any] = {name: place for name, place in beside.items() if os.path.isfile(place)}  # noqa: PTH113
    return replace(request, options=replace(request.options, **paths))
