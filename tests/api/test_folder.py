"""No fault while saving may lose an earlier result, or a file of the user's."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import loadstone as ls
from loadstone.api.folder import staged
from loadstone.api.format_record import RECORD, files_under
from loadstone.api.formats import write_formats
from loadstone.base.errors import OutputError

EARLIER = ["report.html", "model.loadstone", "rows.csv", "results.xlsx", "charts/map.svg", "charts/gap.png"]
KILLED_SAVE = """
import os, sys
from pathlib import Path
from loadstone.api.folder import staged

moves_left, rename = int(sys.argv[2]), Path.rename
def dying_rename(source, target):
    global moves_left
    if (moves_left := moves_left - 1) < 0:
        os._exit(9)
    rename(source, target)
Path.rename = dying_rename
with staged(Path(sys.argv[1]), True, []) as place:
    (place / "results.xlsx").write_text("half")
"""


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def save(folder, names, text="new", inputs=(), overwrite=True):
    with staged(folder, overwrite, list(inputs)) as place:
        for name in names:
            (place / name).parent.mkdir(exist_ok=True)
            (place / name).write_text(f"{text} {name}")


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "out", EARLIER, "old")
    return tmp_path / "out"


@pytest.fixture(scope="module")
def result():
    return ls.components(example=True)


def test_stale_outputs_go_only_with_overwrite(folder):
    with pytest.raises(OutputError, match="`overwrite=True`"):
        save(folder, ["report.html"], overwrite=False)
    save(folder, ["report.html", "rows.csv"])
    assert contents(folder) == {"report.html": b"new report.html", "rows.csv": b"new rows.csv"}


def test_the_users_own_edited_and_input_files_stay(folder):
    own = ["charts/logo.png", "report.docx", "results.xlsx"]
    for name in own:
        (folder / name).write_text("mine")
    save(folder, ["report.html", "rows.csv"], inputs=[folder / "charts/gap.png"])
    assert files_under(folder) == sorted([*own, "charts/gap.png", "report.html", "rows.csv"])
    for name in own:
        with pytest.raises(OutputError, match="will not be replaced"):
            save(folder, [name])
        assert (folder / name).read_text() == "mine"


def test_the_record_cannot_claim_other_files(folder):
    (folder.parent / "thesis.svg").write_text("old charts/map.svg")
    digest = json.loads((folder / RECORD).read_text())["charts/map.svg"]
    (folder / RECORD).write_text(json.dumps({"../thesis.svg": digest, "charts/../../thesis.svg": digest}))
    save(folder, ["report.html"])
    assert (folder.parent / "thesis.svg").exists()


@pytest.mark.parametrize("fault", [PermissionError(errno.EACCES, "In use by another process"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_move", range(10))
def test_a_locked_file_or_ctrl_c_at_any_move_changes_nothing(folder, monkeypatch, fault, failing_move):
    before, rename, moves = contents(folder), Path.rename, iter(range(100))

    def failing_rename(source, target):
        if next(moves) == failing_move:
            raise fault
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", failing_rename)
    with pytest.raises(OutputError if isinstance(fault, OSError) else KeyboardInterrupt):
        save(folder, ["report.html", "report.docx", "charts/new.svg"])
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["docx", "xlsx", "sav", "svg"])
def test_a_full_disk_changes_nothing(folder, result, name):
    resource = pytest.importorskip("resource")
    before, limits = contents(folder), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OutputError, match="Nothing there was changed"), staged(folder, True, []) as place:
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
        try:
            write_formats((name,), result._run.export_content(), place)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(folder) == before


def test_a_read_only_folder_is_refused_before_any_work(folder, command, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # chmod does not stop root
    outcome = command("segment", "--example", "--out", folder, "--overwrite")
    assert outcome.exit_code == 2
    assert outcome.output.startswith("Error: You may not write")


@pytest.mark.parametrize("moves", [0, 3, 7])
def test_a_kill_loses_nothing_and_the_next_run_clears_up(folder, moves):
    assert subprocess.run([sys.executable, "-c", KILLED_SAVE, folder, str(moves)]).returncode == 9
    assert {f"old {name}".encode() for name in EARLIER} <= set(contents(folder).values())
    assert list(folder.glob(".loadstone-unfinished-*"))
    save(folder, EARLIER)
    assert not list(folder.glob(".loadstone-unfinished-*"))
    assert all((folder / name).read_text() == f"new {name}" for name in EARLIER)


def test_a_running_save_keeps_its_scratch_folder(folder):
    with staged(folder, True, []) as place:
        save(folder, EARLIER)
        assert place.exists()


def test_the_example_table_never_replaces_another_file(result, tmp_path):
    (table,) = set(result.save(tmp_path).glob("*.csv")) - {tmp_path / "rows.csv"}
    example = table.read_bytes()
    assert len(list(result.save(tmp_path, overwrite=True).glob("*.csv"))) == 2
    table.write_text("mine")
    result.save(tmp_path, overwrite=True)
    assert table.read_text() == "mine"
    assert table.with_stem(f"{table.stem}-2").read_bytes() == example


@pytest.mark.parametrize("name", ["structure.txt", "denoised.csv", "rows.parquet", "recommendations.csv"])
def test_a_users_own_file_with_a_results_name_is_never_removed(name, tmp_path):
    result = ls.components(example=True)
    (result.save(tmp_path) / name).write_text("mine")
    os.utime(tmp_path / name, (2e9, 2e9))
    result.save(tmp_path, overwrite=True)
    assert (tmp_path / name).read_text() == "mine"


def test_a_users_own_file_is_never_replaced_and_an_earlier_extra_goes(tmp_path):
    factors = ls.factors(example=True, bootstrap=0)
    (tmp_path / "structure.txt").write_text("mine")
    with pytest.raises(ls.OutputError, match="not one of the last run's results"):
        factors.save(tmp_path, overwrite=True)
    ls.components(example=True).save(factors.save(tmp_path / "ours"), overwrite=True)
    assert ((tmp_path / "structure.txt").read_text(), (tmp_path / "ours/structure.txt").exists()) == ("mine", False)
