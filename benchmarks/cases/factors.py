"""Factor analysis beside R, which needs the packages psych, GPArotation and lavaan."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import loadstone as ls
from benchmarks.case import Case
from benchmarks.inputs import SCRATCH
from benchmarks.r_peer import in_r

BFI = Path(__file__).parents[2] / "tests" / "reference" / "data" / "bfi.csv"
_PSYCH = "counted <- fa.parallel(X, plot = FALSE); fa(X, 5)$factors"


def _bfi_items():
    return pl.read_csv(BFI)[:, 1:26].to_numpy()


def _correlations(n_items, n_factors):
    random = np.random.default_rng(0)
    pattern = random.normal(0, 0.08, (n_items, n_factors))
    pattern[np.arange(n_items), np.arange(n_items) % n_factors] = random.uniform(0.4, 0.8, n_items)
    rows = random.standard_normal((2000, n_factors)) @ pattern.T + 0.7 * random.standard_normal((2000, n_items))
    return np.corrcoef(rows, rowvar=False)


def _ml(k, matrix):
    return ls.FactorAnalysis(k, method="ml", rotation=None).fit_correlation(matrix, 2000).uniquenesses_


def _study(_):
    result = ls.factors(BFI)
    result.to_html()
    return result.summary["factors"]


def _command(file):
    words = [sys.executable, "-m", "loadstone", "factors", file, "--out", SCRATCH / "factors", "--overwrite"]
    return b"5 factors" in subprocess.run(words, check=True, capture_output=True).stdout


def _script(file):
    code = f"library(psych); X <- read.csv('{file}')[2:26]; {_PSYCH}"
    return subprocess.run(["Rscript", "-e", code], check=True, capture_output=True).stdout.endswith(b"[1] 5\n")


def _close(tolerance):
    return lambda ours, theirs: np.abs(np.ravel(ours) - theirs).max() <= tolerance


CASES = [
    *(
        Case(
            f"factors: ML extraction, {p} variables, {k} factors",
            partial(_correlations, p, k),
            partial(_ml, k),
            {
                "R factanal": partial(
                    in_r, "stats", f"factanal(covmat = X, factors = {k}, n.obs = 2000, rotation = 'none')$uniquenesses"
                )
            },
            3,
            _close(1e-3),
        )
        for p, k in ((100, 5), (300, 10))
    ),
    Case(
        "factors: polychoric matrix, bfi",
        _bfi_items,
        lambda items: ls.correlation(items, "polychoric"),
        {
            "lavaan": partial(
                in_r,
                "lavaan",
                "lavCor(as.data.frame(X), ordered = colnames(X), missing = 'pairwise', zero.add = c(0, 0))",
            )
        },
        20,
        _close(1e-5),
    ),
    Case(
        "factors: parallel analysis, bfi, 100 draws",
        _bfi_items,
        lambda items: ls.parallel_analysis(items, 100).n_factors,
        {"psych": partial(in_r, "psych", "fa.parallel(X, fa = 'pc', n.iter = 100, plot = FALSE)$ncomp")},
        30,
        _close(0),
    ),
    Case(
        "factors: whole study, bfi",
        _bfi_items,
        _study,
        {"psych fa.parallel and fa": partial(in_r, "psych", _PSYCH)},
        1,
        _close(0),
    ),
    Case(
        "factors: whole command, bfi",
        lambda: BFI,
        _command,
        {"the same through Rscript": _script},
        1,
        lambda a, b: a and b,
    ),
]
