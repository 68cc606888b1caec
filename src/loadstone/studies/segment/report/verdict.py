"""The plain statement that opens the report, and the evidence for it."""

from loadstone.base.formatting import fixed, percent, ratio
from loadstone.base.words import count
from loadstone.blocks.rows import Array
from loadstone.findings.model import Block, Chart, Section, Text, report_table
from loadstone.numerics.groups.natural import FEWEST_ROWS
from loadstone.numerics.groups.stability import HIGH, STABLE, UNTRUSTWORTHY
from loadstone.studies.segment.report.trust_charts import gap_histogram
from loadstone.studies.segment.row_scores import ScoreTotals
from loadstone.studies.segment.selection import RESAMPLES, KChoice
from loadstone.studies.segment.verdict import TESTED_ROWS, GroupTest, Verdict

_FEW_ROWS = 500


def stability_word(jaccard: float) -> str:
    bands = ((HIGH, "high"), (STABLE, "stable"), (UNTRUSTWORTHY, "doubtful"))
    return next((word for floor, word in bands if round(jaccard, 2) >= floor), "not to be trusted")


def headline(verdict: Verdict) -> str:
    k, test = len(verdict.stability), verdict.test
    if verdict.kind == "distinct":
        return f"There are {test.count} distinct groups" + ("" if k == test.count else f", shown here as {k} segments")
    if verdict.kind == "reproducible":
        opening = "There is no clear gap" if test.groups else "No gap can be tested for"
        return f"{opening}, but this cut into {k} segments is reproducible and useful"
    return f"This cut into {k} segments is arbitrary"


def meaning(verdict: Verdict) -> str:
    if verdict.kind == "distinct":
        text = "Few rows lie between them, so the groups are in the data and not a product of the method."
        if verdict.n_rows < _FEW_ROWS:
            text += " With so few rows, groups that lie close together count as one."
        return text
    if verdict.test.groups:
        tested = "The rows form one continuous cloud"
    else:
        tested = f"The test for natural groups needs number columns and {FEWEST_ROWS} rows"
    if verdict.kind == "reproducible":
        return (
            f"{tested}. Other samples give much the same segments, so they are a sound way to divide it, like "
            "sizes of clothing."
        )
    return f"{tested}, and another sample could well give other segments. Use them only as a convenience."


def _gap_blocks(test: GroupTest, n_rows: int) -> list[Block]:
    groups = test.groups
    if groups is None:
        lack = (
            f"at least {FEWEST_ROWS} rows" if test.columns else "number columns, since categories form lumps by nature"
        )
        return [Text(f"The test for distinct groups needs {lack}. So it was not run, and only stability is judged.")]
    basis = f"the {count(len(test.columns), 'number column')}"
    if n_rows > TESTED_ROWS:
        basis += f" of a random sample of {TESTED_ROWS:,} rows"
    text = (
        f"Any method returns segments, even from noise. So we searched {basis} for thin stretches between "
        "crowded ones. "
    )
    if groups.count > 1:
        text += f"They part the rows into {groups.count} groups"
        text += "." if groups.column is None else f", in the column {test.columns[groups.column]!r} alone."
    else:
        text += (
            "None is both deep and certain enough to part the rows."
            if len(groups.positions)
            else "One cloud describes the rows as well as several would."
        )
    if not len(groups.positions):
        return [Text(text)]
    caption = (
        "The rows on either side, along the line that best tells them apart. At its thinnest, the middle holds "
        f"{percent(groups.depth)} as many rows as the lower peak; a gap must be clearly under 60%."
    )
    title = "The clearest gap" if groups.count > 1 else "The nearest thing to a gap"
    return [Text(text), Chart("gap", title, caption, gap_histogram(groups.positions))]


def verdict_section(verdict: Verdict, choice: KChoice, names: list[str], sizes: Array, totals: ScoreTotals) -> Section:
    rows = (
        (
            i + 1,
            name,
            jaccard,
            stability_word(jaccard).capitalize(),
            totals.firmness[i] / sizes[i],
            totals.on_a_border[i] / sizes[i],
        )
        for i, (name, jaccard) in enumerate(zip(names, verdict.stability, strict=True))
    )
    headings = [
        ("Segment", str),
        ("Name", str),
        ("Stability", ratio),
        ("Reading", str),
        ("Mean firmness", fixed),
        ("Rows on a border", percent),
    ]
    sample = f" of a random sample of {choice.n_resampled:,} rows" if choice.n_resampled < verdict.n_rows else ""
    note = (
        f"Stability is the mean overlap (Jaccard) with the closest segment in {RESAMPLES} resamples{sample}: .85 "
        "is high, .75 stable, "
        "and under .60 not to be trusted. A row's firmness runs from 0, on a border, to 1, at its segment's centre."
    )
    table = report_table("stability", "Does each segment come back?", headings, rows, note=note)
    return Section("verdict", "Are they real?", [*_gap_blocks(verdict.test, verdict.n_rows), table])
