import random
import subprocess
import sys
from datetime import date, timedelta

import pandas as pd
import polars as pl
import pyreadstat
import pytest

from loadstone.base.errors import DataError
from loadstone.tables.read import read_table


def random_table(seed):
    draw = random.Random(seed)
    makers = {
        "spend": lambda: round(draw.uniform(-5000, 50_000), 2),
        "visits": lambda: draw.randrange(3000),
        "joined": lambda: date(2020, 1, 1) + timedelta(draw.randrange(2000)),
        "member": lambda: draw.random() < 0.5,
        "tier": lambda: draw.choice(["Gold", "None", "Très bien", 'a "b", c; d']),
    }
    height = draw.randrange(15, 60)
    columns = {
        name: [None if draw.random() < 0.1 else makers[name]() for _ in range(height)]
        for name in draw.sample(list(makers), draw.randrange(2, 6))
    }
    return pl.DataFrame({"id": [f"{i:04}" for i in range(height)], **columns})


@pytest.mark.parametrize("seed", range(12))
def test_every_format_gives_the_same_data(seed, tmp_path, workbook):
    frame = random_table(seed)
    frame.write_csv(tmp_path / "t.csv")
    frame.write_parquet(tmp_path / "t.parquet")
    book = workbook(data=[frame.columns, *frame.rows()])
    as_pandas = pd.DataFrame(frame.to_dict(as_series=False))
    # Neither program has a type for yes and no.
    worded = frame.with_columns(pl.col(pl.Boolean).cast(pl.String))
    (pyreadstat.write_sav if seed % 2 else pyreadstat.write_dta)(worded, tmp_path / "labelled")
    for source in (tmp_path / "t.csv", tmp_path / "t.parquet", tmp_path / "labelled", book, frame.lazy(), as_pandas):
        data = read_table(source).data
        assert (data.schema, data.rows()) == (frame.schema, frame.rows())


@pytest.mark.parametrize("seed", range(40))
def test_every_local_style_gives_the_same_data(seed, read):
    frame, draw = random_table(seed), random.Random(seed)
    separator, marks = draw.choice(",;\t|"), str.maketrans(",.", draw.choice([",.", ".,", " ,", "'."]))
    dates = draw.choice(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"])
    money, gap = draw.choice(["{}", "{} €"]), draw.choice(["", "N/A", "null"])

    def spell(value):
        if isinstance(value, bool):
            value = "Yes" if value else "No"
        elif isinstance(value, float):
            value = money.format(f"{value:,.2f}".translate(marks))
        elif isinstance(value, date):
            value = value.strftime(dates)
        text = gap if value is None else str(value)
        return '"' + text.replace('"', '""') + '"' if separator in text or '"' in text else text

    lines = [separator.join(map(spell, row)) for row in [frame.columns, *frame.rows()]]
    lines = [*draw.choice([[], ["Report", ""]]), *lines, *draw.choice([[], ["", "Source: sales"]])]
    text = draw.choice(["\n", "\r\n"]).join(lines)
    assert read(text.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16"]))).data.rows() == frame.rows()


def test_files_need_no_other_frame_library(tmp_path):
    (tmp_path / "t.csv").write_text("a,b,c\nx,$1,3 May 2026\n")
    script = (
        "import sys; from loadstone.tables.read import read_table; read_table(sys.argv[1]);"
        "assert not {'pandas', 'pyarrow', 'numpy', 'clevercsv'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "t.csv"], check=True)


def test_wrong_sources(tmp_path):
    for source, message in [(tmp_path, "folder"), (tmp_path / "x.csv", "no file"), (3, "type int")]:
        with pytest.raises(DataError, match=message):
            read_table(source)
