"""Runs a peer written in R, which keeps its own time so that starting R is not counted."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.case import Timed

_SCRIPT = """
suppressMessages(library({package}))
X <- matrix(readBin("{folder}/in", "double", {size}), {rows}); X[is.nan(X)] <- NA
colnames(X) <- paste0("v", seq_len(ncol(X)))
run <- function() suppressWarnings(suppressMessages({{ {code} }}))
times <- sapply(1:4, function(i) {{
  start <- Sys.time(); answer <<- run(); as.numeric(Sys.time() - start, units = "secs")
}})
writeBin(c(min(times[-1]), as.numeric(answer)), "{folder}/out")
"""


def in_r(package: str, code: str, values: np.ndarray) -> Timed:
    """`code` sees the input as the matrix X, and ends in numbers."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(values.astype(np.float64).tobytes("F"))
        script = _SCRIPT.format(package=package, code=code, folder=folder, size=values.size, rows=len(values))
        subprocess.run(["Rscript", "-"], input=script, text=True, check=True, capture_output=True)
        seconds, *answer = np.fromfile(Path(folder, "out"))
    return Timed(seconds, np.array(answer))
