"""`factors`, from a table to its findings."""

from typing import Any

import numpy as np
import polars as pl

from loadstone.base.checks import Check
from loadstone.base.formatting import percent, ratio
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.words import count, listing, printable
from loadstone.blocks.blas import one_blas_thread
from loadstone.findings.model import Bullets, CheckList, Findings, Section, Text
from loadstone.numerics.confirmatory.syntax import write_model
from loadstone.numerics.factors.groups import group_congruence
from loadstone.prepare.batch import FlaggedRows
from loadstone.studies.common.data_report import data_section
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.common.summary import prepared_summary, summary_of
from loadstone.studies.common.surveys import fingerprint
from loadstone.studies.extras import TextExtra
from loadstone.studies.factors import evidence, solution_sections
from loadstone.studies.factors.across_groups import congruence_check, groups_section
from loadstone.studies.factors.analysis import Analysis, analyse
from loadstone.studies.factors.checks import factor_checks
from loadstone.studies.factors.methods import methods_paragraph
from loadstone.studies.factors.model import FactorModel
from loadstone.studies.factors.reliability_section import reliability_section
from loadstone.studies.factors.source import source_of
from loadstone.studies.factors.spec import FactorOptions
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table

_WHICH_TOOL = (
    "Factor analysis looks for hidden traits that cause the answers, and uses only what the items share. To compress "
    "measured quantities, or to build an index from them, “loadstone components” is the better tool."
)


# BLAS rounds differently on more threads, and the iterations would carry that into the tenth digit.
@one_blas_thread()
def run(table: Table, options: FactorOptions) -> Outcome:
    found = analyse(source_of(table, options), options)
    model, answers = _model(found, options), found.source.answers
    if answers:
        scores = model.scores(answers.prepared)
        results = answers.prepared.row_results(scores)
        one_answer = answers.prepared.batches.zip(scores).reduce(lambda p: p[0].flagged(p[1]["one_answer"].to_numpy()))
    else:
        results, one_answer = table.in_one_partition(_per_variable(found)), FlaggedRows(0, {})
    checks = factor_checks(found, one_answer, options)
    across: list[Section] = []
    if answers and answers.groups and found.k:
        step("Comparing the groups")
        alike = group_congruence(
            answers.analysed,
            answers.groups.codes,
            answers.prepared.whole.records.weights,
            found.solution,
            options.seed,
        )
        checks.insert(0, congruence_check(found, answers.groups, alike))
        across.append(groups_section(found, answers.groups, alike))
    structure = _structure(found, options)
    extras = {"structure": TextExtra(structure)} if structure else {}
    return Outcome(findings=_findings(found, checks, across, options), results=results, model=model, extras=extras)


def _structure(found: Analysis, options: FactorOptions) -> str | None:
    """Each factor starts with its strongest positive item, since that gives it its sign."""
    names, scales = found.source.names, [scale for scale in found.scales if len(scale.items) > 1]
    if not scales:
        return None
    notes = [f"# {scale.code}: {printable(scale.name)}" for scale in scales]
    if found.source.answers:
        split = fingerprint(found.source.table, names, options.seed) if options.half else ""
        half = f" ({options.half} half, split {split})" * bool(split)
        notes += [
            f"# Found in the answers {fingerprint(found.source.table, names)}{half}",
            f"# Items: {' | '.join(names)}",
        ]
    factors = {scale.code: [names[i] for i in scale.items[np.argsort(-scale.signs, kind="stable")]] for scale in scales}
    return write_model(factors) + "\n".join(["", *notes, ""])


def _model(found: Analysis, options: FactorOptions) -> FactorModel:
    source, answers, p = found.source, found.source.answers, len(found.source.names)
    by_name = {variable.name: variable for variable in answers.prepared.variables} if answers else {}
    return FactorModel(
        study="factors",
        centres_rows=options.centre_respondents,
        codes=tuple(scale.code for scale in found.scales),
        items=tuple(source.names),
        variables=tuple(by_name[name] for name in source.names if answers),
        id=answers.prepared.roles.id if answers else None,
        complete_only=source.settings.missing == "listwise",
        names=tuple(scale.name for scale in found.scales),
        means=answers.means if answers else np.zeros(p),
        sds=answers.found.sds if answers else np.ones(p),
        correlations=source.matrix,
        pattern=found.pattern,
        phi=found.solution.factors.phi,
        weights=found.weights,
        keys=found.keys,
        ends=np.array([answers.scales.get(name, (0, 0)) if answers else (0, 0) for name in source.names], float),
        baselines=baselines_of(answers.prepared) if answers else {},
        notes=tuple(found.notes) if any((*options.names, *options.notes)) else (),
    )


def _per_variable(found: Analysis) -> pl.DataFrame:
    """A matrix has a row per variable, not per person, so its rows get loadings in place of scores."""
    columns = {f"loading_{scale.code}": found.pattern[:, f] for f, scale in enumerate(found.scales)}
    results = pl.DataFrame(columns | {"communality": found.solution.extraction.communalities})
    places = {name: place for place, name in enumerate(found.source.names)}
    return results[pl.Series([places.get(name) for name in found.source.listed], dtype=pl.UInt32)]


def _lead(found: Analysis) -> str:
    if not found.k:
        if found.number.rule is None or found.fits_badly or found.number.hollow:
            return f"{evidence.why_this_number(found.number)} To see the strongest pattern all the same, give {mention('factors', 1)}."
        return (
            "The items correlate no more than random answers would, so they do not measure anything in common. "
            "Treat each on its own."
        )
    named = listing(f"“{scale.name}”" for scale in found.scales)
    text = f"The answers follow {count(found.k, 'underlying factor')}: {named}. "
    text += (
        f"{'Together they account' if found.k > 1 else 'It accounts'} for {percent(found.explained)} of the variation."
    )
    concerns = [concern[0] for concern in solution_sections.item_concerns(found)]
    if not concerns:
        return text + " Every item belongs clearly to one factor."
    return text + f" Take a second look at {listing(concerns, most=4)}."


def _data(found: Analysis) -> Section:
    answers = found.source.answers
    if answers is None:
        text = (
            f"Read the correlations of {count(len(found.source.listed), 'variable')} from "
            f"{found.source.table.origin.name}."
        )
        return Section(
            "data", "What was done to the data", [Bullets([text, "With no rows of answers, there are no scores."])]
        )
    said = [
        "Nothing was capped or transformed.",
        "In the rows, F1 is the factor score, with mean 0. F1_mean is the mean of its scale's items after "
        "reversing: in the "
        "answers' own units if they share a rating scale, and otherwise of their z-scores. Each needs half of "
        "its answers.",
    ]
    return data_section(answers.prepared, None, said[: 1 + bool(found.k)])


def _findings(found: Analysis, checks: list[Check], across: list[Section], options: FactorOptions) -> Findings:
    source, p = found.source, len(found.source.names)
    answers = source.answers
    own = {
        "factors": found.k,
        "variance_explained": found.explained,
        "kmo": found.adequacy.kmo,
        "fit": found.fit,
        "picks": found.number.picks,
    }
    own |= {name: getattr(source.settings, name) for name in ("method", "correlation", "missing")} | {
        "rotation": options.rotation
    }
    presented = (solution_sections.factors_section, solution_sections.loadings_section, solution_sections.items_section)
    methods = [Text(methods_paragraph(found, options)), Text(_WHICH_TOOL, "Factors or components?")]
    return Findings(
        study="factors",
        title="Factor analysis",
        source=source.table.origin.name,
        headline=f"{p} items measure {count(found.k, 'factor')}"
        if found.k
        else f"No common factors {'in' if found.number.rule else 'were sought in'} these {p} items",
        lead=[
            _lead(found),
            *(check.text for check in checks if check.code == "groups_differ" and check.status == "passed"),
        ],
        highlights=[
            (str(found.k), "factor" if found.k == 1 else "factors"),
            (f"{answers.prepared.n_rows if answers else source.n:,.0f}", "rows"),
            (percent(found.explained), "of the variance explained"),
            (ratio(found.adequacy.kmo), f"KMO ({evidence.kmo_word(found.adequacy.kmo)})"),
        ],
        summary=prepared_summary(answers.prepared, checks, **own)
        if answers
        else summary_of(checks, len(source.table), p, source.names, own),
        checks=checks,
        sections=[
            *(section(found) for section in presented if found.k),
            *across,
            evidence.number_section(found),
            evidence.suitability_section(found),
            *([reliability_section(found)] if found.k else []),
            Section("methods", "Methods", list(methods)),
            Section("checks", "Checks", [CheckList()]),
            _data(found),
        ],
        digest=[
            *(
                f"{s.code:>3}  {s.name} ({count(len(s.items), 'item')}"
                + (f", alpha {ratio(s.reliability.alpha)})" if s.reliability else ")")
                for s in found.scales
            ),
            evidence.why_this_number(found.number),
        ],
    )


def model_type(stored: dict[str, Any]) -> type[FactorModel]:
    return FactorModel
