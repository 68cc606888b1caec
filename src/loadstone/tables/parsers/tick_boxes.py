"""Tick boxes that hold a mark, or their own label, where they were ticked."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import polars as pl

from loadstone.base.words import count, fold, quoted
from loadstone.tables.raw import RawTable
from loadstone.tables.table import Column, Note

MARKS = frozenset(
    {"x", "×", "✓", "✔", "✔️", "✅", "☑", "☒", "√", "✗", "✘", "on", "ticked", "checked", "selected"}
    | {"ja", "oui", "sí", "si", "sì", "sim"}
)
_UNTICKED = "0"
_FEWEST_BOXES = 3  # of one question, for their names alone to give them away
_NUMBERED_NAME = re.compile(r"(.+?)[\W_]*\d+\W?")


def find_ticks(
    levels: pl.DataFrame, names: Sequence[str], raw: RawTable, wanted: Mapping[str, Column]
) -> dict[int, str]:
    """For each tick box, by position, the text that stands for a tick."""
    key = pl.col("key")
    lone = (
        levels.lazy()
        .filter(~pl.col("no_value") & (key != _UNTICKED))
        .group_by("column")
        .agg(pl.col("text").min(), pl.col("rows").sum(), is_lone=key.min() == key.max(), point=pl.col("point").max())
        .filter("is_lone", pl.col("point").is_null())
        .select("column", "text", "rows")
        .collect()
        .rows()
    )
    with_blanks = {position: text for position, text, rows in lone if rows < raw.cells.height}
    options = Counter(question for question, _ in {(_question(names[at]), text) for at, text in with_blanks.items()})
    ticks = {}
    for position, text, _ in lone:
        name, question = names[position], _question(names[position])
        titles = [name, raw.metadata[name].label] if name in raw.metadata else [name]
        is_box = position in with_blanks and (
            fold(text) in MARKS
            or any(_ends_in_option(title, text) for title in titles)
            or (bool(question) and options[question] >= _FEWEST_BOXES)
        )
        if is_box and name not in wanted:
            ticks[position] = text
    return ticks | {at: wanted[name].tick for at, name in enumerate(names) if name in wanted and wanted[name].tick}


def with_ticks(levels: pl.DataFrame, ticks: Mapping[int, str]) -> pl.DataFrame:
    """`levels` in which a tick is a yes."""
    if not ticks:
        return levels
    tick = pl.col("column").replace_strict(ticks, default=None, return_dtype=pl.String).str.to_lowercase()
    is_tick = (pl.col("key") == tick) | (tick.is_not_null() & pl.col("key").is_in(MARKS))
    return levels.with_columns(answer=pl.when(is_tick).then(True).otherwise("answer"))


def tick_notes(names: Sequence[str]) -> list[Note]:
    if not names:
        return []
    text = f"Read {count(len(names), 'tick box', 'tick boxes')} ({quoted(names, most=3)}) as yes or no."
    return [Note("tick_boxes", text, column=names[0] if len(names) == 1 else None)]


def _question(name: str) -> str:
    """The Q5 of Q5_1 and Q5_2."""
    return match[1] if (match := _NUMBERED_NAME.fullmatch(name)) else ""


def _ends_in_option(title: str, text: str) -> bool:
    """Whether a column is called after its one value, as are "Radio", "Radio_2" and "Heard of us on [Radio]"."""
    title, text = (" ".join(re.findall(r"[^\W_]+", fold(words))) for words in (title, text))
    return bool(text) and re.search(rf"(^| ){re.escape(text)}( \d+)?$", title) is not None
