"""Scoring and refitting on next month's file."""

import numpy as np
import polars as pl
import pytest
from support import customers, warning_text

import loadstone as ls


class TestNextMonth:
    @pytest.fixture(scope="class")
    @classmethod
    def model(cls, tmp_path_factory):
        return ls.segment(customers(600)[0], names="A,B,C").save(tmp_path_factory.mktemp("first")) / "model.loadstone"

    def test_a_like_file_raises_no_alarm(self, model):
        assert ls.load(model).apply(customers(600, seed=1)[0]).summary["warnings"] == []

    @pytest.mark.parametrize("factor", [100, 0.001])
    def test_other_units_are_refused_unless_confirmed(self, model, command, factor):
        customers(seed=1)[0].with_columns(pl.col("spend") * factor).write_csv("new.csv")
        refusal = command("apply", model, "new.csv")
        assert (refusal.exit_code, "'spend'" in refusal.stderr) == (2, True)
        assert command("apply", model, "new.csv", "--confirm-units").exit_code == 0

    def test_one_kind_of_customer_is_a_shift_and_not_a_change_of_units(self, model):
        frame, kinds = customers(seed=1)
        assert set(ls.load(model).apply(frame.filter(kinds == 2)).summary["warnings"]) == {
            "column_shift",
            "segment_shift",
        }

    def test_an_unseen_level_is_flagged_on_its_row(self, model):
        frame = customers(30)[0]
        rows = ls.load(model).apply(frame.with_columns(frame["channel"].clone().scatter(4, "Phone"))).rows
        assert (
            rows["unusual_reason"].drop_nulls().to_list()
            == [rows["unusual_reason"][4]]
            == ["channel 'Phone' is new to the model"]
        )

    def test_a_refit_refuses_other_units_and_passes_on_no_name_to_strangers(self, model):
        frame, kinds = customers(seed=1)
        with pytest.raises(ls.DataError, match="change of units: 'spend'"):
            ls.segment(frame.with_columns(pl.col("spend") * 12), like=model)
        assert "C" not in ls.segment(frame.filter(kinds < 2), like=model).tables["segments"]["Name"]

    def test_a_refit_keeps_numbers_and_names_though_sizes_change(self, model, command, open_report):
        frame, kinds = customers(900, seed=1)
        kept = (kinds > 0) | (np.arange(900) % 5 == 0)
        frame.filter(kept).write_csv("new.csv")
        result = ls.segment("new.csv", like=model)
        assert result.rows["segment_name"].to_list() == np.array(list("ABC"))[kinds[kept]].tolist()
        assert (
            result.rows["segment"].to_list() == result.rows["previous_segment"].to_list() == (kinds[kept] + 1).tolist()
        )
        assert "100% of the rows keep their segment" in open_report(result).inner_text("#moves")
        assert ls.run(result.save("out") / "study.toml").summary == result.summary
        assert ls.segment("new.csv", like=model, k=4).tables["segments"]["Name"][:3].to_list() == list("ABC")


class TestApply:
    frame = customers()[0].with_columns(pl.when(pl.int_range(300) % 9 > 0).then("income").alias("income"))

    @pytest.fixture(scope="class")
    @classmethod
    def trained(cls, tmp_path_factory):
        result = ls.segment(cls.frame, k=5)
        return result, ls.load(result.save(tmp_path_factory.mktemp("model")) / "model.loadstone")

    def test_a_row_alone_with_its_columns_reordered_scores_the_same(self, trained):
        result, model = trained
        renamed = self.frame.select(self.frame.columns[::-1]).rename(str.upper)
        assert [model.apply(renamed[i]).rows["segment"].item() for i in range(12)] == result.rows["segment"][
            :12
        ].to_list()

    def test_an_unseen_level_is_scored_on_the_rest_and_flagged(self, trained):
        unseen, blank = (
            trained[1].apply(self.frame.with_columns(channel=pl.lit(v, pl.String))) for v in ("Phone", None)
        )
        assert unseen.rows["segment"].equals(blank.rows["segment"])
        assert "'Phone'" in warning_text(unseen, "unseen_category")

    def test_a_missing_column_is_named(self, trained):
        with pytest.raises(ls.DataError, match=r"needs 'visits'.*'visitz'"):
            trained[1].apply(self.frame.rename({"visits": "visitz"}))
