"""`segment`, from a table to its findings."""

import numpy as np
import polars as pl

from loadstone.base.formatting import percent, ratio
from loadstone.base.words import count, listing
from loadstone.findings.model import CheckList, Findings, Section, Text
from loadstone.numerics.groups.stability import contingency_table
from loadstone.studies.common.data_report import data_checks, data_section, recipe_sentences
from loadstone.studies.outcome import Outcome
from loadstone.studies.segment import evidence, use
from loadstone.studies.segment.describe import cards_section, differences_section, map_section
from loadstone.studies.segment.fit import Fit, fit
from loadstone.studies.segment.groundwork import weighing_of
from loadstone.studies.segment.meanings import idea_to_test
from loadstone.studies.segment.methods import KMeansMethod, MedoidMethod, TreeMethod
from loadstone.studies.segment.model import SegmentModel
from loadstone.studies.segment.rules import Rule, rules_for
from loadstone.studies.segment.spec import SegmentOptions
from loadstone.studies.segment.verdict import stability_word, verdict_section
from loadstone.tables.table import Table

Model = SegmentModel


def run(table: Table, options: SegmentOptions) -> Outcome:
    fitted = fit(table, options)
    previous = [pl.Series("previous_segment", fitted.earlier.labels + 1)] if fitted.earlier else []
    return Outcome(_findings(fitted), fitted.found.results(*previous), fitted.model)


def _card_lines(fitted: Fit, rules: list[Rule]) -> list[list[Text]]:
    found, cards = fitted.found, []
    totals = use.value_totals(found, fitted.value)[1] if fitted.value else np.zeros(found.k)
    for i, (rule, jaccard) in enumerate(zip(rules, fitted.verdict.stability, strict=True)):
        lines = [Text(f"{ratio(jaccard)}, {stability_word(jaccard)}.", "Stability")]
        if fitted.value and totals.min() >= 0 < totals.max():
            lines.append(
                Text(
                    f"{percent(found.profiles.shares[i])} of the rows bring {percent(totals[i] / totals.sum())} "
                    f"of {fitted.value.label}.",
                    "Value",
                )
            )
        lines.append(
            Text(
                f"{rule.text} (catches {percent(rule.catches)} of them; right {percent(rule.right)} of the time).",
                "Rule",
            )
        )
        if idea := idea_to_test([(feature.variable, float(feature.effects[i])) for feature in found.profiles.features]):
            lines.append(Text(idea, "Idea to test"))
        cards.append(lines)
    return cards


def _how(fitted: Fit) -> str:
    method, seed = fitted.method, fitted.options.seed
    if isinstance(method, TreeMethod):
        return f"by {method.linkage.replace('ward', 'Ward')} linkage with Euclidean distance, exactly and on all rows."
    if isinstance(method, MedoidMethod):
        metric = {"cosine": "cosine", "manhattan": "Manhattan"}.get(fitted.options.metric or "", "Gower")
        sampled = (
            " There are too many rows to compare every pair, so medoids were sought in random samples of "
            f"{method.sample_size:,} and refined on all rows."
        )
        return (
            f"by k-medoids with {metric} distance (seed {seed}).{sampled * bool(method.sample_size)} Each medoid "
            "is a real row, so the "
            "model holds the prepared values of those few rows."
        )
    assert isinstance(method, KMeansMethod)
    start = (
        "started from the groups that the test found"
        if fitted.found.k in method.guides
        else (
            "keeping the best of many runs, with k-means++ starts, swaps of one centre at a time and "
            "Hartigan's transfers"
        )
    )
    return f"by k-means with Euclidean distance, {start} (seed {seed})."


def _methods(fitted: Fit) -> str:
    found, choice, reduction = fitted.found, fitted.choice, fitted.model.reduction
    basis = count(len(found.prepared.variables), "column")
    if reduction:
        basis = (
            f"{count(len(reduction.shares), 'principal component')} ({percent(sum(reduction.shares))} of the "
            f"variance) of {basis}"
        )
    sample = f" on a random sample of {choice.n_rows:,} rows" * (choice.n_rows < len(found.labels))
    return (
        f"{count(found.prepared.n_rows, 'row')} were clustered on {basis}, prepared as described above, "
        f"{_how(fitted)} K from 2 to "
        f"{max(choice.candidates)} was compared{sample}. The test for groups fits normal mixtures to the number "
        "columns, and joins "
        "components that have no valley in density between them. Unless given, the names are generated from the "
        "columns on which "
        "each segment differs most from all rows."
    )


def _findings(fitted: Fit) -> Findings:
    found, choice, verdict, method = fitted.found, fitted.choice, fitted.verdict, fitted.method
    prepared, ranked = found.prepared, use.drivers(found)
    candidate, sampled = choice.candidates[found.k], found.labels[: choice.n_rows]
    is_unchanged = np.count_nonzero(contingency_table(candidate.labels, sampled, (found.k, found.k))) == found.k
    widths = candidate.widths if is_unchanged else method.silhouettes([sampled])[0]
    silhouette = float(np.average(widths, weights=method.sample.each_weight()))
    inertia, explained = fitted.scatter.within, fitted.scatter.explained
    rules = rules_for([variable for variable, _ in ranked], prepared.records, found.labels, found.k)
    moves = use.moves(found, fitted.earlier, fitted.continued) if fitted.earlier else None
    checks = [
        *verdict.checks(),
        *(moves[1:] if moves else ()),
        *use.patchy_column_checks(
            found, prepared.table.require(filter(None, [fitted.options.value, fitted.options.order_by]), "value")
        ),
        *evidence.segment_checks(fitted),
        *use.column_checks(found, ranked, fitted.space),
        *data_checks(prepared),
    ]
    largest = int(found.profiles.shares.argmax())
    telling = listing(dict.fromkeys(feature.variable.label for feature in found.telling_features(3)))
    lead = (
        f"The largest segment, “{found.names[largest]}”, holds {percent(found.profiles.shares[largest])} of the "
        f"rows. The segments differ most in {telling}."
    )
    formed = [evidence.tree_section(fitted, method)] if isinstance(method, TreeMethod) else []
    formed += [evidence.rounds_section(fitted)] if isinstance(method, KMeansMethod) else []
    return Findings(
        study="segment",
        title="Segment report",
        source=prepared.table.origin.name,
        headline=verdict.headline,
        lead=[f"{verdict.meaning} {lead}"],
        highlights=[
            (f"{prepared.n_rows:,}", "rows"),
            (percent(explained), "of the variation explained"),
            (ratio(verdict.stability.min()), "least stability"),
            (f"{found.totals.n_unusual:,}", "unusual rows"),
        ],
        summary=prepared.summary(
            checks,
            natural_groups=verdict.kind == "distinct",
            segments=found.k,
            verdict=verdict.kind,
            stability=verdict.stability.tolist(),
            runners_up=choice.runners_up,
            picks=choice.picks,
            method=fitted.options.method,
            inertia=inertia,
            silhouette=silhouette,
            variance_explained=explained,
            unusual_rows=found.totals.n_unusual,
        ),
        checks=checks,
        sections=[
            cards_section(found, _card_lines(fitted, rules)),
            *(moves[:1] if moves else ()),
            differences_section(found, use.driver_blocks(found, ranked)),
            map_section(found),
            verdict_section(verdict, choice, found.names, found.profiles.sizes, found.totals),
            Section(
                "use",
                "Using them",
                [*(use.value_blocks(found, fitted.value) if fitted.value else ()), use.rules_table(found, rules)],
            ),
            use.unusual_section(found),
            evidence.k_section(choice, found),
            evidence.fit_section(widths, silhouette, choice, found),
            *formed,
            Section("checks", "Checks", [CheckList()]),
            data_section(
                prepared,
                found.recipe,
                recipe_sentences(prepared, found.recipe, fitted.options, weighing_of(fitted.options)),
            ),
            Section("methods", "Methods", [Text(_methods(fitted))]),
        ],
        digest=[*found.digest(), evidence.why_this_k(choice)],
    )
