"""Panels, long tables, aggregates and derived columns, with no options."""

import itertools

import numpy as np
import polars as pl
import pytest
from babel import Locale
from support import customers, triggered

import loadstone as ls
from loadstone.schema.columns.facts import describe_columns
from loadstone.schema.columns.roles import role_of
from loadstone.tables.read import read_table

CODES = ["AT", "BE", "BR", "CA", "CH", "CL", "DE", "DK", "ES", "FI", "FR", "GR", "IE", "IN", "IT", "JP", "KE", "MX"]
CODES += ["NL", "NO", "NZ", "PE", "PL", "PT", "SE", "TH", "TR", "US", "VN", "ZA"]
YEARS, SERIES = [2018, 2019, 2020, 2021], ["Life span", "Income", "Schooling"]


def names(language="en"):
    return [Locale(language).territories[code] for code in CODES]


def panel(unit="country", period="year", language="en"):
    """Simulated indicators of real countries, which change little from year to year."""
    random = np.random.default_rng(0)
    level = random.normal(size=(30, 1)) + 0.6 * random.normal(size=(30, 3))
    values = (np.repeat(level, 4, axis=0) + 0.05 * random.normal(size=(120, 3))) * [4, 3000, 1.5] + [75, 20_000, 11]
    keys = pl.DataFrame(list(itertools.product(names(language), YEARS)), [unit, period], orient="row")
    return keys.hstack(pl.DataFrame(values.round(2), SERIES))


@pytest.mark.parametrize("study", ["segment", "components", "factors", "index"])
@pytest.mark.parametrize(("unit", "period", "language"), [("country", "year", "en"), ("maa", "vuosi", "de")])
def test_unit_and_period_name_the_rows_and_are_not_analysed(study, unit, period, language):
    result = getattr(ls, study)(panel(unit, period, language))
    assert result.summary["columns_used"] == SERIES
    assert "a panel of 30 units and 4 periods" in result.findings.lead[-1]
    if study in ("segment", "index"):
        assert f"{names(language)[9]} 2019".encode() in result.findings.to_json()


def test_a_row_with_only_its_year_gets_no_score():
    frame = panel().with_columns(pl.when(pl.int_range(120) != 5).then(pl.col(SERIES)).name.keep())
    assert ls.components(frame).rows.select("PC1", "left_out").row(5) == (None, "no values in the analysed columns")


def test_a_unit_stays_in_one_fold():
    frame = panel().with_columns(luck=pl.Series(np.random.default_rng(1).normal(size=30).repeat(4)))
    honest, flattered = (ls.predict(frame, target="luck", **more).summary for more in ({}, {"split_group": "none"}))
    assert flattered["score"] < 0.5 * flattered["baseline"] < 0.9 * honest["baseline"] < honest["score"]


def test_options_overrule_a_panel():
    assert "year" in ls.components(panel(), time="none").summary["columns_used"]
    assert "year" in ls.components(panel(), columns="year,Income").summary["columns_used"]
    stages = panel(period="stage").with_columns(pl.col("stage") - 2017)
    assert "stage" in ls.components(stages).summary["columns_used"]
    assert "stage" not in ls.components(stages, time="stage").summary["columns_used"]
    with pytest.raises(ls.OptionError, match="no panel"):
        ls.components(customers()[0], time="channel")


@pytest.mark.parametrize("seed", range(5))
def test_a_city_and_a_year_of_birth_are_no_panel(seed):
    random = np.random.default_rng(seed)
    frame = customers(60, seed)[0].with_columns(
        city=random.choice(list("abcdefgh"), 60), born=random.integers(1950, 2000, 60)
    )
    assert {"city", "born"} <= set(ls.components(frame).summary["columns_used"])


def long_table():
    return panel().unpivot(SERIES, index=["country", "year"], variable_name="Indicator", value_name="Value")


def with_breakdown(levels):
    parts = (
        long_table().with_columns(pl.col("Value") + place, Sex=pl.lit(level)) for place, level in enumerate(levels)
    )
    return pl.concat(parts).with_columns(Flags=pl.when(pl.int_range(pl.len()) % 7 == 0).then(pl.lit("E")))


def years_across():
    wide = long_table().with_columns(year=pl.format("{} [YR{}]", "year", "year")).pivot("year", values="Value")
    return wide.rename({"Indicator": "Series Name"})


@pytest.mark.parametrize(
    "export",
    [
        long_table(),
        long_table().rename({"country": "maa", "Indicator": "mittari", "Value": "arvo"}),
        with_breakdown(["Total", "Men", "Women"]),
        years_across(),
    ],
)
def test_series_become_columns(export, tmp_path):
    expected, result = ls.index(panel()).rows, ls.index(export)
    assert result.rows.drop(pl.first()).equals(expected.drop(pl.first()))
    assert "became 3 columns" in result.findings.lead[-1]
    model = ls.load(result.save(tmp_path) / "model.loadstone")
    finland = model.apply(export.filter(pl.first() == "Finland")).rows
    assert finland["index"].to_list() == expected.filter(country="Finland")["index"].to_list()


def test_a_breakdown_with_no_total_must_be_chosen():
    export = with_breakdown(["Men", "Women"])
    with pytest.raises(ls.DataError, match="split by 'Sex' into 'Men' and 'Women', with no total"):
        ls.index(export)
    assert ls.index(export, where="Sex = 'Men'").rows["Income"].equals(panel()["Income"])


def test_a_filter_may_name_the_reshaped_columns_and_an_option_keeps_the_rows():
    assert ls.index(years_across(), where="year = 2020").summary["rows_used"] == 30
    assert ls.components(years_across(), series="none").summary["rows_used"] == 90


def one_series(*more):
    frame = years_across().filter(pl.col("Series Name") == "Income")
    extra = frame.head(len(more)).with_columns(pl.col("^20.*$") * 9, country=pl.Series(more))
    return pl.concat([frame, extra])


def test_aggregates_are_left_out_of_one_series_whose_years_stay_as_columns(tmp_path):
    frame = one_series("World", "High income", "Sub-Saharan Africa", "Kosovo")
    result = ls.index(frame)
    assert (len(result.summary["columns_used"]), result.findings.headline[:6]) == (4, "Kosovo")
    assert result.rows["left_out"].to_list() == [None] * 30 + ["it is an aggregate of other rows"] * 3 + [None]
    assert "High income, Sub-Saharan Africa and World" in result.findings.lead[-1]
    assert ls.load(result.save(tmp_path) / "model.loadstone").apply(frame).rows.equals(result.rows)
    assert ls.index(frame, keep_aggregates=True).summary["rows_used"] == 34
    both = ls.index(frame, where="country <> 'Kenya'")
    assert (both.summary["rows_read"], both.summary["rows_used"], both.rows["left_out"].n_unique()) == (34, 30, 3)


def test_a_region_that_was_measured_like_a_country_stays():
    assert ls.index(one_series("Africa East")).summary["rows_used"] == 31


@pytest.mark.parametrize("headings", [("Score", "Rank", "Standard error", "Lower CI", "Upper CI"), tuple("abcde")])
def test_only_the_sources_of_a_published_score_are_indicators(headings):
    random = np.random.default_rng(0)
    sources = (random.normal(50, 15, (30, 1)) + random.normal(0, 6, (30, 4))).round()
    score, error = sources.mean(axis=1), sources.std(axis=1) / 2
    derived = [score.round(), (-score).argsort().argsort() + 1, error, score - 1.645 * error, score + 1.645 * error]
    frame = pl.DataFrame({"Country": names(), **dict(zip(headings, derived, strict=True))})
    frame = frame.hstack(pl.DataFrame(sources, list("WXYZ")))
    for study in (ls.index, ls.components):
        assert study(frame).summary["columns_used"] == list("WXYZ")
    assert repr(headings[2]) in ls.components(frame).findings.lead[-1]
    assert headings[0] in ls.components(frame, numeric=headings[0]).summary["columns_used"]


def test_a_low_a_mean_and_a_high_are_no_interval():
    random = np.random.default_rng(0)
    mean, swing = random.normal(15, 6, 30), random.uniform(3, 9, 30)
    columns = {
        "min": mean - swing,
        "mean": mean,
        "max": mean + swing,
        "rain": random.random(30),
        "sun": random.random(30),
    }
    assert ls.components(pl.DataFrame({"city": names(), **columns})).summary["columns_used"] == list(columns)


@pytest.mark.parametrize("heading", ["Country/Territory", "uName", "Name", "maa"])
def test_rows_are_called_by_their_name_whatever_its_heading(heading):
    frame = panel(heading).filter(year=2019).drop("year")
    leader = ls.index(frame).rows.filter(rank=1)[heading].item()
    assert leader in ls.index(frame.with_columns(pl.Series("Code", CODES))).findings.headline
    assert leader in ls.index(frame).findings.headline


def test_a_survey_platforms_own_columns_are_not_answers():
    frame, kinds = customers()
    own = {"Duration (in seconds)": 90 + 7 * kinds, "Progress": 100 - kinds, "LocationLatitude": 48.1 + kinds}
    assert "Progress" in ls.components(frame.with_columns(**own)).summary["columns_used"]
    result = ls.components(frame.with_columns(**own, Finished=kinds > 0))
    assert result.summary["columns_used"] == ls.components(frame).summary["columns_used"]
    assert "'Progress'" in result.findings.lead[-1]


def test_series_that_qualify_an_estimate_are_left_out_of_a_long_panel():
    random = np.random.default_rng(0)
    keys = pl.DataFrame(list(itertools.product(names(), range(1850, 2025))), ["country", "year"], orient="row")
    for topic in ("Law", "Voice"):
        estimate = pl.Series(random.normal(size=len(keys)))
        keys = keys.with_columns(
            estimate.alias(f"{topic}: Estimate"),
            (estimate.rank() / len(keys) * 100).alias(f"{topic}: Percentile Rank"),
            pl.Series(f"{topic}: Standard Error", random.uniform(0.1, 0.3, len(keys))),
            pl.Series(f"{topic}: Number of Sources", random.integers(1, 9, len(keys))),
        )
    export = keys.unpivot(index=["country", "year"], variable_name="Indicator", value_name="Value")
    assert ls.index(export, where="year = 2022").summary["columns_used"] == ["Law: Estimate", "Voice: Estimate"]


def test_rescaled_copies_and_the_rest_of_a_score_are_left_out_but_sizes_that_only_correlate_stay():
    random, frame = np.random.default_rng(0), panel().filter(year=2019).drop("year")
    parts = {f"Due to {name}": ((frame[name] - frame[name].min()) / frame[name].std()).round(3) for name in SERIES}
    rest = pl.Series(random.normal(2, 0.5, 30))
    score = sum(parts.values()) + rest
    published = frame.with_columns(Ladder=score, upper=score + 0.1, lower=score - 0.1, **parts, Rest=rest)
    assert ls.index(published).summary["columns_used"] == SERIES
    men = pl.Series(random.lognormal(0, 2.5, 30))
    sizes = frame.with_columns(men=men, women=men * pl.Series(random.normal(1, 0.02, 30)))
    assert ls.index(sizes).summary["columns_used"] == [*SERIES, "men", "women"]


@pytest.mark.parametrize("extra", [pl.int_range(pl.len()), pl.col("country").rank("dense") * 4])
def test_a_counter_or_a_numeric_code_does_not_hide_a_long_table(extra):
    places = [f"Place {a}{b}" for a, b in itertools.product("abcdefghijk", repeat=2)]
    frame = pl.DataFrame(list(itertools.product(places, SERIES)), ["country", "Series"], orient="row")
    frame = frame.with_columns(Value=np.random.default_rng(0).normal(size=len(frame)), n=extra)
    assert ls.index(frame).summary["columns_used"] == SERIES


def test_a_total_of_all_countries_shows_that_the_regions_are_aggregates():
    regions = ["Total, all countries or areas", "Africa", "Australia and New Zealand", "Micronesia"]
    rows = ls.index(one_series(*regions, "Micronesia (Fed. States of)")).rows
    assert rows.filter(pl.col("left_out").is_not_null())["country"].to_list() == regions
    assert ls.index(one_series("World", "Micronesia")).summary["rows_used"] == 31


def trade(areas):
    """A simulated export whose series take three columns to name."""
    random = np.random.default_rng(0)
    measures = [(51, "Imports", "head"), (52, "Imports", "tonnes"), (61, "Exports", "head"), (62, "Stocks", "head")]
    cells = itertools.product(areas, measures, ["Cattle", "Sheep"], range(1990, 2020))
    rows = [(area, *measure, item, year) for area, measure, item, year in cells]
    frame = pl.DataFrame(rows, ["Area", "Element Code", "Element", "Unit", "Item", "Year"], orient="row")
    return frame.with_columns(Value=random.gamma(5, 9, len(rows)), Flag=random.choice(list("AEITX"), len(rows)))


@pytest.mark.parametrize("areas", [["Peru"], ["Peru", "Chile"], names()[:5]])
def test_the_country_is_the_unit_however_few_and_several_columns_may_name_a_series(areas, tmp_path):
    result = ls.components(trade(areas))
    assert result.rows["Area"].to_list() == [area for area in areas for _ in range(30)]
    assert len(result.summary["columns_used"]) == 8
    assert "Imports, Sheep, tonnes" in result.summary["columns_used"]
    assert ls.load(result.save(tmp_path) / "model.loadstone").apply(trade(areas)).rows.equals(result.rows)


def test_firms_within_a_few_countries_are_the_units():
    firms = {name: f"F{place}" for place, name in enumerate(names())}
    export = long_table().with_columns(
        firm=pl.col("country").replace(firms),
        country=pl.when(pl.col("country") < "K").then(pl.lit("Peru")).otherwise(pl.lit("Chile")),
    )
    assert ls.index(export).rows["firm"].n_unique() == 30


def test_a_series_with_no_rows_is_gaps_unless_most_have_none():
    export = long_table().filter((pl.col("country") != "Chile") | (pl.col("Indicator") != "Income"))
    result, chile = ls.index(export), export.filter(country="Chile")
    applied = result.model.apply(chile)
    assert applied.rows["index"].to_list() == pytest.approx(result.rows.filter(country="Chile")["index"].to_list())
    assert triggered(applied, "series_absent")
    with pytest.raises(ls.DataError, match="no rows for 2 of the model's 3 series"):
        result.model.apply(chile.filter(Indicator="Schooling"))


def test_a_filter_may_name_the_old_and_the_new_columns_together():
    both = """year between 2019 and 2020 and "Series Name" <> 'Income' and (Schooling > 0 or country = Peru)"""
    summary = ls.index(years_across(), where=both).summary
    assert (summary["rows_used"], summary["columns_used"]) == (60, ["Life span", "Schooling"])
    with pytest.raises(ls.OptionError, match="join the two with 'and'"):
        ls.index(years_across(), where="Series Name = Income or year = 2020")


@pytest.mark.parametrize("condition", ["Sex = Women", "sex = 'women'", "Sex = F", "Sex like 'Wo%'", "SEX in (F)"])
def test_a_filter_finds_its_column_among_headings_that_differ_in_case(condition, tmp_path):
    export = with_breakdown(["Total", "Men", "Women"])
    codes = export["Sex"].replace({"Total": "T", "Men": "M", "Women": "F"}).alias("SEX")
    export.insert_column(0, codes).write_csv(tmp_path / "long.csv")
    incomes = ls.index(tmp_path / "long.csv", where=condition).rows["Income"]
    assert incomes.to_list() == pytest.approx((panel()["Income"] + 2).to_list())


def test_a_misspelt_value_is_named_though_its_column_is_reshaped_away(lines):
    with pytest.raises(ls.OptionError, match=r"'Incme'.*Did you mean 'Income'"):
        ls.index(long_table(), where="Indicator not in (Schooling, Incme)")
    with pytest.raises(ls.OptionError, match=r"'Shpo'.*Did you mean 'Shop'"):
        ls.segment(lines, where="channel not in (Web, Shpo)")


def test_a_subjects_number_is_a_label_and_no_series():
    random = np.random.default_rng(0)
    trials = pl.DataFrame(list(itertools.product(range(1, 21), "abcd")), ["subject", "task"], orient="row")
    result = ls.components(trials.with_columns(score=random.normal(9, 1, 80)))
    assert result.summary["rows_used"] == 80
    assert role_of(describe_columns(read_table(trials))["subject"]) == "category"
