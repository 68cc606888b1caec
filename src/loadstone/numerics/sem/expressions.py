"""The arithmetic of defined parameters, such as `a * b + c`. It is parsed and walked, never run as code."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

LABEL = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(rf"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|({LABEL})(\s*\()?")
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {"sqrt": np.sqrt, "exp": np.exp, "log": np.log, "abs": np.abs}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}


@dataclass(frozen=True)
class Expression:
    """A formula, and the labels that it uses."""

    text: str
    labels: tuple[str, ...]
    tree: ast.expr

    @classmethod
    def parse(cls, text: str) -> "Expression":
        """Raises ValueError for anything but numbers, labels, arithmetic and a few functions."""
        labels: dict[str, str] = {}

        def placeholder(match: re.Match[str]) -> str:  # a label may hold dots, or be a keyword of Python
            return match[0] if not match[1] or match[2] else labels.setdefault(match[1], f"_{len(labels)}")

        try:
            tree = ast.parse(_TOKEN.sub(placeholder, text).replace("^", "**").strip(), mode="eval").body
            expression = cls("".join(text.split()), tuple(labels), tree)
            expression.value(dict.fromkeys(labels, 1.0))
        except (SyntaxError, RecursionError, OverflowError) as error:
            raise ValueError(text) from error
        return expression

    def value(self, of_label: Mapping[str, Any]) -> Any:
        """The result, for numbers or for arrays of them."""

        def walk(node: ast.expr) -> Any:
            match node:
                case ast.Constant(value=int() | float() as number):
                    return float(number)
                case ast.Name(id=name):
                    return of_label[self.labels[int(name[1:])]]
                case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                    return _OPERATORS[type(operator)](walk(left), walk(right))
                case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
                    return _OPERATORS[type(operator)](walk(operand))
                case ast.Call(ast.Name(id=name), [argument], []) if name in _FUNCTIONS:
                    return _FUNCTIONS[name](walk(argument))
            raise ValueError(self.text)

        with np.errstate(all="ignore"):
            return walk(self.tree)
