"""Measurement models in lavaan's syntax: `f =~ a + b + c` and `a ~~ b`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from loadstone.base.errors import DataError
from loadstone.base.words import fold, suggestion

_NAME = r"`(?:[^`]|``)+`|[^`+*~=;#:<>|]+"
_STATEMENT = re.compile(rf"({_NAME})\s*(=~|~~)\s*((?:{_NAME})(?:\s*\+\s*(?:{_NAME}))*)")


@dataclass(frozen=True)
class Structure:
    factors: tuple[str, ...]
    items: tuple[str, ...]  # in order of first mention
    loadings: tuple[tuple[int, int], ...]  # (item, factor), as written
    covariances: tuple[tuple[int, int], ...]  # between items' residuals
    lines: tuple[int, ...]  # where each factor is defined

    def items_of(self, factor: int) -> list[int]:
        return [item for item, own in self.loadings if own == factor]


def _statements(text: str) -> list[tuple[int, str]]:
    """With the line that each starts on. A statement runs on where a line ends or begins with a plus."""
    found: list[tuple[int, str]] = []
    for number, line in enumerate(text.splitlines(), 1):
        for part in re.findall(r"(?:`[^`]*`|[^;])+", re.sub(r"(`[^`]*`)|[#!].*", lambda match: match[1] or "", line)):
            if found and part.strip() and (found[-1][1].endswith(("+", "~")) or part.strip().startswith("+")):
                found[-1] = (found[-1][0], f"{found[-1][1]} {part.strip()}")
            elif part.strip():
                found.append((number, part.strip()))
    return found


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def _refuse(line: int, problem: str) -> NoReturn:
    raise DataError(f"Line {line} of the model {problem}")


def parse_model(text: str, columns: Sequence[str]) -> Structure:
    """Item names match `columns` whatever their letter case. Backticks protect a name with symbols in it."""
    if "\0" in text:
        raise DataError("The model is not UTF-8 text. Save it again as plain text, with the encoding UTF-8.")
    known = {fold(name): name for name in columns}
    lines: dict[str, int] = {}
    loadings: dict[tuple[str, str], int] = {}
    pairs: list[tuple[int, str, str]] = []
    for line, statement in _statements(text):
        match = _STATEMENT.fullmatch(statement)
        if not match:
            kind = (
                "has a fixed value or label"
                if "*" in statement
                else "is a regression path"
                if re.search(r"[^=~]~[^~]", statement)
                else "cannot be read"
            )
            _refuse(line, f"{kind}: {statement!r}. Write only 'factor =~ a + b + c' and 'a ~~ b'.")
        left, *rights = (_unquoted(name.strip()) for name in [match[1], *re.findall(_NAME, match[3])] if name.strip())
        if match[2] == "~~":
            pairs += [(line, left, right) for right in rights]
        else:
            lines.setdefault(left, line)
            loadings |= {(known.get(fold(item), item), left): line for item in rights}
    if not lines:
        raise DataError("The model defines no factor. Write a line such as: trust =~ q1 + q2 + q3")
    for (item, _), line in loadings.items():
        if item not in columns:
            _refuse(
                line,
                f"puts the factor {item!r} under another. List only items."
                if item in lines
                else f"names {item!r}, but there is no such column. {suggestion(item, list(columns))}",
            )
    factors, items = tuple(lines), tuple(dict.fromkeys(item for item, _ in loadings))
    for factor, line in lines.items():
        if factor in items:
            _refuse(line, f"gives a factor the name of the item {factor!r}. Rename the factor.")
        if sum(own == factor for _, own in loadings) < 2:
            _refuse(line, f"gives {factor!r} only one item, so it is not identified. Give it three or more.")
    if len(items) < 3:
        _refuse(
            min(lines.values()),
            f"gives {factors[0]!r} only two items, and alone it is not identified. Give it three or more.",
        )
    covariances = set()
    for line, *pair in pairs:
        if not set(pair) <= set(factors):  # factors correlate anyway
            for name in (name for name in pair if known.get(fold(name)) not in items):
                _refuse(line, f"names {name!r}, which is not an item of any factor. {suggestion(name, items)}")
            a, b = sorted(items.index(known[fold(name)]) for name in pair)
            covariances |= {(a, b)} if a != b else set()
    positions = tuple((items.index(item), factors.index(factor)) for item, factor in loadings)
    return Structure(factors, items, positions, tuple(sorted(covariances)), tuple(lines.values()))


def write_model(factors: dict[str, list[str]]) -> str:
    def spelt(name: str) -> str:
        return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name.replace('`', '``')}`"

    return "".join(f"{spelt(factor)} =~ {' + '.join(map(spelt, items))}\n" for factor, items in factors.items())
