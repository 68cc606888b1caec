"""The comparison of groups: invariance, each group's own fit, their means, and their paths."""

from contextlib import suppress
from dataclasses import dataclass, replace

from loadstone.base.errors import DataError
from loadstone.base.progress import step
from loadstone.numerics.sem.defaults import Conventions
from loadstone.numerics.sem.estimation import ModelFit, estimate
from loadstone.numerics.sem.fitting import Estimation
from loadstone.numerics.sem.group_means import (
    MOST_NON_INVARIANT,
    AlignedMeans,
    FactorMeans,
    aligned_means,
    can_align,
    latent_means,
)
from loadstone.numerics.sem.indices import model_indices
from loadstone.numerics.sem.invariance import Exemption, Invariance, Ladder, with_exemptions
from loadstone.numerics.sem.ordinal import OrdinalDiscrepancy
from loadstone.numerics.sem.sample import GroupSample
from loadstone.numerics.sem.solution import factor_solution
from loadstone.numerics.sem.syntax import ModelSpecification
from loadstone.studies.common.surveys import RespondentGroups
from loadstone.studies.confirm.rows import ModelRows
from loadstone.studies.confirm.validity import ScaleValidity, scale_validity


@dataclass(frozen=True)
class GroupAlone:
    """The measurement model in one group."""

    indices: dict[str, float]
    validity: ScaleValidity


@dataclass(frozen=True, kw_only=True)
class GroupComparison:
    """The groups, and the measurement models that were fitted to them."""

    groups: RespondentGroups
    invariance: Invariance
    is_given: bool  # the partial model is the user's own
    alone: list[GroupAlone | None]
    means: FactorMeans | None  # under full or partial scalar invariance
    aligned: AlignedMeans | None  # without full scalar invariance

    @property
    def level(self) -> str:
        return self.invariance.level

    def freed(self, op: str) -> list[str]:
        """The items whose parameter of this kind differs between groups, in the accepted model."""
        return list(dict.fromkeys(each.item for each in self.invariance.accepted.freed if each.parameter.op == op))

    @property
    def can_compare_means(self) -> bool:
        return self.level in ("partial", "scalar")

    @property
    def can_compare_paths(self) -> bool:
        return self.level not in ("none", "configural")

    @property
    def is_alignment_sound(self) -> bool:
        """With two groups, nothing tells which of them an item deviates in, or whether most do."""
        return bool(self.aligned and len(self.groups.names) > 2 and self.aligned.shares.max() <= MOST_NON_INVARIANT)

    @property
    def merged(self) -> list[str]:
        sample = self.invariance.accepted.fit.sample
        return sample.merged if isinstance(sample, OrdinalDiscrepancy) else []


def _alone(model: ModelSpecification, sample: GroupSample, estimation: Estimation) -> GroupAlone | None:
    estimation = replace(estimation, has_means=True)  # as in the configural model, whose SRMR counts them
    with suppress(DataError):
        fit = estimation.fit(model, estimation.discrepancy(model, [sample]), Conventions(unit_variances=True))
        return GroupAlone(model_indices(fit), scale_validity(fit, factor_solution(fit, with_errors=False)))
    return None


def compare_groups(
    rows: ModelRows, model: ModelSpecification, estimation: Estimation, given: list[Exemption], frees_everywhere: bool
) -> GroupComparison:
    assert rows.groups
    model = model.measurement()
    samples = rows.by_group(model)
    sample = estimation.discrepancy(model, samples)
    invariance = Ladder(model=model, sample=sample, estimation=estimation, frees_everywhere=frees_everywhere).climb(
        given
    )
    step("Fitting each group")
    alone = [_alone(model, each, estimation) for each in samples]
    # Ordered items have intercepts to align only once their thresholds are equal.
    own, aligned = invariance.rungs.get("thresholds", invariance.rungs["configural"]).fit, None
    if invariance.level not in ("none", "scalar") and can_align(own):
        step("Aligning the groups")
        aligned = aligned_means(own)
    return GroupComparison(
        groups=rows.groups,
        invariance=invariance,
        is_given=bool(given),
        alone=alone,
        means=latent_means(invariance.accepted.fit) if invariance.level in ("partial", "scalar") else None,
        aligned=aligned,
    )


def fit_in_groups(
    rows: ModelRows, model: ModelSpecification, estimation: Estimation, conventions: Conventions, freed: list[Exemption]
) -> ModelFit:
    """The whole model in every group at once."""
    sample = estimation.discrepancy(model, rows.by_group(model))
    markers = {(factor, "=~", items[0]) for factor, items in model.indicators.items()}
    in_one = [each for each in freed if each.group is not None]
    conventions = replace(
        conventions,
        partial=[each.parameter for each in freed if each.group is None],
        unit_variances=any(each.parameter in markers for each in freed),  # a marker that differs cannot set the scale
    )
    table = with_exemptions(estimation.table(model, sample, conventions), in_one)
    return estimate(table, sample, is_robust=estimation.is_robust)


def paths_by_group(
    rows: ModelRows, model: ModelSpecification, estimation: Estimation, comparison: GroupComparison | None
) -> ModelFit | None:
    """Each group's own paths, with the loadings equal as far as they were found to be. None if it cannot be fitted."""
    step("Comparing the paths")
    equal, freed = tuple[str, ...](), list[Exemption]()
    if comparison:
        accepted = comparison.invariance.accepted
        rung = accepted.before if accepted.before and "loadings" in accepted.before.equal else accepted
        equal, freed = rung.equal, list(rung.freed)
    with suppress(DataError):
        conventions = Conventions(equal=equal, labels_span_groups=False)
        return fit_in_groups(rows, model.for_one_group(), estimation, conventions, freed)
    return None
