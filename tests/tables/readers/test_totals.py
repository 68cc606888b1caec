"""Totals are found by arithmetic. All the tables are simulated."""

import numpy as np
import pytest

from loadstone.tables.readers import large_text

HEADER = [("store", "sales", "orders", "visitors")]


def stores(n, seed=0, prefix="S"):
    draw = np.random.default_rng(seed)
    return [(f"{prefix}{i}", round(draw.uniform(50, 900), 2), *draw.integers(20, 400, 2).tolist()) for i in range(n)]


def total(label, rows):
    return (label, *(round(sum(column), 2) for column in list(zip(*rows, strict=True))[1:]))


def csv(rows, header=HEADER):
    return "".join(",".join(map(str, row)) + "\n" for row in [*header, *rows])


@pytest.mark.parametrize("label", ["", "Total 2025", "Yhteensä", "All stores"])
@pytest.mark.parametrize("n", [6, 300, 5000])
def test_a_total_with_any_label_at_either_end(read, label, n):
    rows = stores(n)
    for text in (csv([*rows, total(label, rows)]), csv([total(label, rows), *rows])):
        table = read(text)
        assert table.data.rows() == rows
        assert [(note.code, note.leads) for note in table.notes] == [("total_row", True)]
    assert len(read(text, keep_totals=True)) == n + 1


def test_a_total_in_german_spelling(read):
    rows = "A;1.200,50 €;31\nB;980,25 €;47\nC;2.310,00 €;12\nD;45,10 €;88\nE;700,00 €;5\n"
    assert len(read(f"Filiale;Umsatz;Kunden\n{rows}Alle;5.235,85 €;183\n")) == 5


@pytest.mark.parametrize("sizes", [(12, 9, 15), (1, 5, 1, 7), (3,) * 900])
@pytest.mark.parametrize("flip", [1, -1])
def test_subtotals_and_their_grand_total(read, sizes, flip):
    groups = [stores(size, seed, f"G{seed}-") for seed, size in enumerate(sizes)]
    rows = [row for group in groups for row in group]
    lines = [line for i, group in enumerate(groups) for line in (*group, total(f"Area {i}", group))]
    assert read(csv([*lines, total("Firm", rows)][::flip])).data.rows() == rows[::flip]


def test_a_group_without_a_subtotal_hides_no_other(read):
    a, b, c = stores(8, 1, "A"), stores(1, 2, "B"), stores(9, 3, "C")
    assert read(csv([*a, total("A Total", a), *b, *c, total("C Total", c)])).data.rows() == a + b + c


def test_a_large_customer_is_not_a_total(read):
    rows = stores(200)
    _, sales, orders, visitors = total("", rows)
    assert len(read(csv([*rows, ("Giant", sales * 0.97, orders + 900, visitors - 2000)]))) == 201
    assert len(read(csv([*rows, ("Giant", sales, 35, 120)]))) == 201


@pytest.mark.parametrize(
    "rows",
    [
        [(f"r{i}", 100 * i, 250 * i, 7 * i) for i in range(1, 40)],
        [(f"r{i}", *row[1:]) for i, row in enumerate(row for row in stores(40) for _ in range(3))],
        [(f"p{i}", n, round(n * (9.99 + i), 2), 5) for i in range(30) for n in (1, 2, 3)],
        [(name, sales, i, i + 1) for i, (name, sales, *_) in enumerate(stores(2400))],
    ],
    ids=["multiples", "repeats", "price list", "counters"],
)
def test_patterns_that_add_up_are_data(read, rows):
    assert len(read(csv(rows))) == len(rows)


def test_small_numbers_do_not_add_up_by_chance(read):
    for seed in range(150):
        draw = np.random.default_rng(seed)
        values = draw.integers(seed % 2, 2 + seed % 9, (draw.integers(5, 40), 3))
        assert len(read(csv((f"r{i}", *row) for i, row in enumerate(values)))) == len(values)


def test_the_total_of_a_long_tables_breakdown_is_data(read):
    rows = [(name, *pair) for name, _, m, f in stores(20) for pair in (("M", m), ("F", f), ("Total", m + f))]
    assert len(read(csv(rows, [("country", "sex", "value")]))) == 60


def test_a_long_file_is_searched_too(read, monkeypatch):
    monkeypatch.setattr(large_text, "END_BYTES", 8000)
    a, b = stores(3000, 1, "A"), stores(3000, 2, "B")
    assert len(read(csv([*a, total("North", a), *b, total("South", b)]))) == 6000
    assert callable(vars(read(csv(a + b)))["cells"])
