"""The check on the ends of the scale that reversed items were turned round by."""

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.words import listing, quoted
from loadstone.prepare.prepared import Prepared
from loadstone.schema.columns.scale_ends import labelled_ends
from loadstone.studies.factors.check_types import ASSUMED_ENDS
from loadstone.studies.factors.model import FactorModel


def scale_end_checks(model: FactorModel, prepared: Prepared) -> list[Check]:
    """Which ends were assumed for want of labels. It is a warning if nobody chose one of them."""
    columns, facts = prepared.table.columns, prepared.roles.facts
    assumed: dict[tuple[int, int], list[str]] = {}
    is_doubtful = False
    for keys in model.keys.T:
        items = np.flatnonzero(keys)
        if not model.is_on_one_scale(items) or not (keys < 0).any():
            continue
        low, high = map(int, model.ends[items[0]])
        alike = [name for name, ends in zip(model.items, model.ends, strict=True) if tuple(ends) == (low, high)]
        if high - low > 1 and all(labelled_ends(columns[name]) != (low, high) for name in alike):
            assumed.setdefault((low, high), []).extend(model.items[i] for i in np.flatnonzero(keys < 0))
            is_doubtful |= min(facts[name].low for name in alike) > low
    if not assumed:
        return []
    reversals = listing(
        f"{quoted(names, most=4)} as {low + high} - x, on a scale taken to run from {low} to {high}"
        for (low, high), names in assumed.items()
    )
    text = f"The file does not label the ends of its scale, so they were assumed. Scale means reverse {reversals}."
    return [ASSUMED_ENDS.warning(f"{text} Nobody chose the lowest point.") if is_doubtful else ASSUMED_ENDS.note(text)]
