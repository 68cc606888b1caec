import datetime

import polars as pl
import pytest
from support import DATA, customers, triggered, warning_text

import loadstone as ls


@pytest.mark.parametrize("study", [ls.segment, ls.components])
def test_a_filter_gives_the_result_of_those_rows_and_the_rest_keep_their_place(study):
    frame = customers()[0].rename({"age": "Age in years"})
    kept = ((frame["Age in years"] >= 24) & (frame["channel"] != "Web")).to_numpy()
    filtered, alone = study(frame, where=""""age in YEARS" >= 24 and Channel <> 'web'"""), study(frame.filter(kept))
    assert filtered.rows.filter(kept).equals(alone.rows)
    assert filtered.rows.filter(~kept)["left_out"].to_list() == ["does not meet --where"] * (~kept).sum()
    assert (filtered.summary["rows_read"], filtered.summary["rows_used"]) == (300, kept.sum())
    assert filtered.model.apply(frame, where="spend > 500").summary["rows_used"] == (frame["spend"] > 500).sum()


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("agee > 3", "Did you mean 'age'"),
        ("age >", "cannot be run"),
        ("age", "true or false"),
        ("age > 999", "No row"),
        ("__import__('os').getcwd()", "cannot be run"),
        ("age in (select 1 from read_csv('x.csv'))", "cannot be run"),
    ],
)
def test_a_bad_condition_is_explained(condition, message):
    with pytest.raises(ls.OptionError, match=message):
        ls.segment(customers()[0], where=condition)


@pytest.mark.parametrize(
    "condition", ["lower(channel) = 'web'", "upper(channel) in ('WEB') and age > 0", "channel = 'WEB'"]
)
def test_a_filter_on_text_matches_in_any_letter_case(condition):
    frame = customers()[0]
    assert ls.components(frame, where=condition).summary["rows_used"] == (frame["channel"] == "Web").sum()


def test_where_takes_labels_patterns_and_notices_a_misspelling(lines):
    def used(table, where, columns):
        return ls.components(table, where=where, columns=columns)

    by_label, by_code = (used(DATA / "bfi.sav", f"gender = {value}", ["A1", "A2"]) for value in ("'Female'", 2))
    assert by_label.summary["rows_used"] == by_code.summary["rows_used"] < 2000
    table = lines.assign(other=lines.amount[::-1].to_numpy())
    assert used(table, "channel like 'WE%'", ["amount", "other"]).summary["rows_used"] == (lines.channel == "Web").sum()
    assert "'Shp'" in warning_text(used(table, "channel <> 'Shp'", ["amount", "other"]), "where_unknown")


@pytest.mark.parametrize("where", ["'web' = channel", "'shop' <> channel", "tier <> 'b' and 'WEB' = \"channel\""])
def test_text_may_come_before_its_column(lines, where):
    table = lines.assign(other=lines.amount[::-1].to_numpy(), tier=["a"] * 999 + ["b"])
    result = ls.components(table, where=where, columns=["amount", "other"])
    assert (
        result.summary["rows_used"] == ((table.channel == "Web") & ((table.tier == "a") | ("tier" not in where))).sum()
    )
    assert "where_unknown" not in result.summary["warnings"]


CREDIT = pl.read_csv(DATA / "credit.csv").with_columns(
    joined=datetime.datetime(2025, 1, 1, 9) + pl.duration(days=pl.col("ID")),
    **{"Age group": pl.col("Age") // 10, "Sepal.Length": pl.col("Cards"), "rate": pl.col("Education") / 100},
)
C = pl.col


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("Student <> 'Yes'", C("Student") == "No"),
        ("Student = 'Yes'", C("Student") == "Yes"),
        ("student == yes && Married != 1", (C("Student") == "Yes") & (C("Married") == "No")),
        ("not Student", C("Student") == "No"),
        ("40 < Age < 60", C("Age").is_between(41, 59)),
        ("not 40 <= Age + 1 < 60 or Cards = 1", ~C("Age").is_between(39, 58) | (C("Cards") == 1)),
        ("Limit > 5000", C("Limit") > 5000),
        ("Age > 40 & Income > 50", (C("Age") > 40) & (C("Income") > 50)),
        ("(Age > 70) | Cards = 1 || Cards = 2", (C("Age") > 70) | (C("Cards") <= 2)),
        ("Age group = 4 and Sepal.Length ≥ 3", (C("Age group") == 4) & (C("Cards") >= 3)),
        ('Ethnicity = "asian"', C("Ethnicity") == "Asian"),
        ("Ethnicity in (Asian, ‘caucasian’)", C("Ethnicity") != "African American"),
        ("Cards in (1,2) and Age between 30 and 50", (C("Cards") <= 2) & C("Age").is_between(30, 50)),
        ("joined >= 2025-07-01", C("ID") >= 181),
        ("joined <= '2025-07-01'", C("ID") <= 181),
        ("joined < '2025-07-01 08:00:00'", C("ID") < 181),
        ("joined between 2025-02-01 and 2025-03-01", C("ID").is_between(31, 59)),
        ("extract(month from joined) = 3", C("joined").dt.month() == 3),
        ("rate > 12.5% and ID % 2 = 0", (C("Education") > 12) & (C("ID") % 2 == 0)),
        ("Income > avg(Income) over ()", C("Income") > C("Income").mean()),
        ("Balance - 500 > -100 and Age is not null", C("Balance") > 400),
        ("case when Student then Age else 0 end > 50", (C("Student") == "Yes") & (C("Age") > 50)),
    ],
)
def test_conditions_as_people_type_them(condition, expected):
    rows = ls.components(CREDIT, where=condition, columns="Income,Rating").rows
    assert rows["left_out"].is_null().to_list() == CREDIT.select(expected).to_series().to_list()


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("joined > 01/07/2025", "year first"),
        ("joined > '1.7.2025'", "year first"),
        ("joined > 2025", "Give a whole date"),
        ("Limit > 5,000", "nothing between thousands"),
        ("Student = 'maybe'", "holds yes or no"),
        ("Age > 'old'", "holds numbers"),
        ("(Age > 4", "bracket"),
        ("Age >> 4 4", "such as age >= 18"),
    ],
)
def test_a_condition_that_could_mislead_says_what_to_type(condition, message):
    with pytest.raises(ls.OptionError, match=message):
        ls.components(CREDIT, where=condition)


def test_a_point_before_three_digits_is_not_guessed_at_among_decimal_commas(tmp_path):
    CREDIT.select("Income", "Limit", "Age").write_csv(tmp_path / "de.csv", separator=";", decimal_comma=True)
    with pytest.raises(ls.OptionError, match="Write 5000 for the thousands"):
        ls.components(tmp_path / "de.csv", where="Limit > 5.000")
    assert (
        ls.components(tmp_path / "de.csv", where="Income > 50.5").summary["rows_used"]
        == (CREDIT["Income"] > 50.5).sum()
    )


def test_a_filter_that_removes_no_row_is_cautioned():
    assert "Age > 1" in triggered(ls.components(CREDIT, where="Age > 1"), "where_removes_none").text
