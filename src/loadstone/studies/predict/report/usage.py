"""The sections on how each leading column moves the prediction, and on whom it pays to contact."""

import numpy as np

from loadstone.base.formatting import figure, percent
from loadstone.base.words import count, sentence_case, shortened
from loadstone.findings.model import Block, Chart, Section, Text, report_table
from loadstone.studies.predict.effects import EffectCurve
from loadstone.studies.predict.fit import PredictionFit
from loadstone.studies.predict.report import charts
from loadstone.studies.predict.target import Target


def _shown_class(target: Target, curve: EffectCurve) -> int:
    """The class of interest or, of several, the one that moves most."""
    return target.positive if target.is_binary else int(np.ptp(curve.expected, axis=0).argmax())


def effect_sections(fit: PredictionFit) -> list[Section]:
    target, blocks = fit.task.target, list[Block]()
    lines = [curve.expected[:, _shown_class(target, curve)] for curve in fit.effects]
    if not lines or fit.evaluation.skill == "none":
        return []
    ends, show = (
        [float(min(map(min, lines))), float(max(map(max, lines)))],
        percent if target.classes else target.variable.show,
    )
    for place, (curve, line) in enumerate(zip(fit.effects, lines, strict=True), 1):
        variable, low, high = curve.variable, int(line.argmin()), int(line.argmax())
        outcome = f"Probability of {target.classes[_shown_class(target, curve)]}" if target.classes else target.name
        x = list(map(variable.show, curve.values)) if variable.role == "category" or len(line) == 2 else curve.values
        spec = charts.effect_curve(
            x, line, (variable.label, shortened(outcome, 30)), ends, "%" if target.classes else ",~r"
        )
        least, most = (f"{show(line[end])} at {variable.show(curve.values[end])}" for end in (low, high))
        caption = f"From {least} to {most}."
        blocks.append(Chart(f"effect_{place}", sentence_case(variable.label), caption, spec, half_width=True))
    text = (
        "Each chart shows the mean prediction when that column alone is changed in every row. It shows what the model "
        "goes by, and not what a change would cause."
    )
    return [Section("effects", "How the leading columns move it", [Text(text), *blocks])]


def contact_sentence(fit: PredictionFit) -> str | None:
    if (break_even := fit.predictor.decision.break_even) is None:
        return None
    (_, n_rows, profit), (_, _, everyone), _ = _policies(fit, break_even)
    return (
        f"It pays to contact a row whose probability is over {percent(break_even)}. Among the "
        f"{count(len(fit.evaluation.y_true), 'test row')} that is {n_rows:,}, for a profit of {figure(profit)}; "
        f"contacting them all gives {figure(everyone)}."
    )


def _policies(fit: PredictionFit, break_even: float) -> list[tuple[str, int, float]]:
    options, positive = fit.task.options, fit.task.target.positive
    profits = (options.gain or 0) * (fit.evaluation.y_true == positive) - (options.cost or 0)
    chosen = fit.evaluation.predictions["model"].expected[:, positive] > break_even
    return [
        ("Those that the model picks", int(chosen.sum()), float(profits[chosen].sum())),
        ("Everyone", len(profits), float(profits.sum())),
        ("No one", 0, 0.0),
    ]


def contact_sections(fit: PredictionFit) -> list[Section]:
    if (break_even := fit.predictor.decision.break_even) is None:
        return []
    text = f"{contact_sentence(fit)} The rows say who in their column “contact”."
    note = "This takes a success to need the contact. Those who would have come anyway lower the true profit."
    headings = [("Contact", str), ("Rows", "{:,}".format), ("Profit", figure)]
    table = report_table("contact", "Profit on the test rows", headings, _policies(fit, break_even), note=note)
    return [Section("contact", "Whom to contact", [Text(text), table])]
