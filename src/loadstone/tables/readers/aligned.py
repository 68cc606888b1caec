"""Text whose columns are set apart by spaces is rewritten with a separator."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.tables.readers.grid import is_gap

_QUOTED = r'"(?:[^"\\]|\\.|"")*"'
_CELL = rf"{_QUOTED}|\S+"
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\d{1,3}(,\d{3})+(\.\d+)?|\.\d+)([eE][-+]?\d+)?%?")
_ONE_NUMBER = re.compile(r"\s*-?\d{1,3}( \d{3})*([.,]\d+)?\s*")

Spans = list[tuple[int, int | None]]


def is_spaced(lines: Sequence[str]) -> bool:
    """Whether spaces, and no other separator, split these first lines into columns with figures."""
    lines = _table_lines(lines)
    if len(lines) < 2 or not any(" " in line or "\t\t" in line for line in lines):
        return False
    rows = [re.findall(_CELL, line) for line in lines]
    width, times = Counter(map(len, reversed(rows))).most_common(1)[0]
    n_numbers = _number_columns([row for row in rows[1:] if len(row) == width])
    is_padded = sum(bool(re.search(r"\S  +\S", line)) for line in lines) > len(lines) / 2
    bare = [re.sub(_QUOTED, "q", line) for line in lines]
    if any("\t" in line for line in bare):  # tabs that are doubled, or that stand in for some of the spaces
        is_uneven = len({line.strip().count("\t") for line in bare}) > 1
        return times == len(rows) and n_numbers > 2 and (is_uneven or is_padded)
    for mark in ",;|":
        if sum(mark in line for line in bare[1:]) >= 0.8 * len(bare[1:]):
            cells = [cell for line in bare[1:] for cell in line.split() if mark in cell]
            if not all(map(_NUMBER.fullmatch, cells)) or any(cell.endswith(mark) for cell in cells):
                return False
    if all(map(_ONE_NUMBER.fullmatch, lines[1:])):
        return False
    if is_padded and (spans := _spans(lines)):
        return len(spans) > 2 or _number_columns([[line[a:b].strip() for a, b in spans] for line in lines[1:]]) > 0
    if width < 2 or times < 0.8 * (len(rows) - 1):
        return False
    if all(cell.startswith('"') for cell in rows[0]) and len(rows[0]) in (width, width - 1):
        return len(rows[0]) > 1 or all(row[0].startswith('"') for row in rows)
    # One column of dates or addresses has figures too, under a shorter name.
    has_row_names = len(rows[0]) == width - 1 == n_numbers and not _number_columns([row[:1] for row in rows[1:]])
    return n_numbers > 2 or (n_numbers == 2 and (len(rows[0]) == width or has_row_names))


def separated(data: bytes, first_lines: Sequence[str], separator: str, name: str) -> bytes:
    """The text with `separator` between its cells, line for line."""
    lines = pl.Series(data.decode(errors="replace").split("\n")).str.strip_chars_end()
    sample = _table_lines(first_lines)
    cells = lines.str.extract_all(_CELL)
    is_title = pl.int_range(len(lines), eager=True) < _title_height(first_lines)
    widths, is_comment = cells.list.len(), lines.str.starts_with("#") | is_title
    width = Counter(len(re.findall(_CELL, line)) for line in reversed(sample or [""])).most_common(1)[0][0]
    is_odd = (widths != width) & (widths > 0) & ~is_comment
    lacks_only_row_names = is_odd.sum() == 1 and is_odd[0] and widths[0] == width - 1
    if is_odd.any() and not lacks_only_row_names and (spans := _spans(sample)):
        is_odd = pl.DataFrame(
            {str(a): lines.str.slice(a - 1, 1).str.contains(r"\S") for a, _ in spans[1:]}
        ).max_horizontal()
        is_odd &= ~is_comment
        pieces = (lines.str.slice(a, b and b - a).str.strip_chars().alias(str(a)) for a, b in spans)
        rewritten = pl.DataFrame(pieces).select(pl.concat_str(pl.all(), separator=separator)).to_series()
    else:
        # Titles and notes may have any number of words, but a row of figures that is short of one would shift.
        is_odd &= lines.str.count_matches(r"(?:^|\s)[-+.]?\d") > widths / 2
        rewritten = cells.list.join(separator).str.replace_all('\\"', '""', literal=True)
    if is_odd.any():
        raise DataError(
            f"Line {is_odd.arg_true()[0] + 1:,} of {name} does not fit the columns that spaces make in the rest. "
            f"Fill its gaps with NA and quote cells that hold a space, or give {mention('separator')}."
        )
    return lines.zip_with(is_comment, rewritten).str.join("\n").item().encode()


def _title_height(lines: Sequence[str]) -> int:
    """The number of lines down to a blank one near the top, unless they have the same columns as the next."""
    height = max((at for at, line in enumerate(lines[: min(10, len(lines) // 2)], 1) if not line.strip()), default=0)
    widths = {len(line.split()) for line in lines[: height + 1]} - {0}
    return height if len(widths) > 1 else 0


def _table_lines(lines: Sequence[str]) -> list[str]:
    return [line for line in lines[_title_height(lines) :] if line.strip() and not line.startswith("#")]


def _number_columns(rows: Sequence[Sequence[str]]) -> int:
    columns = ([cell for cell in column if not is_gap(cell) and cell.strip("-=")] for column in zip(*rows, strict=True))
    return sum(sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 0.7 * len(cells) for cells in columns)


def _spans(lines: Sequence[str]) -> Spans:
    """The character ranges of fixed-width columns, or none. They are cut where every line has a space."""
    used = {position for line in lines for position, character in enumerate(line) if not character.isspace()}
    starts: list[int] = []
    for at in sorted(position for position in used if position - 1 not in used):
        # A single space may fall in the same place in every name, but never between two figures.
        before, after = ([line[:at].split()[-1:] for line in lines], [line[at:].split()[:1] for line in lines])
        if (
            not starts
            or at - 2 not in used
            or all(_number_columns(list(filter(None, side))) for side in (before, after))
        ):
            starts.append(at)
    cuts = [max(position for position in used if position < at) + 2 for at in starts[1:]]
    return list(zip([0, *cuts], [*cuts, None], strict=True)) if cuts else []
