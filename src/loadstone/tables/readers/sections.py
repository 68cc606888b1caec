"""Groups of rows inside a table: headings above them, and labels that are given only once."""

from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from loadstone.base.words import count, fold, quoted, shortened
from loadstone.tables.check_types import KEEP_ROWS
from loadstone.tables.raw import free_name, name_rows
from loadstone.tables.readers.grid import Grid, figure_columns, filled, has_text, is_figure, is_gap, is_word
from loadstone.tables.table import Note

MOST_HEADINGS = 5_000


def lift_headings(body: Grid, title: str, set_apart: set[int]) -> tuple[Grid, list[Note]]:
    """The rows without their section headings, which become a column where the sections repeat their row labels.

    `title` stands above the header, and `set_apart` has the numbers of the rows that follow a blank one.
    """
    sample = [row for row in body.sample() if len(filled(row)) > 1]
    measures = figure_columns(sample)
    if not measures or len(sample) < 3:
        return body, []
    stub = next((i for i in range(body.cells.width) if i not in measures and any(row[i] for row in sample)), None)
    lone = _lone_cells(body, max(stub or 0, measures[0] - 1), measures)
    labels = [] if stub is None else [label for row in sample if (label := (row[stub] or "").strip())]

    def stands_out(position: int, column: int, text: str) -> bool:
        if column != stub:
            return is_word(text) if column in measures else not any(row[column] for row in sample)
        marks = (str.isupper, is_figure, lambda label: label.endswith(":"))
        return body.numbers[position] in set_apart or any(mark(text) and not any(map(mark, labels)) for mark in marks)

    headings = {position: text for position, (column, text) in lone.items() if stands_out(position, column, text)}
    rows_are_full = sum(bool(row[i]) for row in sample for i in measures) >= 0.9 * len(sample) * len(measures)
    are_codes = all(any(map(str.isdigit, text)) for text in (*labels, *(text for _, text in lone.values())))
    opens_sections = 0 in lone and len(lone) > 1 and all(b - a > 2 for a, b in pairwise([*lone, len(body)]))
    if (opens_sections and rows_are_full and not are_codes) or (0 in lone and len(headings) == len(lone) - 1 > 0):
        headings = {position: text for position, (_, text) in lone.items()}
    if not headings:
        return body, []
    examples = quoted((shortened(text, 40) for text in headings.values()), most=3)
    said = (
        f"Skipped {count(len(headings), 'section heading')} in {name_rows(body.numbers[list(headings)])}: {examples}."
    )
    rest = body.without(list(headings))
    if stub is not None and (title or 0 in headings):
        starts = {0: title} | headings
        sections = pl.repeat(None, len(body), dtype=pl.String, eager=True).scatter(list(starts), list(starts.values()))
        name = free_name("section", set(map(fold, body.cells.columns)))
        named = Grid(body.cells.hstack([sections.forward_fill().alias(name)]), body.numbers).without(list(headings))
        if rest.cells[:, stub].n_unique() < 0.6 * len(rest) and not named.cells[:, [stub, -1]].is_duplicated().any():
            rest, said = named, f"{said} The sections repeat their rows, so the headings became the column {name!r}."
    return rest, [Note("section_headings", said, advice=KEEP_ROWS, leads=True)]


def _lone_cells(body: Grid, last_column: int, measures: Sequence[int]) -> dict[int, tuple[int, str]]:
    """By position, the rows above the last whose only cell is near the left, each with its column and text."""
    right = body.cells[:, last_column + 1 :]
    if not right.width or measures[-1] <= last_column:
        return {}
    positions = Grid(right, body.numbers)[:-1].rows_like([""] * right.width)
    if len(positions) > min(MOST_HEADINGS, len(body) / 2):
        return {}
    lone = {}
    for position, row in zip(positions, body.cells[positions, : last_column + 1].rows(), strict=True):
        if len(texts := filled(row)) == 1 and not is_gap(texts[0]):
            lone[position] = (next(i for i, cell in enumerate(row) if filled((cell,))), texts[0])
    return lone


def fill_merged(body: Grid, merged: Sequence[tuple[str, int, int]]) -> tuple[Grid, list[str]]:
    """The rows with each merged cell repeated down its range, and the columns that had any."""
    cells, changed = body.cells.clone(), []
    for name in dict.fromkeys(column for column, _, _ in merged):
        spans = [(first, last) for column, first, last in merged if column == name and first >= body.numbers[0]]
        tops = {number: first for first, last in spans for number in range(first + 1, last + 1)}
        values = dict(zip(body.numbers, cells[name], strict=True))
        repeated = pl.Series(
            name, [value or values.get(tops.get(number)) for number, value in values.items()], pl.String
        )
        if repeated.null_count() < cells[name].null_count():
            cells.replace_column(cells.get_column_index(name), repeated)
            changed.append(name)
    return Grid(cells, body.numbers), changed


def fill_group_labels(body: Grid) -> tuple[Grid, list[str]]:
    """The rows with the labels at the left repeated down their groups, as merged cells are saved in a text file."""
    cells, changed = body.cells.clone(), []
    for position in range(cells.width - 1):
        column, inner = cells[:, position], cells[:, position + 1]
        if column.null_count() < len(column) / 2 - 1 or column[0] is None or not has_text(inner.head(1)).all():
            break
        starts = has_text(column).arg_true()
        repeated = column.set(~has_text(column), None).forward_fill()
        groups = pl.DataFrame([*cells[:, :position], repeated])
        if len(starts) < 2 or groups[starts].is_duplicated().any():
            break
        has_no_singles = (pl.concat([starts, pl.Series([len(column)], dtype=starts.dtype)]).diff() != 1).all()
        restarts = inner.gather(starts).n_unique() == 1 and not groups.hstack([inner]).is_duplicated().any()
        if not (restarts or (has_no_singles and all(map(is_word, filled(tuple(column.gather(starts[:20]))))))):
            break
        cells.replace_column(position, repeated)
        changed.append(column.name)
    return Grid(cells, body.numbers), changed
