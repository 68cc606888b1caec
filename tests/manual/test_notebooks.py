"""The notebooks run, and say what they show."""

import html
import json
import os
import sys
from pathlib import Path

import nbformat
import pytest
from drawing import drawn, texts
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


class Run:
    """A notebook after running in an empty folder. `figures` is an expression to evaluate after its last cell."""

    def __init__(self, name, figures, tmp_path, monkeypatch):
        kernel, folder = tmp_path / "kernels" / "current", tmp_path / "empty"
        kernel.mkdir(parents=True)
        folder.mkdir()
        start = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        (kernel / "kernel.json").write_text(json.dumps({"argv": start, "display_name": "", "language": "python"}))
        monkeypatch.setenv("JUPYTER_PATH", str(tmp_path), prepend=os.pathsep)
        monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))

        notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
        self.prose = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        # This renderer gives a chart's spec, where the usual one gives a script that draws it.
        notebook.cells.insert(0, nbformat.v4.new_code_cell("import altair, json; altair.renderers.enable('json');"))
        notebook.cells.append(nbformat.v4.new_code_cell(f"print(json.dumps({figures}))"))
        NotebookClient(notebook, kernel_name="current", timeout=300).execute(cwd=folder)

        *outputs, last = (output for cell in notebook.cells for output in cell.get("outputs", ()))
        assert [output for output in outputs if output.get("name") == "stderr"] == []
        assert list(folder.iterdir()) == []
        shown = [output.data for output in outputs if "data" in output]
        self.figures = json.loads(last.text)
        self.printed = "".join(output.get("text", "") for output in outputs)
        self.reports = [html.unescape(d["text/html"]) for d in shown if d.get("text/html", "").startswith("<iframe")]
        specs = (json.loads(json.dumps(d["application/json"])) for d in shown if "application/json" in d)
        self.charts = [texts(drawn(spec)) for spec in specs]

    def assert_shows(self, headline, *charts):
        (report,) = self.reports
        assert headline in report
        assert len(self.charts) == len(charts)
        for shown, expected in zip(self.charts, charts, strict=True):
            assert set(expected) <= set(shown)

    def assert_says(self, *claims):
        assert [claim for claim in claims if claim not in self.prose] == []


@pytest.fixture
def run(tmp_path, monkeypatch):
    return lambda name, figures: Run(name, figures, tmp_path, monkeypatch)


def test_notebooks_are_valid_and_saved_without_outputs():
    paths = sorted(NOTEBOOKS.glob("*.ipynb"))
    assert [path.stem for path in paths] == ["nearest_neighbours", "retail_segmentation", "survey_and_index"]
    for path in paths:
        notebook = nbformat.read(path, as_version=nbformat.NO_CONVERT)
        nbformat.validate(notebook)
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_retail_notebook(run):
    done = run(
        "retail_segmentation",
        "[[dict(r.tables['drivers'][:, :2].rows()) for r in (unscaled, result)], numbers, components.summary,"
        " components.tables['loadings'].rows()]",
    )
    done.assert_shows(
        "There are 4 distinct groups",
        ["Unscaled", "Scaled"],
        ["Inertia: picks 4", "Silhouette: picks 4"],
        ["cut into 4"],
        ["Biplot", "income"],
    )
    assert done.printed.splitlines() == [
        "k-means: agreement 1.00, silhouette 0.49",
        "PCA first: agreement 1.00, silhouette 0.70",
        "Ward: agreement 1.00, silhouette 0.49",
        "Unscaled: agreement 0.43, silhouette 0.59",
    ]
    (unscaled, scaled), numbers, summary, loadings = done.figures
    assert unscaled.pop("income") > 0.9 and max(unscaled.values()) < 0.25
    assert min(scaled[name] for name in numbers) > 0.75
    arrows = {name: complex(a, b) / abs(complex(a, b)) for name, a, b in loadings}
    assert abs(arrows["income"] - arrows["avg_transaction_value"]) < 0.1
    assert abs(arrows["previous_purchases"] + arrows["days_since_last_purchase"]) < 0.1
    done.assert_says(f"first two hold {summary['variance_explained']:.0%}", "from 0.49 to 0.70", "Nor does 0.59")


def test_survey_notebook(run):
    done = run(
        "survey_and_index",
        "[[r.tables['loadings'][:, :5].rows() for r in (factors, components)], themes.summary['factors'],"
        " index.tables['league']['At best', 'At worst'].row(0)]",
    )
    done.assert_shows(
        "20 items measure 4 factors", ["Scree plot"], ["Factor analysis", "PCA"], ["The top 30"], ["corruption"]
    )
    assert "PCA: 56% of the variance\nFactor analysis: 45% of the variance" in done.printed
    assert "The first component holds 44%" in done.printed
    done.assert_says("56% against 45%", "only 44%")
    loadings, themes, first_place = done.figures
    factors, components = ({item: list(map(abs, row)) for item, *row in table} for table in loadings)
    in_order_of_names = ["functional", "aesthetics", "economic", "credibility"]
    for item, row in factors.items():
        main = in_order_of_names.index(item.split("_")[0])
        assert max(row) == row[main] < components[item][main] == max(components[item])
    assert (themes, first_place) == (3, [1, 1])


def test_neighbours_notebook(run):
    done = run("nearest_neighbours", "[errors, parts, curse, result.summary['columns_kept']]")
    done.assert_shows(
        "strong skill",
        ["From ragged to smooth as k grows"],
        ["Training", "Test", "Bayes"],
        ["Variance", "Squared bias"],
        ["Test error"],
    )
    errors, parts, curse, kept = done.figures
    best = min(row["Test"] for row in errors)
    assert errors[0]["Training"] == 0
    assert 0 < best - errors[0]["Bayes"] < 0.01 and errors[-1]["Test"] > 2 * best
    variances = [row["Variance"] for row in parts]
    assert variances == sorted(variances, reverse=True)
    assert parts[-1]["Squared bias"] > 10 * parts[0]["Squared bias"]
    assert curse[0]["Nearest ÷ mean distance"] < 0.05 and 0.87 < curse[-1]["Nearest ÷ mean distance"] < 0.9
    assert sorted(kept) == ["age", "engagement"]
    done.assert_says(
        f"from {errors[0]['Test']:.0%} at k = 1",
        f"Bayes error of {errors[0]['Bayes']:.0%}",
        f"here at k = {min(parts, key=lambda row: row['Total'])['k']}",
        f"from {curse[0]['Test error']:.0%} to {curse[-1]['Test error']:.0%}",
    )
