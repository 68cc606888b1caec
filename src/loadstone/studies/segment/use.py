"""The parts of a report on using the segments: what drives them, rules, value, odd rows and who moved."""

import numpy as np

from loadstone.base.formatting import percent
from loadstone.base.words import listing
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.model import Block, Chart, Check, ReportTable, Section, Text, judged, report_table
from loadstone.numerics.groups.stability import contingency_table
from loadstone.numerics.summaries import group_means
from loadstone.prepare.variables import Variable
from loadstone.studies.common.reduction import Reduction
from loadstone.studies.segment.describe import Segmentation
from loadstone.studies.segment.numbering import Earlier
from loadstone.studies.segment.rules import RULE_ROWS, Rule, best_single_column

DRIVES, NOISE = 0.25, 0.05  # shares of a column's variance that lie between the segments
_ONE_COLUMN, _DROWNED = 0.9, 0.001
_MOST_DIRECTIONS = 20
_MOST_BARS, _DRIVER_ROWS = 30, 50_000


def drivers(found: Segmentation) -> list[tuple[Variable, float]]:
    """Each analysed column with the share of its variance that lies between segments, the highest first."""
    matrix, labels, weights = (
        found.matrix[:_DRIVER_ROWS],
        found.labels[:_DRIVER_ROWS],
        found.prepared.records.head(_DRIVER_ROWS).weights,
    )
    centred = matrix - np.average(matrix, axis=0, weights=weights)
    masses = np.bincount(labels, weights, found.k)
    between = masses @ group_means(centred, labels, found.k, weights) ** 2 / masses.sum()
    total, places = np.average(centred**2, axis=0, weights=weights), found.recipe.places()
    shares = [
        (v, float(between[places[v.name]].sum() / (total[places[v.name]].sum() or 1))) for v in found.prepared.variables
    ]
    return sorted(shares, key=lambda pair: (-round(pair[1], 9), pair[0].name))


def _drowned(found: Segmentation) -> list[str]:
    """Columns that had no say, only because others are in larger units."""
    variances = found.matrix[:_DRIVER_ROWS].var(axis=0)
    own = {step.variable.name: variances[place] for place, step in enumerate(found.recipe.numbers) if not step.is_flag}
    return [name for name, variance in own.items() if variance < _DROWNED * max(own.values())]


def driver_blocks(found: Segmentation, ranked: list[tuple[Variable, float]]) -> list[Block]:
    drowned = _drowned(found)
    idle = [variable.name for variable, share in ranked if share < NOISE and variable.name not in drowned]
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
        (
            v.name,
            share,
            "Too small in scale to count"
            if v.name in drowned
            else "Drives them"
            if share >= DRIVES
            else "Only adds noise"
            if share < NOISE
            else "Contributes",
        )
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


def column_checks(found: Segmentation, ranked: list[tuple[Variable, float]], space: Reduction) -> list[Check]:
    """`space` holds the components of what was clustered."""
    checks = []
    variable, share = best_single_column([v for v, _ in ranked], found.prepared.records, found.labels, found.k)
    if len(ranked) > 1 and share >= max(_ONE_COLUMN, (1 + found.profiles.shares.max()) / 2):
        text = f"{variable.name!r} alone gives the segments for {percent(share)} of the rows."
        if ranked[1][1] < DRIVES:
            checks.append(
                Check(
                    "one_column", "warning", text, "The other columns add little. Exclude it to see what else there is."
                )
            )
        else:
            checks.append(Check("one_column", "note", text, "It can stand in for the model."))
    directions = sum(space.shares) ** 2 / (np.sum(np.square(space.shares)) or 1)
    if directions > _MOST_DIRECTIONS:
        text = (
            f"The columns vary in about {directions:.0f} unrelated directions, so all rows are nearly equally far "
            "apart and distances mean little."
        )
        checks.append(
            Check(
                "many_columns",
                "warning",
                text,
                "Choose the columns that matter with --columns, or use --pca with a small count.",
            )
        )
    if drowned := _drowned(found):
        text = f"{listing(drowned)} had almost no say, since other columns are in much larger units."
        checks.append(Check("drowned_columns", "warning", text, "Leave out --scale."))
    if idle := [v.name for v, share in ranked if share < NOISE and v.name not in drowned]:
        checks.append(
            Check(
                "noise_columns",
                "note",
                f"The segments hardly differ in {listing(idle)}.",
                "To keep them in view without their adding noise, use --describe.",
            )
        )
    return checks


def patchy_column_checks(found: Segmentation, names: list[str]) -> list[Check]:
    """For the columns that value or order the segments."""
    checks = []
    for name in dict.fromkeys(names):
        blank = found.profiles.gaps[name] / found.profiles.sizes
        if blank.max() > 0.2:
            text = f"{name!r} is blank for {percent(blank.max())} of segment {blank.argmax() + 1}."
            checks.append(
                Check("patchy_value", "warning", text, "Totals and order that rest on it may be wrong. Fill it in.")
            )
    return checks


def rules_table(found: Segmentation, rules: list[Rule]) -> ReportTable:
    rows = ((i + 1, rule.text, rule.catches, rule.right, rule.agreement) for i, rule in enumerate(rules))
    headings = [
        ("Segment", str),
        ("Rule", str),
        ("Catches", percent),
        ("Is right", percent),
        ("Agrees with the model", percent),
    ]
    note = (
        "Catches: the share of the segment that meets the rule. Is right: the share of those meeting it that are in "
        "the segment. A blank meets no condition."
    )
    note += f" From a random sample of {RULE_ROWS:,} rows." * (len(found.labels) > RULE_ROWS)
    return report_table("rules", "Rules to apply by hand", headings, rows, note=note)


def value_totals(found: Segmentation, variable: Variable) -> Array:
    return found.profiles.totals[variable.name]


def value_blocks(found: Segmentation, variable: Variable) -> list[Block]:
    counted, totals = value_totals(found, variable)
    shares = totals / (totals.sum() if totals.min() >= 0 < totals.max() else np.nan)  # a loss has no share
    rows = zip(
        range(1, found.k + 1),
        found.names,
        found.profiles.shares,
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


def unusual_section(found: Segmentation) -> Section:
    flagged, listed = found.totals.n_unusual, found.totals.most_unusual
    if not flagged:
        return Section(
            "unusual", "Unusual rows", [Text("None: every row lies within reach of what is typical for its segment.")]
        )
    rows = listed.select("name", "segment", "reason").rows()
    text = (
        f"Rows that stand out from their own segment: {flagged:,} "
        f"({percent(flagged / found.prepared.n_rows)}). They may be typing "
        "errors, fraud or just rare. Each keeps its segment, and is marked in the unusual column of the rows."
    )
    title = "The most unusual" if len(listed) < flagged else "The unusual rows"
    return Section(
        "unusual",
        "Unusual rows",
        [Text(text), report_table("unusual", title, [("Row", str), ("Segment", str), ("Why", str)], rows)],
    )


def moves(found: Segmentation, earlier: Earlier, continued: dict[int, int]) -> tuple[Section, Check]:
    shared = contingency_table(earlier.labels, found.labels, (len(earlier.names), found.k))
    stayed = sum(int(shared[old, new]) for new, old in continued.items())
    headings = [
        ("Earlier segment", str),
        ("Share then", percent),
        *((f"Now {i + 1}", "{:,}".format) for i in range(found.k)),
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
        f"{percent(stayed / len(found.labels))} of the rows keep their segment, and "
        f"{len(found.labels) - stayed:,} move."
    )
    changed = [
        new + 1
        for new, old in sorted(continued.items())
        if shared[old, new] < 0.6 * max(shared[old].sum(), shared[:, new].sum())
    ]
    changed = sorted([*changed, *(new + 1 for new in range(found.k) if new not in continued)])
    about = (
        f"Many members have changed in segment{'s' * (len(changed) > 1)} {listing(changed)}."
        if changed
        else "Each segment has kept most of its members."
    )
    check = judged("segments_changed", not changed, about, "Read the cards to see whether the names still fit.")
    return Section("moves", "Who moved", [Text(text), table]), check
