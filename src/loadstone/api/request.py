"""What was asked for, and its form on disk: `study.toml`."""

import os
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli_w

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.options import Options
from loadstone.base.upload import Upload
from loadstone.base.words import suggestion
from loadstone.studies.registry import STUDIES
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.multifile.file_sets import is_file_set, matches, root_of

FORMAT_VERSION = 1
APPLY = "apply"


@dataclass(frozen=True)
class Request:
    command: str  # a study's name, or APPLY
    source: Any  # a path, an upload, a data frame, or None for the example
    options: Options
    model: Path | Upload | None = None
    client: Any = None  # of a Dask cluster

    @property
    def file(self) -> Path | None:
        return Path(self.source).expanduser() if isinstance(self.source, str | os.PathLike) else None

    @property
    def upload_name(self) -> str | None:
        return self.source.name if isinstance(self.source, Upload) else None

    @property
    def inputs(self) -> list[Path]:
        named = self.options.stated().values()
        is_set = self.file and is_file_set(self.file) and not self.file.is_dir()
        return [
            path
            for path in (*(matches(self.file) if self.file and is_set else [self.file]), self.model, *named)
            if isinstance(path, Path)
        ]

    @property
    def default_folder(self) -> Path:
        name = self.upload_name or (self.file.name if self.file else "example")
        name = root_of(self.file).resolve().name or "input" if self.file and is_file_set(self.file) else name
        stem = name.removesuffix(".gz").rsplit(".", 1)[0]
        stem = "input" if stem == "-" else stem
        return Path(f"{stem}-{self.command}")


def make_request(
    command: str, source: Any, options: dict[str, Any], *, example: bool = False, model: Path | Upload | None = None
) -> Request:
    if example == (source is not None):
        raise OptionError(
            f"Give either a file or {mention('example', True)}, not both." if example else
            "Give the file to analyse." + f" To try it on simulated data, add {mention('example', True)}." * (command != APPLY)
        )  # fmt: skip
    kind = ApplyOptions if command == APPLY else STUDIES[command].options
    if isinstance(source, str | os.PathLike):
        source = Path(source).expanduser()
    # In Python a Client may stand where an address or the word "dask" would.
    clients = [name for name in ("client", "scheduler", "engine") if not isinstance(options.get(name), str | None)]
    parsed = kind.parse({name: value for name, value in options.items() if name not in (*clients, "client")})
    return Request(command, source, parsed, model, options[clients[0]] if clients else options.get("client"))


def to_toml(request: Request, folder: Path, file: Path | None) -> str:
    """Paths are relative to the folder, so that a project can be moved as a whole."""
    document: dict[str, Any] = {"format_version": FORMAT_VERSION, "study": request.command}
    if request.source is None:
        document["example"] = True
    elif file and str(request.source) != "-":
        document["file"] = _seen_from(folder, file)
    if request.command == APPLY:
        document["model"] = "model.loadstone"
    options = {
        name: _seen_from(folder, v) if isinstance(v, Path) else v for name, v in request.options.stated().items()
    }
    # A spec that is passed on must not make its reader connect to anything.
    if options.pop("scheduler", None) or request.client is not None:
        options["engine"] = "dask"
    return tomli_w.dumps({**document, "options": options})


def _seen_from(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.resolve().as_posix()


def from_toml(path: Path, source: Any = None, scheduler: Any = None) -> Request:
    """`source` stands in for the file that the spec names."""
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise OptionError(f"Cannot read {path} ({reason}). Give the study.toml from an output folder.") from error
    kinds = {"format_version": int, "study": str, "file": str, "example": bool, "model": str, "options": dict}
    for key, value in document.items():
        if key not in kinds:
            raise OptionError(f"{path} has an unknown entry {key!r}. Options belong under [options].")
        if not isinstance(value, kinds[key]):
            raise OptionError(f"In {path}, {key} cannot be {value!r}. Compare it with a study.toml that a run wrote.")
    if document.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise OptionError(f"{path} was written by a newer release. Upgrade loadstone to run it.")
    command, commands = document.get("study", ""), [*STUDIES, APPLY]
    if command not in commands:
        raise OptionError(f"In {path}, study cannot be {command!r}. {suggestion(command, commands)}")
    if source is None and "file" in document:
        source = path.parent / document["file"]
    example = source is None and document.get("example", False) and command != APPLY
    if source is None and not example:
        raise OptionError(f"{path} names no file, as when a study is run on a data frame. Give the data after it.")
    model = path.parent / document.get("model", "model.loadstone") if command == APPLY else None
    for name in {"scheduler", "client"} & set(document.get("options", {})):
        raise OptionError(f"{path} cannot name a {name}. Take it out, and give {mention('scheduler')} when you run it.")
    given = document.get("options", {}) | ({"scheduler": scheduler} if scheduler else {})
    request = make_request(command, source, given, example=example, model=model)
    named = (option.name for option in request.options.declarations() if Path in option.alternatives)
    beside = {name: path.parent / str(value) for name in named if (value := getattr(request.options, name))}
    paths = {name: place for name, place in beside.items() if os.path.isfile(place)}  # noqa: PTH113 (never raises)
    return replace(request, options=replace(request.options, **paths))
