import io
import json
import zipfile

import numpy as np
import pytest
from support import customers

import loadstone as ls


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return ls.segment(customers()[0]).save(tmp_path_factory.mktemp("saved")) / "model.loadstone"


def edited(saved, path, edit):
    with zipfile.ZipFile(saved) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(files["model.json"])
    edit(header, files)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (files | {"model.json": json.dumps(header)}).items():
            archive.writestr(name, content)
    return path


def with_centres(array):
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=True)
    return lambda header, files: files.update({header["model"]["prototypes"]["points"]: buffer.getvalue()})


def test_a_model_holds_no_rows(saved):
    with zipfile.ZipFile(saved) as archive:
        assert all(len(np.load(archive.open(name))) < 20 for name in archive.namelist() if name != "model.json")
        assert b'"00017"' not in archive.read("model.json")


def test_a_newer_model_asks_for_an_upgrade(saved, tmp_path):
    with pytest.raises(ls.ModelError, match="Upgrade"):
        ls.load(edited(saved, tmp_path / "m", lambda header, _: header.update(format_version=99)))


@pytest.mark.parametrize(
    "edit",
    [
        with_centres(np.zeros((3, 2))),
        with_centres(np.full((3, 7), np.nan)),
        with_centres(np.array([print], object)),
        lambda header, _: header["model"]["recipe"]["numbers"].pop(),
        lambda header, _: header["model"]["recipe"]["numbers"][0].update(spread=0),
        lambda header, _: header["model"].pop("names"),
        lambda header, files: files.pop(header["model"]["prototypes"]["points"]),
    ],
)
def test_an_inconsistent_model_is_refused(saved, tmp_path, edit):
    with pytest.raises(ls.ModelError, match="damaged"):
        ls.load(edited(saved, tmp_path / "m", edit))


def test_damaged_bytes_are_refused_or_harmless(saved, tmp_path):
    random, content, frame = np.random.default_rng(0), saved.read_bytes(), customers(20)[0]
    wanted, refused = ls.load(saved).apply(frame).rows, 0
    for place in random.integers(len(content), size=60):
        ending = content[place + 1 :] if place % 3 else b""
        (tmp_path / "m").write_bytes(content[:place] + bytes([content[place] ^ 0x55]) + ending)
        try:
            assert ls.load(tmp_path / "m").apply(frame).rows.equals(wanted)
        except ls.ModelError:
            refused += 1
    assert refused > 30
