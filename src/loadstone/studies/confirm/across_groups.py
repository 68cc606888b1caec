"""The part of the report on whether the scales mean the same in every group, and then how the groups differ."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import fine_ratio, fixed, p_value, ratio
from loadstone.base.words import listing
from loadstone.findings import charts
from loadstone.findings.charts import INK, Spec, category, chart, data, number
from loadstone.findings.model import Block, Chart, Section, Text, judged, report_table
from loadstone.numerics.confirmatory.invariance import ALPHA, CFI_DROP, LARGE_DIFFERENCE, Invariance, latent_means
from loadstone.studies.common.surveys import RespondentGroups

LEAST_CFI = 0.9
RULE = (
    f"A step fails if its change in chi-square is significant (p < {ratio(ALPHA)}) and either CFI falls by more "
    f"than {ratio(CFI_DROP)} "
    f"(Cheung and Rensvold's rule) or one item differs, significantly, by about {ratio(LARGE_DIFFERENCE)} "
    "standard deviations or more."
)


@dataclass(frozen=True)
class Comparison:
    groups: RespondentGroups
    found: Invariance

    @property
    def freed(self) -> tuple[list[str], list[str]]:
        """The items whose loadings, and whose intercepts, were freed."""
        model = self.found.final.model
        items = model.layout.structure.items
        return [items[i] for i in model.constraints.freed_loadings], [
            items[i] for i in model.constraints.freed_intercepts
        ]

    @property
    def level(self) -> str:
        """The most that holds: none, configural, metric, partial or scalar."""
        base = self.found.fits["configural"].indices
        if base["cfi"] < LEAST_CFI and base["p"] < ALPHA:
            return "none"
        if self.found.is_reached:
            return "partial" if "partial" in self.found.fits else "scalar"
        return "metric" if self.found.steps["metric"].holds else "configural"

    @property
    def can_compare(self) -> bool:
        return self.level in ("partial", "scalar")

    @property
    def freed_text(self) -> str:
        loadings, intercepts = self.freed
        return listing(
            f"the {kind}{'s' * (len(items) > 1)} of {listing(items, most=20)}"
            for kind, items in (("loading", loadings), ("intercept", intercepts))
            if items
        )

    @property
    def verdict(self) -> str:
        column = self.groups.column
        return {
            "scalar": f"The scales mean the same in every {column} (scalar invariance), so their means can "
            "be compared.",
            "partial": f"The scales mean the same in every {column}, apart from {self.freed_text} (partial "
            "invariance). "
            "With that allowed for, their means can be compared.",
            "metric": f"Loadings are equal across {column}, but too many intercepts are not (metric invariance only). "
            "Compare relationships, and not means.",
            "configural": f"The same items go together in every {column}, but too many loadings differ "
            "(configural invariance "
            "only). Neither means nor relationships can be compared.",
            "none": (
                f"The model fits poorly even when each {column} has its own values (CFI "
                f"{fine_ratio(self.found.fits['configural'].indices['cfi'])}, "
                f"under {ratio(LEAST_CFI)}), so invariance is not established and means are not shown."
            ),
        }[self.level]

    def checks(self) -> list[Check]:
        advice = (
            "Improve the model first."
            if self.level == "none"
            else "Check the translation of the items, or compare fewer groups."
        )
        checks = [judged("not_invariant", self.can_compare, self.verdict, advice)]
        fit, items = self.found.final, self.found.final.model.layout.structure.items
        negative = [
            f"{items[i]} in {name}"
            for g, name in enumerate(self.groups.names)
            for i in np.flatnonzero(np.diag(fit.of_group(g).theta) <= 0)
        ]
        checks += [
            Check(
                "group_heywood",
                "warning",
                f"The residual variance is negative for {listing(negative)}.",
                "That group may be too small.",
            )
        ] * bool(negative)
        small = [
            f"{name} ({size})" for name, size in zip(self.groups.names, self.groups.sizes, strict=True) if size < 100
        ]
        return checks + [
            Check(
                "small_groups",
                "warning",
                f"There are under 100 rows in {listing(small)}.",
                "Real differences in items may go unseen.",
            )
        ] * bool(small)


def _means_chart(rows: list[tuple[str, str, float, float, float]], n_groups: int) -> Spec:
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


def _means_blocks(compared: Comparison) -> list[Block]:
    (means, errors), names = latent_means(compared.found.final), compared.groups.names
    factors = compared.found.final.model.layout.structure.factors
    rows = [
        (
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


def invariance_section(compared: Comparison) -> Section:
    found, rows = compared.found, []
    for name, fitted in found.fits.items():
        step = found.steps.get(name)
        changes = (
            (step.chi_square, step.df, p_value(step.p).removeprefix("p ").removeprefix("= "), step.cfi)
            if step
            else (None,) * 4
        )
        holds = step.holds if step else compared.level != "none"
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
    note = "Configural: the same structure. Metric: equal loadings. Scalar: equal intercepts too. " + RULE
    if "partial" in found.fits:
        note += (
            f" The partial model frees {compared.freed_text}, one at a time, and is compared with the metric model "
            "that frees the same loadings."
        )
    sizes = listing(
        (f"{name} ({size:,})" for name, size in zip(compared.groups.names, compared.groups.sizes, strict=True)), most=20
    )
    blocks: list[Block] = [
        Text(f"{compared.verdict} The groups are {sizes}."),
        report_table("invariance", "Tests of invariance", headings, rows, note=note),
    ]
    return Section("invariance", "Across groups", blocks + (_means_blocks(compared) if compared.can_compare else []))
