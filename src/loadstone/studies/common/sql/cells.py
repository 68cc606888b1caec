"""A database's cells as the values that a model expects.

Every cell is read from its text, so that the query holds whichever type a column was given.
"""

import datetime
import unicodedata
from collections.abc import Iterable, Sequence

from loadstone.base.words import fold
from loadstone.prepare.variables import UNSEEN, Variable
from loadstone.schema.columns.facts import TICKS
from loadstone.studies.common.sql.steps import Steps
from loadstone.studies.common.sql.syntax import case, identifier, is_among, joined, number, real, string, when
from loadstone.tables.parsers.levels import BOOLEANS, GAPS
from loadstone.tables.parsers.tick_boxes import MARKS
from loadstone.tables.table import Column

_DIGITS = "0123456789"
_MOST_NESTED = 8  # SQLite's parser has room for few nested calls
_DATE_PARTS = {"dmy": (7, 4, 1), "mdy": (7, 1, 4), "ymd": (1, 6, 9)}  # where year, month and day begin


def _is_number(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).isdecimal()


def _foldings(words: Iterable[str]) -> list[tuple[str, str]]:
    """What to replace in order to fold these words' letters. SQLite's LOWER knows only A to Z."""
    letters = sorted({letter for word in words for letter in word + word.lower() + word.upper() + word.title()})
    pairs = [(unicodedata.normalize("NFD", letter), letter) for letter in letters]
    pairs += [(letter, letter.casefold()) for letter in letters]
    return [(old, new) for old, new in pairs if old != new and not old.isascii()]


class Cells:
    """Reads the columns of the table `source`. `further_gaps` are the user's own spellings of a gap."""

    def __init__(self, steps: Steps, source: str, further_gaps: Sequence[str]) -> None:
        self._steps, self._source = steps, source
        self.further_gaps = [fold(gap) for gap in further_gaps]
        self.texts: dict[str, str] = {}  # the expression of each column that has been read
        self.misread: dict[str, str] = {}  # by column, whether a cell has digits that the query cannot read

    def cell(self, name: str) -> str:
        return f"{self._source}.{identifier(name)}"

    def _replaced(self, text: str, pairs: Sequence[tuple[str, str]]) -> str:
        for done, (old, new) in enumerate(pairs):
            text = f"REPLACE({text if done % _MOST_NESTED else self._steps.add(text)}, {string(old)}, {string(new)})"
        return text

    def _text(self, name: str) -> str:
        self.texts[name] = f"COALESCE(CAST({self.cell(name)} AS TEXT), '')"
        return self._steps.add(self.texts[name])

    def folded(self, name: str, words: Iterable[str] = ()) -> str:
        """The cell's text, which equals `fold(word)` wherever it is one of these words."""
        spaces = [(space, " ") for space in ("\t", "\n", "\xa0", "    ", "  ", "  ")]
        return self._steps.add(f"LOWER(TRIM({self._replaced(self._text(name), [*spaces, *_foldings(words)])}))")

    def is_gap(self, key: str, column: Column) -> str:
        whole = [f"{gap}.0" for gap in self.further_gaps if _is_number(gap)]
        return is_among(key, [*GAPS, *self.further_gaps, *whole, *(["na"] if column.na_is_gap else [])])

    def _note_misread(self, name: str, value: str) -> None:
        """The product might read such a cell, so it must not pass for a gap."""
        text, others = self._text(name), "'+-(.$£€ '"
        starts_with_digit = f"SUBSTR(LTRIM({text}, {others}), 1, 1) IN ({', '.join(map(string, _DIGITS))})"
        ends_with_digit = f"RTRIM({text}, '{_DIGITS}') <> {text}"
        is_declared = f" AND NOT {is_among(f'LOWER(TRIM({text}))', self.further_gaps)}" if self.further_gaps else ""
        self.misread[name] = f"{value} IS NULL AND ({starts_with_digit} OR {ends_with_digit}){is_declared}"

    def _figure(self, column: Column) -> str:
        """The number that is written in a cell, with the unit and the marks that the training rows had."""
        text = raw = self._text(column.name)
        if column.unit:
            text = self._steps.add(f"REPLACE({text}, {string(column.unit)}, '')")
        text = f"TRIM({text})"
        if column.decimal == ",":
            text = when(f"{text} LIKE '%,%'", f"REPLACE(REPLACE({text}, '.', ''), ',', '.')", text)
        elif column.decimal or column.unit:
            text = when(f"{text} LIKE '%,___' OR {text} LIKE '%,___.%'", f"REPLACE({text}, ',', '')", text)
        text = self._steps.add(text)
        # SQLite would cast any other text to 0, and PostgreSQL would stop.
        exponent = f"LTRIM(LTRIM(LTRIM(LTRIM({text}, '+-'), '{_DIGITS}'), '.'), '{_DIGITS}')"
        is_whole_power = f"LTRIM(LTRIM(SUBSTR({exponent}, 2), '+-'), '{_DIGITS}') = ''"
        has_power = f"LOWER(SUBSTR({exponent}, 1, 1)) = 'e' AND {is_whole_power} AND RTRIM({text}, 'eE+-') = {text}"
        has_digits = f"SUBSTR(LTRIM({text}, '+-.'), 1, 1) NOT IN ('', 'e', 'E')"
        is_plain = f"{has_digits} AND ({exponent} = '' OR {has_power})"
        if column.unit == "%":
            return when(is_plain, real(text) + " / " + when(f"RTRIM({raw}, '% ') <> RTRIM({raw})", "100", "1"))
        return when(is_plain, real(text))

    def number(self, column: Column) -> str:
        """A number, or the code of a label, or null."""
        value = self._figure(column)
        if column.value_labels:
            key = self.folded(column.name, (word for _, word in column.value_labels))
            value = case(((string(fold(word)), number(code)) for code, word in column.value_labels), value, of=key)
        value = self._steps.add(value)
        self._note_misread(column.name, value)
        ranges = [*column.missing_ranges, *((float(gap),) * 2 for gap in self.further_gaps if _is_number(gap))]
        return self._outside(value, ranges)

    def _outside(self, value: str, ranges: Sequence[tuple[float, float]]) -> str:
        ends = ((number(max(low, -1e300)), number(min(high, 1e300))) for low, high in ranges)
        return self._steps.add(case(((f"{value} BETWEEN {low} AND {high}", "NULL") for low, high in ends), value))

    def _answer(self, column: Column) -> str:
        """1 for yes, 0 for no, or null."""
        answers = BOOLEANS | dict.fromkeys([fold(column.tick), *MARKS] if column.tick else [], True)
        key = self.folded(column.name, answers)
        words = [(is_among(key, (w for w in answers if answers[w] == yes)), str(int(yes))) for yes in (True, False)]
        gaps = [(is_among(key, self.further_gaps), "NULL")] if self.further_gaps else []
        return self._steps.add(case([*gaps, *words]))

    def _day_number(self, text: str, order: str = "") -> str:
        """Days from a fixed day, by arithmetic, since the two databases share no function of dates."""
        add, layouts = self._steps.add, []
        for name in dict.fromkeys(["ymd", order or "ymd"]):
            starts = _DATE_PARTS[name]
            parts = [f"SUBSTR({text}, {start}, {length})" for start, length in zip(starts, (4, 2, 2), strict=True)]
            digits = joined("||", parts)
            conditions = [
                f"LENGTH({digits}) = 8 AND LTRIM({digits}, '{_DIGITS}') = ''",
                f"SUBSTR({text}, {max(starts) - 1}, 1) IN ('-', '/', '.')",
                f"{parts[1]} BETWEEN '01' AND '12'",
            ]
            layouts.append((" AND ".join(conditions), digits))
        date = add(f"CAST({case(layouts)} AS INTEGER)")
        # Counting months from March puts the leap day last.
        months = add(f"{date} / 10000 * 12 + {date} / 100 - {date} / 10000 * 100 - 3")
        year, day = add(f"{months} / 12"), f"{date} - {date} / 100 * 100"
        leap_days = f"{year} / 4 - {year} / 100 + {year} / 400"
        return add(f"365 * {year} + {leap_days} + (153 * ({months} - 12 * {year}) + 2) / 5 + {day}")

    def days_before(self, day: datetime.date, column: Column) -> str:
        dated = self._day_number(self._steps.add(f"TRIM({self._text(column.name)})"), column.date_order)
        self._note_misread(column.name, dated)
        today = self._day_number(self._steps.add(f"CAST(/* today */ '{day.isoformat()}' AS TEXT)"))
        return self._steps.add(real(f"{today} - {dated}"))

    def _level(self, variable: Variable) -> str:
        column, codes = variable.column, {fold(level): str(code) for code, level in enumerate(variable.levels)}
        unseen = str(UNSEEN)
        if column.kind == "boolean":
            answer = self._answer(column)
            return case([("0", codes.get("no", unseen)), ("1", codes.get("yes", unseen))], of=answer)
        if column.kind == "number":
            value, labels = self.number(column), dict(column.value_labels)
            levels = {float(level): code for level, code in codes.items() if _is_number(level)}
            levels |= {figure: codes.get(fold(word), unseen) for figure, word in labels.items()}
            known = case(((number(figure), code) for figure, code in levels.items()), unseen, of=value)
            return when(f"{value} IS NOT NULL", known)
        key = self.folded(column.name, variable.levels)
        whole = {level + end: code for level, code in codes.items() if _is_number(level) for end in (".0", ".00")}
        known = case(((string(level), code) for level, code in (whole | codes).items()), unseen, of=key)
        return when(f"NOT {self.is_gap(key, column)}", known)

    def encode(self, variable: Variable, today: datetime.date | None = None) -> str:
        """As `Variable.encode`: a number, the days before `today` or its own day, or the code of a level."""
        column, add = variable.column, self._steps.add
        if variable.is_tick_box and column.kind == "boolean":
            return add(f"COALESCE({self._answer(column)}, 0)")
        if variable.is_tick_box:
            return add(when(is_among(self.folded(column.name), [*TICKS, "1.0"]), "1", "0"))
        if variable.role == "category":
            return add(self._level(variable))
        if variable.reference:
            return self.days_before(today or variable.reference, column)
        value = add(real(self._answer(column))) if column.kind == "boolean" else self.number(column)
        if variable.scale:
            value = add(when(f"{value} BETWEEN {variable.scale[0]} AND {variable.scale[1]}", value))
        return self._outside(value, [(code, code) for code in variable.gap_codes])
