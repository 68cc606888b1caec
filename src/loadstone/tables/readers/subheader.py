"""Rows under the column names that describe the columns: question text, units, or types."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from loadstone.base.words import shortened
from loadstone.tables.name_hints import SURVEYMONKEY_ID
from loadstone.tables.parsers.graded_words import grade
from loadstone.tables.parsers.levels import GAPS, GAPS_AMONG_VALUES
from loadstone.tables.parsers.rating_words import is_no_answer, is_rating_word, point_key
from loadstone.tables.readers.grid import Grid, Row, filled, is_figure

SAMPLE_ROWS = 50
UNIT = re.compile(r"[(\[].*[)\]]|[%$€£]|eur|usd|gbp|kg|[ck]?m|years|days|count|number|date")
_QUALTRICS_ID = re.compile(r"""\{\s*["']ImportId["']""")
_SURVEYMONKEY_ANSWERS = ("Response", "Open-Ended Response")
_ORANGE_TYPES = ("d", "c", "s", "t", "discrete", "continuous", "string", "text", "time", "basket")
_ORANGE_FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S+) ?)+")


@dataclass(frozen=True)
class Subheader:
    """The number of describing rows, and the name and label that they give each column."""

    height: int
    names: list[str]
    labels: list[str]
    is_certain: bool = True  # a row of units is only a guess
    nominal: frozenset[int] = frozenset()  # the columns that are declared to be categories


def find_subheader(header: list[str], body: Grid) -> Subheader | None:
    """The describing rows at the top of `body`, if there are any."""
    cells = body.cells
    head = cells.head(SAMPLE_ROWS).rows()
    if not head:
        return None
    first = [" ".join((cell or "").split()) for cell in head[0]]
    for height, row in enumerate(head[:2], 1):
        if any(map(_QUALTRICS_ID.match, filled(row))):
            return Subheader(height, header, first if height == 2 else [""] * len(header))
    if height := _orange_rows(first, body):
        nominal = frozenset(i for i, kind in enumerate(first) if kind in ("d", "discrete") or " " in kind)
        return Subheader(height, header, [""] * len(header), nominal=nominal)
    if is_surveymonkey(tuple(header), head[0]):
        items = ["" if item in _SURVEYMONKEY_ANSWERS else item for item in first]
        # A question stands above the first of its items only, so the items name those columns.
        in_grid = [not name or not following for name, following in zip(header, [*header[1:], "end"], strict=True)]
        names = [item if grid and item else name for name, item, grid in zip(header, items, in_grid, strict=True)]
        return Subheader(1, names, _grid_labels(header, items))
    if len(head) < 4 or any(map(is_figure, filled(head[0]))):
        return None
    if _holds_questions(first, head[1:]):
        return Subheader(1, header, first)
    if _holds_units(first, head[1:20], cells.to_series().null_count() <= 1):
        units = [unit.strip("()[]-") for unit in first]
        labels = [f"{name} ({unit})" if name and unit else "" for name, unit in zip(header, units, strict=True)]
        return Subheader(1, header, labels, is_certain=False)
    return None


def _grid_labels(header: Sequence[str], items: Sequence[str]) -> list[str]:
    """The items, each with its question if another question has the same item."""
    questions = pl.Series(header, dtype=pl.String).replace("", None).forward_fill().fill_null("")
    times = Counter(items)
    return [
        f"{item} ({shortened(question, 40)})" if item and times[item] > 1 else item
        for item, question in zip(items, questions, strict=True)
    ]


def _orange_rows(types: Sequence[str], body: Grid) -> int:
    """How many rows hold Orange's types and flags: 2, or 1 if its row of flags is blank, or else 0."""
    declared = [kind for kind in types if kind and " " not in kind]  # the rest list a category's values
    if len(body) < 2 or not declared or not all(kind in _ORANGE_TYPES for kind in declared):
        return 0
    if body.numbers[1] > body.numbers[0] + 1:
        return int(len(declared) > 1 and 1 in body.after_blank_rows())
    flags = filled(body.cells.row(1))
    is_spelled_out = any(len(word) > 1 for word in (*declared, *flags))
    return 2 if all(map(_ORANGE_FLAGS.fullmatch, flags)) and (is_spelled_out or len(flags) < len(declared)) else 0


def is_surveymonkey(header: Row, below: Row) -> bool:
    """Whether these are questions above answer types and grid items, with nothing under the respondent's ID."""
    if filled(below[:1]) or not filled(header[:1]) or any(map(is_figure, filled(below[:4]))):
        return False
    starts_with_id = "".join(filled(header[:1])).replace(" ", "").lower() == SURVEYMONKEY_ID
    return starts_with_id or any(cell in _SURVEYMONKEY_ANSWERS for cell in filled(below))


def _holds_questions(first: Sequence[str], below: Sequence[Row]) -> bool:
    """Whether nearly every column of figures or ratings starts with a text of its own, some of them sentences."""
    tops = []
    for top, *rest in zip(first, *below, strict=True):
        values = filled(tuple(rest))
        if len(values) > 2 and sum(map(_is_answer, values)) >= 0.8 * len(values):
            tops.append("" if top in values or _is_answer(top) else top)
    texts = set(tops) - {""}
    sentences = sum(len(text.split()) > 2 or text.endswith("?") for text in texts)
    return len(texts) >= max(2, 0.7 * len(tops)) and sentences >= len(texts) / 3


def _is_answer(cell: str) -> bool:
    if is_figure(cell) or cell.lower() in GAPS + GAPS_AMONG_VALUES:
        return True
    key = point_key(re.sub(r"^\d+\W+", "", cell))
    is_graded = grade(key).has_degree and len(key.split()) <= 4 and not key.endswith("?")
    return key in ("yes", "no") or is_no_answer(key) or is_rating_word(key) or is_graded


def _holds_units(first: Sequence[str], below: Sequence[Row], others_have_labels: bool) -> bool:
    """Whether there are units above columns that hold only figures."""
    if set("".join(first)) == {"-"}:  # no units, or a rule under the names
        return True
    words = set()
    for top, *rest in zip(first, *below, strict=True):
        values = filled(tuple(rest))
        if top and len(values) > 2 and all(map(is_figure, values)):
            words.add(top.lower())
    words -= {*GAPS, *GAPS_AMONG_VALUES}
    # One word could be a respondent's "refused", unless the row has no label either.
    return bool(words) and ((others_have_labels and not first[0]) or all(map(UNIT.fullmatch, words)))
