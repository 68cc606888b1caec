"""Tables of discriminant validity, for exploratory and confirmatory reports alike."""

from collections.abc import Sequence

import numpy as np

from loadstone.base.formatting import fixed, ratio
from loadstone.blocks.rows import Array
from loadstone.findings.model import ReportTable, report_table
from loadstone.numerics.summaries import Summary


def lower_triangle_table(
    key: str,
    title: str,
    matrix: Array,
    *,
    codes: Sequence[str],
    diagonal: Sequence[float | None],
    note: str,
    folded: bool = False,
) -> ReportTable:
    """The lower triangle of a matrix of factors by factors, with other figures in bold on the diagonal."""
    rows = ([code, *matrix[f, :f], diagonal[f], *[None] * (len(codes) - f - 1)] for f, code in enumerate(codes))
    headings = [("Factor", str), *((code, ratio) for code in codes)]
    return report_table(
        key, title, headings, rows, note=note, folded=folded, stressed=[(f, f + 1) for f in range(len(codes))]
    )


def constructs_table(
    names: Sequence[str], scores: Sequence[Summary], reliabilities: Array, correlations: Array, kind: str
) -> ReportTable:
    """The table that journals ask for. `reliabilities` has each construct's composite reliability and AVE."""
    k = len(names)
    rows = (
        [
            f"{f + 1}. {name}",
            score.mean,
            np.sqrt(score.squares / score.weight * score.count / (score.count - 1)) if score.count > 1 else np.nan,
            composite,
            ave,
            *correlations[f, :f],
            ave**0.5,
        ]
        + [None] * (k - f - 1)
        for f, (name, score, (composite, ave)) in enumerate(zip(names, scores, reliabilities, strict=True))
    )
    headings = [("Construct", str), ("Mean", fixed), ("SD", fixed), ("CR", ratio), ("AVE", ratio)]
    note = (
        "Means and SDs are of each scale's mean item, after reversing, and in z-scores unless its items share a "
        "rating scale. CR is composite reliability, and AVE the average variance extracted. Correlations are of the "
        f"{kind}, with the root of AVE in bold on the diagonal."
    )
    headings += [(str(f + 1), ratio) for f in range(k)]
    title = "Means, standard deviations, reliability and correlations"
    return report_table("constructs", title, headings, rows, note=note, stressed=[(f, f + 5) for f in range(k)])


def htmt_table(ratios: Array, codes: Sequence[str]) -> ReportTable:
    title = "Heterotrait-monotrait ratios (HTMT)"
    note = "Under .85 suggests that two scales measure different things."
    return lower_triangle_table("htmt", title, ratios, codes=codes, diagonal=[None] * len(codes), note=note)
