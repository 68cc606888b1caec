"""Rules of the source that no linter checks."""

import ast
import re
from collections import Counter
from pathlib import Path

import loadstone

SOURCE = Path(loadstone.__file__).parent
TREES = {path.relative_to(SOURCE).as_posix(): ast.parse(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")}


def nodes(kind, *folders):
    for name, tree in TREES.items():
        if name.startswith(folders or ""):
            yield from ((name, node) for node in ast.walk(tree) if isinstance(node, kind))


def is_text(node):
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def test_no_class_name_is_defined_twice():
    assert [name for name, n in Counter(node.name for _, node in nodes(ast.ClassDef)).items() if n > 1] == []


def test_text_is_never_multiplied_by_a_condition():
    products = ((name, node) for name, node in nodes(ast.BinOp) if isinstance(node.op, ast.Mult) and is_text(node.left))
    assert [
        (name, node.lineno)
        for name, node in products
        if len(ast.unparse(node.left)) > 3 or isinstance(node.right, ast.Compare)
    ] == []


def test_only_the_command_line_spells_out_a_flag():
    docstrings = {id(node.value) for _, node in nodes(ast.Expr)}
    flags = {
        (name, flag)
        for name, node in nodes(ast.Constant)
        if is_text(node) and id(node) not in docstrings and not name.startswith("cli/")
        for flag in re.findall(r"(?<![\w-])--[a-z][a-z-]*", node.value)
    }
    assert {flag for _, flag in flags} <= {"--help"}


def test_studies_never_ask_which_engine_runs():
    above = ("studies/", "schema/", "render/", "app/", "cli/")
    assert [name for name, node in nodes(ast.Attribute, *above) if node.attr in ("distributed", "local")] == []
    engines = ("LocalPartitions", "DaskPartitions", "PartitionedRows")
    assert [name for name, node in nodes(ast.alias, *above) if node.name in engines] == []
