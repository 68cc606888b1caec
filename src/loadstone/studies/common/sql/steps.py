"""Expressions that build on each other, laid out as a chain of common table expressions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from loadstone.studies.common.sql.syntax import unwritable, when

MOST_COLUMNS = 1600  # in a PostgreSQL table; SQLite allows 2,000
_QUOTED_OR_VALUE = re.compile(r"""'[^']*'|"[^"]*"|\b(v\d+)\b""")


def _values_in(expressions: Iterable[str]) -> set[str]:
    return {name for expression in expressions for name in _QUOTED_OR_VALUE.findall(expression) if name}


def select(columns: Sequence[str], source: str, *, is_distinct: bool = False) -> str:
    if len(columns) > MOST_COLUMNS:
        raise unwritable(
            f"one of its steps needs {len(columns):,} columns, and a database allows {MOST_COLUMNS:,}. "
            "Analyse fewer columns, or score the rows with `apply`."
        )
    listed = ",\n    ".join(columns)
    return f"  SELECT{' DISTINCT' if is_distinct else ''}\n    {listed}\n  FROM {source}"


def named(expressions: Mapping[str, str]) -> list[str]:
    return [name if name == expression else f"{expression} AS {name}" for name, expression in expressions.items()]


def table(name: str, body: str) -> str:
    """Unless it is materialised, a database copies each expression into all that use it, step after step."""
    return f"{name} AS MATERIALIZED (\n{body}\n)"


class Stage(Protocol):
    """A link of the chain."""

    def inputs(self, wanted: set[str]) -> Iterable[str]:
        """The expressions that it evaluates in order to give the wanted values."""

    def tables(self, name: str, source: str, carried: list[str], wanted: list[str]) -> list[str]:
        """Its common table expressions. The last is `name`, with the carried values and the wanted ones."""


@dataclass
class _Projection:
    expressions: dict[str, str] = field(default_factory=dict)

    def inputs(self, wanted: set[str]) -> Iterable[str]:
        return (self.expressions[value] for value in wanted)

    def tables(self, name: str, source: str, carried: list[str], wanted: list[str]) -> list[str]:
        own = named({value: self.expressions[value] for value in wanted})
        return [table(name, select([*carried, *own], source))]


class Steps:
    """Each value is computed once, as early as it can be, and carried only as far as it is needed."""

    def __init__(self) -> None:
        self._stages: list[Stage] = [_Projection()]
        self._places: dict[str, int] = {}  # the stage of each value
        self._known: dict[str, str] = {}  # the value of each expression
        self._first_open = 0

    def _new_value(self, place: int) -> str:
        name = f"v{len(self._places) + 1}"
        self._places[name] = place
        return name

    def add(self, expression: str) -> str:
        """The name of an expression's value. It reads either the source's columns or other values."""
        if expression in self._places:
            return expression
        if expression not in self._known:
            after = [max(self._places[value] + 1, self._first_open) for value in _values_in([expression])]
            place = max(after, default=0)
            if place == len(self._stages):
                self._stages.append(_Projection())
            stage = self._stages[place]
            assert isinstance(stage, _Projection)
            self._known[expression] = name = self._new_value(place)
            stage.expressions[name] = expression
        return self._known[expression]

    def add_all(self, expressions: Iterable[str]) -> list[str]:
        return [self.add(expression) for expression in expressions]

    def new_values(self, n: int) -> list[str]:
        """Names for the results of the stage that is appended next."""
        return [self._new_value(len(self._stages)) for _ in range(n)]

    def append(self, stage: Stage) -> None:
        self._stages.append(stage)
        self._first_open = len(self._stages)

    def _best(self, values: Sequence[str], sign: str) -> str:
        values = self.add_all(values)
        while len(values) > 1:
            pairs = zip(values[::2], values[1::2], strict=False)
            winners = self.add_all(when(f"{a} IS NULL OR {b} {sign} {a}", b, a) for a, b in pairs)
            values = winners + values[2 * len(winners) :]
        return values[0]

    def least(self, values: Sequence[str]) -> str:
        """The least of those that are known. The two databases share no function for it."""
        return self._best(values, "<")

    def greatest(self, values: Sequence[str]) -> str:
        return self._best(values, ">")

    def tables(self, source: str, results: Iterable[str], prefix: str, *, is_distinct: bool) -> tuple[list[str], str]:
        """The common table expressions that these results need, and the name of the last."""
        live, plans = _values_in(results), []
        for place in reversed(range(1, len(self._stages))):
            wanted = {value for value in live if self._places[value] == place}
            if wanted:
                plans.append((self._stages[place], live - wanted, wanted))
                live = (live - wanted) | _values_in(self._stages[place].inputs(wanted))
        first, last = self._stages[0], f"{prefix}_0"
        assert isinstance(first, _Projection)
        cells = named({value: expression for value, expression in first.expressions.items() if value in live})
        tables = [table(last, select(cells, source, is_distinct=is_distinct))]
        for number, (stage, carried, wanted) in enumerate(reversed(plans), 1):
            tables += stage.tables(f"{prefix}_{number}", last, _in_order(carried), _in_order(wanted))
            last = f"{prefix}_{number}"
        return tables, last


def _in_order(values: set[str]) -> list[str]:
    return sorted(values, key=lambda value: int(value[1:]))
