"""What a factor analysis starts from: the correlations of answers, or a published matrix."""

from dataclasses import dataclass, replace

import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.memo import reused
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.words import fold, readable
from loadstone.blocks.dataset import SAMPLE_ROWS, Dataset
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.estimate import (
    Correlations,
    correlate,
    correlate_partitioned,
    require_no_dependency,
    weighted_correlator,
)
from loadstone.numerics.correlations.validity import require_factorable, smoothed, to_correlations
from loadstone.numerics.factors.groups import centre_respondents, within_groups
from loadstone.numerics.factors.retention import wishart_factors
from loadstone.prepare.prepared import Prepared
from loadstone.schema.correlation_matrix import looks_like_matrix, read_matrix
from loadstone.schema.items import item_roles, scales_of_items
from loadstone.schema.missing_codes import RatingScale
from loadstone.studies.common.preparation import roles_of
from loadstone.studies.common.surveys import RespondentGroups, Selection, groups_of
from loadstone.studies.factors.settings import Settings, resolve_settings
from loadstone.studies.factors.spec import FactorOptions
from loadstone.tables.table import Table, require_names

MOST_ITEMS = 1000
BOOTSTRAP_ROWS = 10_000
SOLVING = ("factors", "method", "rotation", "kaiser", "scores", "bootstrap")  # these leave the correlations alone


@dataclass(frozen=True)
class Answers:
    prepared: Prepared
    values: Array  # records x items
    analysed: Array  # the same, centred within groups or respondents if asked
    means: Array  # what scores are measured from
    groups: RespondentGroups | None
    found: Correlations
    scales: dict[str, RatingScale]  # of the items that are ratings


@dataclass(frozen=True)
class Source:
    table: Table
    settings: Settings
    names: list[str]  # sorted for answers, so that the order of the file's columns changes nothing
    matrix: Array  # valid
    smoothing: float
    covariance: Array  # Pearson's
    n: float  # for tests
    noise: Array | None
    answers: Answers | None
    listed: tuple[str, ...] = ()  # for a matrix, the variable on each of its rows
    most_levels: int | None = None  # of any item, if they are all ratings

    def _each(self, attribute: str) -> list[str]:
        by_name = {v.name: getattr(v, attribute) for v in self.answers.prepared.variables} if self.answers else {}
        return [by_name.get(name) or name for name in self.names]

    @property
    def titles(self) -> list[str]:
        """The items' names, with their questions where the file has them."""
        return self._each("title")

    @property
    def labels(self) -> list[str]:
        return self._each("label") if self.answers else [readable(name) for name in self.names]

    @property
    def pearson(self) -> Array:
        return smoothed(to_correlations(self.covariance))[0]

    @property
    def testable(self) -> Array:
        """For statistics that assume Pearson correlations. Polychoric ones scatter more, and would mislead them."""
        return self.pearson if self.settings.correlation == "polychoric" else self.matrix

    @property
    def resample_share(self) -> float:
        """The share of the rows in each resample. Deviations are scaled by its root."""
        return min(1.0, BOOTSTRAP_ROWS / self.n) if self.answers else 1.0


class Resampler:
    """Correlation matrices as other samples might have given them."""

    def __init__(self, source: Source) -> None:
        self._source, self._answers = source, source.answers
        if self._answers:
            self._values = self._answers.analysed[:SAMPLE_ROWS]
            self._weights = self._answers.prepared.sample.records.head(SAMPLE_ROWS).weights
            self._of_all = weighted_correlator(self._values, source.settings.correlation, source.settings.missing)
            self._offset: Array | float = 0.0
            if self._answers.prepared.n_rows > SAMPLE_ROWS:  # the resamples must scatter about all the rows' figures
                own = self._of_all(np.ones(SAMPLE_ROWS) if self._weights is None else self._weights)
                self._offset = np.nan_to_num(self._answers.found.matrix - own)

    def draw(self, random: np.random.Generator) -> Array:
        source = self._source
        if self._answers is None:  # without rows, normal theory stands in
            spread = np.linalg.cholesky(source.matrix) @ wishart_factors(source.n, len(source.names), 1, random)[0]
            return to_correlations(spread @ spread.T)
        values, size = self._values, round(source.n * source.resample_share)
        if self._weights is None:
            rows = random.integers(len(values), size=size)
        else:
            rows = random.choice(len(values), size, p=self._weights / self._weights.sum())
        if len(values) > 2 * size:
            return (
                weighted_correlator(values[rows], source.settings.correlation, source.settings.missing)(np.ones(size))
                + self._offset
            )
        return self._of_all(np.bincount(rows, minlength=len(values)).astype(np.float64)) + self._offset


def _require_few_enough(n_items: int) -> None:
    if n_items > MOST_ITEMS:
        raise DataError(
            f"{n_items:,} items are more than the {MOST_ITEMS:,} that “loadstone factors” takes. Use {mention('columns')}, "
            "or `components`."
        )


def _from_matrix(table: Table, options: FactorOptions, n: int) -> Source:
    for name in ("weight", "correlation", "missing", "group", "half", "centre_respondents"):
        if getattr(options, name) not in (None, False, "auto"):
            raise OptionError(
                f"{mention(name)} needs rows of answers, and {mention('n')} says that this is a matrix. Leave one out.",
                name,
            )
    _require_few_enough(len(table) if len(table.columns) >= len(table) - 1 else 0)
    matrix, names = read_matrix(table)
    chosen, excluded = (
        require_names(options.columns, names, "columns"),
        require_names(options.exclude, names, "exclude"),
    )
    kept = [i for i, name in enumerate(names) if name not in excluded and (name in chosen or not chosen)]
    matrix, listed, names = matrix[np.ix_(kept, kept)], tuple(names), [names[i] for i in kept]
    if len(names) < 3:
        raise DataError("Factor analysis needs at least 3 variables. Give a larger matrix.")
    require_factorable(matrix, n, names)
    return Source(table, resolve_settings(options, None), names, *smoothed(matrix), matrix, n, None, None, listed)


def source_of(table: Table, options: FactorOptions) -> Source:
    found = reused("source", options, lambda: _correlated(table, options), despite=SOLVING)
    return replace(found, settings=resolve_settings(options, found.most_levels))


def _correlated(table: Table, options: FactorOptions) -> Source:
    step("Correlating the items")
    if options.n is not None:
        return _from_matrix(table, options, options.n)
    if looks_like_matrix(table):
        raise OptionError(
            f"{table.origin.name} is a correlation matrix. Give its sample size with {mention('n')}.", "n"
        )
    group = table.require([options.group], "group")[0] if options.group else None
    reserved = {group: "it holds the groups"} if group else None
    roles = item_roles(
        table,
        roles_of(table, options, r"F\d+(_mean)?|one_answer|highest_factor(_note)?", reserved),
        bool(options.columns),
    )
    _require_few_enough(len(roles.used))
    scales = scales_of_items(table, roles, options.keep_codes)
    most_levels = max(high - low + 1 for low, high in scales.values()) if len(scales) == len(roles.used) else None
    settings = resolve_settings(options, most_levels)
    selection = Selection.of(table, roles, group, options.half, options.seed)
    prepared = selection.prepare(table, roles, options, settings.missing == "listwise", scales)
    groups = groups_of(prepared, selection.group, options.reference, largest_first=False) if selection.group else None
    variables = sorted(prepared.variables, key=lambda variable: fold(variable.name))
    # Centring needs every row at once.
    is_centred = bool(groups) or options.centre_respondents
    records = (prepared.whole if is_centred else prepared.sample).records
    names, values, weights = [variable.name for variable in variables], records.stacked(variables), records.weights
    analysed = centre_respondents(values, np.random.default_rng(options.seed)) if options.centre_respondents else values
    means = correlate(analysed, weights, "pearson", "pairwise", names).means if groups else None
    analysed = within_groups(analysed, groups.codes, weights) if groups else analysed
    answered = (
        Dataset.of((analysed, weights))
        if is_centred
        else prepared.batches.map(lambda batch: (batch.records.stacked(variables), batch.records.weights))
    )
    found = correlate_partitioned(answered.partitions, settings.correlation, settings.missing, names)
    # Where many answers are missing, tests go by the rows that a typical pair has.
    typical = 1 / np.mean(found.n_rows / found.pair_counts)
    n = prepared.counts.effective_rows * (typical if typical < 0.9 else 1)
    require_no_dependency(values, names)
    require_factorable(found.matrix, min(n, prepared.n_rows), names)
    noise = np.where(np.eye(len(names)), 1, found.noise * np.sqrt(typical if typical < 0.9 else 1))
    answers = Answers(prepared, values, analysed, found.means if means is None else means, groups, found, scales)
    return Source(table, settings, names, *smoothed(found.matrix), found.covariance, n, noise, answers, (), most_levels)
