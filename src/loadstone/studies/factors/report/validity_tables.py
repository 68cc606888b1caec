"""Tables of discriminant validity, for exploratory and confirmatory reports alike."""

from collections.abc import Sequence

from loadstone.base.formatting import ratio
from loadstone.blocks.rows import Array
from loadstone.findings.model import ReportTable, report_table


def lower_triangle_table(
    key: str, title: str, matrix: Array, *, codes: Sequence[str], diagonal: Sequence[float | None], note: str
) -> ReportTable:
    """The lower triangle of a matrix of factors by factors, with other figures in bold on the diagonal."""
    rows = ([code, *matrix[f, :f], diagonal[f], *[None] * (len(codes) - f - 1)] for f, code in enumerate(codes))
    headings = [("Factor", str), *((code, ratio) for code in codes)]
    return report_table(key, title, headings, rows, note=note, stressed=[(f, f + 1) for f in range(len(codes))])


def htmt_table(ratios: Array, codes: Sequence[str]) -> ReportTable:
    title = "Heterotrait-monotrait ratios (HTMT)"
    note = "Under .85 suggests that two scales measure different things."
    return lower_triangle_table("htmt", title, ratios, codes=codes, diagonal=[None] * len(codes), note=note)
