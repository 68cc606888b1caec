"""Turns a condition as people type it into SQL that means the same on a table's typed columns."""

import re
from itertools import takewhile
from typing import NamedTuple

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold, suggestion
from loadstone.tables.statistics import distinct_values
from loadstone.tables.table import Table

HINT = """Write it as in SQL, with text in single quotes and awkward column names in double: "Age group" = 'young'."""
_MOST_LEVELS, _MOST_WORDS = 10_000, 12
_TOKEN = re.compile(
    r"""(?P<text>'(?:[^']|'')*'|‘[^’]*’)|(?P<quoted>"(?:[^"]|"")*"|`[^`]*`|“[^”]*”)"""
    r"|(?P<date>\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?(?![\w.])|\d{1,4}(?:/\d\d?/|\.\d\d?\.)\d{2,4}(?![\w.]))"
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?!\w)(?:%(?=\s*(?:$|[)<>=&|]|(?:and|or)\b)))?)|(?P<word>\w+)"
    r"|(?P<sign><=|>=|<>|!=|==|&&|\|\||::|!?~[~*]*|\S)",
    re.IGNORECASE,
)
_SIGNS = {"==": "=", "&": "AND", "&&": "AND", "|": "OR", "!": "NOT", "≤": "<=", "≥": ">=", "≠": "<>"}
_COMPARISONS = ("=", "<>", "!=", "<", "<=", ">", ">=")
_CONNECTIVES = ("AND", "OR", "NOT", "WHEN", "THEN", "ELSE", ",")
_KEYWORDS = ("AND", "OR", "NOT", "IN", "IS", "NULL", "LIKE", "ILIKE", "BETWEEN", "TRUE", "FALSE", "AS")
_OF_A_CASE = ("CASE", "WHEN", "THEN", "ELSE", "END")
_OF_TIMES = ("HOUR", "MINUTE", "SECOND", "STRFTIME", "DATE_PART")
_YES, _NO = ("yes", "y", "true", "1", "ja", "oui"), ("no", "n", "false", "0", "nein", "non")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class Token(NamedTuple):
    kind: str  # a group of `_TOKEN`, or "column"
    value: str  # without any quotes
    start: int = 0
    end: int = 0

    @property
    def symbol(self) -> str:
        """A keyword or sign in SQL's spelling, or nothing."""
        return _SIGNS.get(self.value, self.value.upper()) if self.kind in ("word", "sign") else ""


class Condition(NamedTuple):
    sql: str
    columns: list[str]  # that it reads, in the order of their names in `sql`: c0, c1, ...
    unknown: list[str]  # text that no row has
    has_times: bool


def refusal(problem: str) -> OptionError:
    return OptionError(f"{mention('where')} {problem}", "where")


def _scanned(condition: str) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(condition):
        kind, value = match.lastgroup or "", match[0]
        if kind in ("text", "quoted"):
            value = value[1:-1].replace(2 * value[0], value[0])
        tokens.append(Token(kind, value, *match.span()))
    return tokens


def _tokens(condition: str, table: Table) -> list[Token]:
    """The tokens, with each column as one, even where its name has several words or is one of SQL's."""
    scanned, tokens, names = _scanned(condition), list[Token](), {fold(name): name for name in table.columns}
    reserved = (*_KEYWORDS, *(_OF_A_CASE if any(token.symbol == "WHEN" for token in scanned) else ()))
    place = 0
    while place < len(scanned):
        token, length = scanned[place], 1
        if token.kind == "quoted" and (name := table.find(token.value)):
            token = token._replace(kind="column", value=name)
        elif token.kind == "word":
            for n in range(min(_MOST_WORDS, len(scanned) - place), 0, -1):
                name = names.get(fold(condition[token.start : scanned[place + n - 1].end]))
                after = scanned[place + 1] if place + 1 < len(scanned) else Token("", "")
                is_sql = n == 1 and (token.symbol in reserved or after.value == "(" or after.kind == "text")
                if name and not is_sql:
                    token, length = Token("column", name, token.start, scanned[place + n - 1].end), n
                    break
        tokens.append(token)
        place += length
    if any(note.code == "columns_renamed" for note in table.notes):
        return [_namesake(condition, tokens, place, table) for place in range(len(tokens))]
    return tokens


def _namesake(condition: str, tokens: list[Token], place: int, table: Table) -> Token:
    """Of columns with one heading, such as SEX and Sex, the one with the values compared, or else the one so spelt."""
    token = tokens[place]
    renamed = [name for name in table.columns if re.fullmatch(rf"{re.escape(fold(token.value))}_\d+", fold(name))]
    if token.kind != "column" or not renamed:
        return token
    typed = condition[token.start : token.end].strip('"`“”')
    following = takewhile(lambda p: tokens[p].kind != "column", range(place + 1, len(tokens)))
    values = {fold(tokens[p].value) for p in following if _subject(tokens, p) == token.value}
    headings = {token.value: token.value} | {name: name.rpartition("_")[0] for name in renamed}
    if table.columns[token.value].kind != "text" and any(t.kind == "number" for t in tokens[place + 1 : place + 4]):
        return token
    best = max(headings, key=lambda name: (len(values & _levels(table, name).keys()), headings[name] == typed))
    return token._replace(value=best)


def columns_in(condition: str, table: Table) -> list[str]:
    """The table's columns that a condition reads."""
    return list(dict.fromkeys(token.value for token in _tokens(condition, table) if token.kind == "column"))


def _subject(tokens: list[Token], place: int) -> str | None:
    """The column that a value is compared with directly, if there is one."""
    if place + 2 < len(tokens) and tokens[place + 1].symbol in _COMPARISONS and tokens[place + 2].kind == "column":
        return tokens[place + 2].value
    has_operator = False
    for token in reversed(tokens[:place]):
        if token.kind == "column":
            return token.value if has_operator else None
        if token.symbol in (*_COMPARISONS, "IN", "BETWEEN"):
            has_operator = True
        elif (has_operator and token.symbol != "NOT") or (
            token.symbol not in ("(", ",", "NOT", "AND", "-") and (token.kind == "sign" or token.symbol in _KEYWORDS)
        ):
            return None
    return None


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _levels(table: Table, name: str) -> dict[str, str]:
    """How SQL must write each of a column's levels or labels."""
    column = table.columns[name]
    if column.kind == "boolean":
        return dict.fromkeys(_YES, "TRUE") | dict.fromkeys(_NO, "FALSE")
    if column.kind != "text":
        return {fold(label): repr(code) for code, label in column.value_labels}
    levels = distinct_values(table.whole, name)
    return {} if levels is None or len(levels) > _MOST_LEVELS else {fold(own): _quoted(own) for own in levels}


def _number(token: Token, table: Table, name: str | None) -> str:
    if name and table.columns[name].kind == "date":
        raise refusal(f"compares the dates in {name!r} with {token.value}. Give a whole date, such as 2026-01-31.")
    if _GROUPED.fullmatch(token.value) and "," in (table.origin.decimal, name and table.columns[name].decimal):
        raise refusal(
            f"has {token.value}, and {table.origin.name} has decimal commas, so that could mean two things. "
            f"Write {token.value.replace('.', '')} for the thousands, or {token.value}0 for the decimal."
        )
    return f"({token.value[:-1]} / 100.0)" if token.value.endswith("%") else token.value


def _value(token: Token, table: Table, name: str | None, unknown: list[str]) -> str:
    """A value as SQL must have it, for the column that it is compared with."""
    kind, levels = (table.columns[name].kind, _levels(table, name)) if name else (None, {})
    if fold(token.value) in levels and (token.kind != "number" or kind != "number"):
        return levels[fold(token.value)]
    if token.kind == "number" and kind not in ("text", "boolean"):
        return _number(token, table, name)
    if (token.kind == "date" or kind == "date") and kind != "text" and not _ISO_DATE.fullmatch(token.value):
        raise refusal(f"has the date {token.value!r}. Write it with the year first, as in 2026-01-31.")
    if kind in ("number", "boolean"):
        if kind == "number" and re.fullmatch(r"-?\d+\.?\d*", token.value):
            return _number(token, table, name)
        holds = "numbers" if kind == "number" else "yes or no"
        raise refusal(f"compares {name!r}, which holds {holds}, with {token.value!r}. Check its values and spelling.")
    if levels and token.value:
        unknown.append(token.value)
    return _quoted(token.value)


def _require_plain_numbers(tokens: list[Token]) -> None:
    """A comma inside a number would start a list."""
    depth = 0
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        depth += (before.value == "(") - (before.value == ")")
        if token.symbol == "," and not depth and before.kind == after.kind == "number":
            raise refusal(
                f"has {before.value},{after.value}. Write numbers with a decimal point, and nothing between thousands."
            )


def _unchained(parts: list[tuple[str, str]]) -> list[str]:
    """The SQL of pairs of a symbol and its SQL, with a < b < c as (a < b AND b < c)."""
    levels: list[tuple[list[str], list[list[str]]]] = [([], [[]])]  # what is finished, and the operands since

    def finish() -> list[str]:
        done, operands = levels[-1]
        terms = [" ".join(operand) for operand in operands]
        pairs = [" ".join(terms[place : place + 3]) for place in range(0, len(terms) - 2, 2)]
        done.append(f"({' AND '.join(pairs)})" if len(pairs) > 1 else " ".join(terms))
        operands[:] = [[]]
        return done

    for symbol, sql in parts:
        if symbol == "||":  # it joins texts, unless it follows a comparison
            symbol = sql = "OR" if len(levels[-1][1]) > 1 else sql
        if symbol == "(":
            levels.append(([], [[]]))
        elif symbol == ")" and len(levels) > 1:
            inner = " ".join(finish())
            levels.pop()
            levels[-1][1][-1].append(f"({inner})")
        elif symbol in _CONNECTIVES:
            finish().append(sql)
        elif symbol in _COMPARISONS:
            levels[-1][1].extend([[sql], []])
        else:
            levels[-1][1][-1].append(sql)
    if len(levels) > 1:
        raise refusal(f"cannot be run: a bracket is not closed. {HINT}")
    return finish()


def _is_name(tokens: list[Token], place: int) -> bool:
    """Whether a word or a quoted name stands where a column or a value must."""
    token, near = tokens[place], [own.symbol for own in tokens[max(place - 1, 0) : place + 2]]
    is_call = place + 1 < len(tokens) and (tokens[place + 1].value == "(" or tokens[place + 1].kind == "text")
    if token.kind == "quoted":
        return True
    is_compared = (
        any(symbol in (*_COMPARISONS, "IN", "BETWEEN", "LIKE", "ILIKE", "IS", "NOT") for symbol in near)
        or len(tokens) == 1
    )
    is_free = token.kind == "word" and token.symbol not in (*_KEYWORDS, *_OF_A_CASE) and not is_call
    return is_free and (is_compared or _subject(tokens, place) is not None)


def unknown_names(condition: str, table: Table) -> dict[str, str | None]:
    """The names that are neither columns nor values, each with any text column that it is compared with."""
    tokens = _tokens(condition, table)
    names = (place for place in range(len(tokens)) if _is_name(tokens, place))
    return {
        tokens[p].value: of if of and table.columns[of].kind == "text" else None
        for p in names
        if not ((of := _subject(tokens, p)) and fold(tokens[p].value) in _levels(table, of))
    }


def conjuncts(condition: str) -> list[str]:
    """The parts of a condition that must all hold."""
    tokens, parts, start, depth, in_range = _scanned(condition), [], 0, 0, False
    for token in tokens:
        depth += (token.symbol in ("(", "CASE")) - (token.symbol in (")", "END") and depth > 0)
        if depth:
            continue
        if token.symbol in ("OR", "||"):
            return [condition]
        if token.symbol == "AND" and not in_range:
            parts.append(condition[start : token.start].strip())
            start = token.end
        in_range = token.symbol == "BETWEEN" or (in_range and token.symbol != "AND")
    return [*parts, condition[start:].strip()]


def parse_condition(condition: str, table: Table) -> Condition:
    tokens, columns, unknown = _tokens(condition, table), columns_in(condition, table), list[str]()
    if any(token.symbol in ("SELECT", ";") for token in tokens):  # a subquery can read files
        raise refusal(f"cannot be run: it takes a condition on the rows, not a query. {HINT}")
    for name, of in unknown_names(condition, table).items():
        if of and (levels := [own[1:-1].replace("''", "'") for own in _levels(table, of).values()]):
            typed = {fold(token.value) for token in tokens}
            hint = suggestion(name, sorted([own for own in levels if fold(own) not in typed] or levels))
            raise refusal(f"names {name!r}, but there is no such column, and {of!r} has no such value. {hint}")
        raise refusal(f"names {name!r}, but there is no such column. {suggestion(name, list(table.columns))} {HINT}")
    for name in columns:
        if name in table.problems:
            raise OptionError(table.problems[name], "where")
    _require_plain_numbers(tokens)
    parts = []
    for place, token in enumerate(tokens):
        if token.kind == "column":
            parts.append(("", f"c{columns.index(token.value)}"))
        elif token.kind in ("text", "date", "number") or _is_name(tokens, place):
            parts.append(("", _value(token, table, _subject(tokens, place), unknown)))
        else:
            parts.append((token.symbol, "ILIKE" if token.symbol == "LIKE" else token.symbol))
    has_times = any(re.search(r"\d:\d", token.value) for token in tokens if token.kind in ("text", "date"))
    return Condition(
        " ".join(_unchained(parts)),
        columns,
        unknown,
        has_times or any(t.kind == "word" and t.symbol in _OF_TIMES for t in tokens),
    )


def evaluate(condition: Condition, table: Table) -> tuple[pl.Series, None]:
    """Which rows meet a condition. A gap where it looks does not meet it."""
    columns = [table.values(name).alias(f"c{place}") for place, name in enumerate(condition.columns)]
    # A day stands for all its hours.
    columns = [own.cast(pl.Date) if own.dtype == pl.Datetime and not condition.has_times else own for own in columns]
    try:
        met = pl.DataFrame(columns).sql(f"SELECT ({condition.sql}) FROM self").to_series()
    except pl.exceptions.PolarsError as error:
        example = "age >= 18 and (region = 'North' or joined < '2026-01-31')"
        raise refusal(f"cannot be run. It must be a condition such as {example}. {HINT}") from error
    if met.dtype != pl.Boolean or len(met) != len(table):
        raise refusal(f"must be true or false of each row, as in age >= 18. {HINT}")
    return met.fill_null(False).alias(""), None
