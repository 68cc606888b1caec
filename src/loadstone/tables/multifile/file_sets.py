"""The files that a folder or a pattern stands for. It loads no heavy library."""

import glob
import re
from pathlib import Path

from loadstone.base.errors import DataError

_PATTERN = re.compile(r"[*?[]")
_TABLES = {
    "Parquet": re.compile(r"\.(parquet|pq|parq)$", re.IGNORECASE),
    "CSV": re.compile(r"\.[ct]sv(\.gz)?$", re.IGNORECASE),
}


def is_file_set(path: Path) -> bool:
    try:
        return path.is_dir() or (bool(_PATTERN.search(str(path))) and not path.exists())
    except OSError:  # reading it as a file will say what is wrong
        return False


def root_of(path: Path) -> Path:
    """The folder that holds all the files."""
    return next(place for place in (path, *path.parents) if place.is_dir())


def name_of(path: Path) -> str:
    root = root_of(path)
    return (Path(root.resolve().name) / path.relative_to(root)).as_posix()


def _in_reading_order(path: Path) -> list[list[str | int]]:
    """So that part-2 comes before part-10."""
    return [[int(bit) if i % 2 else bit for i, bit in enumerate(re.split(r"([0-9]+)", name))] for name in path.parts]


def _is_data(file: Path, root: Path) -> bool:
    """Not a marker such as _SUCCESS, and not among the results of an earlier run."""
    inside = file.relative_to(root)
    is_result = any((root / folder / "findings.json").exists() for folder in inside.parents[:-1])
    return file.is_file() and not is_result and not any(name.startswith(("_", ".")) for name in inside.parts)


def matches(path: Path) -> list[Path]:
    root = root_of(path)
    pattern = "**/*" if path == root else str(path.relative_to(root))
    return [file for name in glob.glob(pattern, root_dir=root, recursive=True) if _is_data(file := root / name, root)]  # noqa: PTH207 (it follows links to folders)


def files_in(path: Path) -> list[Path]:
    root, found = root_of(path), matches(path)
    by_format = {name: own for name, end in _TABLES.items() if (own := [f for f in found if end.search(f.name)])}
    if path == root and len(by_format) > 1:
        examples = " and ".join(f"{name} ({own[0].name})" for name, own in by_format.items())
        raise DataError(
            f"{path} holds both {examples} files. Give a pattern for one kind, such as '{path / '*.parquet'}'."
        )
    found = next(iter(by_format.values()), []) if path == root else found
    if not found:
        lack = f"The folder {path} holds no Parquet or CSV file" if path == root else f"There is no file {path}"
        raise DataError(f"{lack}. Check its name and folder.")
    return sorted(found, key=lambda file: (_in_reading_order(file), file))
