"""Picks out a questionnaire's rating items from the other columns of its file, and the scale of each."""

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.summaries import unit_columns
from loadstone.schema import vocabulary
from loadstone.schema.columns.facts import ColumnFacts
from loadstone.schema.columns.missing_codes import FEWEST_ITEMS, RatingScale, item_scales, rating_ranges, shared_scales
from loadstone.schema.columns.roles import NOT_CHOSEN, Roles
from loadstone.tables.table import Table

NOT_AN_ITEM = "it is not one of the rating items"

_FEWEST_BINARY_ITEMS = 5
_LEAST_CORRELATION = 0.25  # with some item, to let in a column with another range


def is_demographic(facts: ColumnFacts) -> bool:
    """Whether a column is named as a demographic, such as age or region."""
    return bool(vocabulary.DEMOGRAPHIC.fullmatch(facts.words))


def _stem(name: str) -> str:
    """What the names in a battery have in common: Q1 and Q17, or trust_a and trust_b."""
    return vocabulary.END_OF_STEM.split(name.casefold(), maxsplit=1)[0]


def _responses(table: Table, scales: dict[str, RatingScale]) -> tuple[Array, Array]:
    """The answers that are on their scales; and the same centred and of length 1, with gaps as 0."""
    values = np.column_stack([table.values(name).to_numpy().astype(float) for name in scales])
    low, high = np.transpose(list(scales.values()))
    values[(values < low) | (values > high)] = np.nan
    return values, unit_columns(values)


def rating_items(table: Table, roles: Roles) -> list[str]:
    """The columns that share a rating scale, or none if that is not what the table is made of."""
    candidates = {
        n: roles.facts[n] for n, role in roles.used.items() if role == "number" and not is_demographic(roles.facts[n])
    }
    ranges = rating_ranges(table, candidates)
    graded = {name: (low, high) for name, (low, high) in ranges.items() if high - low > 1}
    items = [name for name, scale in shared_scales(graded).items() if graded[name] == scale]
    if items and len(items) < len(graded):
        unit, is_item = _responses(table, graded)[1], np.isin(list(graded), items)
        closest, stems = np.abs(unit.T @ unit[:, is_item]).max(axis=1), set(map(_stem, items))
        items = [
            name for name, r in zip(graded, closest, strict=True) if r > _LEAST_CORRELATION or _stem(name) in stems
        ]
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
    values, unit = _responses(table, {name: other for name, other in scales.items() if other == scale})
    related = unit @ (unit.T @ unit - np.eye(unit.shape[1]))
    related /= np.maximum(related.std(axis=0), 1e-300)
    low, high = scale

    def is_code(end: int, inner: int) -> bool:
        outer, inside = related[values == end], related[values == inner]
        if min(len(outer), len(inside)) < 20:
            return False
        extremity, inner_extremity = np.sign(end - inner) * np.array([outer.mean(), inside.mean()])
        return bool(
            extremity < inner_extremity / 2
            and inner_extremity - extremity > 5 * np.sqrt(1 / len(outer) + 1 / len(inside))
        )

    while high - low > 2 and (is_code(high, high - 1) or is_code(high, high - 2)):
        high -= 1
    if low == 0 and high > 2 and is_code(0, 1):
        low = 1
    return low, high


def scales_of_items(table: Table, roles: Roles, keep_codes: bool) -> dict[str, RatingScale]:
    """The rating scale of each item, or nothing unless the columns in use are mostly ratings."""
    facts = {name: roles.facts[name] for name in roles.used}
    scales = item_scales(table, facts) | {name: (0, 1) for name, role in roles.used.items() if role == "category"}
    if len(scales) < 0.6 * len(facts):
        return {}
    if keep_codes:
        return {
            name: (min(low, int(facts[name].low)), max(high, int(facts[name].high)))
            for name, (low, high) in scales.items()
        }
    trimmed = {
        scale: _without_end_codes(table, scales, scale) for scale in set(scales.values()) if scale[1] - scale[0] > 2
    }
    return {name: trimmed.get(scale, scale) for name, scale in scales.items()}


def item_roles(table: Table, roles: Roles, is_chosen: bool) -> Roles:
    """The roles with only the items in use. `is_chosen` says that the user named the columns."""
    texts = [n for n, role in roles.used.items() if role != "number" and table.columns[n].kind != "boolean"]
    if is_chosen and texts:
        raise DataError(
            f"Factor analysis needs numbers, and {quoted(texts)} {'is' if len(texts) == 1 else 'are'} not. "
            "Code ordered answers as numbers, or use “loadstone components”, which takes categories."
        )
    if not is_chosen:
        items = rating_items(table, roles)
        kept = items or [name for name, role in roles.used.items() if role == "number"]
        roles = roles.without(
            {name: NOT_AN_ITEM if items else "it is not a number" for name in roles.used if name not in kept}
        )
    if len(roles.used) < FEWEST_ITEMS:
        dropped = listing((f"{name!r} ({why})" for name, why in roles.left_out.items() if why != NOT_CHOSEN), most=4)
        left_out = f"Left out: {dropped}. " if dropped else ""
        raise DataError(
            f"Factor analysis needs at least {FEWEST_ITEMS} items, and {table.origin.name} gives "
            f"{count(len(roles.used), 'item')}. {left_out}Name more with {mention('columns')}."
        )
    return roles
