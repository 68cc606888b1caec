"""The linear model's coefficients or odds ratios, in the columns' own units."""

from collections.abc import Iterator

import numpy as np

from loadstone.base.formatting import figure
from loadstone.blocks.rows import Array
from loadstone.findings.model import Section, Text, report_table
from loadstone.numerics.learning.ridge import coefficient_covariance
from loadstone.prepare.recipe import NumberStep
from loadstone.prepare.records import Records
from loadstone.studies.predict.methods.terms import LinearTerm
from loadstone.studies.predict.target import Target

_MOST_COLUMNS, _FOLDED_FROM = 2_000, 30


def _number_step(step: NumberStep, values: Array) -> tuple[str, float]:
    """A change in a number that is easy to picture, and its size on the prepared scale."""
    if step.is_flag and step.low is not None and step.high is not None:
        return f"{step.variable.show(step.high)} against {step.variable.show(step.low)}", float(
            np.ptp(step.scaled(np.array([step.low, step.high])))
        )
    if step.log_shift is not None:
        added = f", after adding {figure(step.log_shift)}" if step.log_shift else ""
        return f"doubled{added}", np.log(2) / step.scale
    size = 10 ** np.floor(np.log10(np.nanstd(values) or 1))
    size = max(size, 1.0) if not (values % 1 > 0).any() else size
    return f"{step.variable.show(size)} more", size / step.scale


def _contrasts(term: LinearTerm, records: Records) -> Iterator[tuple[str, str, Array]]:
    """For each line of the table, the column, the change in it, and that change in the model's matrix."""
    steps, places = {step.variable.name: step for step in term.recipe.steps}, term.recipe.column_slices()

    def change(where: slice | int, size: Array | float) -> Array:
        vector = np.zeros(len(term.weights) - 1)
        vector[where] = size
        return vector

    for variable in term.recipe.variables:
        name, step = variable.name, steps[variable.name]
        shown = variable.label if variable.role == "date" else name
        if isinstance(step, NumberStep):
            text, size = _number_step(step, records.values[name])
            yield shown, text, change(places[name], size)
        else:
            base, dummies = int(np.argmax(step.shares)), step.scaled(np.arange(step.width))
            base = 0 if variable.is_yes_no else base
            for code, level in enumerate(variable.levels):
                if code != base:
                    yield (
                        shown,
                        f"{level} against {variable.levels[base]}",
                        change(places[name], dummies[code] - dummies[base]),
                    )
        if name in term.flagged:
            yield shown, "blank against average", change(term.recipe.width + term.flagged.index(name), 1)


def coefficient_sections(term: LinearTerm, target: Target, records: Records, y: Array, penalty: float) -> list[Section]:
    if len(term.weights) > _MOST_COLUMNS:
        return []
    names, changes, vectors = zip(*_contrasts(term, records), strict=True)
    contrasts = np.array(vectors)
    effects = contrasts @ term.weights[1:]
    if term.n_scores > 1:
        opening = (
            "Each figure multiplies the odds of that class against an average class, with the other columns held fixed."
        )
        headings, figures = list(target.classes), np.exp(effects - effects.mean(axis=1, keepdims=True))
    else:
        covariance = coefficient_covariance(term.matrix(records), y, len(target.classes), penalty, term.weights)
        errors = np.sqrt(((contrasts @ covariance) * contrasts).sum(axis=1))
        sign = -1 if target.is_binary and target.positive == 0 else 1
        figures = sign * effects + 1.96 * errors[:, None] * [0, -1, 1]
        if target.classes:
            opening = (
                f"An odds ratio multiplies the odds of {target.classes[target.positive]!r}, with the other columns "
                "held fixed; 1 is no effect."
            )
            headings, figures = ["Odds ratio", "95% from", "to"], np.exp(np.clip(figures, -50, 50))
        else:
            opening = f"A coefficient is the change in {target.name!r}, with the other columns held fixed."
            headings = ["Coefficient", "95% from", "to"]
    table = report_table(
        "coefficients",
        "Odds ratios" if target.classes else "Coefficients",
        [("Column", str), ("Change", str), *((heading, figure) for heading in headings)],
        ((name, change, *own) for name, change, own in zip(names, changes, figures, strict=True)),
        note="The penalty pulls each towards no effect. They show what goes with the outcome, and not what causes it.",
        folded=len(names) > _FOLDED_FROM,
    )
    return [Section("coefficients", "The model's coefficients", [Text(opening), table])]
