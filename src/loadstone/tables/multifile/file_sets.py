"""The files that a folder or a pattern stands for. It loads no heavy library."""

import glob
import re
from pathlib import Path

from loadstone.base.errors import DataError

_PATTERN = re.compile(r"[*?[]")
_TABLE_SUFFIXES = {
    "Parquet": re.compile(r"\.(parquet|pq|parq)$", re.IGNORECASE),
    "CSV": re.compile(r"\.[ct]sv(\.gz)?$", re.IGNORECASE),
}


def is_file_set(path: Path) -> bool:
    """Whether a path is a folder, or a pattern that is not itself the name of a file."""
    try:
        return path.is_dir() or (bool(_PATTERN.search(str(path))) and not path.exists())
    except OSError:  # reading it as a file will say what is wrong
        return False


def root_of(path: Path) -> Path:
    """The folder that holds all the files."""
    return next(place for place in (path, *path.parents) if place.is_dir())


def name_of(path: Path) -> str:
    """The name of a folder or pattern in messages: its path from the folder that holds the files."""
    root = root_of(path)
    return (Path(root.resolve().name) / path.relative_to(root)).as_posix()


def _natural_sort_key(path: Path) -> list[list[str | int]]:
    """A sort key under which part-2 comes before part-10."""
    return [[int(bit) if i % 2 else bit for i, bit in enumerate(re.split(r"([0-9]+)", name))] for name in path.parts]


def _is_data(file: Path, root: Path) -> bool:
    """Whether a file is neither a marker such as _SUCCESS nor among the results of an earlier run."""
    inside = file.relative_to(root)
    is_result = any((root / folder / "findings.json").exists() for folder in inside.parents[:-1])
    return file.is_file() and not is_result and not any(name.startswith(("_", ".")) for name in inside.parts)


def matches(path: Path) -> list[Path]:
    """The data files in a folder or that match a pattern, of any format and in no order."""
    root = root_of(path)
    pattern = "**/*" if path == root else str(path.relative_to(root))
    names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207 (it follows links to folders)
    return [root / name for name in names if _is_data(root / name, root)]


def _tables_in(folder: Path) -> list[Path]:
    """The Parquet or CSV files of a folder, which must hold one kind and not both."""
    files, by_format = matches(folder), {}
    for name, suffix in _TABLE_SUFFIXES.items():
        if tables := [file for file in files if suffix.search(file.name)]:
            by_format[name] = tables
    if not by_format:
        raise DataError(f"The folder {folder} holds no Parquet or CSV file. Check its name and folder.")
    if len(by_format) > 1:
        examples = " and ".join(f"{name} ({tables[0].name})" for name, tables in by_format.items())
        raise DataError(
            f"{folder} holds both {examples} files. Give a pattern for one kind, such as '{folder / '*.parquet'}'."
        )
    return next(iter(by_format.values()))


def files_in(path: Path) -> list[Path]:
    """The files to read for a folder or pattern, in natural order."""
    files = _tables_in(path) if path == root_of(path) else matches(path)
    if not files:
        raise DataError(f"There is no file {path}. Check its name and folder.")
    return sorted(files, key=lambda file: (_natural_sort_key(file), file))
