"""Indices with given weights, pillars and denominators."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from studies.index.simulated import countries
from support import DATA, expected

import loadstone as ls

ASEM = DATA / "asem.csv"


@pytest.fixture
def structure(tmp_path):
    def written(*lines):
        (tmp_path / "pillars.csv").write_text("\n".join(lines) + "\n")
        return tmp_path / "pillars.csv"

    return written


@pytest.mark.parametrize("name", expected("composite"))
def test_scores_and_ranks_equal_coinr_and_a_saved_model_repeats_them(name, tmp_path):
    case = expected("composite")[name]
    result = ls.index(
        ASEM, structure=DATA / case["structure"], aggregate=case["options"]["top_aggregation"], fill="none"
    )
    for node, scores in case["scores"].items():
        assert_allclose(result.rows[node.replace("Index", "index")], np.array(scores, float), atol=1e-9)
    assert result.rows["rank"].to_list() == case["rank"]
    folder = result.save(tmp_path)
    assert ls.load(folder / "model.loadstone").apply(ASEM).rows.equals(result.rows)
    assert ls.run(folder / "study.toml").rows.equals(result.rows)


def test_the_report_has_pillars_and_both_kinds_of_weight(open_report):
    result = ls.index(ASEM, structure=DATA / "asem_structure.csv")
    weights = result.tables["weights"]
    assert weights.filter(Indicator="LPI")["Weight"].item() == pytest.approx(1 / 2 / 5 / 8)
    assert weights["Weight"].sum() == pytest.approx(1)
    assert result.tables["pillars"].columns[:4] == ["Unit", "Index", "Conn", "Physical"]
    assert "Saisana" in open_report(result, 375).inner_text("#methods")


def test_weights_make_a_weighted_mean_and_effective_weights_split_its_variance():
    table = countries()
    values = table[["trade", "law", "tax"]]
    parts = (values - values.mean()) / values.std() * [2, 1, -0.5]
    total = parts.sum(axis=1)
    result = ls.index(table, indicator_weights="trade=2,tax=0.5", lower_is_better="tax", log="none")
    assert_allclose(result.rows["index"], 100 * (total - total.min()) / np.ptp(total), atol=1e-6)
    effective = dict(result.tables["weights"].select("Indicator", "Effective weight").rows())
    assert effective == pytest.approx({name: parts[name].cov(total) / total.var() for name in parts})
    as_mapping = ls.index(table, indicator_weights={"trade": 2, "tax": 0.5}, lower_is_better="tax", log="none")
    assert as_mapping.rows.equals(result.rows)


def test_pillars_need_no_rows_of_their_own_and_an_excluded_one_goes(structure):
    path, table = structure("Indicator,Pillar,Direction", "trade,Open,+", "law,Rules,+", "TAX,Rules,-"), countries()
    rows = ls.index(table, structure=path).rows
    assert_allclose(rows["index"], (rows["Open"] + rows["Rules"]) / 2)
    assert_allclose(rows["Open"], 100 * (table.trade - table.trade.min()) / np.ptp(table.trade), atol=1e-9)
    fewer = ls.index(table, structure=path, exclude="trade").rows
    assert "Open" not in fewer
    assert_allclose(fewer["index"], rows["Rules"])
    assert ls.index(table, structure=path, higher_is_better="tax").rows["Rules"].corr(table.tax) > 0.5


def test_a_denominator_of_zero_is_a_gap(structure):
    table = pl.from_pandas(countries()).with_columns(people=pl.int_range(40) * 1.5)
    path = structure("name,parent,denominator", "trade,Open,people", "law,Rules,", "tax,Rules,")
    rows = ls.index(table, structure=path, fill="none").rows
    assert rows["Open"].is_null().arg_true().to_list() == [0]
    assert rows["index"][0] == pytest.approx(rows["Rules"][0])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["what,where", "trade,A", "law,A"], "no column is headed 'name'"),
        (["name,parent", "trade,A", "lwa,A"], "'lwa' is no column.*Did you mean 'law'"),
        (["name,parent", "trade,A", "trade,B"], "listed twice"),
        (["name,parent", "trade,A", "country,A"], "not a column of numbers"),
        (["name,parent", "trade,A", "law,B", "A,B", "B,A"], "circle"),
        (["name,parent", "trade,Rules", "law,Rulse", "Rules,Top", "Top,"], "'Rulse' of 'law' has no row"),
        (["name,parent", "trade,rank", "law,B"], "Rename it"),
        (["name,parent,weight", "trade,A,-1", "law,A,1"], "0 or more"),
        (["name,parent,weight", "trade,A,0", "law,B,1"], "Every weight within 'A' is 0"),
        (["name,parent,direction", "trade,A,up", "law,A,1"], "Give 1, or -1"),
    ],
)
def test_a_faulty_structure_is_refused(structure, lines, message):
    with pytest.raises(ls.OptionError, match=message):
        ls.index(countries(), structure=structure(*lines))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"indicator_weights": "trade"}, "no weight for 'trade'"),
        ({"indicator_weights": "trad=2"}, "Did you mean 'trade'"),
        ({"indicator_weights": "trade=much"}, "0 or more"),
        ({"aggregate": "geometric", "scale": "z"}, "values above 0"),
        ({"aggregate": "geometric", "components": 2}, "takes the weights from the data"),
        ({"lower_is_better": "tax", "higher_is_better": "tax"}, "in both"),
        ({"structure": "absent.csv"}, "There is no file"),
    ],
)
def test_options_that_cannot_hold_are_refused(options, message):
    with pytest.raises(ls.OptionError, match=message):
        ls.index(countries(), **options)
