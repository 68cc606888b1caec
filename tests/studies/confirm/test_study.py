import altair
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from support import answers, implied

import loadstone as ls
from benchmarks.invariance import survey

TWO = "a =~ q1 + q2 + q3 + q4\nb =~ q5 + q6 + q7 + q8"


def test_a_matrix_an_array_and_a_polars_frame():
    pattern = np.kron(np.eye(2), np.full((3, 1), 0.7))
    exact = ls.ConfirmatoryFactorAnalysis("f =~ x0 + x1 +\n x2 # first\ng =~ X3 + x4 + x5; f ~~ g").fit_correlation(
        implied(pattern, [[1, 0.4], [0.4, 1]]), 300
    )
    assert_allclose(exact.loadings_, pattern, atol=1e-5)
    frame = answers()
    scores = ls.ConfirmatoryFactorAnalysis(TWO).set_output(transform="pandas").fit_transform(frame + 1e8)
    assert list(scores) == ["a", "b"]
    assert_allclose(ls.ConfirmatoryFactorAnalysis(TWO).fit_transform(pl.from_pandas(frame)), scores, atol=1e-5)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("a =~ q1 + q2 + q3\nb =~ q5 + q66", "Line 2 .* 'q66'.*Did you mean 'q6'"),
        ("a =~ q1 + q2 + q3\nq4 <~ a", "Line 2 .* cannot be read"),
        ("a =~ q1 + q2", "not identified.*line 1.*only 2 indicators"),
        ("a =~ q1 + q2 + q3\nq1 ~~ q2", "not identified.*'a' \\(line 1\\)"),
        (f"{TWO}\nb =~ q1 + q2 + q3 + q4", "not identified"),
        ("absent.txt", "no file absent.txt"),
    ],
)
def test_a_faulty_model_is_pointed_at(model, message):
    with pytest.raises(ls.LoadstoneError, match=message):
        ls.confirm(answers(), model=model)


def test_factors_hands_its_structure_on_and_the_same_rows_are_warned_of(command):
    answers(600).to_csv("s.csv", index=False)
    command("factors", "s.csv", "--out", "all", "--bootstrap", "0")
    command("factors", "s.csv", "--out", "half", "--half", "first", "--bootstrap", "0")
    assert "same rows" in command("confirm", "s.csv", "--model", "all/structure.txt", "--out", "c").stdout
    second = ls.confirm("s.csv", model="half/structure.txt", half="second")
    assert (second.summary["warnings"], second.summary["rows_used"]) == ([], 300)
    assert (second.rows["F1"].is_null() != pl.read_csv("half/rows.csv")["F1"].is_null()).all()
    assert ls.load("c/model.loadstone").apply("s.csv").rows["F1"].equals(ls.run("c/study.toml").rows["F1"])


def test_the_example_finds_its_shifted_item(open_report):
    result = ls.confirm(example=True)
    assert result.summary["freed_intercepts"] == ["value_3"]
    open_report(result, 375)
    for chart in result.findings.charts.values():
        assert altair.Chart.from_dict(chart.spec).to_dict()


def test_a_loading_that_differs_is_freed_and_gaps_can_be_kept():
    frame, model = survey(2, 500, 4, 0)
    noise = np.random.default_rng(0).integers(2, 7, 1000)
    frame = frame.with_columns(
        q2=pl.when(pl.col("country") == "C1").then(noise).otherwise("q2"),
        q7=pl.when(pl.int_range(1000) % 9 > 0).then("q7"),
    )
    summary = ls.confirm(frame, model=model, group="country", missing="fiml").summary
    assert (summary["freed_loadings"], summary["invariance_level"], summary["rows_used"]) == (["q2"], "partial", 1000)
