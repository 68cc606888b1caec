"""Tests of measurement invariance across groups of respondents."""

from dataclasses import dataclass

import numpy as np

from loadstone.numerics.confirmatory.invariance import ALPHA, Invariance, invariance
from loadstone.numerics.confirmatory.sample import GroupSample
from loadstone.numerics.confirmatory.solution import ConfirmatorySolution, standardised
from loadstone.numerics.factors.groups import within_groups
from loadstone.prepare.prepared import Prepared
from loadstone.studies.common.surveys import RespondentGroups

LEAST_CFI = 0.9


@dataclass(frozen=True)
class GroupComparison:
    """The groups, and the nested models that were fitted to them."""

    groups: RespondentGroups
    invariance: Invariance

    @property
    def freed_loadings(self) -> list[str]:
        """The items whose loadings may differ between groups."""
        model = self.invariance.final.model
        return [model.layout.structure.items[i] for i in model.constraints.freed_loadings]

    @property
    def freed_intercepts(self) -> list[str]:
        """The items whose intercepts may differ between groups."""
        model = self.invariance.final.model
        return [model.layout.structure.items[i] for i in model.constraints.freed_intercepts]

    @property
    def level(self) -> str:
        """The highest level of invariance that holds: none, configural, metric, partial or scalar."""
        base = self.invariance.fits["configural"].indices
        if base["cfi"] < LEAST_CFI and base["p"] < ALPHA:
            return "none"
        if self.invariance.is_reached:
            return "partial" if "partial" in self.invariance.fits else "scalar"
        return "metric" if self.invariance.steps["metric"].holds else "configural"

    @property
    def can_compare_means(self) -> bool:
        return self.level in ("partial", "scalar")


def compare_groups(prepared: Prepared, solution: ConfirmatorySolution, groups: RespondentGroups) -> GroupComparison:
    layout, values = solution.fitted.model.layout, prepared.whole.records.stacked(prepared.variables)
    # In units of the standard deviation within groups, so that a difference between items reads as so many SDs.
    scaled = (values - np.nanmean(values, axis=0)) / standardised(within_groups(values, groups.codes, None))[2]
    samples = []
    for code, name in enumerate(groups.names):
        rows = np.flatnonzero(groups.codes == code)
        records = prepared.whole.records.take(rows)
        samples.append(GroupSample(scaled[rows], records.weights, records.effective_rows, layout.structure.items, name))
    return GroupComparison(groups, invariance(layout, samples))
