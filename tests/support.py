"""Reference data and simulated tables that the tests share."""

import functools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

DATA = Path(__file__).parent / "reference" / "data"


@functools.cache
def expected(name):
    document = json.loads((DATA.parent / "expected" / f"{name}.json").read_text())
    return document.get("cases", document)


def frame_of(case):
    """The table that a reference case was computed from."""
    given = case["input"]
    frame = pd.read_csv(DATA / given["data"])[given["columns"]]
    return frame.dropna() if given.get("missing") == "listwise" else frame


def standardised(frame):
    return ((frame - frame.mean()) / frame.std()).to_numpy()


def customers(n=300, seed=0):
    """Three clear kinds of simulated customer, and each row's kind."""
    random = np.random.default_rng(seed)
    kinds = random.choice(3, n, p=[0.5, 0.3, 0.2])

    def around(typical):
        return (np.array(typical)[kinds] * random.lognormal(0, 0.12, n)).round(2)

    frame = pl.DataFrame(
        {
            "customer_id": [f"{number:05}" for number in range(n)],
            "age": around([25, 60, 42]).round(),
            "income": around([30_000, 45_000, 120_000]),
            "spend": around([200, 60, 900]),
            "visits": around([30, 6, 12]).round(),
            "channel": random.choice(["App", "Store", "Web"], n),
        }
    )
    return frame, kinds


def warning_text(result, code):
    return next(check.text for check in result.checks if check.code == code and check.status == "warning")


def implied(pattern, phi):
    matrix = np.asarray(pattern) @ phi @ np.transpose(pattern)
    np.fill_diagonal(matrix, 1)
    return matrix


def answers(n=400, factors=2, each=4, loading=0.75, between=0.3, levels=7, gaps=0.0, seed=0):
    """Simulated ratings q1, q2, ..., in blocks of `each` per factor."""
    random = np.random.default_rng(seed)
    matrix = implied(np.kron(np.eye(factors), np.full((each, 1), loading)), between + (1 - between) * np.eye(factors))
    latent = random.standard_normal((n, len(matrix))) @ np.linalg.cholesky(matrix).T
    values = 1.0 + np.digitize(latent, np.linspace(-2.2, 2.2, levels + 1)[1:-1])
    values[random.random(values.shape) < gaps] = np.nan
    return pd.DataFrame(values, columns=[f"q{i + 1}" for i in range(len(matrix))])


def triggered(result, code, status="warning"):
    """The check with this code, which must have this status. `result` has `.checks`, or is a table with `.notes`.

    Every code in the catalogue must be the second argument of some call to this.
    """
    if hasattr(result, "checks"):
        found = [check for check in result.checks if (check.code, check.status) == (code, status)]
    else:
        found = [note for note in result.notes if (note.code, note.warning) == (code, status == "warning")]
    assert found, f"no {status} with the code {code!r}"
    return found[0]
