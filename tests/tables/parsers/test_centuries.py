from datetime import date

import pytest

import loadstone as ls

NOW = date.today().year


def dates_file(name, years):
    return f"id,{name}\n" + "".join(f"r,25/06/{year % 100:02}\n" for year in years)


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("dob", [NOW - 90, NOW - 60, NOW - 1]),
        ("Geburtsdatum", [NOW - 98]),
        ("x", range(NOW - 88, NOW - 30)),
        ("x", range(NOW - 97, NOW - 20)),
        ("x", [1995, 2005, NOW, NOW + 2]),
        ("x", range(NOW, NOW + 31)),
        ("maturity", range(NOW + 15, NOW + 45)),
    ],
)
def test_two_digit_years_get_the_century_that_makes_sense(read, name, years):
    table = read(dates_file(name, years))
    assert table.data[name].dt.year().to_list() == list(years)
    for year in (years[0], years[-1]):
        assert read(dates_file(name, [year]), table.columns).data[name][0] == date(year, 6, 25)


def test_four_digit_years_are_never_moved(read):
    assert read("id,dob\nr,25/06/2045\nr,25/06/45\n").data["dob"].dt.year().to_list() == [2045, 1945]


def test_files_agree_on_the_century(tmp_path):
    (tmp_path / "a.csv").write_text(dates_file("x", range(1947, 1990)))
    (tmp_path / "b.csv").write_text(dates_file("x", [1946]))
    assert ls.read_table(tmp_path).data["x"][-1] == date(1946, 6, 25)
