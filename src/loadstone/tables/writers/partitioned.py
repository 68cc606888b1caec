"""Rows that lie on a cluster: written by its workers, or fetched part by part."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from loadstone.base.errors import OutputError
from loadstone.base.mentions import mention
from loadstone.blocks.partitions import Partitions, identity

_SHARED_FOLDER_ADVICE = (
    f"On a cluster, give an {mention('out')} that every worker sees at the same path, and may write in."
)


def _write(pair: tuple[pl.DataFrame, Path]) -> None:
    frame, path = pair
    try:
        with path.open("wb") as file:
            frame.write_parquet(file, compression="lz4")
    except OSError as error:
        message = f"A worker could not write {path.name} ({error.strerror or error}). {_SHARED_FOLDER_ADVICE}"
        raise OutputError(message) from error


def write_parts(parts: Partitions[pl.DataFrame], folder: Path) -> None:
    """Writes a Parquet file for each partition. The names sort in the order of the rows."""
    folder.mkdir()
    digits = max(5, len(str(len(parts))))
    paths = [folder.absolute() / f"part-{place:0{digits}}.parquet" for place in range(len(parts))]
    parts.zip(parts.scatter(paths)).collect(_write)


def _fetch_frames(
    parts: Partitions[pl.DataFrame],
    columns: list[str] | None,
    condition: pl.Expr | None,
    n_rows: int | None,
    _: int | None,
) -> Iterator[pl.DataFrame]:
    """The partitions one by one. The arguments after `parts` are those that Polars gives an IO source."""
    for place in range(len(parts)):
        if n_rows == 0:
            return
        (frame,) = parts.select([place]).collect(identity)
        if n_rows is not None:
            frame = frame.head(n_rows)
            n_rows -= len(frame)
        frame = frame if condition is None else frame.filter(condition)
        yield frame if columns is None else pl.DataFrame([frame[name] for name in columns])


def as_lazy_frame(parts: Partitions[pl.DataFrame]) -> pl.LazyFrame:
    """A lazy frame that fetches the partitions only when it is collected."""
    (empty,) = parts.select([0]).collect(pl.DataFrame.clear)
    return register_io_source(partial(_fetch_frames, parts), schema=empty.schema)
