import pytest
from support import DATA, customers, warning_text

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
