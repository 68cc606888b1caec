"""The whole `segment` command, from a new process to its last file."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.case import Case
from benchmarks.inputs import SCRATCH, customer_file


def _run(arguments, rows):
    """The size of the rows written. The two prepare the columns differently, so segments are not compared."""
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    with rows.open("rb") as lines:
        return sum(1 for _ in lines)


def _command(file):
    out = SCRATCH / "segments"
    return _run(["-m", "loadstone", "segment", file, "--out", out, "--overwrite"], out / "rows.csv")


def _script(file):
    return _run([Path(__file__).parents[1] / "bare_script.py", file, SCRATCH / "rows.csv"], SCRATCH / "rows.csv")


CASES = [
    Case(
        f"segment command, {n:,} rows",
        partial(customer_file, n),
        _command,
        {"bare script": _script},
        target,
        int.__eq__,
    )
    for n, target in ((200, 0.7), (20_000, 3))
] + [
    Case(
        "segment command, 1,000,000 rows",
        partial(customer_file, 1_000_000),
        _command,
        {"ours at 100,000": lambda _: _command(customer_file(100_000))},
        1 / 12,
        lambda large, small: large - 1 == 10 * (small - 1),
        most_megabytes=2000,
    )
]
