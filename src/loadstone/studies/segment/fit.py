"""From a table to numbered, named segments and their model."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.memo import reused
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.numerics.groups.stability import contingency_table
from loadstone.numerics.hierarchy.cut import cut_at_height
from loadstone.numerics.kmeans.lloyd import nearest_centres
from loadstone.numerics.matching import greedy_pairs
from loadstone.prepare.fit import RECIPE_ROWS
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.variables import Variable
from loadstone.studies.common.labels import override_labels
from loadstone.studies.common.reduction import Reduction
from loadstone.studies.segment import numbering
from loadstone.studies.segment.choice import MOST_SEGMENTS, Choice, Scatter, choose, compare, ks_to_try
from loadstone.studies.segment.describe import Segmentation
from loadstone.studies.segment.groundwork import groundwork_of, points_of
from loadstone.studies.segment.methods import TREES, Method, TreeMethod
from loadstone.studies.segment.model import SegmentModel
from loadstone.studies.segment.naming import name_segments
from loadstone.studies.segment.numbering import Earlier
from loadstone.studies.segment.placing import Placed, labelled
from loadstone.studies.segment.profiles import profile
from loadstone.studies.segment.prototypes import Prototypes
from loadstone.studies.segment.spec import SegmentOptions
from loadstone.studies.segment.unusual import Norms, fit_norms
from loadstone.studies.segment.verdict import Verdict
from loadstone.tables.table import Table

_CUT = ("k", "height")


@dataclass(frozen=True)
class Fit:
    options: SegmentOptions
    found: Segmentation
    model: SegmentModel
    method: Method
    choice: Choice
    verdict: Verdict
    space: Reduction  # the components of what was clustered
    converged: bool
    scatter: Scatter
    value: Variable | None
    earlier: Earlier | None
    continued: dict[int, int]  # segments, to the earlier ones whose place they take


def _require_consistent(options: SegmentOptions) -> None:
    clashes = {
        "--metric goes with --method medoids": options.metric and options.method != "medoids",
        "--height cuts a tree, so it goes with --method ward, average, complete or single": options.height is not None
        and options.method not in TREES,
        "--height and --k both set the number of segments": options.height is not None and options.k != "auto",
        "--like and --order-by both set the segments' numbers": options.like and options.order_by,
        "--pca leaves no columns for Gower's distance to weigh, so it needs --metric manhattan or cosine": (
            options.pca and options.method == "medoids" and options.metric in (None, "gower")
        ),
    }
    for message, clash in clashes.items():
        if clash:
            raise OptionError(f"{message}. Change one of them.")


def _wanted(method: Method, options: SegmentOptions, earlier: Earlier | None) -> tuple[int | None, str]:
    """The number of segments if it is settled in advance, and by what."""
    if isinstance(options.k, int):
        return options.k, "given"
    if options.height is not None and isinstance(method, TreeMethod):
        k = int(cut_at_height(method.tree, options.height).max()) + 1
        if not 2 <= k <= MOST_SEGMENTS:
            low, high = method.tree[-min(MOST_SEGMENTS, len(method.tree)), 2], method.tree[-1, 2]
            raise OptionError(
                f"--height {options.height:g} gives {count(k, 'segment')}. Give one between {low:.4g} and {high:.4g}.",
                "height",
            )
        return k, "height"
    return (len(earlier.names), "like") if earlier and options.k == "auto" else (None, options.k)


def _labels(
    generated: list[str], options: SegmentOptions, earlier: Earlier | None, continued: dict[int, int]
) -> tuple[list[str], tuple[str, ...]]:
    """The names and notes: those given, or else those of the earlier model."""
    names, notes = list(generated), [""] * len(generated)
    for new, old in continued.items():
        assert earlier
        names[new], notes[new] = earlier.names[old], earlier.notes[old] if earlier.notes else ""
    notes = override_labels(options.notes, notes, "notes", "segment", "k")
    return override_labels(options.names, names, "names", "segment", "k"), tuple(notes) if any(notes) else ()


def _placed(
    recipe: Recipe, reduction: Reduction | None, prototypes: Prototypes, norms: Norms, part: Prepared
) -> tuple[Placed, Scatter]:
    """A part's k-means segments, by the same arithmetic as the fit."""
    rows = points_of(recipe, reduction, part)
    labels = np.array(prototypes.owners)[nearest_centres(rows, prototypes.points)]
    return Placed.of(part, recipe, norms, prototypes.locate(rows.matrix, labels)), Scatter.of(
        rows, labels, prototypes.k
    )


def fit(table: Table, options: SegmentOptions) -> Fit:
    _require_consistent(options)
    ground = reused("groundwork", options, lambda: groundwork_of(table, options), despite=_CUT)
    prepared, recipe, shown, matrix, components, reduction, method, earlier, test, baselines = ground
    records, (wanted, reason) = prepared.records, _wanted(method, options, earlier)
    ks = ks_to_try(method.sample, wanted, test.count)
    candidates = reused("candidates", options, lambda: compare(method, ks), despite=_CUT, given=(ks, method))
    choice = choose(method, candidates, wanted, reason, test.count)
    step(f"Fitting and describing {choice.k} segments")
    fitted, k = method.finish(choice.k), choice.k

    continued: dict[int, int] = {}
    if earlier:
        numbers, continued = numbering.like_earlier(fitted.labels, k, earlier)
    elif options.order_by:
        first, column = records.head(RECIPE_ROWS), table.find(options.order_by) or ""
        numbers = numbering.by_column(fitted.labels[:RECIPE_ROWS], k, first.weights, first.values[column])
    else:
        numbers = numbering.by_size(fitted.labels, k, records.weights, fitted.masses)
    prototypes = fitted.prototypes.renumbered(numbers)
    located = prototypes.locate(method.rows.matrix, numbers[fitted.labels])
    labels, norms = located[0], fit_norms(prepared, recipe, located[0], k, located[1])
    own = Placed.of(prepared, recipe, norms, located), Scatter.of(method.rows, labels, k)
    parts = prepared.in_parts(own, partial(_placed, recipe, reduction, prototypes, norms)).persist()
    placed = parts.map(lambda part: part[0])
    profiles = profile(list(shown.values()), records, recipe, labelled(prepared, placed), k)
    names, notes = _labels(name_segments(profiles), options, earlier, continued)
    model = SegmentModel(
        recipe,
        prepared.roles.id,
        options.method,
        test.count > 1,
        reduction,
        prototypes,
        tuple(names),
        tuple(profiles.shares.tolist()),
        components.first(2),
        norms,
        baselines,
        notes,
    )
    found = Segmentation(
        prepared,
        recipe,
        matrix,
        labels,
        placed,
        names,
        notes,
        profiles,
        model.map,
    )
    candidate = choice.candidates[k]
    # The sample's clusters are the segments, under other numbers and give or take a few rows.
    stability = candidate.stability[
        greedy_pairs(-contingency_table(labels[: len(candidate.labels)], candidate.labels, (k, k)))
    ]
    value = shown[table.find(options.value) or ""] if options.value else None
    verdict = Verdict.of(test, labels, stability, prepared.n_rows)
    return Fit(
        options,
        found,
        model,
        method,
        choice,
        verdict,
        reduction or components,
        fitted.converged,
        parts.reduce(lambda part: part[1]),
        value,
        earlier,
        continued,
    )
