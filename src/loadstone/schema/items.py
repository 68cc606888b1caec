"""Picks out a questionnaire's rating items from the other columns of its file, and the scale of each."""

import re

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.summaries import unit_columns
from loadstone.schema.column_facts import ColumnFacts
from loadstone.schema.missing_codes import FEWEST_ITEMS, RatingScale, item_scales, rating_ranges, shared_scales
from loadstone.schema.roles import NOT_CHOSEN, Roles
from loadstone.tables.table import Table

NOT_AN_ITEM = "it is not one of the rating items"

_BACKGROUND = re.compile(
    r"((respondent|highest|household|hh) )?(gender|sex|age|edu|educ|education|income|region|country|nationality|"
    r"ethnicity|race|marital|employment|occupation|children|household|hh|wave|group|condition|language|tenure|grade|"
    r"year|month)( ?(group|band|bracket|level|status|size|cat|category|code|range|yrs?|years|mo))?"
)
_FEWEST_BINARY_ITEMS = 5
_BELONGS = 0.25  # the correlation with some item that lets in a column with another range


def is_background(clues: ColumnFacts) -> bool:
    return bool(_BACKGROUND.fullmatch(clues.words))


def _shape(name: str) -> str:
    """What the names in a battery have in common: Q1 and Q17, or trust_a and trust_b."""
    return re.split(r"[\d_. ]", name.casefold(), maxsplit=1)[0]


def _answers(table: Table, scales: dict[str, RatingScale]) -> tuple[Array, Array]:
    """The answers that are on their scales; and the same centred and of length 1, with gaps as 0."""
    values = np.column_stack([table.values(name).to_numpy().astype(float) for name in scales])
    low, high = np.transpose(list(scales.values()))
    values[(values < low) | (values > high)] = np.nan
    return values, unit_columns(values)


def rating_items(table: Table, roles: Roles) -> list[str]:
    """The columns that share a rating scale, or none if that is not what the table is made of."""
    candidates = {
        n: roles.clues[n] for n, role in roles.used.items() if role == "number" and not is_background(roles.clues[n])
    }
    ranges = rating_ranges(table, candidates)
    graded = {name: (low, high) for name, (low, high) in ranges.items() if high - low > 1}
    items = [name for name, scale in shared_scales(graded).items() if graded[name] == scale]
    if items and len(items) < len(graded):
        unit, is_sure = _answers(table, graded)[1], np.isin(list(graded), items)
        closest, shapes = np.abs(unit.T @ unit[:, is_sure]).max(axis=1), set(map(_shape, items))
        items = [name for name, r in zip(graded, closest, strict=True) if r > _BELONGS or _shape(name) in shapes]
    binary = [
        name for name in roles.used if (name in ranges and name not in graded) or table.columns[name].kind == "boolean"
    ]
    if len(binary) >= max(_FEWEST_BINARY_ITEMS, len(items) + 1):
        items += binary
    return items if len(items) >= max(FEWEST_ITEMS, len(candidates) / 4) else []


def _without_end_codes(table: Table, scales: dict[str, RatingScale], scale: RatingScale) -> RatingScale:
    """The scale less any end that is really "don't know", such as 0 below 1 to 5, or 8 and 9 above 1 to 7.

    Those who give a real end of the scale are the most extreme on related items too. Those who give a code are not.
    """
    values, unit = _answers(table, {name: own for name, own in scales.items() if own == scale})
    related = unit @ (unit.T @ unit - np.eye(unit.shape[1]))
    related /= np.maximum(related.std(axis=0), 1e-300)
    low, high = scale

    def falls_short(end: int, inner: int) -> bool:
        outer, inside = related[values == end], related[values == inner]
        if min(len(outer), len(inside)) < 20:
            return False
        reach, inner_reach = np.sign(end - inner) * np.array([outer.mean(), inside.mean()])
        return bool(reach < inner_reach / 2 and inner_reach - reach > 5 * np.sqrt(1 / len(outer) + 1 / len(inside)))

    while high - low > 2 and (falls_short(high, high - 1) or falls_short(high, high - 2)):
        high -= 1
    return low + (low == 0 and high > 2 and falls_short(0, 1)), high


def scales_of_items(table: Table, roles: Roles, keep_codes: bool) -> dict[str, RatingScale]:
    """Empty unless the columns in use are mostly ratings."""
    clues = {name: roles.clues[name] for name in roles.used}
    scales = item_scales(table, clues) | {name: (0, 1) for name, role in roles.used.items() if role == "category"}
    if len(scales) < 0.6 * len(clues):
        return {}
    if keep_codes:
        return {
            name: (min(low, int(clues[name].low)), max(high, int(clues[name].high)))
            for name, (low, high) in scales.items()
        }
    trimmed = {
        scale: _without_end_codes(table, scales, scale) for scale in set(scales.values()) if scale[1] - scale[0] > 2
    }
    return {name: trimmed.get(scale, scale) for name, scale in scales.items()}


def item_roles(table: Table, roles: Roles, is_chosen: bool) -> Roles:
    """`is_chosen` says that the user named the columns."""
    words = [n for n, role in roles.used.items() if role != "number" and table.columns[n].kind != "boolean"]
    if is_chosen and words:
        raise DataError(
            f"Factor analysis needs numbers, and {quoted(words)} {'is' if len(words) == 1 else 'are'} not. "
            "Code ordered "
            "answers as numbers, or use “loadstone components”, which takes categories."
        )
    if not is_chosen:
        items = rating_items(table, roles)
        kept = items or [name for name, role in roles.used.items() if role == "number"]
        roles = roles.without(
            {name: NOT_AN_ITEM if items else "it is not a number" for name in roles.used if name not in kept}
        )
    if len(roles.used) < FEWEST_ITEMS:
        dropped = listing((f"{name!r} ({why})" for name, why in roles.left_out.items() if why != NOT_CHOSEN), most=4)
        raise DataError(
            f"Factor analysis needs at least {FEWEST_ITEMS} items, and {table.origin.name} gives "
            f"{count(len(roles.used), 'item')}. "
            + f"Left out: {dropped}. " * bool(dropped)
            + f"Name more with {mention('columns')}."
        )
    return roles
