"""The distinct spellings of many text columns in one long frame, each with all that it could mean.

One frame for all columns keeps wide tables quick, and distinct values keep long ones quick.
"""

from collections.abc import Mapping, Sequence

import polars as pl

from loadstone.base.words import fold
from loadstone.tables.parsers.dates import with_date_readings
from loadstone.tables.parsers.numbers import NUMBER, with_number_readings

GAPS = (
    *("", "n/a", "n.a.", "n.a", "nan", "null", "(null)", "<na>", "\\n", "(blank)"),
    *("-", "--", "---", "–", "—", ".", "..", "...", "…", "?", ":"),
    *("#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
)
# These are gaps among numbers, dates and yes/no, but can be levels of a category.
GAPS_AMONG_VALUES = ("na", "nat", "none", "nil", "missing", "inf", "-inf", "+inf", "infinity", "-infinity", "∞")
FLAGGED_GAP = r"^: ?(?:[a-z]{1,3}|@[a-z])$"  # Eurostat's, with a reason such as c for confidential
WHOLE = r"^(0|-?[1-9][0-9]*)[.,]00?$"  # 3.0, as a program writes the code 3
_FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
_CLEAR_BOOLEANS = {"yes": True, "no": False, "true": True, "false": False}
BOOLEANS = (
    _CLEAR_BOOLEANS
    | dict.fromkeys(("y", "t", "1", "1.0", "ja", "oui", "sí", "si", "wahr", "vrai", "verdadero"), True)
    | dict.fromkeys(("sim", "sì", "checked", "selected", "quoted", "ausgewählt"), True)
    | dict.fromkeys(("não", "unchecked", "not selected", "not quoted", "nicht gewählt", "nicht ausgewählt"), False)
    | dict.fromkeys(("n", "f", "0", "0.0", "nein", "nee", "non", "falsch", "faux", "falso"), False)
)


def is_clear_boolean() -> pl.Expr:
    """Whether a level is yes or no even with no opposite beside it, unlike F, N or NO for Norway."""
    return pl.col("key").is_in(list(_CLEAR_BOOLEANS)) & (pl.col("text") != "NO")


def describe_levels(
    columns: Sequence[pl.Series], further_gaps: Sequence[str], exact: Mapping[str, set[str]]
) -> pl.DataFrame:
    """One row per column and spelling (`raw`), with its number of `rows` and its readings."""
    raw, text, key = pl.col("raw"), pl.col("text"), pl.col("key")
    gaps, levels = [*GAPS, *map(fold, further_gaps)], _count_spellings(columns)
    exact_keys = [f"{i} {spelling}" for i, column in enumerate(columns) for spelling in exact.get(column.name, ())]
    levels = (
        levels.hstack([_tidy(levels["raw"]).alias("text")])
        .with_columns(
            key=text.str.to_lowercase(),
            exact=pl.format("{} {}", "column", raw).is_in(exact_keys) if exact_keys else False,
        )
        .with_columns(gap=key.is_in(gaps) | (key.str.replace(WHOLE, "$1").is_in(gaps) if further_gaps else False))
        .with_columns(gap=pl.col("gap") | key.str.contains(FLAGGED_GAP))
        .with_columns(
            no_value=pl.col("gap") | key.is_in(GAPS_AMONG_VALUES),
            answer=pl.when(key.is_in(list(BOOLEANS))).then(key.is_in([k for k, v in BOOLEANS.items() if v])),
        )
    )
    # Most text is no number, and needs no second look.
    numeric = levels["text"].str.replace("^[−–]", "-").str.contains(NUMBER)
    parts = [with_number_readings(levels.filter(numeric)), levels.filter(~numeric)]
    return with_date_readings(pl.concat(parts, how="diagonal"))


def _count_spellings(columns: Sequence[pl.Series]) -> pl.DataFrame:
    height = len(columns[0])
    if height > 10_000:
        counts = pl.collect_all(c.to_frame("raw").lazy().group_by("raw").len("rows") for c in columns)
        counted = pl.concat(frame.with_columns(column=position) for position, frame in enumerate(counts))
    else:  # each call has a fixed cost, so short columns go together
        stacked = pl.concat(columns).to_frame("raw").with_columns(column=pl.int_range(pl.len()) // height)
        counted = stacked.group_by("column", "raw").len("rows")
    return counted.drop_nulls().rechunk()


def _tidy(raw: pl.Series) -> pl.Series:
    """Text with single spaces, composed accents, ordinary widths, and no wrapping such as ="007" or '007."""
    untidy = raw.str.contains(r"""^[ =']|[^ -~]|  | $""").arg_true()
    if untidy.is_empty():
        return raw
    tidied = (
        raw.gather(untidy)
        .str.normalize("NFC")
        .str.replace_many(_FULL_WIDTH)
        .str.replace_all("[\x00\u200b\u200e\u200f\ufeff]", "")
        .str.replace_all(r"\s+", " ")
        .str.strip_chars()
        .str.replace(r'^="(.*)"$', "$1")
        .str.replace(r"^'([-+=@].*|[0-9.,]+)$", "$1")
    )
    return raw.clone().scatter(untidy, tidied)
