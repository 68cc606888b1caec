"""Charts of correlations, eigenvalues and loadings, for the studies that have them."""

from collections.abc import Sequence

import numpy as np

from loadstone.base.formatting import ratio
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, MUTED, category, chart, data, number
from loadstone.findings.model import Block, Chart, named_rows, report_table
from loadstone.numerics.factors.retention import ParallelAnalysis

MOST_CORRELATED = 60
MOST_LOADING_ROWS = 120
MOST_LOADING_COLUMNS = 14
_SCREE_POINTS = 25


def by_main_loading(loadings: Array) -> Array:
    """An order of the variables that groups them under the factor that they load on most, the strongest first."""
    sizes = np.abs(loadings).round(9)
    return np.lexsort([-sizes.max(axis=1), sizes.argmax(axis=1)]) if loadings.size else np.arange(len(loadings))


def strongest_rows(loadings: Array, most: int) -> Array:
    """The `most` variables that load most, in the order of `by_main_loading`."""
    kept = np.sort(np.argsort(-np.abs(loadings).max(axis=1, initial=0), kind="stable")[:most])
    return kept[by_main_loading(loadings[kept])]


def correlation_blocks(matrix: Array, names: Sequence[str], total: int, kind: str) -> list[Block]:
    """A heat map and a table of correlations.

    `matrix` and `names` hold at most MOST_CORRELATED of the `total` columns, in the order to show.
    """
    texts = [[ratio(value) for value in row] for row in matrix.tolist()]
    spec = charts.heat_map(
        names,
        names,
        matrix.tolist(),
        texts,
        limit=1,
        legend="Correlation",
        slanted=True,
        row_height=30 if len(names) <= 16 else 17,
        with_text=len(names) <= 16,
    )
    caption = (
        "Red pairs rise together, and in blue pairs one falls as the other rises. Related columns are placed together."
    )
    if total > len(names):
        caption += f" These are the {len(names)} of {total:,} that load most."
    headings = [("Column", str), *((name, ratio) for name in names)]
    return [
        Chart(
            "correlations",
            f"{kind} correlations",
            caption,
            spec,
            least_width=180 + (34 if len(names) <= 16 else 14) * len(names),
            most_width=300 + 46 * len(names),
        ),
        report_table(
            "correlations",
            "The correlation matrix",
            headings,
            named_rows(names, matrix),
            folded=True,
        ),
    ]


def loading_map(loadings: Array, names: Sequence[str], headings: Sequence[str], title: str, caption: str) -> Chart:
    """A heat map of the sorted loadings."""
    rows = strongest_rows(loadings, MOST_LOADING_ROWS)
    shown = loadings[rows, :MOST_LOADING_COLUMNS]
    limit = max(1.0, float(np.abs(shown).max()))
    texts = [[ratio(value) for value in row] for row in shown.tolist()]
    spec = charts.heat_map(
        [names[i] for i in rows],
        headings[: shown.shape[1]],
        shown.tolist(),
        texts,
        limit=limit,
        legend="Loading",
        row_height=24,
    )
    if shown.shape != loadings.shape:
        caption += f" Shown: the {len(rows)} strongest rows of the first {shown.shape[1]} columns."
    return Chart(
        "loadings", title, caption, spec, least_width=170 + 70 * shown.shape[1], most_width=260 + 150 * shown.shape[1]
    )


def scree_plot(
    eigenvalues: Array, parallel: ParallelAnalysis | None, kept: int, noun: str, half_width: bool = False
) -> Chart:
    """A scree plot with the `kept` points filled, beside the thresholds of parallel analysis if there are any."""
    n = min(len(eigenvalues), max(_SCREE_POINTS, min(kept + 5, 200)))
    lines = {"Your data": eigenvalues[:n]} | ({"Noise (95th percentile)": parallel.thresholds[:n]} if parallel else {})
    points = data(
        place=(i + 1 for _ in lines for i in range(n)),
        value=np.concatenate(list(lines.values())),
        line=(name for name in lines for _ in range(n)),
    )
    names = {"domain": list(lines)}
    encoding = {
        "x": number(
            "place",
            noun.capitalize(),
            scale={"domain": [0.5, n + 0.5], "nice": False},
            axis={"tickMinStep": 1, "format": "d", "grid": False},
        ),
        "y": number("value", "Eigenvalue", axis={"tickCount": 5}),
        "color": category("line", scale={**names, "range": [ACCENT, "#D55E00"]}, legend={"orient": "top-right"}),
    }
    dots = {
        "transform": [{"filter": "datum.line == 'Your data'"}],
        "mark": {"type": "point", "size": 55, "opacity": 1},
        "encoding": {
            "fill": {"condition": {"test": f"datum.place <= {kept}", "value": ACCENT}, "value": "white"},
            "tooltip": charts.tooltips(place=noun.capitalize(), value="Eigenvalue"),
        },
    }
    spec = chart(260, data=points, encoding=encoding, layer=[{"mark": {"type": "line", "color": MUTED}}, dots])
    caption = "Filled points were kept."
    if parallel:
        caption += " Those above the orange line hold more than random data would give."
    return Chart("scree", "Scree plot", caption, spec, half_width=half_width)
