import pytest

BODY = "1,Aa,84.3,15.0,79079\n2,Ab,79.1,13.3,36804\n3,Ac,76.7,12.8,27553\n4,Ad,76.9,12.1,25821\n5,Ae,70.2,9.9,9000\n"
NAMES = ["Rank", "Country", "Life span", "Schooling", "Income"]
THREE_ROWS = ",,Life span,Schooling,Income\nRank,Country,(years),(years),(PPP $)\n,,2021,2021,2021\n"


@pytest.mark.parametrize(
    "header",
    [
        THREE_ROWS,
        "Table 1\n\n,,SDG3,SDG4,SDG8\n" + THREE_ROWS,
        "Rank,Country,Life span,Schooling,Income\n,,years,years,$\n,,2021,2019,2020\n",
        "Rank,Country,Life span,Schooling,Income\n,Year,2021,2021,2021\n",
        ",,Life span,Schooling,Income\nRank,Country,2021,2019,2020\n",
        ",,Life span,Schooling,Income\n,,(years),(years),($)\nRank,Country,2021,2021,2021\n",
    ],
)
def test_units_and_years_are_not_names_or_data(read, header):
    table = read(header + BODY)
    assert (table.data.columns, table.data["Rank"].to_list()) == (NAMES, [1, 2, 3, 4, 5])
    assert "2021" in table.columns["Life span"].label


def test_one_new_row_gets_the_same_names(read):
    table = read(THREE_ROWS + BODY.splitlines()[0])
    assert (table.data.columns, len(table)) == (NAMES, 1)


def test_bands_join_names_that_repeat(read):
    rows = "".join(f"{name},1.5,2.5,{i},4\n" for i, name in enumerate("abcde"))
    names = ["Country", "GDP 2020", "GDP 2021", "People 2020", "People 2021"]
    assert read(",GDP,,People,\nCountry,2020,2021,2020,2021\n" + rows).data.columns == names
    assert read("Country,GDP,,People,\n,2020,2021,2020,2021\n" + rows).data.columns == names


@pytest.mark.parametrize("first", ["Ann,2000,1950", ",12,2000"])
def test_values_that_look_like_years_are_data(read, first):
    assert len(read(f"name,rent,pay\n{first}\nBo,800,2400\nCy,1200,3100\nDi,950,1800\nEd,1400,2600\n")) == 5


def test_a_plain_layout_keeps_the_rows(read):
    assert len(read(THREE_ROWS + BODY, header_row=2, plain_layout=True)) == 6


def test_oranges_type_rows(read):
    rows = "ant\t6\t0.1\nbat\t2\t9.5\ncat\t4\t4000\n"
    for flags in ("meta\tclass\t", "\t\t"):
        table = read(f"name\tlegs\tmass\nstring\td\tc\n{flags}\n{rows}")
        assert table.data["mass"].to_list() == [0.1, 9.5, 4000]
        assert (table.columns["legs"].is_nominal, table.columns["mass"].is_nominal) == (True, False)
    assert len(read("cap,gill,stem\nc,d,s\nw,c,m\nx,f,s\n")) == 3
