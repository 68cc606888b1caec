import datetime

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support import customers

import loadstone as ls
from loadstone.numerics.summaries import Summary, quantiles
from loadstone.prepare.fit import fit_recipe
from loadstone.schema.columns.roles import roles_of
from loadstone.studies.common.preparation import prepare_training
from loadstone.studies.segment.spec import SegmentOptions


def matrix(frame, **given):
    """The prepared rows, in the frame's order."""
    table, options = ls.read_table(pl.DataFrame(frame)), SegmentOptions.parse(given)
    prepared = prepare_training(table, roles_of(table, options), options, complete_only=False)
    values = fit_recipe(prepared.variables, prepared.sample.records, options).matrix(prepared.sample.records)
    return values[np.argsort(prepared.sample.records.positions)]


def test_min_max_scaling():
    assert matrix({"x": [20, 50, 80]}, scale="minmax")[:, 0] == pytest.approx([0, 0.5, 1])


def test_each_scaling_matches_its_definition():
    x = np.random.default_rng(0).normal(5, 2, 200)
    for scale, wanted in {"z": stats.zscore(x, ddof=1), "robust": (x - np.median(x)) / stats.iqr(x), "none": x}.items():
        assert_allclose(matrix({"x": x}, scale=scale, clip=0, log="none")[:, 0], wanted)


def test_a_skewed_column_is_capped_then_logged():
    x = np.random.default_rng(0).lognormal(3, 1, 500)
    assert_allclose(matrix({"x": x})[:, 0], stats.zscore(np.log(x.clip(*np.percentile(x, [2, 98]))), ddof=1))


def test_a_rare_event_counts_as_yes_or_no():
    assert matrix({"refund": [0] * 594 + [50, 70, 90, 120, 400, 9000]})[:, 0].tolist() == [0] * 594 + [1] * 6


@pytest.mark.parametrize("tick", ["X", "Y", 1])
def test_a_blank_tick_box_means_no(tick):
    values = matrix({"promo": [tick, None, None, None, None, None] * 5})
    assert np.linalg.norm(values[0] - values[1]) == pytest.approx(1)


@pytest.mark.parametrize("code", [-999, -1, 9999])
def test_a_code_for_no_answer_is_a_gap_unless_kept(code):
    frame = {"income": [code, code, *range(100, 400, 3)], "tier": ["a", "b"] * 51}
    assert matrix(frame, scale="none")[0, 0] == pytest.approx(np.mean(frame["income"][2:]))
    assert matrix(frame, scale="none", keep_codes=True)[0, 0] == code


def test_a_mistyped_year_does_not_move_the_day_that_dates_count_from():
    dates = [datetime.date(2026, 1, 1) + datetime.timedelta(5 * i) for i in range(50)] + [datetime.date(2062, 1, 1)]
    assert matrix({"last": dates}, scale="none")[49, 0] == 0


@pytest.mark.parametrize("levels", [["a", "b"], list("abcdef"), [True, False], [0, 1]])
def test_a_mismatch_costs_one_standard_deviation(levels):
    values = matrix({"level": levels * 6 + levels[:1] * 30})
    assert np.linalg.norm(values[0] - values[1]) == pytest.approx(1)


def test_dates_become_days_before_the_latest_or_a_given_day():
    dates = {"last": [datetime.date(2026, 3, day) for day in (1, 11, 31)]}
    assert matrix(dates, scale="none")[:, 0].tolist() == [30, 20, 0]
    assert matrix(dates, scale="none", as_of="2026-04-01")[:, 0].tolist() == [31, 21, 1]


def test_gaps_are_filled_as_asked():
    x = np.random.default_rng(0).normal(size=400)
    x[0] = 2
    frame = {"x": x, "y": np.append(np.nan, 3 * x[1:])}
    assert matrix(frame, scale="none")[0, 1] == pytest.approx(6, rel=0.05)
    assert matrix(frame, scale="none", fill="mean")[0, 1] == pytest.approx(np.nanmean(frame["y"]))
    assert matrix(frame, scale="none", fill="median")[0, 1] == pytest.approx(np.nanmedian(frame["y"]))


@pytest.mark.parametrize("seed", range(5))
def test_weighted_summaries_equal_those_of_repeated_rows(seed):
    random = np.random.default_rng(seed)
    values, weights = random.lognormal(size=30).round(1), random.integers(1, 5, 30)
    repeated, levels = values.repeat(weights), [0, 0.02, 0.5, 0.77, 1]
    assert_allclose(quantiles(values, weights, levels), np.quantile(repeated, levels))
    assert_allclose(
        [Summary.of(values, weights).mean, Summary.of(values, weights).sd], [repeated.mean(), repeated.std(ddof=1)]
    )
    assert Summary.of(values, weights).skewness == pytest.approx(stats.skew(repeated))


def test_columns_in_small_units_are_not_called_noise():
    unscaled = ls.segment(customers()[0], scale="none", k=3)
    assert "drowned_columns" in unscaled.summary["warnings"]
    assert unscaled.tables["drivers"].filter(Column="visits")["Role"].item() == "Too small in scale to count"
