"""The part of the report on whether the scales mean the same in every group, and then how the groups differ."""

from typing import NamedTuple

from loadstone.base.formatting import fine_ratio, fixed, p_value, ratio
from loadstone.base.words import listing
from loadstone.findings import charts
from loadstone.findings.charts import INK, Spec, category, chart, data, number
from loadstone.findings.model import Block, Chart, Section, Text, report_table
from loadstone.numerics.confirmatory.invariance import ALPHA, CFI_DROP, LARGE_DIFFERENCE, latent_means
from loadstone.studies.confirm.invariance import LEAST_CFI, GroupComparison

INVARIANCE_RULE = (
    f"A step fails if its change in chi-square is significant (p < {ratio(ALPHA)}) and either CFI falls by more "
    f"than {ratio(CFI_DROP)} (Cheung and Rensvold's rule) or one item differs, significantly, by about "
    f"{ratio(LARGE_DIFFERENCE)} standard deviations or more."
)


class _LatentMean(NamedTuple):
    factor: str
    group: str
    mean: float
    low: float
    high: float


def _freed_text(comparison: GroupComparison) -> str:
    freed = {"loading": comparison.freed_loadings, "intercept": comparison.freed_intercepts}
    return listing(
        f"the {kind}{'s' if len(items) > 1 else ''} of {listing(items, most=20)}"
        for kind, items in freed.items()
        if items
    )


def invariance_verdict(comparison: GroupComparison) -> str:
    """The level of invariance, and which comparisons it allows."""
    column, level = comparison.groups.column, comparison.level
    if level == "scalar":
        return f"The scales mean the same in every {column} (scalar invariance), so their means can be compared."
    if level == "partial":
        return (
            f"The scales mean the same in every {column}, apart from {_freed_text(comparison)} (partial invariance). "
            "With that allowed for, their means can be compared."
        )
    if level == "metric":
        return (
            f"Loadings are equal across {column}, but too many intercepts are not (metric invariance only). "
            "Compare relationships, and not means."
        )
    if level == "configural":
        return (
            f"The same items go together in every {column}, but too many loadings differ (configural invariance "
            "only). Neither means nor relationships can be compared."
        )
    cfi = comparison.invariance.fits["configural"].indices["cfi"]
    return (
        f"The model fits poorly even when each {column} has its own values (CFI {fine_ratio(cfi)}, "
        f"under {ratio(LEAST_CFI)}), so invariance is not established and means are not shown."
    )


def _means_chart(rows: list[_LatentMean], n_groups: int) -> Spec:
    factors, groups, means, lows, highs = zip(*rows, strict=True)
    labels = charts.distinct_labels(f"{factor}: {group}" for factor, group in zip(factors, groups, strict=True))
    shades = (charts.colour(i // n_groups) for i in range(len(rows)))
    x = number("mean", "Standard deviations from the reference group", axis={"tickCount": 7})
    y = category("label", sort=None, axis={"ticks": False, "domain": False, "labelColor": INK, "labelLimit": 220})
    layers = [
        {"mark": {"type": "rule", "strokeWidth": 2}, "encoding": {"x": x | {"field": "low"}, "x2": {"field": "high"}}},
        {"mark": {"type": "circle", "size": 80, "opacity": 1}, "encoding": {"x": x}},
    ]
    points = {
        "data": data(label=labels, mean=means, low=lows, high=highs, shade=shades),
        "encoding": {"y": y, "color": category("shade", scale=None)},
        "layer": layers,
    }
    return chart(
        24 * len(rows),
        layer=[
            {
                "data": data(mean=[0]),
                "mark": {"type": "rule", "strokeDash": [4, 4], "color": INK},
                "encoding": {"x": x},
            },
            points,
        ],
    )


def _means_blocks(comparison: GroupComparison) -> list[Block]:
    (means, errors), names = latent_means(comparison.invariance.final), comparison.groups.names
    factors = comparison.invariance.final.model.layout.structure.factors
    rows = [
        _LatentMean(
            factor,
            name,
            float(means[g, f]),
            float(means[g, f] - 1.96 * errors[g, f]),
            float(means[g, f] + 1.96 * errors[g, f]),
        )
        for f, factor in enumerate(factors)
        for g, name in enumerate(names)
    ]
    caption = (
        f"With 95% intervals, in standard deviations of {names[0]}. A line that misses 0 is a real difference "
        f"from {names[0]}."
    )
    headings = [("Factor", str), ("Group", str), ("Mean", fixed), ("Lower", fixed), ("Upper", fixed)]
    return [
        Chart("latent_means", "Latent means", caption, _means_chart(rows, len(names))),
        report_table("latent_means", "Latent means, as figures", headings, rows, folded=True),
    ]


def invariance_section(comparison: GroupComparison) -> Section:
    invariance, rows = comparison.invariance, []
    for name, fitted in invariance.fits.items():
        step = invariance.steps.get(name)
        changes = (
            (step.chi_square, step.df, p_value(step.p).removeprefix("p ").removeprefix("= "), step.cfi)
            if step
            else (None,) * 4
        )
        holds = step.holds if step else comparison.level != "none"
        rows.append(
            (
                name.capitalize(),
                *(fitted.indices[key] for key in ("chi_square", "df", "cfi", "tli", "rmsea", "srmr")),
                *changes,
                "Holds" if holds else "Fails",
            )
        )
    headings = [
        ("Model", str),
        ("χ²", lambda value: fixed(value, 1)),
        ("df", str),
        *((name, fine_ratio) for name in ("CFI", "TLI", "RMSEA", "SRMR")),
    ]
    headings += [("Δχ²", lambda value: fixed(value, 1)), ("Δdf", str), ("p", str), ("ΔCFI", fine_ratio), ("Step", str)]
    note = "Configural: the same structure. Metric: equal loadings. Scalar: equal intercepts too. " + INVARIANCE_RULE
    if "partial" in invariance.fits:
        note += (
            f" The partial model frees {_freed_text(comparison)}, one at a time, and is compared with the metric model "
            "that frees the same loadings."
        )
    sizes = listing(
        (f"{name} ({size:,})" for name, size in zip(comparison.groups.names, comparison.groups.sizes, strict=True)),
        most=20,
    )
    blocks: list[Block] = [
        Text(f"{invariance_verdict(comparison)} The groups are {sizes}."),
        report_table("invariance", "Tests of invariance", headings, rows, note=note),
    ]
    return Section(
        "invariance", "Across groups", blocks + (_means_blocks(comparison) if comparison.can_compare_means else [])
    )
