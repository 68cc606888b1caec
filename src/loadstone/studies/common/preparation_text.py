"""How the columns were prepared, in sentences for a methods paragraph that stands alone."""

from loadstone.base.formatting import percent
from loadstone.base.words import count, listing, sentence_case
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe

_SCALES = {
    "z": "standardised",
    "minmax": "scaled by their minimum and maximum",
    "robust": "scaled by their median and interquartile range",
    "none": "left in their own units",
}


def scaling_text(prepared: Prepared, recipe: Recipe, scale: str) -> str:
    """What was capped, logged and scaled."""
    if not recipe.numbers:
        return ""
    values = prepared.sample.records.values
    capped = [step.variable.name for step in recipe.numbers if step.is_reached(values[step.variable.name])]
    logged = [step.variable.name for step in recipe.numbers if step.log_shift is not None]
    done = [f"extreme values were capped in {listing(capped, most=5)}"] if capped else []
    done += [f"logs were taken of {listing(logged, most=5)}"] if logged else []
    return sentence_case("; ".join([*done, f"numbers were {_SCALES[scale]}"])) + "."


def gaps_text(prepared: Prepared, recipe: Recipe, fill: str) -> str:
    """How many values were missing, and what was done about them. A `fill` of "none" leaves them."""
    if recipe.complete_only and (dropped := prepared.counts.left_out.get("has a gap")):
        return f"{count(dropped, 'row')} with missing values {'was' if dropped == 1 else 'were'} left out."
    gaps = prepared.counts.gaps
    if not any(gaps.values()):
        return "No value was missing."
    missing = f"Missing values ({percent(sum(gaps.values()) / len(gaps) / prepared.n_rows)} of all)"
    if fill == "none":
        return f"{missing} were not imputed: only known values were used."
    if not any(gaps[step.variable.name] for step in recipe.numbers):
        return f"{missing} were all in categories, and favoured no level."
    if recipe.precision is None:
        return f"{missing} were replaced by their column's {'median' if fill == 'median' else 'mean'}."
    how = "from a low-rank fit to the known values" if fill == "lowrank" else "by regression on the rest of their row"
    return f"{missing} were imputed {how}."
