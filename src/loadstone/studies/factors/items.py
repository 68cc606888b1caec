"""Picks out a questionnaire's rating items from the other columns of its file."""

import re

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.words import count, listing, quoted
from loadstone.prepare.codes import FEWEST_ITEMS, Scale, rating_ranges, shared_scales
from loadstone.prepare.roles import Roles
from loadstone.tables.table import Table

_BACKGROUND = re.compile(
    r"((respondent|highest|household|hh) "
    r")?(gender|sex|age|edu|educ|education|income|region|country|nationality|ethnicity|"
    r"race|marital|employment|occupation|children|household|wave|group|condition|language|tenure|grade|year|month)"
    r"( ?(group|band|bracket|level|status|size|cat|category|code|range))?"
)
_FEWEST_BINARY_ITEMS = 5
_BELONGS = 0.25  # the correlation with some item that lets in a column with a narrower range


def _shape(name: str) -> str:
    """What the names in a battery have in common: Q1 and Q17, or trust_a and trust_b."""
    return re.split(r"[\d_. ]", name.casefold(), maxsplit=1)[0]


def _belongs(table: Table, name: str, others: list[str]) -> bool:
    if _shape(name) in map(_shape, others):
        return True
    values = np.column_stack([table.values(column).to_numpy().astype(float) for column in (name, *others)])
    values = np.where(np.abs(values) <= 11, values, np.nan)
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    lengths = np.linalg.norm(centred, axis=0)
    return bool((np.abs(centred[:, 0] @ centred[:, 1:]) > _BELONGS * lengths[0] * lengths[1:]).any())


def rating_items(table: Table, roles: Roles) -> list[str]:
    """The columns that share a rating scale, or none if that is not what the table is made of."""
    numbers = {n: roles.clues[n] for n, role in roles.used.items() if role == "number"}
    candidates = {n: clues for n, clues in numbers.items() if not _BACKGROUND.fullmatch(clues.words)}
    ranges = rating_ranges(table, candidates)
    scales = shared_scales(ranges)

    def is_binary(scale: Scale) -> bool:
        return scale[1] - scale[0] == 1

    sure = [name for name, scale in scales.items() if ranges[name] == scale and not is_binary(scale)]
    narrower = (name for name in scales if sure and name not in sure and not is_binary(ranges[name]))
    items = sure + [name for name in narrower if _belongs(table, name, sure)]
    binary = [name for name, scale in scales.items() if is_binary(scale)]
    binary += [name for name in roles.used if table.columns[name].kind == "boolean"]
    if len(binary) >= max(_FEWEST_BINARY_ITEMS, len(items) + 1):
        items += binary
    return items if len(items) >= max(FEWEST_ITEMS, len(candidates) / 4) else []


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
        why = "it is not one of the rating items" if items else "it is not a number"
        roles = roles.without({name: why for name in roles.used if name not in kept})
    if len(roles.used) < FEWEST_ITEMS:
        dropped = listing(
            (f"{name!r} ({why})" for name, why in roles.left_out.items() if "--columns" not in why), most=4
        )
        raise DataError(
            f"Factor analysis needs at least {FEWEST_ITEMS} items, and {table.origin.name} gives "
            f"{count(len(roles.used), 'item')}. "
            + f"Left out: {dropped}. " * bool(dropped)
            + "Name more with --columns."
        )
    return roles
