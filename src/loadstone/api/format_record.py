"""A record of the files that `--format` wrote, which tells them from a user's own files of the same names."""

import hashlib
import json
from pathlib import Path

from loadstone.api.formats import is_format_file

RECORD = ".loadstone-formats.json"


def write_record(place: Path) -> None:
    if written := {name: _digest(place / name) for name in files_under(place) if is_format_file(name)}:
        (place / RECORD).write_text(json.dumps(written, indent=1), "utf-8")


def recorded_files(folder: Path) -> dict[str, bool]:
    """The recorded files that are still there, and whether each is unchanged. Any other path in it is ignored."""
    try:
        record = dict(json.loads((folder / RECORD).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
    present = (name for name in record if is_format_file(str(name)) and (folder / name).is_file())
    return {name: _digest(folder / name) == record[name] for name in present}


def files_under(place: Path) -> list[str]:
    return sorted(path.relative_to(place).as_posix() for path in place.rglob("*") if path.is_file())


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
