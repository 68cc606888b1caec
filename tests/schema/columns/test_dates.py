import numpy as np
import polars as pl
from support import customers

import loadstone as ls


def test_a_later_export_is_counted_from_its_own_day():
    frame, kinds = customers()
    days = pl.Series("last_order", 20_000 - np.array([5, 40, 150])[kinds] - np.arange(300) % 9)
    built = ls.segment(frame.select("age", days.cast(pl.Date)), k=3)
    later = built.model.apply(frame.select("age", (days + 45).cast(pl.Date)))
    assert later.rows["firmness"].equals(built.rows["firmness"])
    assert "later_dates" not in later.summary["warnings"]
