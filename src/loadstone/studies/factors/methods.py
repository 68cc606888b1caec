"""The methods paragraph, ready to paste into a paper."""

import numpy as np

from loadstone.base.formatting import fixed, p_value, percent, ratio
from loadstone.base.version import __version__
from loadstone.base.words import count, listing
from loadstone.studies.factors.analysis import Analysis
from loadstone.studies.factors.number import RULES
from loadstone.studies.factors.settings import METHOD_NAMES, rotation_text
from loadstone.studies.factors.spec import FactorOptions

_GAPS = {
    "pairwise": "pairwise deletion",
    "listwise": "listwise deletion",
    "fiml": "full-information maximum likelihood",
}
_SCORES = {"regression": "the regression method", "bartlett": "Bartlett's method", "ten_berge": "ten Berge's method"}
_PRESETS = {"spss": "SPSS", "psych": "the R package psych"}


def _data(found: Analysis) -> str:
    source, settings = found.source, found.source.settings
    opening = (
        f"We ran an exploratory factor analysis of {len(source.names)} items (N = {source.n:,.0f}) in loadstone "
        f"{__version__}"
    )
    opening += f", following the conventions of {_PRESETS[settings.preset]}" if settings.preset else ""
    if source.answers is None:
        return f"{opening}, from their correlation matrix."
    kind = settings.correlation if settings.correlation == "polychoric" else settings.correlation.capitalize()
    prepared = source.answers.prepared
    has_gaps = any(prepared.counts.gaps.values()) or prepared.n_rows < source.table.n_rows
    text = (
        f"{opening}, using {kind} correlations"
        + f" with {_GAPS[settings.missing]} for missing answers" * bool(has_gaps)
        + "."
    )
    if source.answers.groups:
        text += (
            f" Correlations were pooled within {source.answers.groups.column}, and the groups' own solutions "
            "compared by Tucker's congruence."
        )
    if abs(source.n - prepared.n_rows) > 0.5:
        text += f" N is the effective size of {prepared.n_rows:,} rows, given their weights and gaps."
    return text


def _number(found: Analysis) -> str:
    number, factors = found.number, count(found.k, "factor")
    parallel = (
        f"parallel analysis (component eigenvalues against the 95th percentile of {number.parallel.n_draws} "
        "random samples)"
    )
    others = listing(
        f"{RULES[rule]} {pick}" for rule, pick in number.picks.items() if rule != "parallel" and pick is not None
    )
    basis = "" if number.rule in (None, "parallel") else f" by {RULES[number.rule or '']}"
    hollow = " Larger solutions had a factor with fewer than two primary loadings of .30 or more." * bool(number.hollow)
    return f"We retained {factors}{basis}; {parallel} suggested {number.parallel.n_factors}, {others}.{hollow}"


def methods_paragraph(found: Analysis, options: FactorOptions) -> str:
    source, suited, fit = found.source, found.adequacy, found.fit
    said = [_data(found)] + ["Each respondent's answers were centred on their own mean."] * options.centre_respondents
    said += [
        f"The matrix was not positive definite and was smoothed (largest change {ratio(source.smoothing, 3)})."
    ] * bool(source.smoothing)
    said.append(
        ("On Pearson correlations, the" if source.settings.correlation == "polychoric" else "The")
        + f" Kaiser-Meyer-Olkin measure was {ratio(suited.kmo)}, and Bartlett's test of sphericity gave "
        f"χ²({suited.bartlett_df}) = {fixed(suited.bartlett_chi_square, 1)}, {p_value(suited.bartlett_p)}."
    )
    said.append(_number(found))
    if not found.k:
        return " ".join(said)
    rotation = f" and {rotation_text(found.solution.rotation)}" if found.k > 1 else ""
    said.append(f"We used {METHOD_NAMES[found.solution.method]} extraction{rotation}.")
    indices = f"RMSR = {ratio(fit['rmsr'], 3)}"
    if np.isfinite(fit["rmsea"]):
        indices = (
            f"χ²({fit['df']}) = {fixed(fit['chi_square'], 1)}, {p_value(fit['p'])}, RMSEA = "
            f"{ratio(fit['rmsea'], 3)}, 90% CI "
            f"[{ratio(fit['rmsea_low'], 3)}, {ratio(fit['rmsea_high'], 3)}], TLI = {ratio(fit['tli'], 3)}, {indices}"
        )
    said.append(f"The solution explained {percent(found.explained)} of the variance, with {indices}.")
    if improper := [source.names[i] for i in np.flatnonzero(found.solution.extraction.heywood)]:
        said.append(f"It had a Heywood case ({listing(improper)}).")
    if alphas := [f"{ratio(s.reliability.alpha)} ({s.name})" for s in found.scales if s.reliability]:
        reversal = (
            "After reversing negatively loading items, " if any((s.signs < 0).any() for s in found.scales) else ""
        )
        said.append(f"{reversal}Cronbach's alpha was {listing(alphas, most=20)}.")
    said += [f"Factor scores were computed by {_SCORES[options.scores]}."] * bool(source.answers)
    return " ".join(said)
