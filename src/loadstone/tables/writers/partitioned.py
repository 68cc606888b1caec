"""Rows that lie on a cluster: written by its workers, or fetched part by part."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from loadstone.base.errors import OutputError
from loadstone.base.mentions import mention
from loadstone.blocks.partitions import Partitions

_SHARED = f"On a cluster, give an {mention('out')} that every worker sees at the same path, and may write in."


def _write(pair: tuple[pl.DataFrame, Path]) -> None:
    frame, path = pair
    try:
        with path.open("wb") as file:
            frame.write_parquet(file, compression="lz4")
    except OSError as error:
        raise OutputError(f"A worker could not write {path.name} ({error.strerror or error}). {_SHARED}") from error


def write_parts(parts: Partitions[pl.DataFrame], folder: Path) -> None:
    """The names sort in the order of the rows."""
    folder.mkdir()
    paths = [folder.absolute() / f"part-{place:0{max(5, len(str(len(parts))))}}.parquet" for place in range(len(parts))]
    parts.zip(parts.scatter(paths)).collect(_write)


def _whole(frame: pl.DataFrame) -> pl.DataFrame:
    return frame


def _fetched(
    parts: Partitions[pl.DataFrame],
    columns: list[str] | None,
    condition: pl.Expr | None,
    most: int | None,
    _: int | None,
) -> Iterator[pl.DataFrame]:
    for place in range(len(parts)):
        if most == 0:
            return
        (frame,) = parts.select([place]).collect(_whole)
        if most is not None:
            frame = frame.head(most)
            most -= len(frame)
        frame = frame if condition is None else frame.filter(condition)
        yield frame if columns is None else pl.DataFrame([frame[name] for name in columns])


def lazily(parts: Partitions[pl.DataFrame]) -> pl.LazyFrame:
    (empty,) = parts.select([0]).collect(pl.DataFrame.clear)
    return register_io_source(partial(_fetched, parts), schema=empty.schema)
