"""Measurement models in lavaan's syntax: `f =~ a + b + c` and `a ~~ b`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from loadstone.base.errors import DataError
from loadstone.base.words import fold, suggestion

_NAME = r"`(?:[^`]|``)+`|[^`+*~=;#:<>|]+"
_STATEMENT = re.compile(rf"({_NAME})\s*(=~|~~)\s*((?:{_NAME})(?:\s*\+\s*(?:{_NAME}))*)")


@dataclass(frozen=True, kw_only=True)
class ModelSpecification:
    """A parsed measurement model: its factors, items, loadings and residual covariances."""

    factors: tuple[str, ...]
    items: tuple[str, ...]  # in order of first mention
    loadings: tuple[tuple[int, int], ...]  # (item, factor), as written
    covariances: tuple[tuple[int, int], ...]  # between items' residuals
    lines: tuple[int, ...]  # where each factor is defined

    def items_of(self, factor: int) -> list[int]:
        return [item for item, loaded_factor in self.loadings if loaded_factor == factor]


def _statements(text: str) -> list[tuple[int, str]]:
    """Each statement, with its first line's number. One runs on where a line ends or begins with a plus."""
    statements: list[tuple[int, str]] = []
    for number, line in enumerate(text.splitlines(), 1):
        for part in re.findall(r"(?:`[^`]*`|[^;])+", re.sub(r"(`[^`]*`)|[#!].*", lambda match: match[1] or "", line)):
            if statements and part.strip() and (statements[-1][1].endswith(("+", "~")) or part.strip().startswith("+")):
                statements[-1] = (statements[-1][0], f"{statements[-1][1]} {part.strip()}")
            elif part.strip():
                statements.append((number, part.strip()))
    return statements


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def _refuse(line: int, problem: str) -> NoReturn:
    raise DataError(f"Line {line} of the model {problem}")


def _syntax_problem(statement: str) -> str:
    if "*" in statement:
        return "has a fixed value or label"
    if re.search(r"[^=~]~[^~]", statement):
        return "is a regression path"
    return "cannot be read"


def parse_model(text: str, columns: Sequence[str]) -> ModelSpecification:
    """The model that `text` describes.

    Item names match `columns` whatever their letter case. Backticks protect a name with symbols in it.
    """
    if "\0" in text:
        raise DataError("The model is not UTF-8 text. Save it again as plain text, with the encoding UTF-8.")
    known = {fold(name): name for name in columns}
    lines: dict[str, int] = {}
    loadings: dict[tuple[str, str], int] = {}
    pairs: list[tuple[int, str, str]] = []
    for line, statement in _statements(text):
        match = _STATEMENT.fullmatch(statement)
        if not match:
            _refuse(
                line, f"{_syntax_problem(statement)}: {statement!r}. Write only 'factor =~ a + b + c' and 'a ~~ b'."
            )
        left, *rights = (_unquoted(name.strip()) for name in [match[1], *re.findall(_NAME, match[3])] if name.strip())
        if match[2] == "~~":
            pairs += [(line, left, right) for right in rights]
        else:
            lines.setdefault(left, line)
            loadings |= {(known.get(fold(item), item), left): line for item in rights}
    if not lines:
        raise DataError("The model defines no factor. Write a line such as: trust =~ q1 + q2 + q3")
    for (item, _), line in loadings.items():
        if item in columns:
            continue
        if item in lines:
            _refuse(line, f"puts the factor {item!r} under another. List only items.")
        _refuse(line, f"names {item!r}, but there is no such column. {suggestion(item, list(columns))}")
    factors, items = tuple(lines), tuple(dict.fromkeys(item for item, _ in loadings))
    for factor, line in lines.items():
        if factor in items:
            _refuse(line, f"gives a factor the name of the item {factor!r}. Rename the factor.")
        if sum(loaded_factor == factor for _, loaded_factor in loadings) < 2:
            _refuse(line, f"gives {factor!r} only one item, so it is not identified. Give it three or more.")
    if len(items) < 3:
        _refuse(
            min(lines.values()),
            f"gives {factors[0]!r} only two items, and alone it is not identified. Give it three or more.",
        )
    covariances = set()
    for line, *pair in pairs:
        if not set(pair) <= set(factors):  # factors correlate anyway
            for name in pair:
                if known.get(fold(name)) not in items:
                    _refuse(line, f"names {name!r}, which is not an item of any factor. {suggestion(name, items)}")
            a, b = sorted(items.index(known[fold(name)]) for name in pair)
            if a != b:
                covariances.add((a, b))
    positions = tuple((items.index(item), factors.index(factor)) for item, factor in loadings)
    return ModelSpecification(
        factors=factors,
        items=items,
        loadings=positions,
        covariances=tuple(sorted(covariances)),
        lines=tuple(lines.values()),
    )


def write_model(factors: dict[str, list[str]]) -> str:
    """The syntax of a model, given each factor's items."""

    def quote(name: str) -> str:
        return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name.replace('`', '``')}`"

    return "".join(f"{quote(factor)} =~ {' + '.join(map(quote, items))}\n" for factor, items in factors.items())
