"""Files that earlier releases wrote, from simulated data. They are never regenerated.

A folder is named for its study, then for what is special about it. Beside `model.loadstone`, `study.toml` and
`findings.json` it has `results.csv`, which the model gave for `simulated_input.csv`, and `study_results.csv`, which
the study gave for its own first rows. A model of a correlation matrix has no rows, and so has neither.
"""

import io
import json
import zipfile
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import loadstone as ls
from loadstone.findings.model import Findings

FOLDERS = sorted(spec.parent for spec in Path(__file__).parent.glob("*/*/study.toml"))
MATRICES = [folder for folder in FOLDERS if folder.name == "factors-matrix"]
SCORING = [folder for folder in FOLDERS if folder not in MATRICES]
# These were stored before the low-rank fit took its released form, so a refit comes only close. They have no findings.
EARLY = [Path(__file__).parent / "1" / name for name in ("components", "index", "recommend")]
REPEATING = [folder for folder in FOLDERS if folder not in EARLY]
# The simulated customers are of distinct kinds, which the first release's test for groups missed in these 60 rows.
NEW_VERDICTS = {"segment-single": {"natural_groups": True, "verdict": "distinct"}}
# A range of ranks now also covers refitting the filling of gaps, so it may be wider than it was.
WIDER_RANGES = {"index-equal": ["rank_best", "rank_worst"]}


def each(folders):
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: f"{folder.name}-{folder.parent.name}")


def assert_kept(stored, now, where, tolerance=0.0):
    """Everything stored is still there, with the same value. There may be new keys."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert key in now, f"{where}.{key} is gone"
            assert_kept(value, now[key], f"{where}.{key}", tolerance)
    elif isinstance(stored, list):
        assert len(now) == len(stored), where
        for place, value in enumerate(stored):
            assert_kept(value, now[place], f"{where}[{place}]", tolerance)
    elif isinstance(stored, float) and tolerance:
        assert now == pytest.approx(stored, rel=tolerance, abs=tolerance), where
    else:
        assert now == stored, where


def assert_results(rows, path, but=(), **tolerances):
    expected = pl.read_csv(path, schema_overrides={name: rows.schema[name] for name in pl.read_csv(path).columns})
    expected = expected.drop(but, strict=False)
    assert_frame_equal(rows.select(expected.columns), expected, **tolerances)


def model_fields(path):
    """What `model.json` holds, with each array's values in place of its name."""
    with zipfile.ZipFile(path) as archive:
        arrays = {n: np.load(io.BytesIO(archive.read(n))).tolist() for n in archive.namelist() if n.endswith(".npy")}

        def with_arrays(fields):
            return {key: arrays.get(value, value) if isinstance(value, str) else value for key, value in fields.items()}

        fields = json.loads(archive.read("model.json"), object_hook=with_arrays)
    del fields["written_by"]
    return fields


def stored_findings(folder):
    return json.loads((folder / "findings.json").read_bytes())


@each(SCORING)
def test_a_stored_model_scores_as_it_did_and_is_saved_again_whole(folder, tmp_path):
    scored = ls.load(folder / "model.loadstone").apply(folder / "simulated_input.csv")
    assert_results(scored.rows, folder / "results.csv")

    saved = scored.save(tmp_path / "scored") / "model.loadstone"
    assert_kept(model_fields(folder / "model.loadstone"), model_fields(saved), "model.json")
    assert_results(ls.load(saved).apply(folder / "simulated_input.csv").rows, folder / "results.csv")


@each(MATRICES)
def test_a_stored_model_of_a_matrix_opens_and_has_the_fields_of_a_new_one(folder, tmp_path):
    with pytest.raises(ls.ModelError, match="comes from a correlation matrix"):
        ls.load(folder / "model.loadstone").apply(folder / "simulated_input.csv")
    saved = ls.run(folder / "study.toml").save(tmp_path / "again") / "model.loadstone"
    assert_kept(model_fields(folder / "model.loadstone"), model_fields(saved), "model.json", tolerance=1e-5)


@each(REPEATING)
def test_a_stored_study_repeats_its_result(folder):
    result = ls.run(folder / "study.toml")
    # A fit's last digits depend on the processor and the linear algebra library.
    summary = json.loads(msgspec.json.encode(result.summary))
    stored = stored_findings(folder)["summary"] | NEW_VERDICTS.get(folder.name, {})
    assert_kept(stored, summary, "summary", tolerance=1e-5)
    if folder in SCORING:
        path = folder / "study_results.csv"
        # A refit measures firmness as it is defined today. A stored model keeps its own, which is tested above.
        rows = result.rows.head(len(pl.read_csv(path)))
        assert_results(rows, path, but=["firmness", *WIDER_RANGES.get(folder.name, [])], abs_tol=1e-5)
        if folder.name in WIDER_RANGES:
            assert (rows["rank_best"] <= pl.read_csv(path)["rank_best"]).all()
            assert (rows["rank_worst"] >= pl.read_csv(path)["rank_worst"]).all()


@pytest.mark.parametrize("name", ["segment", "segment-dates-names", "segment-like", "segment-pca-weight"])
def test_a_refit_by_k_means_changes_firmness_only_by_the_share_of_values_known(name):
    folder = Path(__file__).parent / "1" / name
    stored, result = pl.read_csv(folder / "study_results.csv")["firmness"], ls.run(folder / "study.toml")
    rows = result.rows.head(len(stored))
    known = 1 - rows.select(pl.mean_horizontal(pl.col(result.summary["columns_used"]).is_null())).to_series()
    np.testing.assert_allclose(rows["firmness"], stored * known, atol=1e-3)


@each(EARLY)
def test_an_early_study_comes_close_to_its_result(folder):
    rows = ls.run(folder / "study.toml").model.apply(folder / "simulated_input.csv").rows
    assert_results(rows, folder / "results.csv", abs_tol=0.02)


@each(REPEATING)
def test_stored_findings_decode_whole(folder):
    document = stored_findings(folder)
    for section in document["sections"]:
        for block in section["blocks"]:
            if block["type"] == "table":
                block.update(document["tables"][block["key"]])
    findings = msgspec.convert(document, Findings)
    assert_kept(stored_findings(folder), json.loads(findings.to_json()), "findings.json")
