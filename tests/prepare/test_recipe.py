import numpy as np
import polars as pl
import pytest

import loadstone as ls


def test_a_job_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 5e7}))
    wide = pl.DataFrame(
        {name: np.random.default_rng(i).integers(90, size=20_000).astype(str) for i, name in enumerate("abc")}
    )
    with pytest.raises(ls.DataError, match="GB of memory"):
        ls.segment(wide, categorical="a,b,c")
