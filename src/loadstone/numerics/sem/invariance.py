"""Measurement invariance: the ladder of nested models, and the search for a partial one."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from loadstone.base.errors import DataError
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.blocks.rows import Array
from loadstone.numerics.sem.defaults import Conventions
from loadstone.numerics.sem.estimation import ConvergenceError, ModelFit, estimate
from loadstone.numerics.sem.fitting import Estimation
from loadstone.numerics.sem.implied import diagonal
from loadstone.numerics.sem.indices import model_indices, reported
from loadstone.numerics.sem.modification import expected_changes
from loadstone.numerics.sem.ordinal import OrdinalDiscrepancy
from loadstone.numerics.sem.robust import ChiSquareTest, difference_test
from loadstone.numerics.sem.sample import Discrepancy
from loadstone.numerics.sem.syntax import ModelSpecification
from loadstone.numerics.sem.table import Parameter, ParameterTable

ALPHA = 0.01
LEAST_CFI = 0.9
CFI_DROP = 0.01  # Cheung and Rensvold (2002)
LARGE_DIFFERENCE = 0.25  # in standard deviations; one such item barely moves the CFI of a long questionnaire
TRIVIAL_DIFFERENCE = 0.1
ANCHORS = 2  # items of each factor that must stay equal, in every group
MOST_FREED = 0.25  # of the items in all groups
_OPS = {"thresholds": "|", "loadings": "=~", "intercepts": "~1", "residuals": "~~"}


class Exemption(NamedTuple):
    """A parameter that need not be equal: in one group, or with None in any."""

    parameter: Parameter
    group: int | None

    @property
    def item(self) -> str:
        return self.parameter.ends[0]


@dataclass(frozen=True, kw_only=True)
class Rung:
    """One model of the ladder, and its test against a less constrained one."""

    fit: ModelFit
    indices: dict[str, float]
    equal: tuple[str, ...] = ()
    freed: tuple[Exemption, ...] = ()
    before: "Rung | None" = None
    test: ChiSquareTest | None = None
    holds: bool
    suspects: tuple[tuple[int, int], ...] = ()  # the cells that made it fail, worst first
    n_clear: int = 0  # how many of them stand out beyond chance, given the number of cells

    def change(self, index: str) -> float:
        return reported(self.indices)[index] - reported(self.before.indices)[index] if self.before else np.nan


@dataclass(frozen=True, kw_only=True)
class Invariance:
    """The models by name, and the highest level that holds."""

    rungs: dict[str, Rung]
    level: str  # none, configural, partial_metric, metric, partial or scalar
    accepted: Rung  # the model of that level

    def is_reached(self, name: str) -> bool:
        """Whether every model that this one builds on holds."""
        rung = self.rungs[name].before
        while rung and rung.holds:
            rung = rung.before
        return rung is None


def ladder_steps(sample: Discrepancy) -> dict[str, tuple[str, ...]]:
    """What each model holds equal. With a yes-or-no item, loadings and intercepts can only be tested together."""
    if not isinstance(sample, OrdinalDiscrepancy):
        scalar = ("loadings", "intercepts")
        return {"metric": scalar[:1], "scalar": scalar, "strict": (*scalar, "residuals")}
    shared = ("thresholds", "loadings", "intercepts")
    if min(sample.levels.values()) == 2:
        return {"scalar": shared}
    return {"thresholds": shared[:1], "metric": shared[:2], "scalar": shared}


def with_exemptions(table: ParameterTable, freed: Collection[Exemption]) -> ParameterTable:
    everywhere = range(1, table.n_groups)
    return table.freeing(
        (g, table.row_of[parameter])
        for parameter, group in freed
        for g in (everywhere if group is None else [group])
        if parameter in table.row_of
    )


def _differences(fit: ModelFit, words: Collection[str]) -> tuple[Array, Array]:
    """Groups x rows: how far each equal cell would part from the others, in its item's SDs; and the error of that."""
    table, (change, se), ops = fit.table, expected_changes(fit), {_OPS[word] for word in words}
    sds = np.sqrt(np.abs(diagonal(fit.at.covariances)))
    items = np.average(sds, axis=0, weights=fit.sample.n)[table.i]
    units = np.tile(1 / items, (table.n_groups, 1))
    units[:, table.paths] *= sds[:, table.j[table.paths]]
    units[:, table.covariances] /= items[table.covariances]
    is_tested = np.array([row.op in ops for row in table.rows]) & (table.i < table.p)
    is_tested[table.covariances] &= (table.i == table.j)[table.covariances]
    return np.abs(change) * units, np.where(is_tested, se * units, np.inf)


def _offenders(
    fit: ModelFit, words: Collection[str], cfi_change: float, is_partial: bool
) -> tuple[bool, list[tuple[int, int]], int]:
    """Whether a significant loss of fit is large enough to matter, the cells behind it, and how many are clear."""
    sizes, errors = _differences(fit, words)
    is_tested = np.isfinite(errors) & (errors > 0)
    if not is_tested.any():
        return cfi_change < -CFI_DROP, [], 0
    z = np.divide(sizes, errors, out=np.zeros(sizes.shape), where=is_tested)
    n_tests = is_tested.sum() / (2 if len(sizes) == 2 else 1)  # two groups part from each other alike
    is_large = (sizes >= LARGE_DIFFERENCE) & (sizes + special.ndtri(0.05 / n_tests) * errors > TRIVIAL_DIFFERENCE)
    # The mean square of the differences, less what sampling alone would give.
    typical = (z[is_tested] ** 2 - 1).sum() / (errors[is_tested] ** -2.0).sum()
    is_widespread = cfi_change < -CFI_DROP and (is_partial or typical > TRIVIAL_DIFFERENCE**2)
    cells = [(int(g), int(row)) for g, row in np.argwhere(z > 1.96 if is_widespread else is_large)]
    cells.sort(key=lambda cell: (-round(float(z[cell]), 2), -cell[0]))
    n_clear = sum(int(z[cell] > -special.ndtri(ALPHA / 2 / n_tests)) for cell in cells)
    return bool(is_widespread or is_large.any()), cells, n_clear


@dataclass(frozen=True, kw_only=True)
class Ladder:
    """The nested models of one measurement model and its groups."""

    model: ModelSpecification
    sample: Discrepancy
    estimation: Estimation
    frees_everywhere: bool = False  # an item that deviates in one group is freed in all

    def _fit(self, equal: tuple[str, ...], freed: Collection[Exemption], start: ModelFit | None) -> ModelFit:
        ops, is_robust = {_OPS[word] for word in equal}, self.estimation.is_robust

        def table(shared: tuple[str, ...]) -> ParameterTable:
            conventions = Conventions(equal=shared, unit_variances=True, labels_span_groups=False)
            whole = self.estimation.table(self.model, self.sample, conventions)
            return with_exemptions(whole, [each for each in freed if each.parameter.op in ops])

        if equal and "metric" not in ladder_steps(self.sample):
            # Yes-or-no items that split about evenly cannot tell a factor's variance from their own scales.
            with suppress(DataError):
                return estimate(table(equal), self.sample, is_robust=is_robust, start=start, most_steps=50)
            equal = (*equal, "lv.variances")
        return estimate(table(equal), self.sample, is_robust=is_robust, start=start)

    def configural(self) -> Rung:
        fit = self._fit((), (), None)
        shown = reported(indices := model_indices(fit))
        return Rung(fit=fit, indices=indices, holds=not (shown["cfi"] < LEAST_CFI and shown["p"] < ALPHA))

    def rung(
        self, equal: tuple[str, ...], before: Rung, freed: Sequence[Exemption] = (), start: ModelFit | None = None
    ) -> Rung:
        # Loadings are first tied from a fresh start, which gives every group's factors the same signs.
        is_fresh = "loadings" in equal and "loadings" not in before.equal
        fit = self._fit(equal, freed, start or (None if is_fresh else before.fit))
        indices, test = model_indices(fit), difference_test(fit, before.fit)
        fails, suspects, n_clear = False, list[tuple[int, int]](), 0
        if test.p < ALPHA:
            cfi_change = reported(indices)["cfi"] - reported(before.indices)["cfi"]
            fails, suspects, n_clear = _offenders(fit, set(equal) - set(before.equal), cfi_change, bool(freed))
        return Rung(
            fit=fit,
            indices=indices,
            equal=equal,
            freed=tuple(freed),
            before=before,
            test=test,
            holds=not fails,
            suspects=tuple(suspects),
            n_clear=n_clear,
        )

    def _next_exemptions(self, rung: Rung) -> list[Exemption]:
        """The worst cell, and the worst of each other factor if it is clear.

        With many groups, one's deviation hardly moves another's estimates, so several are dealt with in a round.
        """
        table, n_groups = rung.fit.table, rung.fit.table.n_groups
        loose = {(g, each.item) for each in rung.freed for g in range(n_groups) if each.group in (None, g)}
        room = MOST_FREED * n_groups * table.p if n_groups > 2 and not self.frees_everywhere else np.inf
        at_once = 1 if self.frees_everywhere else 1 + n_groups // 6
        chosen: list[Exemption] = []
        taken: dict[str, list[int]] = {}
        for place, (group, row) in enumerate(rung.suspects):
            if chosen and place >= rung.n_clear:
                break
            exemption = Exemption(table.rows[row], None if self.frees_everywhere or n_groups == 2 else group)
            factors = {name: items for name, items in self.model.indicators.items() if exemption.item in items}
            is_new = (group, exemption.item) not in loose
            is_anchor = any(sum((group, item) not in loose for item in items) <= ANCHORS for items in factors.values())
            is_busy = any(group in taken.get(name, ()) or len(taken.get(name, ())) >= at_once for name in factors)
            if is_busy or (is_new and (is_anchor or len(loose) + 1 > room)) or exemption in rung.freed:
                continue
            chosen.append(exemption)
            loose.add((group, exemption.item))
            for name in factors:
                taken.setdefault(name, []).append(group)
        return chosen

    def searched(self, rung: Rung) -> Rung:
        """The rung, after freeing items until it holds or no more can be freed."""
        while not rung.holds and rung.before and (more := self._next_exemptions(rung)):
            step(f"Seeking partial invariance: {count(len(rung.freed) + len(more), 'parameter')} freed")
            try:
                rung = self.rung(rung.equal, rung.before, (*rung.freed, *more), rung.fit)
            except ConvergenceError:
                break
        return rung

    def _with_intercepts(self, freed: Sequence[Exemption]) -> list[Exemption]:
        """Where a loading differs, so may its intercept."""
        implied = (Exemption(Parameter(e.item, "~1", ""), e.group) for e in freed if e.parameter.op == "=~")
        return list(dict.fromkeys([*freed, *implied]))

    def climb(self, given: Sequence[Exemption] = ()) -> Invariance:
        """Fit every model. Where one fails, test the partial model that is `given`, or else search for one."""
        steps, full = ladder_steps(self.sample), {"configural": self.configural()}
        for name, equal in steps.items():
            step(f"Testing invariance: {name}")
            full[name] = self.rung(equal, list(full.values())[-1])
        accepted = full["configural"]
        rungs, level = {"configural": accepted}, "configural" if accepted.holds else "none"
        is_climbing = accepted.holds
        for name, equal in steps.items():
            rungs[name] = rung = full[name]
            if is_climbing and name == "strict" and accepted.freed:
                errors = (Exemption(Parameter(e.item, "~~", e.item), e.group) for e in accepted.freed)
                freed = list(dict.fromkeys([*accepted.freed, *errors, *given]))
                rungs["partial_strict"] = self.rung(equal, accepted, freed)
            if not is_climbing or name == "strict":
                continue
            ops = {_OPS[word] for word in equal}
            freed = [each for each in given or accepted.freed if each.parameter.op in ops]
            if name == "scalar" and not given:
                freed = self._with_intercepts(freed)
            if freed:
                rung = self.rung(equal, accepted, freed)
            rung = rung if given else self.searched(rung)
            partial = "partial" if name == "scalar" else f"partial_{name}"
            if rung.freed:
                rungs[partial] = rung
            if is_climbing := rung.holds:
                accepted = rung
                level = level if name == "thresholds" else partial if rung.freed else name
        return Invariance(rungs=rungs, level=level, accepted=accepted)
