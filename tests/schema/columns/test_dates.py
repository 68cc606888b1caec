import datetime

import numpy as np
import polars as pl
import pytest
from support import customers

import loadstone as ls


def test_a_later_export_is_counted_from_its_own_day():
    frame, kinds = customers()
    days = pl.Series("last_order", 20_000 - np.array([5, 40, 150])[kinds] - np.arange(300) % 9)
    built = ls.segment(frame.select("age", days.cast(pl.Date)), k=3)
    later = built.model.apply(frame.select("age", (days + 45).cast(pl.Date)))
    assert later.rows["firmness"].equals(built.rows["firmness"])
    assert "later_dates" not in later.summary["warnings"]


def dated_customers(later=0):
    frame, kinds = customers()
    days = 20_000 + later - np.array([5, 40, 150])[kinds] - np.arange(300) % 9
    births = pl.Series("birth_date", 20_000 - 365 * frame["age"]).cast(pl.Int32).cast(pl.Date)
    return frame.select("spend", births, last_order=pl.Series(days).cast(pl.Date)), kinds


@pytest.mark.parametrize("study", ["segment", "predict"])
def test_a_row_scores_alone_as_in_its_export_or_the_day_is_asked_for(study):
    (frame, kinds), (later, _) = dated_customers(), dated_customers(later=90)
    model = getattr(ls, study)(frame, **({"target": "spend"} if study == "predict" else {})).model
    lapsed = model.apply(frame.filter(kinds == 2))
    assert lapsed.rows.equals(model.apply(frame).rows.filter(kinds == 2))
    assert "counted back from 2024-09-29, the model's own day" in lapsed.findings.lead[0]

    whole = model.apply(later)
    assert "counted back from 2024-12-28, the last date in this later export" in whole.findings.lead[0]
    for part in (kinds == 1, np.arange(300) == np.flatnonzero(kinds == 1)[0]):
        with pytest.raises(ls.DataError, match="`as_of`"):
            model.apply(later.filter(part))
        assert model.apply(later.filter(part), as_of="2024-12-28").rows.equals(whole.rows.filter(part))
    filtered = model.apply(later, where="last_order < '2024-12-01'").rows
    assert filtered.filter(kinds > 0).equals(whole.rows.filter(kinds > 0))


def test_the_day_of_a_model_given_as_such_changes_no_age():
    frame, _ = dated_customers()
    model = ls.components(frame).model
    assert model.apply(frame, as_of="2024-09-29").rows.equals(model.apply(frame).rows)


def test_a_lapsed_customers_orders_stay_lapsed(lines):
    fitted = ls.segment(lines)
    lapsed = fitted.rows.sort("recency").row(-1, named=True)
    own = lines[lines.customer == lapsed["customer"]]
    assert fitted.model.apply(own).rows["recency"].to_list() == [lapsed["recency"]]
    later = lines.assign(date=lines.date + datetime.timedelta(200))
    assert fitted.model.apply(later).rows["recency"].equals(fitted.rows["recency"])
    with pytest.raises(ls.DataError, match="do not look like a whole export"):
        fitted.model.apply(later[later.customer == lapsed["customer"]])
