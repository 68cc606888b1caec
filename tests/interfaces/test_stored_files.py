from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import loadstone as ls

FOLDERS = sorted((Path(__file__).parents[1] / "stored").glob("*/*"))
each_folder = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: f"{folder.name}-{folder.parent.name}")


@each_folder
def test_a_stored_model_scores_as_it_did(folder):
    rows = ls.load(folder / "model.loadstone").apply(folder / "simulated_input.csv").rows
    expected = pl.read_csv(folder / "results.csv", schema_overrides=rows.schema)
    assert_frame_equal(rows.select(expected.columns), expected)


@each_folder
def test_a_stored_study_runs(folder, tmp_path):
    getattr(ls, folder.name)(example=True).save(tmp_path / "new")
    (tmp_path / "new/study.toml").write_bytes((folder / "study.toml").read_bytes())
    assert ls.run(tmp_path / "new/study.toml").findings.study == folder.name
