"""The short model and its workbook."""

import numpy as np
import openpyxl
import polars as pl
import pytest
from support import customers

import loadstone as ls


def with_noise(frame, n):
    rng = np.random.default_rng(0)
    return frame.with_columns(**{f"noise{i}": rng.normal(size=len(frame)) for i in range(n)})


def test_the_short_model_needs_only_its_questions(tmp_path):
    result = ls.segment(with_noise(customers()[0], 3), k=3, questions=2)
    result.save(tmp_path)
    questions = result.summary["questions"]
    assert len(questions) == 2 and not any(name.startswith("noise") for name in questions)
    typed = ls.load(tmp_path / "short.loadstone").apply(result.rows.select(questions)).rows
    assert (typed["segment"] == result.rows["segment"]).mean() == pytest.approx(
        result.summary["typing_accuracy"], abs=0.03
    )
    confusion = result.tables["typing_confusion"][:, 1:4].to_numpy()
    assert np.trace(confusion) / confusion.sum() == pytest.approx(result.summary["typing_accuracy"])


def test_accuracy_is_not_flattered_by_the_choice_among_many_columns(tmp_path):
    frame = with_noise(pl.DataFrame({"a": np.arange(60.0)}), 80).drop("a")
    result = ls.segment(frame, k=2, method="kmeans", questions=6)
    result.save(tmp_path)
    typed = ls.load(tmp_path / "short.loadstone").apply(frame).rows
    assert (typed["segment"] == result.rows["segment"]).mean() > result.summary["typing_accuracy"] + 0.1


def test_too_many_questions_are_refused():
    with pytest.raises(ls.OptionError, match="Give 5 or fewer"):
        ls.segment(customers()[0], questions=9)


def test_the_workbook_types_as_the_model_does(tmp_path, libreoffice):
    frame, kinds = customers()
    rng = np.random.default_rng(3)
    frame = frame.select(
        pl.col("spend") ** 2,
        "age",
        plan=pl.Series(np.array(["=1+1", "b*", 'say "c"'])[np.where(rng.random(len(frame)) < 0.8, kinds, 0)]),
        member=pl.Series(np.where(rng.random(len(frame)) < 0.2 + 0.3 * kinds, "Yes", "No")),
    )
    result = ls.segment(frame, k=3, questions=4, names=["=A1", "Two", "Three"])
    result.save(tmp_path)
    odd = pl.DataFrame(
        {"spend": [None, 1e12, 0.0], "age": [40, None, 900], "plan": ["bb", None, "B*"], "member": [None, "no", "y"]}
    )
    new = pl.concat([frame.head(60), odd], how="vertical_relaxed").select(result.summary["questions"])
    book = openpyxl.load_workbook(tmp_path / "typing.xlsx")
    for row, answers in enumerate(new.rows(), 4):
        for column, answer in enumerate(answers, 1):
            cell = book["Type"].cell(row, column, answer)
            cell.data_type = "s" if isinstance(answer, str) else cell.data_type
    book.save(tmp_path / "filled.xlsx")
    sheet = openpyxl.load_workbook(libreoffice(tmp_path / "filled.xlsx", "xlsx"), data_only=True)["Type"]
    segments, names, probabilities = zip(*sheet.iter_rows(4, 3 + len(new), 5, 7, values_only=True), strict=True)
    expected = ls.load(tmp_path / "short.loadstone").apply(new).rows
    assert list(segments) == expected["segment"].to_list() and list(names) == expected["segment_name"].to_list()
    assert probabilities == pytest.approx(expected["probability"].to_list(), abs=5e-4)  # rows hold three decimals
