"""Every check is in the catalogue, is triggered by a test, and has a line in the manual."""

import ast
from pathlib import Path

from loadstone.studies.check_catalogue import check_catalogue
from tools.generate_checks_page import PAGE, page

ROOT = Path(__file__).parents[2]
CODES = [check.code for checks in check_catalogue().values() for check in checks]


def calls(folder, name):
    for path in (ROOT / folder).rglob("*.py"):
        text = path.read_text("utf-8")
        for node in ast.walk(ast.parse(text)) if f"{name}(" in text else ():
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == name:
                yield path, node


def test_each_code_stands_once():
    assert sorted(CODES) == sorted(set(CODES))


def test_each_code_is_triggered_by_a_test():
    assert set(CODES) - {getattr(call.args[1], "value", None) for _, call in calls("tests", "triggered")} == set()


def test_no_check_is_made_up_outside_the_catalogue():
    assert [
        path.name for path, call in calls("src", "Check") if call.args and isinstance(call.args[0], ast.Constant)
    ] == []
    assert {path.name for path, _ in calls("src", "CheckType")} == {"check_types.py"}


def test_the_manual_lists_the_catalogue():
    assert PAGE.read_text("utf-8") == page(), "Run `make generated`."
