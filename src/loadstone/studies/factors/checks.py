"""What a reviewer would ask of a factor analysis."""

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import figure, p_value, percent, ratio
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, quoted
from loadstone.findings.model import judged
from loadstone.numerics.correlations.polychoric import BOUND
from loadstone.prepare.batch import FlaggedRows
from loadstone.schema.items import NOT_AN_ITEM, is_background
from loadstone.schema.missing_codes import rating_ranges
from loadstone.studies.common.data_report import data_checks, shape_checks
from loadstone.studies.factors.analysis import Analysis, resamples_wanted
from loadstone.studies.factors.evidence import kmo_word
from loadstone.studies.factors.reliability_section import htmt_matrix
from loadstone.studies.factors.source import Answers, Source
from loadstone.studies.factors.spec import FactorOptions

_NEAR_COPY = 0.95


def _matrix_checks(source: Source) -> list[Check]:
    checks, names = [], source.names
    if source.smoothing:
        text = (
            "The correlations do not form a valid matrix (it is not positive definite), so it was smoothed. "
            "The largest "
            f"change to a correlation was {ratio(source.smoothing, 3)}, and tests of fit are unreliable."
        )
        advice = (
            f"Try {mention('correlation', 'pearson')}, {mention('missing', 'listwise')} or fewer items."
            if source.answers
            else "Check it for typing errors."
        )
        checks.append(Check("smoothed", "warning", text, advice))
    given = source.answers.found.matrix if source.answers else source.covariance
    if pairs := [f"{names[i]} with {names[j]}" for i, j in np.argwhere(np.triu(np.abs(given) > _NEAR_COPY, 1))]:
        advice = "Such a pair can form a factor of its own. Keep one of the two."
        if source.settings.correlation == "polychoric" and np.abs(np.triu(given, 1)).max() > BOUND - 1e-3:
            advice += f" With rare answers, an empty cell can also do this: try {mention('correlation', 'pearson')}."
        checks.append(
            Check(
                "near_copies",
                "warning",
                f"Correlations exceed {ratio(_NEAR_COPY)} for {listing(pairs, most=4)}.",
                advice,
            )
        )
    return checks


def _solution_checks(found: Analysis) -> list[Check]:
    extraction, fit, names = found.solution.extraction, found.judged_fit, found.source.names
    improper = [names[i] for i in np.flatnonzero(extraction.heywood)]
    text = (
        f"Heywood case: the factors explain all the variance of {quoted(improper)}."
        if improper
        else "There is no Heywood case."
    )
    checks = [
        judged(
            "heywood", not improper, text, "The solution is improper. Try fewer factors, or drop a near-duplicate item."
        )
    ]
    if not (extraction.converged and found.solution.factors.converged):
        text = "The solution did not converge." + " Uniquenesses were held at .005, as in minres." * (
            found.solution.method == "paf"
        )
        checks.append(Check("not_converged", "warning", text, "Try fewer factors."))
    if np.isfinite(fit["rmsea"]):
        basis = " on Pearson correlations" * (found.source.settings.correlation == "polychoric")
        verdict = "falls short of the usual standards of fit" if found.fits_badly else "fits acceptably"
        text = f"The model {verdict} (RMSEA {ratio(fit['rmsea'], 3)}, TLI {ratio(fit['tli'], 3)}{basis})."
        checks.append(
            judged(
                "poor_fit", not found.fits_badly, text, "Compare the neighbouring solutions under “Number of factors”."
            )
        )
    if thin := [scale.code for scale in found.scales if len(scale.items) < 3]:
        checks.append(
            Check(
                "thin_factor",
                "warning",
                f"Fewer than three items belong to {listing(thin)}.",
                "Such a factor rarely replicates. Try fewer.",
            )
        )
    if measured := [(scale.code, scale.reliability.alpha) for scale in found.scales if scale.reliability]:
        low = [f"{code} ({ratio(alpha)})" for code, alpha in measured if not alpha >= 0.7]
        text = f"Alpha is under .70 for {listing(low)}." if low else "Every scale has an alpha of .70 or more."
        checks.append(judged("low_reliability", not low, text, "Scores there are too noisy for judging individuals."))
    if found.k > 1 and (
        close := [f"F{a + 1} with F{b + 1}" for a, b in np.argwhere(np.triu(htmt_matrix(found) > 0.85, 1))]
    ):
        checks.append(
            Check("overlapping_scales", "warning", f"HTMT exceeds .85 for {listing(close)}.", "They may be one factor.")
        )
    return checks


def _answer_checks(answers: Answers, one_answer: FlaggedRows, is_chosen: bool) -> list[Check]:
    prepared, checks = answers.prepared, []
    if unusable := [
        name for name, why in prepared.roles.left_out.items() if why in ("it holds only one value", "it is empty")
    ]:
        text = f"{quoted(unusable)} never varies, so it cannot correlate with anything and was left out."
        checks.append(Check("constant_items", "warning", text, "If it is an item, check how it was exported."))
    clues = prepared.roles.clues
    passed_over = {
        n: clues[n] for n, why in prepared.roles.left_out.items() if why == NOT_AN_ITEM and not is_background(clues[n])
    }
    if doubtful := [name for name, (low, high) in rating_ranges(prepared.table, passed_over).items() if high - low > 1]:
        text = f"{quoted(doubtful)} could be ratings, but matched the items in neither range, name nor correlations."
        checks.append(
            Check("items_left_out", "warning", text, f"To bring them in, name all the items with {mention('columns')}.")
        )
    if background := [v.name for v in prepared.variables if is_background(clues[v.name]) and not is_chosen]:
        text = f"With no rating items every number was used, including {quoted(background)}."
        checks.append(
            Check(
                "background_columns",
                "warning",
                text,
                f"If those only describe the respondents, {mention('exclude')} them.",
            )
        )
    if one_answer.n_rows:
        who = listing(one_answer.listed(), most=5) or "too many to list"
        text = f"{count(one_answer.n_rows, 'respondent')} gave one answer throughout ({who})."
        status = "warning" if one_answer.n_rows > 0.03 * prepared.n_rows else "note"
        checks.append(Check("one_answer", status, text, "They are kept, and marked in the one_answer column."))  # type: ignore[arg-type]
    elif answers.scales:
        checks.append(Check("one_answer", "passed", "Nobody gave one answer throughout."))
    if not answers.scales or len(answers.scales) < len(prepared.variables) / 2:
        text = (
            "These columns are not rating items. If the aim is to summarise them, and not to find hidden causes, "
            "“loadstone components” is the better tool."
        )
        checks.append(Check("better_tool", "note", text))
    return [
        *checks,
        *shape_checks(
            prepared, f"They were left as they are. {mention('correlation', 'spearman')} is less swayed by them."
        ),
        *data_checks(prepared),
    ]


def factor_checks(found: Analysis, one_answer: FlaggedRows, options: FactorOptions) -> list[Check]:
    source, suited = found.source, found.adequacy
    per_item, first_share = source.n / len(source.names), found.number.parallel.eigenvalues[0] / len(source.names)
    checks = [
        *_matrix_checks(source),
        *(_solution_checks(found) if found.k else []),
        judged(
            "kmo",
            suited.kmo >= 0.6,
            f"The items' KMO is {ratio(suited.kmo)}, which is {kmo_word(suited.kmo)}.",
            "They share little. Drop those with the lowest KMO.",
        ),
        judged(
            "bartlett",
            suited.bartlett_p < 0.05,
            f"Bartlett's test of whether the items correlate at all gives {p_value(suited.bartlett_p)}.",
            "The correlations could be chance.",
        ),
        judged(
            "sample_size",
            per_item >= 5 and source.n >= 100,
            f"There are {source.n:,.0f} rows, or {figure(per_item)} per item.",
            "Under 100 rows, or 5 per item, loadings are unstable.",
        ),
    ]
    if options.centre_respondents:
        text = (
            "Centring respondents also removes whatever all the items share. Without reversed items, that "
            "costs one factor."
        )
        checks.append(Check("centred", "note", text, "Compare with a run without it."))
    if first_share > 0.5 and found.k > 1:
        text = f"A single factor carries {percent(first_share)} of the variance."
        checks.append(
            Check(
                "single_factor",
                "note",
                text,
                "That may be a general factor, or bias from asking everything in one way.",
            )
        )
    if found.k and resamples_wanted(source, options) and found.intervals is None:
        checks.append(
            Check("intervals", "note", "Too few resamples could be analysed, so the loadings have no intervals.")
        )
    return checks + (_answer_checks(source.answers, one_answer, bool(options.columns)) if source.answers else [])
