"""The parts of a report on using the segments: what drives them, rules, value, odd rows and who moved."""

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import percent
from loadstone.base.words import listing, plural
from loadstone.findings import charts
from loadstone.findings.model import Block, Chart, ReportTable, Section, Text, report_table
from loadstone.numerics.groups.stability import contingency_table
from loadstone.prepare.variables import Variable
from loadstone.studies.segment.check_types import SEGMENTS_CHANGED
from loadstone.studies.segment.drivers import DRIVES, negligible_columns
from loadstone.studies.segment.numbering import EarlierSegments
from loadstone.studies.segment.rules import RULE_ROWS, Rule
from loadstone.studies.segment.segmentation import Segmentation

_MOST_BARS = 30


def _role(share: float, is_noise: bool) -> str:
    if share >= DRIVES:
        return "Drives them"
    return "Only adds noise" if is_noise else "Contributes"


def driver_blocks(segments: Segmentation, ranked: list[tuple[Variable, float]], idle: list[str]) -> list[Block]:
    """`idle` names the columns on which the segments hardly differ."""
    negligible = negligible_columns(segments)
    caption = "The longer the bar, the more the segments differ on that column."
    caption += (
        f" {listing(idle)} only {'adds' if len(idle) == 1 else 'add'} noise." if idle else " Every column plays a part."
    )
    shown = ranked[:_MOST_BARS]
    spec = charts.bars(
        [v.name for v, _ in shown],
        [share for _, share in shown],
        "Share of its variance that lies between segments",
        "%",
    )
    rows = (
        (v.name, share, "Too small in scale to count" if v.name in negligible else _role(share, v.name in idle))
        for v, share in ranked
    )
    table = report_table(
        "drivers",
        "The part that each column plays",
        [("Column", str), ("Between segments", percent), ("Role", str)],
        rows,
        folded=True,
    )
    return [Chart("drivers", "Which columns drive the segments", caption, spec), table]


def placed_by(rules: list[Rule], segments: Segmentation) -> float:
    """The share of the rows that the rules put where the model does."""
    return float(np.average([rule.catches for rule in rules], weights=segments.profiles.sizes))


def rules_table(segments: Segmentation, rules: list[Rule]) -> ReportTable:
    rows = (
        (i + 1, rule.text, rule.catches, rule.right, rule.agreement)
        for i, rule in sorted(enumerate(rules), key=lambda pair: pair[1].step)
    )
    headings = [
        ("Segment", str),
        ("Rule", str),
        ("Catches", percent),
        ("Is right", percent),
        ("Agrees with the model", percent),
    ]
    note = (
        "Go down the list, and take the first rule that fits. A blank meets no condition. Together they place "
        f"{percent(placed_by(rules, segments))} as the model "
        "does. Catches: the share of the segment that the rule takes. Is right: the share of those that belong there. "
        "Agrees: the share of all rows that the rule and the model both put in the segment or both leave out."
    )
    if segments.prepared.n_rows > RULE_ROWS:
        note += f" From a random sample of {RULE_ROWS:,} rows."
    return report_table("rules", "Rules to apply by hand", headings, rows, note=note)


def value_blocks(segments: Segmentation, variable: Variable) -> list[Block]:
    counted, totals = segments.profiles.totals[variable.name]
    shares = totals / (totals.sum() if totals.min() >= 0 < totals.max() else np.nan)  # a loss has no share
    rows = zip(
        range(1, segments.k + 1),
        segments.names,
        segments.profiles.shares,
        shares,
        totals,
        totals / np.where(counted > 0, counted, np.nan),
        strict=True,
    )
    headings = [
        ("Segment", str),
        ("Name", str),
        ("Share of rows", percent),
        ("Share of value", percent),
        ("Total", variable.show),
        ("Per row", variable.show),
    ]
    note = f"Value is {variable.name!r} as it came: nothing is capped, and gaps count as nothing."
    return [report_table("value", f"Share of rows beside share of {variable.label}", headings, rows, note=note)]


def unusual_section(segments: Segmentation) -> Section:
    flagged, listed = segments.totals.n_unusual, segments.totals.most_unusual
    if not flagged:
        return Section(
            "unusual", "Unusual rows", [Text("None: every row lies within reach of what is typical for its segment.")]
        )
    rows = listed.select("name", "segment", "reason").rows()
    text = (
        f"Rows that stand out from their own segment: {flagged:,} "
        f"({percent(flagged / segments.prepared.n_rows)}). They may be typing "
        "errors, fraud or just rare. Each keeps its segment, and is marked in the unusual column of the rows."
    )
    title = "The most unusual" if len(listed) < flagged else "The unusual rows"
    return Section(
        "unusual",
        "Unusual rows",
        [Text(text), report_table("unusual", title, [("Row", str), ("Segment", str), ("Why", str)], rows)],
    )


def moves_section(segments: Segmentation, earlier: EarlierSegments, continued: dict[int, int]) -> tuple[Section, Check]:
    shared = contingency_table(earlier.labels, segments.scores.whole.labels, (len(earlier.names), segments.k))
    stayed = sum(int(shared[old, new]) for new, old in continued.items())
    headings = [
        ("Earlier segment", str),
        ("Share then", percent),
        *((f"Now {i + 1}", "{:,}".format) for i in range(segments.k)),
    ]
    rows = ([f"{old + 1}  {name}", earlier.shares[old], *shared[old]] for old, name in enumerate(earlier.names))
    note = (
        "Where the earlier model would put each of these rows, against where the refit puts it. The rows have both, "
        "as previous_segment and segment."
    )
    table = report_table(
        "moves",
        "From the earlier model to this one",
        headings,
        rows,
        note=note,
        stressed=[(old, new + 2) for new, old in continued.items()],
    )
    text = (
        f"{percent(stayed / segments.prepared.n_rows)} of the rows keep their segment, and "
        f"{segments.prepared.n_rows - stayed:,} move."
    )
    changed = [
        new + 1
        for new, old in sorted(continued.items())
        if shared[old, new] < 0.6 * max(shared[old].sum(), shared[:, new].sum())
    ]
    changed = sorted([*changed, *(new + 1 for new in range(segments.k) if new not in continued)])
    about = (
        f"Many members have changed in {plural(len(changed), 'segment')} {listing(changed)}."
        if changed
        else "Each segment has kept most of its members."
    )
    check = SEGMENTS_CHANGED.judge(not changed, about)
    return Section("moves", "Who moved", [Text(text), table]), check
