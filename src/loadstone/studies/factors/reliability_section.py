"""The part of the report that treats each factor as a scale."""

import numpy as np

from loadstone.base.formatting import ratio
from loadstone.base.words import listing
from loadstone.findings.model import Block, ReportTable, Section, report_table
from loadstone.numerics.correlations.validity import to_correlations
from loadstone.numerics.factors.reliability import htmt
from loadstone.studies.factors.analysis import Analysis
from loadstone.studies.factors.solution_sections import item_table


def htmt_matrix(found: Analysis) -> np.ndarray:
    return htmt(to_correlations(found.source.covariance), [scale.items for scale in found.scales])


def triangle(
    codes: list[str], key: str, title: str, matrix: np.ndarray, diagonal: list[float | None], note: str
) -> ReportTable:
    rows = ([code, *matrix[f, :f], diagonal[f], *[None] * (len(codes) - f - 1)] for f, code in enumerate(codes))
    headings = [("Factor", str), *((code, ratio) for code in codes)]
    return report_table(key, title, headings, rows, note=note, stressed=[(f, f + 1) for f in range(len(codes))])


def _scale_correlations(found: Analysis) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # a factor may have no items
        return to_correlations(found.keys.T @ found.source.covariance @ found.keys)


def reliability_section(found: Analysis) -> Section:
    names, scales = found.source.names, []
    for scale, determinacy in zip(found.scales, found.determinacy, strict=True):
        r = scale.reliability
        figures = (r.alpha, r.omega, r.composite_reliability, r.ave) if r else (None,) * 4
        reversed_items = listing(sorted(names[i] for i in scale.items[scale.signs < 0]), most=20)
        scales.append((scale.code, scale.name, len(scale.items), *figures, determinacy, reversed_items))
    figures_named = ((name, ratio) for name in ("Alpha", "Omega", "Composite reliability", "AVE", "Determinacy"))
    note = (
        "Each item counts towards the factor that it loads on most, reversed where it loads negatively. "
        "Alpha, omega and "
        "composite reliability should reach .70, and the average variance extracted (AVE) .50; they come from Pearson "
        "correlations and a one-factor model of each scale. Determinacy is a score's correlation with its factor."
    )
    headings = [("Factor", str), ("Name", str), ("Items", str), *figures_named, ("Reversed", str)]
    blocks: list[Block] = [report_table("reliability", "The scales", headings, scales, note=note)]
    if found.k > 1:
        is_oblique = found.solution.rotation.is_oblique
        roots = [scale.reliability.ave**0.5 if scale.reliability else None for scale in found.scales]
        matrix, kind = (
            (found.solution.factors.phi, "factors") if is_oblique else (_scale_correlations(found), "scale means")
        )
        note = (
            f"Correlations of the {kind}. Each bold root of AVE should exceed the others in its row and column "
            "(Fornell and Larcker)."
        )
        blocks.append(
            triangle(
                [scale.code for scale in found.scales],
                "discriminant_validity",
                "Correlations, with the root of AVE on the diagonal",
                matrix,
                roots,
                note,
            )
        )
        note = "Under .85 suggests that two scales measure different things."
        blocks.append(
            triangle(
                [scale.code for scale in found.scales],
                "htmt",
                "Heterotrait-monotrait ratios (HTMT)",
                htmt_matrix(found),
                [None] * found.k,
                note,
            )
        )
    items = (
        (scale.code, names[i], rest, dropped)
        for scale in found.scales
        if (r := scale.reliability)
        for i, rest, dropped in zip(scale.items, r.item_rest_correlation, r.alpha_if_dropped, strict=True)
    )
    headings = [("Factor", str), ("Item", str), ("Correlation with the rest", ratio), ("Alpha if dropped", ratio)]
    blocks.append(report_table("alpha_if_dropped", "Alpha if an item is dropped", headings, items, folded=True))
    note = "A score is the sum of the standardised answers times these weights."
    blocks.append(item_table(found, "score_weights", "Score weights", found.weights, {}, note=note))
    return Section("reliability", "Reliability", blocks)
