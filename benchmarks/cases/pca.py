"""`PCA`."""

import importlib
from functools import partial

import numpy as np

from benchmarks.case import Case
from benchmarks.inputs import blobs

MODULES = {"scikit-learn": "sklearn.decomposition", "intelex": "sklearnex.decomposition"}
COMPONENTS = 10


def _variances(module, values):
    return importlib.import_module(module).PCA(COMPONENTS, random_state=0).fit(values).explained_variance_


def _case(n_rows, n_columns, target, peers):
    return Case(
        f"PCA, {n_rows:,} x {n_columns:,}, {COMPONENTS} components",
        # One more group than components, so that a randomised peer finds the same answer.
        partial(blobs, n_rows, n_columns, COMPONENTS + 1, 1),
        partial(_variances, "loadstone"),
        {name: partial(_variances, MODULES[name]) for name in peers},
        target,
        partial(np.allclose, rtol=1e-6),
    )


CASES = [_case(1_000_000, 50, 2, MODULES), _case(20_000, 1000, 1, MODULES), _case(500, 30_000, 3, MODULES)]
