"""Figures with a statistical office's flag after them, such as 46.4 b for a break in the series."""

from collections.abc import Mapping, Sequence

import polars as pl

from loadstone.base.mentions import mention
from loadstone.base.words import count, quoted
from loadstone.tables.parsers.numbers import with_number_readings
from loadstone.tables.table import Column, Note

# Eurostat's letters, a letter or two in brackets, or a footnote's mark.
FLAGGED = r"^([-+−]?[0-9](?:[0-9.,' ]*[0-9])?)(?: [bcdefinprsuz]{1,3}| ?\([a-z]{1,3}\)| ?[*†‡]{1,3})$"
_LIKE_A_UNIT = r"[0-9] (?:[sd]|sec|in|pc|pcs|ns|db)$"


def with_flagged_numbers(
    levels: pl.DataFrame, names: Sequence[str], wanted: Mapping[str, Column]
) -> tuple[pl.DataFrame, list[Note]]:
    """`levels` in which a flagged figure is its number, and a note on each column that has some."""
    is_flagged = levels["text"].str.contains(FLAGGED)
    if not is_flagged.any():
        return levels, []
    positions = _flagged_columns(levels.with_columns(is_flagged=is_flagged), names, wanted)
    is_flagged &= levels["column"].is_in(positions)
    flagged = levels.filter(is_flagged)
    figures = with_number_readings(flagged.select("exact", text=pl.col("text").str.extract(FLAGGED)))
    notes = []
    by_column = flagged.group_by("column").agg(pl.col("rows").sum(), pl.col("text").sort().head(2))
    for position, rows, examples in by_column.sort("column").iter_rows():
        text = f"The flags on {count(rows, 'figure')} in {names[position]!r} were set aside, as in {quoted(examples)}."
        advice = f"If they are not flags, name the column in {mention('categorical')}."
        notes.append(Note("flagged_figures", text, advice=advice, column=names[position]))
    return pl.concat([levels.filter(~is_flagged), flagged.with_columns(figures.select("point", "comma"))]), notes


def _flagged_columns(levels: pl.DataFrame, names: Sequence[str], wanted: Mapping[str, Column]) -> list[int]:
    """The columns whose letters are flags. Units stand after every figure, and flags after only some."""
    is_flagged, text = pl.col("is_flagged"), pl.col("text")
    is_bare = pl.col("point").is_not_null() | pl.col("comma").is_not_null()
    columns = (
        levels.filter(is_flagged.any().over("column"))
        .group_by("column")
        .agg(
            is_mixed=is_bare.any() | (pl.col("gap") & text.str.starts_with(":")).any(),
            has_other_letters=(~is_flagged & text.str.contains(r"^[0-9.,]+ ?\p{L}+$")).any(),
            could_be_units=(is_flagged & text.str.contains(_LIKE_A_UNIT)).any(),
        )
    )
    has_flags = (columns["is_mixed"] & ~columns["has_other_letters"]).any()
    positions = []
    for position, is_mixed, has_other_letters, could_be_units in columns.iter_rows():
        if known := wanted.get(names[position]):
            is_wanted = known.kind == "number" and not known.value_labels
        else:
            is_wanted = not has_other_letters and (is_mixed or (has_flags and not could_be_units))
        if is_wanted:
            positions.append(position)
    return positions
