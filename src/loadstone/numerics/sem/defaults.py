"""From a written model to its parameter table, with the parameters that lavaan's `sem` adds by default.

Ordered items follow the delta parameterisation, and across groups Wu and Estabrook's (2016) identification.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.words import count, suggestion
from loadstone.numerics.sem.syntax import ModelSpecification, Term, refuse
from loadstone.numerics.sem.table import FIXED, Parameter, ParameterTable

SHARED = (
    "loadings",
    "intercepts",
    "means",
    "thresholds",
    "regressions",
    "residuals",
    "residual.covariances",
    "lv.variances",
    "lv.covariances",
)
_FREE, _DERIVED = np.nan, np.inf


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """What decides the parameters that a model leaves unsaid."""

    n_groups: int = 1
    equal: Collection[str] = ()  # of SHARED
    partial: Collection[Parameter] = ()  # exempt from `equal`
    levels: Mapping[str, int] = field(default_factory=dict)  # of each ordered variable
    has_means: bool = False
    unit_variances: bool = False  # a factor's scale is set by its variance, where no loading is fixed or tied
    labels_span_groups: bool = True  # a lone label makes a parameter equal in all groups


def require_shared(words: Collection[str]) -> None:
    for word in words:
        if word not in SHARED:
            raise DataError(f"Groups cannot share {word!r}. {suggestion(word, SHARED)}")


def _family(row: Parameter, model: ModelSpecification) -> str:
    """The word of SHARED that covers a parameter."""
    is_latent = row.lhs in model.indicators
    if row.lhs in model.predictors:
        return ""
    if row.op == "~~" and row.lhs == row.rhs:
        return "lv.variances" if is_latent else "residuals"
    if row.op == "~~":
        return "lv.covariances" if is_latent and row.rhs in model.indicators else "residual.covariances"
    if row.op == "~1":
        return "means" if is_latent else "intercepts"
    return {"=~": "loadings", "~": "regressions", "|": "thresholds"}.get(row.op, "")


def _unit_factors(model: ModelSpecification, conventions: Conventions) -> set[str]:
    if not conventions.unit_variances:
        return set()
    uses = Counter(label for term in model.terms for label in set(term.labels))
    scaled = {term.lhs for term in model.of("=~") if term.values or any(uses[label] > 1 for label in term.labels)}
    scaled |= {term.lhs for term in model.of("~~") if term.lhs == term.rhs and (term.values or term.labels)}
    return {factor for factor, items in model.indicators.items() if factor not in scaled and len(items) > 1}


def _automatic(model: ModelSpecification, conventions: Conventions) -> Iterator[tuple[Parameter, float, float]]:
    """Each parameter that has a default, with its value in the first group and in the others."""
    levels, equal, unit = conventions.levels, set(conventions.equal), _unit_factors(model, conventions)
    loadings_of = Counter(term.rhs for term in model.of("=~"))
    alone = {items[0] for items in model.indicators.values() if len(items) == 1 and loadings_of[items[0]] == 1}
    given = _FREE if levels else _DERIVED
    for factor, items in model.indicators.items():
        if factor not in unit:
            yield Parameter(factor, "=~", items[0]), 1, 1
    for name in model.observed:
        value = _DERIVED if name in levels else given if name in model.predictors else 0 if name in alone else _FREE
        yield Parameter(name, "~~", name), value, value
    for name in model.factors:
        value = 1 if name in unit else 0 if name in alone else _FREE
        yield Parameter(name, "~~", name), value, _FREE if name in unit and "loadings" in equal else value
    outcomes = dict.fromkeys(term.lhs for term in model.of("~"))
    causes = {term.rhs for term in model.of("~")}
    exogenous = [name for name in model.factors if name not in outcomes and name not in loadings_of]
    final = [name for name in outcomes if name not in causes and name not in loadings_of]
    for names, value in ((exogenous, _FREE), (final, _FREE), (model.predictors, given)):
        yield from ((Parameter(a, "~~", b), value, value) for a, b in combinations(names, 2))
    if not conventions.has_means:
        return
    for name in model.observed:
        if name in levels:
            yield Parameter(name, "~1", ""), 0, _FREE if "thresholds" in equal and "intercepts" not in equal else 0
            yield from ((Parameter(name, "|", f"t{k}"), _FREE, _FREE) for k in range(1, levels[name]))
            has_scale = "thresholds" in equal and (levels[name] > 2 or equal >= {"loadings", "intercepts"})
            yield Parameter(name, "~*~", name), 1, _FREE if has_scale else 1
        else:
            value = given if name in model.predictors else _FREE
            yield Parameter(name, "~1", ""), value, value
    for name, items in model.indicators.items():
        measured = [item for item in items if item in model.items]
        is_anchored = "intercepts" in equal and ("thresholds" in equal or not set(measured) <= set(levels))
        yield Parameter(name, "~1", ""), 0, _FREE if measured and is_anchored and "means" not in equal else 0


def _require_fitting(term: Term, conventions: Conventions, automatic: Collection[Parameter]) -> None:
    for given in (term.values, term.labels):
        if len(given) > 1 and len(given) != conventions.n_groups:
            groups = count(conventions.n_groups, "group")
            refuse(term.line, f"lists {len(given)} values in c(...) for {groups}. Give one for each group.")
    if term.op in ("|", "~*~") and (term.lhs, term.op, term.rhs) not in automatic:
        refuse(term.line, f"has '{term.lhs} {term.op} {term.rhs}', which needs an ordered item with such a level.")
    if term.op == "~~" and term.lhs == term.rhs and term.lhs in conventions.levels:
        refuse(
            term.line,
            f"sets the residual variance of the ordered item {term.lhs!r}, which follows from its loadings. Remove it.",
        )


def _cell_key(row: Parameter) -> object:
    if row.op == "~~":
        return frozenset(row.ends)
    return row.ends if row.kind == 0 else row


def parameter_table(model: ModelSpecification, conventions: Conventions) -> ParameterTable:
    require_shared(conventions.equal)
    n_groups = conventions.n_groups
    automatic = {row: (first, later) for row, first, later in _automatic(model, conventions)}
    written = {_cell_key(Parameter(term.lhs, term.op, term.rhs)): term for term in reversed(model.terms)}
    # Thresholds and scales keep the order of their variables, in which the sample has them.
    listed = [Parameter(term.lhs, term.op, term.rhs) for term in model.terms if term.op not in ("|", "~*~")]
    unique: dict[object, Parameter] = {}
    for row in (*listed, *automatic):
        unique.setdefault(_cell_key(row), row)
    rows = sorted(unique.values(), key=lambda row: row.kind)
    for each in model.terms:
        _require_fitting(each, conventions, automatic)
    exempt = set(map(_cell_key, conventions.partial))
    values, labels = np.full((n_groups, len(rows)), _FREE), np.full((n_groups, len(rows)), "", object)
    slots = np.arange(values.size).reshape(values.shape)
    labelled: dict[object, list[tuple[int, int]]] = {}
    shared = []
    for r, row in enumerate(rows):
        term = written.get(_cell_key(row))
        if row in automatic and (term is None or row.op == "=~"):
            values[0, r], values[1:, r] = automatic[row]
        if term and term.values:
            values[:, r] = term.values
        if term and term.labels:
            labels[:, r] = term.labels
            spans = conventions.labels_span_groups or len(term.labels) > 1
            for g in np.flatnonzero(labels[:, r] != ""):
                labelled.setdefault(labels[g, r] if spans else (labels[g, r], g), []).append((int(g), r))
        if _family(row, model) not in conventions.equal or (term and term.is_by_group):
            continue
        if _cell_key(row) not in exempt:
            shared.append(r)
            if np.isfinite(values[0, r]):
                values[:, r] = values[0, r]
        elif row.op in ("=~", "~1") and not (term and term.values):  # a marker, or an ordered item's intercept
            values[1:, r] = _FREE
    for cells in labelled.values():
        tied = tuple(np.transpose(cells))
        slots[tied] = slots[cells[0]]
        if np.isfinite(values[tied]).any():  # tied to a marker, or to another fixed value
            values[tied] = values[tied][np.isfinite(values[tied])][0]
    return ParameterTable(
        model=model,
        rows=tuple(rows),
        slots=np.where(np.isnan(values), slots, FIXED),
        fixed=np.where(np.isfinite(values), values, np.nan),
        labels=labels,
        ordered=tuple(name for name in model.observed if name in conventions.levels),
        has_means=conventions.has_means,
    ).equating(shared)
