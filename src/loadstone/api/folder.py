"""The output folder, which appears whole or not at all."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loadstone.api.earlier_run import ALWAYS_WRITTEN, earlier_files
from loadstone.api.format_record import RECORD, files_under, recorded_files, write_record
from loadstone.api.formats import CHARTS
from loadstone.base.errors import OutputError
from loadstone.base.mentions import mention
from loadstone.base.scratch import scratch_folder


def check_destination(folder: Path, overwrite: bool, inputs: Iterable[Path], names: Iterable[str] = ()) -> list[Path]:
    """The files that saving would replace, if that is allowed. `names` are files that are to be written."""
    inputs, names = [given for given in inputs if given.exists()], list(names)
    try:
        nearest = _nearest_existing(folder)
        if not nearest.is_dir():
            raise OutputError(f"{nearest} is a file, so results cannot go in {folder}. Give another {mention('out')}.")
        if not os.access(nearest, os.W_OK):
            raise OutputError(f"You may not write in {nearest}. Give another {mention('out')}.")
        if folder.is_dir() and any(folder.samefile(given) for given in inputs):
            raise OutputError(f"Results in {folder} would be read as data next time. Give another {mention('out')}.")
        recorded = earlier_files(folder) | recorded_files(folder)
        # One that has been edited since, or is being analysed now, has become the user's own.
        stale = [name for name, unchanged in recorded.items() if unchanged and not _is_among(folder / name, inputs)]
        wanted = dict.fromkeys([*ALWAYS_WRITTEN, *(name for name in names if name != RECORD), *stale, RECORD])
        existing = [name for name in wanted if (folder / name).exists()]
    except OSError as error:
        raise _cannot_write(folder, error) from error
    for name in existing:
        path = folder / name
        if _is_among(path, inputs):
            raise OutputError(
                f"Saving in {folder} would replace {name}, which is an input. Give another {mention('out')}."
            )
        if path.is_dir() and not _holds_parts(path):
            raise OutputError(f"{path} is a folder, and a result needs that name. Give another {mention('out')}.")
        if name != RECORD and name not in recorded:
            raise OutputError(
                f"{path} is not one of the last run's results, so it will not be replaced. "
                f"Move it, or give another {mention('out')}."
            )
    if existing and not overwrite:
        raise OutputError(
            f"{folder} already holds results ({existing[0]}). "
            f"Add {mention('overwrite', True)} to replace them, or give another {mention('out')}."
        )
    return [folder / name for name in existing]


@contextmanager
def staged(folder: Path, overwrite: bool, inputs: list[Path], names: Iterable[str] = ()) -> Iterator[Path]:
    """A place to write results. They move to `folder` only when all are written."""
    check_destination(folder, overwrite, inputs, names)
    try:
        # On the same file system, so that every move is a rename.
        with scratch_folder(_nearest_existing(folder)) as scratch:
            new = Path(scratch, "new")
            new.mkdir()
            yield new
            write_record(new)
            if folder.exists():
                _swap(check_destination(folder, overwrite, inputs, _results_in(new)), new, folder)
            else:
                folder.parent.mkdir(parents=True, exist_ok=True)
                new.rename(folder)
    except OSError as error:
        raise _cannot_write(folder, error) from error


def add_without_replacing(content: bytes, name: str, place: Path, folder: Path) -> None:
    """Stage a file, under a numbered name if `folder` already has a different file of that name."""
    path, number = folder / name, 1
    while path.exists():
        if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
            return
        number += 1
        path = path.with_stem(f"{Path(name).stem}-{number}")
    (place / path.name).write_bytes(content)


def _results_in(place: Path) -> list[str]:
    """The names of the results in a folder. A folder of Parquet parts counts as one."""
    return list(dict.fromkeys(name.partition("/")[0] if ".parquet/" in name else name for name in files_under(place)))


def _nearest_existing(folder: Path) -> Path:
    return next(place for place in (folder, *folder.absolute().parents) if place.exists())


def _is_among(path: Path, inputs: list[Path]) -> bool:
    return any(
        path.samefile(given) or (path.is_dir() and path.resolve() in given.resolve().parents) for given in inputs
    )


def _holds_parts(path: Path) -> bool:
    """Whether a folder is rows that a cluster wrote, and nothing else."""
    return path.suffix == ".parquet" and all(
        re.fullmatch(r"part-\d+\.parquet", inside.name) for inside in path.iterdir()
    )


def _swap(earlier: list[Path], new: Path, folder: Path) -> None:
    """Move the earlier results aside and the new ones in. If any move fails, all are undone.

    The record leaves last and arrives first, so that a kill never parts it from the files that it lists.
    """
    aside = Path(tempfile.mkdtemp(prefix="earlier-results-", dir=folder))
    moves = [(old, aside / old.relative_to(folder)) for old in earlier]
    moves += [(new / name, folder / name) for name in _results_in(new)]
    begun: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            begun.append((source, target))  # first, since Ctrl-C may come just after the move
            target.parent.mkdir(exist_ok=True)
            source.rename(target)
    except BaseException:
        _undo(begun, aside)
        raise
    finally:
        with suppress(OSError):  # it goes only if it is empty
            (folder / CHARTS).rmdir()
    shutil.rmtree(aside, ignore_errors=True)


def _undo(moves: list[tuple[Path, Path]], aside: Path) -> None:
    try:
        for source, target in reversed(moves):
            if not os.path.lexists(source):
                target.rename(source)
    except OSError as error:
        message = f"Saving failed ({error.strerror or error}), and some earlier results are now in {aside}."
        raise OutputError(f"{message} Move them back, or run again with {mention('overwrite', True)}.") from error
    shutil.rmtree(aside, ignore_errors=True)


def _cannot_write(folder: Path, error: OSError) -> OutputError:
    file = f" ({Path(os.fsdecode(error.filename)).name})" if isinstance(error.filename, str | bytes | Path) else ""
    return OutputError(
        f"Could not write the results to {folder}: {error.strerror or error}{file}. Nothing there was changed. "
        f"Free some space, close any result that is open in another program, or give another {mention('out')}."
    )
