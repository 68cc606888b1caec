"""The parts of a components report."""

from functools import partial

import numpy as np
import polars as pl

from loadstone.base.formatting import figure, fixed, percent, ratio
from loadstone.base.words import count, listing
from loadstone.blocks.dataset import Dataset
from loadstone.blocks.rows import Array
from loadstone.findings.charts import bars, colour
from loadstone.findings.model import Block, Card, Cards, Chart, Section, Text, Trait, named_rows, report_table
from loadstone.numerics.quantiles import quantile_of_each
from loadstone.prepare.batch import Batch, highest_of
from loadstone.prepare.variables import Variable
from loadstone.studies.common import loading_charts
from loadstone.studies.components import charts
from loadstone.studies.components.analysis import Analysis
from loadstone.studies.components.colouring import Colouring
from loadstone.studies.components.model import ComponentModel

PLOTTED_ROWS = 1500
_MOST_CARDS, _CARD_TRAITS, _WORST_ROWS, _MOST_BARS, _TABLE_CELLS = 8, 6, 12, 25, 40_000


def strongest(found: Analysis, component: int) -> list[int]:
    """The prepared columns by their loading. Of a two-level category, only the level that loads positively."""
    loadings = found.standardised(found.loadings)[:, component]
    pairs = (place for place in found.recipe.places().values() if place.stop - place.start == 2)
    mirrors = {place.start + int(loadings[place].argmin()) for place in pairs}
    return [i for i in np.argsort(-np.abs(loadings).round(9), kind="stable").tolist() if i not in mirrors]


def cards_section(found: Analysis, model: ComponentModel) -> Section:
    loadings, cards = found.standardised(found.loadings), []
    for c, code in enumerate(model.codes[:_MOST_CARDS]):
        top = strongest(found, c)[:_CARD_TRAITS]
        traits = [Trait(found.names[i], ratio(loadings[i, c]), "", float(np.clip(loadings[i, c], -1, 1))) for i in top]
        share = percent(found.kept_variances[c] / found.eigenvalues.sum())
        cards.append(Card(code, model.names[c], f"{share} of the variance", colour(c), None, traits))
    note = "Each name describes a row with a high score. A loading says how closely a column follows the component."
    note += f" These are the first {_MOST_CARDS}." * (found.k > _MOST_CARDS)
    return Section("components", "The components", [Cards(cards, "Loading", "", note)])


def why_this_number(found: Analysis) -> str:
    above = found.parallel.n_factors
    chance = f"Parallel analysis finds {count(above, 'component')} above what chance would give."
    opening = {
        "given": f"You asked for {count(found.k, 'component')}. {chance}",
        "variance": f"The share of the variance that you asked for takes {count(found.k, 'component')}. {chance}",
        "parallel": chance + " The first is kept all the same." * (not above),
    }[found.rule]
    return (
        f"{opening} It takes {listing(f'{k} to reach {percent(share)}' for share, k in found.reaching.items())} of "
        "the variance."
    )


def number_section(found: Analysis) -> Section:
    shares = found.shares
    headings = [
        ("Component", str),
        ("Eigenvalue", figure),
        ("Share", _tenths),
        ("Cumulative", _tenths),
        ("Noise: 95th percentile", figure),
    ]
    rows = zip(
        range(1, len(shares) + 1), found.eigenvalues, shares, np.cumsum(shares), found.parallel.thresholds, strict=True
    )
    caption = "The share of all the variation that the first components hold."
    return Section(
        "number",
        "How many to keep",
        [
            Text(why_this_number(found)),
            loading_charts.scree(found.eigenvalues, found.parallel, found.k, "component", half_width=True),
            Chart("cumulative", "Cumulative variance", caption, charts.cumulative(shares, found.k), half_width=True),
            report_table("eigenvalues", "Eigenvalues", headings, rows, folded=True),
        ],
    )


def _tenths(share: float) -> str:
    return f"{share:.1%}"


def loadings_section(found: Analysis, model: ComponentModel, rotation: str) -> Section:
    standard, codes = found.standardised(found.loadings), model.codes
    caption = f"After {rotation}." if found.is_rotated else "Each column's correlation with each component, sorted."
    blocks: list[Block] = [loading_charts.loading_map(standard, found.names, codes, "Loadings", caption)]
    order = loading_charts.strongest_rows(standard, _TABLE_CELLS // found.k)
    cut = f" Only the {len(order):,} columns that load most are listed." * (len(order) < len(standard))
    headings = [("Column", str), *((code, lambda value: fixed(value, 3)) for code in codes)]
    for key, values, note in (
        (
            "loadings",
            found.loadings,
            "Eigenvectors times the roots of their eigenvalues" + ", rotated" * found.is_rotated + ".",
        ),
        ("eigenvectors", model.axes, "The unit-length weights that give the unrotated scores."),
    ):
        blocks.append(
            report_table(
                key,
                key.capitalize(),
                headings,
                ([found.names[i], *values[i]] for i in order),
                note=note + cut,
                folded=True,
            )
        )
    if not np.allclose(found.phi, np.eye(found.k)):
        rows = named_rows(codes, found.phi)
        blocks.append(
            report_table(
                "component_correlations",
                "Component correlations",
                [("Component", str), *headings[1:]],
                rows,
                folded=True,
            )
        )
    return Section("loadings", "Loadings", blocks)


def map_section(found: Analysis, colours: list[Variable], first: str | None) -> list[Section]:
    """Beyond the kept components it shows the next ones, unrotated, so that there is always a picture."""
    n_axes, k = min(3, len(found.eigenvalues)), found.k
    if n_axes < 2:
        return []
    plain = (found.matrix[:PLOTTED_ROWS] - found.mean) @ found.axes[:, : max(k, n_axes)]
    scores = np.hstack([plain[:, :k] @ found.turn, plain[:, k:]])
    loadings = found.standardised(np.hstack([found.loadings, found.axes[:, k:2] * np.sqrt(found.eigenvalues[k:2])]))[
        :, :2
    ]
    shares = np.append(found.kept_variances, found.eigenvalues[k:]) / found.eigenvalues.sum()
    ids, colouring = (
        found.prepared.sample.row_names(slice(PLOTTED_ROWS)),
        Colouring.of(colours, found.prepared.sample.records, PLOTTED_ROWS, first),
    )
    titles = [f"PC{c + 1} ({percent(shares[c])}{', not kept' * (c >= k)})" for c in range(2)]
    sample = f" A random sample of {PLOTTED_ROWS:,} rows is drawn." * (len(found.matrix) > PLOTTED_ROWS)
    caption = (
        "Dots are rows and arrows are columns: a dot that lies far along an arrow is high in that column, "
        "arrows that point "
        "the same way rise together, and a short arrow is poorly shown here."
    ) + f" Only the {charts.MOST_ARROWS} longest arrows are drawn." * (len(loadings) > charts.MOST_ARROWS)
    widths = {"least_width": charts.LEAST_WIDTH, "most_width": charts.MOST_WIDTH}
    spec = charts.biplot(scores[:, :2], loadings, found.names, titles, ids, colouring)
    blocks: list[Block] = [Chart("biplot", "Biplot", caption + sample, spec, **widths)]  # type: ignore[arg-type]
    if n_axes == 3:
        caption = (
            f"Drag to turn it; nearer rows are larger. These three components hold {percent(shares[:3].sum())} of "
            "the variance."
        )
        spec = charts.turning_view(scores[:, :3], ids, colouring)
        blocks.append(Chart("three_d", "In three dimensions", caption + sample, spec, can_turn=True, **widths))  # type: ignore[arg-type]
    return [Section("map", "The rows", blocks)]


def _losses(model: ComponentModel, pair: tuple[Batch, pl.DataFrame]) -> tuple[Array, pl.DataFrame]:
    """For each prepared column: the squares missed, all its squares, and its weight. Then the worst rows."""
    part, scores = pair
    matrix, weights = model.recipe.matrix(part.records), part.records.weights
    residuals, weights = model.residuals(part, matrix), np.ones(len(matrix)) if weights is None else weights
    is_known = ~np.isnan(residuals)
    squares = np.nan_to_num(residuals**2)
    sums = [
        weights @ squares,
        weights @ (is_known * (matrix - model.mean) ** 2),
        weights @ is_known,
    ]
    return np.array(sums), part.highest(
        scores["reconstruction_error"].to_numpy(), _WORST_ROWS, column=squares.argmax(axis=1)
    )


def error_section(found: Analysis, model: ComponentModel, scores: Dataset[pl.DataFrame]) -> Section:
    prepared, places = found.prepared, found.recipe.places()
    (missed, whole, counted), worst = prepared.batches.zip(scores).reduce(
        partial(_losses, model), lambda a, b: (a[0] + b[0], highest_of(_WORST_ROWS, a[1], b[1]))
    )
    lost = {v.name: missed[places[v.name]].sum() / (whole[places[v.name]].sum() or 1) for v in prepared.variables}
    typical = {
        step.variable.name: step.spread * np.sqrt(missed[i] / max(counted[i], 1e-300))
        for i, step in enumerate(found.recipe.numbers)
        if step.log_shift is None
    }
    names = sorted(lost, key=lambda name: (-round(lost[name], 9), name))
    (median,) = quantile_of_each(scores.partitions, lambda part: [(part["reconstruction_error"].to_numpy(), None)])
    by_column = bars(
        names[:_MOST_BARS], np.array([lost[name] for name in names[:_MOST_BARS]]), "Share of its variance lost", "%"
    )
    row_caption = (
        f"The rows that fit the pattern least; the median row's error is {figure(median)}. Check "
        "them for typing errors."
    )
    return Section(
        "errors",
        "What is lost",
        [
            Chart(
                "error_by_column",
                "Reconstruction error by column",
                "A long bar marks a column that the kept components do not cover.",
                by_column,
                half_width=True,
            ),
            Chart(
                "error_by_row",
                "Reconstruction error by row",
                row_caption,
                bars(worst["name"].to_list(), worst["score"], "Root mean square error, scaled units", ",~r"),
                half_width=True,
            ),
            report_table(
                "error_by_column",
                "Error by column",
                [("Column", str), ("Variance lost", percent), ("Typical error, in its own units", figure)],
                ((name, lost[name], typical.get(name)) for name in names),
                folded=True,
            ),
            report_table(
                "error_by_row",
                "The rows with most error",
                [("Row", str), ("Error", figure), ("Mostly in", str)],
                ((name, error, found.names[i]) for name, error, i in worst.select("name", "score", "column").rows()),
                folded=True,
            ),
        ],
    )


def correlations_section(found: Analysis) -> Section:
    order = loading_charts.strongest_rows(found.standardised(found.loadings), loading_charts.MOST_CORRELATED)
    scaled = found.standardised(found.axes * np.sqrt(found.eigenvalues))[order]
    blocks = loading_charts.correlation_blocks(
        scaled @ scaled.T, [found.names[i] for i in order], len(found.names), "Pearson"
    )
    return Section("correlations", "Correlations", blocks)
