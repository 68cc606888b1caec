"""The scoring query as a study fills it in: the values that it reads, the rows that it leaves out, and its results."""

import datetime
from collections.abc import Sequence

from loadstone.prepare.variables import Variable
from loadstone.studies.common.scoring_day import clocks_among
from loadstone.studies.common.sql.cells import Cells
from loadstone.studies.common.sql.steps import Steps, select, table
from loadstone.studies.common.sql.syntax import case, count_known, identifier, joined, string, when

INPUT, _SCORED = "input", "scored_rows"


class ScoreQuery:
    """Scores each distinct row of the analysed columns once, and joins the results to the rows of `source`.

    Neither database can carry unknown columns through a recursion, or select all columns but one.
    """

    def __init__(
        self,
        source: str = INPUT,
        *,
        further_gaps: Sequence[str] = (),
        as_of: datetime.date | None = None,
        periods: Sequence[str] = (),
    ) -> None:
        self.steps = Steps()
        self.cells = Cells(self.steps, source, further_gaps)
        self._source, self._as_of, self._periods = source, as_of, periods
        self._reasons: list[tuple[str, str]] = []
        self._remarks: list[tuple[str, str]] = []
        self._results: dict[str, str] = {}
        self._ranked: dict[str, str] = {}

    def read(self, variables: Sequence[Variable]) -> dict[str, str]:
        """The value of each variable, by name."""
        days = [variable.reference for variable in clocks_among(variables) if variable.reference]
        later = self._as_of - max(days) if self._as_of and days else datetime.timedelta()
        values = {v.name: self.cells.encode(v, v.reference and v.reference + later) for v in variables}
        for name, condition in self.cells.misread.items():
            self.leave_out(condition, f"{name} is not a plain number or date")
        return values

    def leave_out(self, condition: str, reason: str) -> None:
        """Give no results for the rows that meet a condition. Of several reasons, the first is given."""
        self._reasons.append((self.steps.add(condition), string(reason)))

    def explain_blanks(self, condition: str, reason: str) -> None:
        """Give a reason for the rows that meet a condition, but keep such results as they have."""
        self._remarks.append((self.steps.add(condition), string(reason)))

    def require_values(self, values: Sequence[str], *, complete_only: bool) -> str:
        """Leave out the rows that `select_records` does. Returns a row's number of known values."""
        known = self.steps.add(count_known(values))
        self.leave_out(f"{known} = 0", "no values in the analysed columns")
        if complete_only:
            self.leave_out(f"{known} < {len(values)}", "has a gap")
        return known

    def result(self, name: str, expression: str) -> None:
        self._results[name] = self.steps.add(expression)

    def rank(self, name: str, score: str) -> None:
        """A result: each row's rank within its period, from 1 for the highest score."""
        self.result(name, score)
        self._ranked[name] = ", ".join(map(self.cells.cell, self._periods))

    def text(self, earlier_tables: Sequence[str] = ()) -> str:
        # Doubling the bar keeps two different rows from having one key.
        key = joined("||", (f"REPLACE({text}, '|', '||') || '|,'" for text in self.cells.texts.values()))
        stored_key, reason = self.steps.add(key), self.steps.add(case(self._reasons))
        results = {name: self.steps.add(when(f"{reason} IS NULL", value)) for name, value in self._results.items()}
        results["left_out"] = self.steps.add(case([*self._reasons, *self._remarks]))
        tables, last = self.steps.tables(self._source, [stored_key, *results.values()], "step", is_distinct=True)
        # The rows are distinct already. Ungrouped, SQLite 3.40 takes them for so few that it joins without an index.
        kept = list(dict.fromkeys([stored_key, *results.values()]))
        tables.append(table(_SCORED, select(kept, f"{last} GROUP BY {', '.join(kept)}")))
        columns = {name: f"{_SCORED}.{value}" for name, value in results.items()}
        for name, periods in self._ranked.items():
            window = f"{f'PARTITION BY {periods} ' if periods else ''}ORDER BY {columns[name]} DESC NULLS LAST"
            columns[name] = when(f"{columns[name]} IS NOT NULL", f"RANK() OVER ({window})")
        listed = [f"{self._source}.*", *(f"{value} AS {identifier(name)}" for name, value in columns.items())]
        ending = select(listed, f"{self._source}\n  LEFT JOIN {_SCORED} ON {_SCORED}.{stored_key} = {key}")
        return "WITH RECURSIVE\n" + ",\n".join([*earlier_tables, *tables]) + f"\n{ending}\n"
