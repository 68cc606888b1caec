"""Tells totals and footnotes below a table from its last rows of data."""

import re
from itertools import takewhile

import polars as pl

from loadstone.tables.check_types import KEEP_ROWS, KEEP_TOTALS, POSSIBLE_TOTAL
from loadstone.tables.name_hints import TOTAL_WORDS
from loadstone.tables.parsers.numbers import with_number_readings
from loadstone.tables.raw import name_rows
from loadstone.tables.readers.grid import SAMPLE_ROWS, Grid, Row, figure_columns, filled, is_figure, stripped
from loadstone.tables.table import Note

MOST_FOOTER_ROWS = 30
MOST_NOTE_ROWS = 300
_TOTAL = re.compile(
    rf"((grand|overall|sub)[ -]?)?({TOTAL_WORDS}|average|mean|mittelwert|durchschnitt|moyenne|promedio)"
    r"( général| general)?( \(.*\))?\s?:?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"(sources?|(foot)?notes?|quelle|fuente|confidential)\s?:|[*†©]|```|# |\(?\d+ (rows?|records?)\b"
    r"|(generated|exported|printed|created|downloaded|last updated|data as of)( on| by| at| from|:| \d)"
    r"|end of (report|file)|page \d|(total )?(rows|records|count)\s?:|_{3}|\(?([a-z]|\d\d?)\) \w+ \w",
    re.IGNORECASE,
)


def trim_footer(body: Grid, keep_totals: bool) -> tuple[Grid, list[Note]]:
    """The rows above any last ones that are footnotes or are labelled as totals."""
    cells, rows = body.cells, body.numbers
    height, notes = cells.height, list[Note]()
    while height > max(1, cells.height - MOST_FOOTER_ROWS) and cells.width > 1:
        last, above, number = cells.row(height - 1), cells[: height - 1], rows[height - 1]
        if not (texts := filled(last)):
            break
        label = texts[0][:60]
        if _is_labelled_total(last, above):
            if keep_totals:
                break
            if not _is_summary(last, above) and number == rows[height - 2] + 1:
                text = f"Row {number:,} is labelled {label!r}, but is not the sum of the rest. It was kept."
                notes.append(Note.caution(POSSIBLE_TOTAL, text))
                break
            text = f"Skipped {name_rows([number])} ({label!r}), a row of totals."
            notes.append(Note("total_row", text, advice=KEEP_TOTALS, leads=True))
        elif _is_footnote(last, above, _follows_blank_row(rows[:height])):
            notes.append(Note("footnote", f"Skipped {name_rows([number])} ({label!r}), a footnote.", advice=KEEP_ROWS))
        else:
            break
        height -= 1
    return body[:height], notes[::-1]


def trim_notes(body: Grid) -> tuple[Grid, list[Note]]:
    """The rows above a block of notes, sources and definitions, however its lines are worded."""
    sample = body[: max(SAMPLE_ROWS, len(body) // 2)].sample()
    measures = [position for position in figure_columns(sample) if position]  # a note may have a number before it
    usual_size = max(len(filled(row)) for row in sample)
    tail = body.cells.tail(MOST_NOTE_ROWS).rows()

    def could_be_note(row: Row) -> bool:
        cells = stripped(row)
        return len(filled(row)) < usual_size and not any(is_figure(cells[position]) for position in measures)

    lines = list(takewhile(could_be_note, reversed(tail)))[::-1]
    if not measures or len(lines) < 2 or len(lines) == len(body):
        return body, []
    first, set_apart = len(body) - len(lines), set(body.after_blank_rows())
    above = body.cells[:first]
    for start, line in enumerate(lines, first):
        rest = [" ".join(filled(row)) for row in lines[start - first :] if len(filled(row)) <= 2]
        is_prose = start in set_apart and any(len(text.split()) > 5 or _FOOTNOTE.match(text) for text in rest)
        is_prose |= start == min(set_apart, default=0) and all(len(filled(row)) == 1 for row in lines[start - first :])
        if filled(line) and (is_prose or _is_footnote(line, above, after_blank_row=start in set_apart)):
            text = f"Skipped the notes under the table, from row {body.numbers[start]:,} ({filled(line)[0][:60]!r})."
            return body[:start], [Note("footnote", text, advice=KEEP_ROWS)]
    return body, []


def _follows_blank_row(rows: pl.Series) -> bool:
    """Whether the last few rows are set apart, in a table that has no blank rows between its data."""
    steps = rows.tail(200).diff().drop_nulls() > 1
    return bool(steps.tail(5).any()) and not steps.head(-5).any() and steps.sum() <= 2


def _is_labelled_total(row: Row, above: pl.DataFrame) -> bool:
    label, *rest = filled(row)
    if not _TOTAL.fullmatch(label) or not all(is_figure(cell) or cell == "-" for cell in rest):
        return False
    # A label that the column has used before is one of its levels.
    column = above.to_series(stripped(row).index(label))
    return not (column == label).any()


def _is_summary(row: Row, above: pl.DataFrame) -> bool:
    """Whether a row leaves out what every data row has, or holds the sum or mean of a column."""
    pairs = list(zip(row, above, strict=True))
    if any(not (cell or "").strip() and column.null_count() == 0 for cell, column in pairs):
        return True
    labels = next(column for cell, column in pairs if (cell or "").strip())
    if all(is_figure(cell) for cell in filled(tuple(labels.head(20)))):
        return True
    is_data = ~labels.str.contains(f"(?i)^(?:{_TOTAL.pattern})$").fill_null(False)
    for cell, column in [(cell, column) for cell, column in pairs if cell and is_figure(cell.strip())][:10]:
        texts = pl.concat([column.filter(is_data), pl.Series([cell])]).str.strip_chars().alias("text")
        readings = with_number_readings(texts.to_frame().with_columns(exact=False))
        for values in (readings["point"], readings["comma"]):
            stated, total, known = values[-1], float(values[:-1].sum()), values[:-1].count()
            if stated and known and min(abs(total / stated - 1), abs(total / known / stated - 1)) < 0.002:
                return True
    return False


def _is_footnote(row: Row, above: pl.DataFrame, after_blank_row: bool) -> bool:
    texts, recent = filled(row), above.tail(20).rows()
    usual_size = max(len(filled(other)) for other in recent)
    position = stripped(row).index(texts[0])
    if usual_size < 2 or position > next(i for i, column in enumerate(above) if column.count()):
        return False
    labels = [other[position] or "" for other in recent if len(filled(other)) == usual_size]
    if _FOOTNOTE.match(texts[0]) and not any(map(_FOOTNOTE.match, labels)):
        return len(texts) < usual_size or (after_blank_row and not any(map(is_figure, texts[1:])))
    # Otherwise only a lone sentence, well past the length of the labels above it.
    extra_words = len(texts[0].split()) - max(len(label.split()) for label in labels)
    fewest_extra = 3 if after_blank_row else 4
    if all(is_figure(label.strip()) for label in labels):
        fewest_extra = 1
    return len(texts) == 1 and extra_words >= fewest_extra
