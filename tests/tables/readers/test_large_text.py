"""A long file takes a quicker way, which must give what the ordinary one does."""

import random

import pytest

from loadstone.tables.readers import large_text

ODD_ROWS = [
    "C1;2026-04-03;3;1,5;Köln",
    "C1;2026-04-03;007;1,5;Köln",
    "C1;2026-04-03;1234567890123456;1,5;Köln",
    "C1;2026-04-03;2,5;1.234;Köln",
    "C1;2026-04-03;2;1.234;Köln",
    "C1;2026-04-03; 2;refused; köln",
    "C1;2026-04-03;;inf;St. Gallen",
    "C1;25/04/2026;NA;NA;NA",
    "C1;26-04-03;2;1,5;Köln",
    "C1;2026-04-03;2;1,5;Köln;more",
    'C1;2026-04-03;"2";"1,5";"Köln;\nBonn"',
    "C1;2026-04-03",
    "id;joined;visits;spend;city",
    ";;;;",
    "",
]


def export(odd_row, top="", bottom="", gap=""):
    draw = random.Random(0)
    rows = [
        f"C{i};2026-04-{1 + i % 28:02};{draw.randrange(9) if i % 7 else gap};{draw.randrange(999)},{i % 100:02};Köln"
        for i in range(3000)
    ]
    rows[1500] = odd_row
    return top + "id;joined;visits;spend;city\n" + "\n".join(rows) + "\n" + bottom


@pytest.fixture
def both_ways(read, monkeypatch):
    def both_ways(text, **options):
        """Whether the quick way was taken."""
        monkeypatch.setattr(large_text, "END_BYTES", 10**9)
        ordinary = read(text, **options)
        monkeypatch.setattr(large_text, "END_BYTES", 8000)
        quick = read(text, **options)
        was_quick = callable(vars(quick)["cells"])
        assert quick.data.schema == ordinary.data.schema and quick.data.equals(ordinary.data)
        assert quick.cells.equals(ordinary.cells) and quick.row_numbers.equals(ordinary.row_numbers)
        assert (quick.columns, quick.notes, quick.origin) == (ordinary.columns, ordinary.notes, ordinary.origin)
        return was_quick

    return both_ways


@pytest.mark.parametrize("marks", [";,", ",."])
@pytest.mark.parametrize("odd_row", ODD_ROWS)
def test_one_odd_row_counts(odd_row, marks, both_ways):
    both_ways(export(odd_row).translate(str.maketrans(";,", marks)))


def test_titles_gaps_and_options_keep_the_quick_way(both_ways):
    assert both_ways(export(ODD_ROWS[0], top="Report\n\n", gap="NA"))
    assert both_ways(export(ODD_ROWS[0]), categorical=("visits",))
    assert both_ways(export(ODD_ROWS[0]), missing_values=("8",))


def test_a_footer_is_still_skipped(both_ways):
    both_ways(export(ODD_ROWS[0], bottom="Total;;12;5,5;\n"))
