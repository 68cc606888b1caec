import numpy as np
import pyreadstat
from support import answers

import loadstone as ls


def test_a_ranking_is_not_taken_for_rating_items():
    frame = answers(300, levels=5)
    frame[[f"q{i}" for i in range(9, 15)]] = np.random.default_rng(0).random((300, 6)).argsort(axis=1) + 1
    result = ls.factors(frame, bootstrap=0)
    assert (len(result.summary["columns_used"]), result.summary["warnings"]) == (8, [])


def test_a_reversed_copy_of_an_item_is_left_out():
    frame = answers(300, levels=5, gaps=0.02)
    result = ls.factors(frame.assign(Rq2=6 - frame["q2"]), bootstrap=0)
    assert result.summary["columns_used"] == list(frame)
    assert result.tables["left_out"].rows() == [("Rq2", "It is 'q2' reversed")]


def test_sliders_are_items_but_the_time_taken_is_not():
    frame = answers(300, levels=101) - 1
    seconds = np.random.default_rng(0).integers(60, 900, 300)
    assert ls.factors(frame.assign(seconds=seconds), bootstrap=0).summary["columns_used"] == list(frame)


def test_labelled_bands_on_the_range_of_the_items_are_background(tmp_path):
    frame = answers(300, levels=4)
    frame["agegp"] = frame["happy"] = frame["q1"].to_numpy()[::-1]
    frame["happy"] = np.random.default_rng(1).permutation(frame["happy"])
    bands = {1: "18 - 29", 2: "30 - 44", 3: "45 - 59", 4: "60+"}
    degrees = {1: "Not at all happy", 2: "Not very happy", 3: "Quite happy", 4: "Very happy"}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"agegp": bands, "happy": degrees})
    used = ls.factors(tmp_path / "a.sav", bootstrap=0).summary["columns_used"]
    assert used == [name for name in frame if name != "agegp"]
