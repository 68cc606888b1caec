"""From a table to numbered, named segments and their model."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.memo import memoized
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.words import listing
from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.groups.stability import contingency_table
from loadstone.numerics.matching import greedy_pairs
from loadstone.prepare.variables import Variable
from loadstone.studies.common.labels import override_labels
from loadstone.studies.segment import numbering
from loadstone.studies.segment.assignment import Assignment, Classifier
from loadstone.studies.segment.drivers import variance_between
from loadstone.studies.segment.methods import METHODS
from loadstone.studies.segment.methods.base import Partitioning
from loadstone.studies.segment.model import SegmentModel
from loadstone.studies.segment.naming import name_segments
from loadstone.studies.segment.numbering import EarlierSegments
from loadstone.studies.segment.outliers import fit_limits
from loadstone.studies.segment.profiles import profile
from loadstone.studies.segment.row_scores import RowScores
from loadstone.studies.segment.rules import Rule, rules_for
from loadstone.studies.segment.scatter import Scatter
from loadstone.studies.segment.segmentation import Segmentation
from loadstone.studies.segment.selection import KChoice, choose_k, compare_ks, ks_to_try
from loadstone.studies.segment.setup import Setup, set_up
from loadstone.studies.segment.spec import SearchOptions, SegmentOptions
from loadstone.studies.segment.verdict import Verdict
from loadstone.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class SegmentFit:
    """Every figure of a segmentation, before any is put into words."""

    options: SegmentOptions
    setup: Setup
    choice: KChoice
    partitioning: Partitioning
    segmentation: Segmentation
    model: SegmentModel[Classifier]
    verdict: Verdict
    scatter: Scatter
    silhouettes: Array  # of each row of the method's sample
    drivers: list[tuple[Variable, float]]
    rules: list[Rule]
    continued: dict[int, int]  # segments, to the earlier ones whose place they take

    @property
    def silhouette(self) -> float:
        return float(np.average(self.silhouettes, weights=self.setup.method.sample.each_weight()))

    @property
    def value(self) -> Variable | None:
        """The column whose total is shared among the segments."""
        name = self.options.value and self.setup.prepared.table.find(self.options.value)
        return self.setup.profiled[name] if name else None


def _require_consistent(options: SegmentOptions) -> None:
    for option in sorted({option for entry in METHODS.values() for option in entry.own_options}):
        takers = [name for name, entry in METHODS.items() if option in entry.own_options]
        if getattr(options, option) is not None and options.method not in takers:
            methods = listing([mention("method", takers[0]), *takers[1:]], "or")
            raise OptionError(f"{mention(option)} goes with {methods}. Change one of them.")
    if options.height is not None and options.k != "auto":
        raise OptionError(
            f"{mention('height')} and {mention('k')} both set the number of segments. Change one of them."
        )
    if options.like and options.order_by:
        raise OptionError(
            f"{mention('like')} and {mention('order_by')} both set the segments' numbers. Change one of them."
        )


def _fixed_k(setup: Setup, options: SegmentOptions) -> tuple[int, str] | None:
    """The number of segments if it is set in advance, and a sentence that says by what."""
    if isinstance(options.k, int):
        return options.k, f"You asked for {options.k} segments."
    if implied := setup.method.implied_k(options):
        return implied
    if setup.earlier and options.k == "auto":
        k = len(setup.earlier.names)
        return k, f"The earlier model has {k} segments."
    return None


def _choose(setup: Setup, options: SegmentOptions) -> KChoice:
    method, fixed = setup.method, _fixed_k(setup, options)
    ks = ks_to_try(method.sample, fixed[0] if fixed else None, setup.test.count)
    candidates = memoized(
        "candidates", lambda _: compare_ks(method, ks), options.narrowed(SearchOptions), given=(ks, method)
    )
    return choose_k(method, candidates, fixed=fixed, rule=options.k, groups=setup.test.count)


def _numbers(setup: Setup, partitioning: Partitioning, order_by: str | None) -> tuple[Array, dict[int, int]]:
    """Each cluster's number, and for those numbers that continue an earlier segment, which one."""
    k, sample = partitioning.classifier.k, setup.prepared.sample.records
    if setup.earlier:
        return numbering.like_earlier(partitioning.labels.whole, k, setup.earlier)
    if order_by:
        values = sample.values[setup.prepared.table.find(order_by) or ""]
        return numbering.by_column(partitioning.labels.sample, k, sample.weights, values), {}
    return numbering.by_size(partitioning.labels.sample, k, None, partitioning.masses), {}


def _names_and_notes(
    generated: list[str], options: SegmentOptions, earlier: EarlierSegments | None, continued: dict[int, int]
) -> tuple[list[str], tuple[str, ...]]:
    """Those that were given, or else those of the earlier model, or else the generated names."""
    names, notes = list(generated), [""] * len(generated)
    for new, old in continued.items():
        assert earlier
        names[new], notes[new] = earlier.names[old], earlier.notes[old] if earlier.notes else ""
    notes = override_labels(options.notes, notes, "notes", "segment", "k")
    return override_labels(options.names, names, "names", "segment", "k"), tuple(notes) if any(notes) else ()


def _assigned(classifier: Classifier, numbers: Array, pair: tuple[Rows, Array]) -> Assignment:
    return classifier.assign(pair[0].matrix, numbers[pair[1]])


def _match_candidate(setup: Setup, choice: KChoice, labels: Array) -> tuple[Array, Array]:
    """Each segment's stability, and each sampled row's silhouette.

    The chosen candidate's clusters are the segments, under other numbers and give or take a few rows.
    """
    k, candidate, sampled = choice.k, choice.candidates[choice.k], labels[: choice.n_rows]
    shared = contingency_table(sampled, candidate.labels, (k, k))
    silhouettes = candidate.silhouettes if np.count_nonzero(shared) == k else setup.method.silhouettes([sampled])[0]
    return candidate.stability[greedy_pairs(-shared)], silhouettes


def fit_segments(table: Table, options: SegmentOptions) -> SegmentFit:
    _require_consistent(options)
    setup = memoized("setup", partial(set_up, table), options.narrowed(SearchOptions))
    prepared, recipe, points = setup.prepared, setup.recipe, setup.method.task.points
    choice = _choose(setup, options)
    k = choice.k

    step(f"Fitting and describing {k} segments")
    partitioning = setup.method.fit(k)
    numbers, continued = _numbers(setup, partitioning, options.order_by)
    classifier = partitioning.classifier.renumbered(numbers)
    assignments = points.zip(partitioning.labels).map(partial(_assigned, classifier, numbers))
    limits = fit_limits(prepared.sample, recipe, assignments.sample, k)
    scores = prepared.batches.zip(assignments).map(partial(RowScores.of, recipe, limits, False)).persist()
    labels = scores.map(lambda batch: batch.labels)
    profiles = profile(list(setup.profiled.values()), prepared.batches, recipe, labels, k)
    names, notes = _names_and_notes(name_segments(profiles), options, setup.earlier, continued)
    model = SegmentModel(
        recipe=recipe,
        id=prepared.roles.id,
        method=options.method,
        natural_groups=setup.test.count > 1,
        reduction=setup.reduction,
        classifier=classifier,
        names=tuple(names),
        shares=tuple(profiles.shares.tolist()),
        map=setup.components.first(2),
        limits=limits,
        baselines=setup.baselines,
        notes=notes,
    )
    segmentation = model.segmentation(prepared, setup.matrix, scores, profiles)
    stability, silhouettes = _match_candidate(setup, choice, labels.sample)
    drivers = variance_between(segmentation)
    return SegmentFit(
        options=options,
        setup=setup,
        choice=choice,
        partitioning=partitioning,
        segmentation=segmentation,
        model=model,
        verdict=Verdict.of(setup.test, labels.sample, stability, prepared.n_rows),
        scatter=points.zip(labels).reduce(lambda pair: Scatter.of(*pair, k)),
        silhouettes=silhouettes,
        drivers=drivers,
        rules=rules_for([variable for variable, _ in drivers], prepared.sample.records, labels.sample, k),
        continued=continued,
    )
