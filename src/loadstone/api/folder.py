"""The output folder, which appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from loadstone.base.errors import OutputError

# What an earlier run may have left. These are replaced together, and nothing else is touched.
RESULT_FILES = (
    "report.html",
    "rows.csv",
    "rows.parquet",
    "findings.json",
    "model.loadstone",
    "study.toml",
    "denoised.csv",
    "denoised.parquet",
)


def check_destination(folder: Path, overwrite: bool, inputs: Iterable[Path], names: Iterable[str] = ()) -> list[Path]:
    """The files that saving would replace, if that is allowed."""
    try:
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        if not nearest.is_dir():
            raise OutputError(f"{nearest} is a file, so results cannot go in {folder}. Give another --out.")
        if not os.access(nearest, os.W_OK):
            raise OutputError(f"You may not write in {nearest}. Give another --out.")
        in_the_way = [folder / name for name in dict.fromkeys([*RESULT_FILES, *names]) if (folder / name).exists()]
    except OSError as error:
        raise _cannot_write(folder, error) from error
    for path in in_the_way:
        if any(given.exists() and path.samefile(given) for given in inputs):
            raise OutputError(f"Saving in {folder} would replace {path.name}, which is an input. Give another --out.")
        if path.is_dir():
            raise OutputError(f"{path} is a folder, and a result needs that name. Give another --out.")
    if in_the_way and not overwrite:
        raise OutputError(
            f"{folder} already holds results ({in_the_way[0].name}). Add --overwrite to replace them, or give "
            "another --out."
        )
    return in_the_way


@contextmanager
def staged(folder: Path, overwrite: bool, inputs: list[Path]) -> Iterator[Path]:
    """A place to write results. They move to `folder` only when all are written."""
    check_destination(folder, overwrite, inputs)
    try:
        # On the same file system, so that every move is a rename.
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        with tempfile.TemporaryDirectory(prefix=".loadstone-", dir=nearest) as scratch:
            new = Path(scratch, "new")
            new.mkdir()
            yield new
            if folder.exists():
                earlier = check_destination(folder, overwrite, inputs, [path.name for path in new.iterdir()])
                _swap(earlier, sorted(new.iterdir()), folder)
            else:
                folder.parent.mkdir(parents=True, exist_ok=True)
                new.rename(folder)
    except OSError as error:
        raise _cannot_write(folder, error) from error


def _swap(earlier: list[Path], new: list[Path], folder: Path) -> None:
    """Move the earlier results aside and the new ones in. If any move fails, all are undone."""
    aside = Path(tempfile.mkdtemp(prefix="earlier-results-", dir=folder))
    done: list[tuple[Path, Path]] = []
    try:
        for source, target in [(old, aside / old.name) for old in earlier] + [(p, folder / p.name) for p in new]:
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        aside.rmdir()
        raise
    shutil.rmtree(aside)


def _cannot_write(folder: Path, error: OSError) -> OutputError:
    return OutputError(
        f"Could not write the results to {folder}: {error.strerror or error}. Nothing there was changed. "
        "Free some space, close any result that is open in another program, or give another --out."
    )
