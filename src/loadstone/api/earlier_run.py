"""Tells the standard files of an earlier run from a user's own files of the same names."""

import re
from pathlib import Path

from loadstone.api.format_record import RECORD
from loadstone.studies.registry import STUDIES

ALWAYS_WRITTEN = ("report.html", "findings.json", "model.loadstone", "study.toml")
ROWS = ("rows.csv", "rows.parquet")
_STUDY = re.compile(rb'\{\s*"format_version":\s*\d+,\s*"study":\s*"(\w+)"')


def _earlier_study(folder: Path) -> str | None:
    try:
        with (folder / "findings.json").open("rb") as file:
            match = _STUDY.match(file.read(200))
    except OSError:
        return None
    return match[1].decode() if match else None


def earlier_files(folder: Path) -> dict[str, bool]:
    """The files that an earlier run may have written, and whether each surely is as it left them.

    A run writes its report first and its spec last, so any file that it wrote is dated between them.
    """
    study = _earlier_study(folder)
    if study is None:
        # A save that was killed may have left the rest without their findings.
        has_sign = any(any(folder.glob(pattern)) for pattern in ("model.loadstone", "earlier-results-*", RECORD))
        return dict.fromkeys((*ALWAYS_WRITTEN, *ROWS), False) if has_sign else {}
    names = (*ALWAYS_WRITTEN, *ROWS, *(STUDIES[study].extra_files if study in STUDIES else ()))
    times = {name: (folder / name).stat().st_mtime_ns for name in names if (folder / name).exists()}
    first, last = times.get("report.html", 1), times.get("study.toml", 0)
    return {name: first <= time <= last for name, time in times.items()}
