import numpy as np
import polars as pl
from support import customers

import loadstone as ls
from loadstone.schema.columns.roles import roles_of
from loadstone.schema.options import RoleOptions


def roles(frame, **options):
    return roles_of(ls.read_table(frame), RoleOptions.parse(options))


def test_each_column_gets_its_role():
    random = np.random.default_rng(0)
    frame = customers(100)[0].with_columns(
        row=pl.int_range(100),
        first_name=random.choice(list("ABCDEFGHIJKL"), 100),
        contact=pl.format("p{}@example.org", pl.int_range(100)),
        comments=random.choice(["fine", "late delivery"], 100),
        zip=random.integers(10_000, 99_999, 100),
        store_id=random.integers(1, 4, 100),
        email=random.random(100) > 0.5,
        joined=pl.date(2020, 1, 1) + pl.duration(days=pl.int_range(100) * 3),
        country=pl.lit("DE"),
        blank=None,
    )
    found = roles(frame)
    assert found.id == "customer_id"
    assert found.used == dict.fromkeys(["age", "income", "spend", "visits"], "number") | {
        "channel": "category", "store_id": "category", "email": "category", "joined": "date",
    }  # fmt: skip
    assert roles(frame.drop("customer_id")).id == "row"
    assert list(roles(frame, columns="AGE,zip,first_name").used) == ["age", "first_name", "zip"]
    assert roles(frame, id="none").id is None


def test_identifiers_and_people_are_told_from_measures():
    random = np.random.default_rng(0)
    people = [
        f"{first} {last}" for first in ("Ann", "Bo", "Cy", "Di", "Ed", "Flo") for last in ("Ng", "Oz", "Py", "Qi")
    ]
    codes = {name: random.integers(10_000, 99_999, 24) for name in ("Member #", "Card number", "CUSTOMERKEY", "Postal")}
    measures = {
        "Key account revenue": random.integers(1000, 90_000, 24),
        "Orders with promo code": random.integers(0, 4, 24),
        "Children, number": random.integers(0, 4, 24),
        "Age": random.permutation(24) + 20,
    }
    private = {"Kunde": people, "Contact": [f"+44 7700-9000{i:02}" for i in range(24)]}
    assert roles(pl.DataFrame(codes | measures | private)).used == dict.fromkeys(measures, "number")
    assert roles(pl.DataFrame(measures | private)).id is None


def test_an_earlier_runs_results_are_left_out_unless_asked_for():
    frame = customers(60)[0].rename({"visits": "score", "spend": "score_input"})

    def used(frame, **options):
        return set(roles_of(ls.read_table(frame), RoleOptions.parse(options), "score").used)

    assert {"score", "score_input"} <= used(frame)
    output = frame.with_columns(left_out=None)
    assert used(output) == {"age", "income", "channel"}
    assert used(output, columns="age,score") == {"age", "score"}
