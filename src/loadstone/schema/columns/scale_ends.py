"""Where a rating scale really ends, by its labels or by who gives its outermost answers."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.summaries import unit_columns
from loadstone.tables.parsers.rating_words import is_no_answer, point_key
from loadstone.tables.table import Column, Table

RatingScale = tuple[int, int]

LOWEST, HIGHEST, WIDEST = -5, 11, 10
_FEWEST_ANSWERS = 20  # at an end, to judge it by


def declined_codes(column: Column) -> set[float]:
    """The codes whose labels decline to answer, as "Don't know" does. Between two answers, it is the middle point."""
    declined = {code for code, word in column.value_labels if is_no_answer(point_key(word))}
    answers = dict(column.value_labels).keys() - declined
    return {code for code in declined if not {code - 1, code + 1} <= answers}


def labelled_ends(column: Column) -> RatingScale | None:
    """The lowest and highest answers that have words, leaving out codes for a gap."""
    declined = declined_codes(column)
    codes = [
        int(code)
        for code, word in column.value_labels
        if code % 1 == 0 and LOWEST <= code <= HIGHEST and code not in declined and any(map(str.isalpha, word))
        if not column.is_declared_missing(code)
    ]
    # If every point has words, a code beyond a break is no point.
    longest = max(np.split(codes, np.flatnonzero(np.diff(codes) > 1) + 1), key=len)
    points = longest.tolist() if len(longest) > 2 else codes
    return (points[0], points[-1]) if len(points) > 1 and not column.is_nominal else None


def with_labelled_ends(scale: RatingScale, column: Column) -> RatingScale:
    """The scale that answers show, as its labels correct it."""
    (low, high), declined = scale, declined_codes(column)
    while high in declined and high - low > 1:
        high -= 1
    while low in declined and high - low > 1:
        low += 1
    ends = labelled_ends(column) or (low, high)
    return min(low, ends[0]), max(high, ends[1])


def responses(table: Table, scales: dict[str, RatingScale]) -> tuple[Array, Array]:
    """The answers that are on their scales; and the same centred and of length 1, with gaps as 0."""
    values = np.column_stack([table.values(name).to_numpy().astype(float) for name in scales])
    low, high = np.transpose(list(scales.values()))
    values[(values < low) | (values > high)] = np.nan
    return values, unit_columns(values)


def without_end_codes(values: Array, scale: RatingScale) -> RatingScale:
    """The scale less any end that is really "don't know", such as 0 below 1 to 5, or 8 and 9 above 1 to 7.

    Those who give a real end of the scale are the most extreme on related items too. Those who give a code are not.
    """
    unit = unit_columns(values)
    related = unit @ (unit.T @ unit - np.eye(unit.shape[1]))
    related /= np.maximum(related.std(axis=0), 1e-300)
    low, high = scale

    def is_code(end: int, inner: int) -> bool:
        # Whoever skips one item often skips many, and would then look extreme on those too.
        is_end, direction = values == end, np.sign(end - inner)
        is_telling = is_end.sum(axis=1, keepdims=True) - is_end < values.shape[1] / 3
        is_outer, is_inner = is_end & is_telling, (values == inner) & is_telling
        n_inner = is_inner.sum(axis=0)
        n_outer = is_outer.sum(axis=0) * (n_inner > 0)
        if min(n_outer.sum(), n_inner.sum()) < _FEWEST_ANSWERS:
            return False
        # Each item is compared with itself, since an end that is rare on one may be usual on another.
        shares = n_outer / n_outer.sum()
        extremity, inner_extremity = (
            direction * shares @ ((related * cells).sum(axis=0) / np.maximum(cells.sum(axis=0), 1))
            for cells in (is_outer, is_inner)
        )
        error = np.sqrt(1 / n_outer.sum() + shares**2 @ (1 / np.maximum(n_inner, 1)))
        return bool(extremity < inner_extremity / 2 and inner_extremity - extremity > 5 * error)

    while high - low > 2 and (is_code(high, high - 1) or is_code(high, high - 2)):
        high -= 1
    if low == 0 and high > 2 and is_code(0, 1):
        low = 1
    return low, high
