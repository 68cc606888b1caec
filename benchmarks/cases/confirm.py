"""Invariance tests beside lavaan."""

from functools import partial

import numpy as np
import polars as pl
from loadstone.numerics.confirmatory.invariance import fit_nested_models
from loadstone.numerics.confirmatory.parameters import ParameterLayout
from loadstone.numerics.confirmatory.sample import GroupSample
from loadstone.numerics.confirmatory.syntax import parse_model

from benchmarks.case import Case
from benchmarks.cases.factors import BFI
from benchmarks.r_peer import in_r

ITEMS = [f"v{i}" for i in range(1, 26)]
MODEL = "; ".join(f"f{f} =~ {' + '.join(ITEMS[5 * f : 5 * f + 5])}" for f in range(5))
_LAVAAN = f"""sapply(list("", "loadings", c("loadings", "intercepts")), function(equal)
  fitMeasures(cfa("{MODEL}", as.data.frame(X), group = "v26", group.equal = equal), c("chisq", "cfi", "srmr"))[1])"""


def _bfi():
    return pl.read_csv(BFI).drop("id", "gender", "age").drop_nulls().to_numpy()


def _three_models(values):
    groups = [values[values[:, -1] == level, :-1].astype(float) for level in np.unique(values[:, -1])]
    fits = fit_nested_models(
        ParameterLayout(parse_model(MODEL, ITEMS)), [GroupSample(rows, None, len(rows), ITEMS) for rows in groups]
    )
    return [fit.indices["chi_square"] for fit in fits.values()]


CASES = [
    Case(
        "confirm: three models, bfi by education",
        _bfi,
        _three_models,
        {"lavaan": partial(in_r, "lavaan", _LAVAAN)},
        10,
        partial(np.allclose, rtol=1e-6),
    )
]
