"""Names, values and arithmetic, spelled so that SQLite and PostgreSQL read them alike."""

from collections.abc import Iterable, Sequence

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.blocks.rows import Array

_LONGEST_RUN = 40  # SQLite nests each operator of a run, and allows 1,000 levels
_NEGLIGIBLE = 1e-60  # products of smaller numbers could underflow, which PostgreSQL takes for an error


def unwritable(reason: str) -> OptionError:
    return OptionError(f"{mention('format', 'sql')} cannot be written: {reason}", "format")


def _enclosed(text: str, quote: str) -> str:
    if "\0" in text:
        raise unwritable(f"{text!r} holds a null character, which SQL cannot. Take it out.")
    return quote + text.replace(quote, quote * 2) + quote


def identifier(name: str) -> str:
    return _enclosed(name, '"')


def string(text: str) -> str:
    return _enclosed(text, "'")


def number(value: float) -> str:
    """A constant that is never an integer, so that no division is one of integers."""
    text = repr(0.0 if abs(value) < _NEGLIGIBLE else float(value))
    return f"({text})" if text.startswith("-") else text


def real(expression: str) -> str:
    """PostgreSQL would compute with constants alone in its slow decimal type."""
    return f"CAST({expression} AS DOUBLE PRECISION)"


def joined(operator: str, terms: Iterable[str]) -> str:
    parts = list(terms)
    while len(parts) > _LONGEST_RUN:
        parts = [joined(operator, parts[start : start + _LONGEST_RUN]) for start in range(0, len(parts), _LONGEST_RUN)]
    return f"({f' {operator} '.join(parts)})"


def total(terms: Iterable[str]) -> str:
    return joined("+", list(terms) or [real("0")])


def weighted_sum(weights: Array | Sequence[float], terms: Iterable[str]) -> str:
    return total(f"{number(weight)} * {term}" for weight, term in zip(weights, terms, strict=True) if weight)


def case(branches: Iterable[tuple[str, str]], otherwise: str = "NULL", *, of: str = "") -> str:
    """The value of the first branch whose condition holds, or whose constant equals `of`."""
    whens = [f"WHEN {condition} THEN {value}" for condition, value in branches]
    ending = "" if otherwise == "NULL" else f"ELSE {otherwise}"
    return " ".join(filter(None, ["CASE", of, *whens, ending, "END"])) if whens else otherwise


def when(condition: str, value: str, otherwise: str = "NULL") -> str:
    return case([(condition, value)], otherwise)


def lookup(code: str, values: Array, otherwise: float = 0.0) -> str:
    """The number at the place `code`, from 0."""
    return real(case(((str(place), number(value)) for place, value in enumerate(values)), number(otherwise), of=code))


def label(code: str, texts: Sequence[str]) -> str:
    """The text at the place `code`, from 0. A blank one is null."""
    return case(((str(place), string(text) if text else "NULL") for place, text in enumerate(texts)), of=code)


def is_among(text: str, options: Iterable[str]) -> str:
    return f"{text} IN ({', '.join(map(string, dict.fromkeys(options)))})"


def count_known(values: Iterable[str]) -> str:
    return total(when(f"{value} IS NULL", "0", "1") for value in values)


def clipped(value: str, low: float | None, high: float | None) -> str:
    """A gap stays one, which it would not under PostgreSQL's LEAST and GREATEST."""
    ends = [(sign, number(end)) for sign, end in (("<", low), (">", high)) if end is not None and np.isfinite(end)]
    return case(((f"{value} {sign} {end}", end) for sign, end in ends), value)


def rounded(value: str, decimals: int) -> str:
    """PostgreSQL's ROUND takes no decimals for a double."""
    return f"FLOOR(({value}) * 1e{decimals} + 0.5) / 1e{decimals}"


def exponential(power: str) -> str:
    """EXP, with 0 in place of an underflow."""
    return when(f"{power} < -600", "0", f"EXP({power})")
