"""A workbook whose formulas type a respondent as the short model does. Users' text is only ever in cells."""

from pathlib import Path
from typing import Any

import numpy as np

from loadstone.base.words import printable, sentence_case
from loadstone.blocks.rows import Array
from loadstone.findings.charts import ACCENT
from loadstone.prepare.level_order import display_order
from loadstone.prepare.recipe import CategoryStep, NumberStep
from loadstone.studies.segment.typing_tool.fit import TypingTool
from loadstone.studies.segment.typing_tool.scores import LinearScores

ROWS = 200
_FIRST_ROW = 4  # of the answers, as a spreadsheet numbers them
_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")


def _letters(column: int) -> str:
    from xlsxwriter.utility import xl_col_to_name

    return xl_col_to_name(column)


class _Weights:
    """The sheet of weights: a line for each term, and a column for each segment from C on."""

    def __init__(self, sheet: Any) -> None:
        self.sheet, self.n_lines = sheet, 0

    def add(self, name: str, answer: str, values: Array | list[Any]) -> int:
        """Write a line, and return its row number."""
        for column, value in enumerate([name, answer, *values]):
            if isinstance(value, str):
                self.sheet.write_string(self.n_lines, column, printable(value))
            else:
                self.sheet.write_number(self.n_lines, column, float(value))
        self.n_lines += 1
        return self.n_lines


def _cells(column: int, first: int, last: int | None = None) -> str:
    return f"Weights!${_letters(column)}${first}" + (f":${_letters(column)}${last}" if last else "")


def _matches(first: int, last: int, cell: str) -> str:
    """1 or 0 for each of these lines. Unlike MATCH, = takes no character for a wildcard."""
    return f'({_cells(1, first, last)}=TRIM({cell}&""))'


class _NumberQuestion:
    def __init__(self, step: NumberStep, coefficients: Array, weights: _Weights) -> None:
        self.step, name = step, step.variable.name
        self.row = weights.add(name, "per standard unit", coefficients[0])
        self.labels = [weights.add(name, label, [code]) for code, label in step.variable.column.value_labels]
        self.choices = None

    def prepared(self, cell: str) -> str:
        """The formula of the answer on the prepared scale."""
        step, variable, value, is_known = self.step, self.step.variable, cell, f"ISNUMBER({cell})"
        if self.labels:
            matches, codes = _matches(self.labels[0], self.labels[-1], cell), _cells(2, self.labels[0], self.labels[-1])
            value, is_known = (
                f"IF({is_known},{cell},SUMPRODUCT({matches}*{codes}))",
                f"OR({is_known},SUMPRODUCT({matches}*1)>0)",
            )
        gaps = [f"{value}={code!r}" for code in variable.gap_codes]
        gaps += [
            f"AND({value}>={low!r},{value}<={high!r})"
            for low, high in np.clip(variable.column.missing_ranges, -1e99, 1e99).tolist()
        ]
        if day := variable.reference:
            value = f"(DATE({day.year},{day.month},{day.day})-INT({value}))"
        value = value if step.low is None else f"MAX({value},{step.low!r})"
        value = value if step.high is None else f"MIN({value},{step.high!r})"
        value = value if step.log_shift is None else f"LN({value}+{step.log_shift!r})"
        value = f"({value}-({step.centre!r}))/{step.scale!r}"
        value = f"IF(OR({','.join(gaps)}),{step.gap!r},{value})" if gaps else value
        return f"IF({is_known},{value},{step.gap!r})"

    def term(self, prepared: str, segment: int) -> str:
        return f"{prepared}*{_cells(2 + segment, self.row)}"


class _CategoryQuestion:
    def __init__(self, step: CategoryStep, coefficients: Array, weights: _Weights) -> None:
        variable, points = step.variable, step.scaled(np.arange(step.width)) @ coefficients
        rows = [weights.add(variable.name, variable.levels[code], points[code]) for code in display_order(variable)]
        self.choices: str | None = _cells(1, rows[0], rows[-1])
        spellings = [(f"{code:g}", label) for code, label in variable.column.value_labels]
        if variable.is_yes_no:
            spellings = [(word, words[0]) for words in (_YES, _NO) for word in words[1:]]
        for word, level in spellings:
            if level in variable.levels and word not in variable.levels:
                rows.append(weights.add(variable.name, word, points[variable.levels.index(level)]))
        self.first, self.last, self.is_tick_box = rows[0], rows[-1], variable.is_tick_box or bool(variable.column.tick)

    def prepared(self, cell: str) -> str:
        """The formula of the answer's line among the levels, or 0."""
        answer = f'IF({cell}="","no",{cell})' if self.is_tick_box else cell
        lines = f"(ROW({_cells(1, self.first, self.last)})-{self.first - 1})"
        return f"SUMPRODUCT(MAX({_matches(self.first, self.last, answer)}*{lines}))"

    def term(self, prepared: str, segment: int) -> str:
        return f"IF({prepared}=0,0,INDEX({_cells(2 + segment, self.first, self.last)},{prepared}))"


def _formulas(questions: list[_NumberQuestion | _CategoryQuestion], k: int, row: int) -> list[str]:
    """One row's segment, name and probability, and then the working: its prepared answers and its scores."""
    n = len(questions)
    cells = [f"{_letters(column)}{row}" for column in range(2 * n + 3 + k)]
    answers, segment, prepared, scores = cells[:n], cells[n], cells[n + 3 : 2 * n + 3], f"{cells[-k]}:{cells[-1]}"
    terms = ([question.term(own, s) for question, own in zip(questions, prepared, strict=True)] for s in range(k))
    return [
        f'IF(COUNTA({answers[0]}:{answers[-1]})=0,"",MATCH(MAX({scores}),{scores},0))',
        f'IF({segment}="","",INDEX(Weights!$C$1:${_letters(k + 1)}$1,{segment}))',
        f'IF({segment}="","",1/SUMPRODUCT(EXP({scores}-MAX({scores}))))',
        *(question.prepared(answer) for question, answer in zip(questions, answers, strict=True)),
        *("+".join([_cells(2 + s, 2), *own]) for s, own in enumerate(terms)),
    ]


def write_workbook(tool: TypingTool, path: Path) -> None:
    import xlsxwriter

    recipe, classifier, names = tool.model.recipe, tool.model.classifier, tool.model.names
    assert isinstance(classifier, LinearScores)
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet, weights = book.add_worksheet("Type"), _Weights(book.add_worksheet("Weights"))
        weights.add("Column", "Answer", list(names))
        weights.add("Everyone", "", classifier.weights[0])
        steps, places = {step.variable.name: step for step in recipe.steps}, recipe.column_slices()
        questions: list[_NumberQuestion | _CategoryQuestion] = []
        for variable in tool.questions:
            step, own = steps[variable.name], classifier.weights[1:][places[variable.name]]
            questions.append(
                _NumberQuestion(step, own, weights)
                if isinstance(step, NumberStep)
                else _CategoryQuestion(step, own, weights)
            )
        n, heading = len(questions), {"bold": True, "font_color": "white", "text_wrap": True, "valign": "bottom"}
        sheet.write_string(
            0, 0, "Type one person's answers in each row, and read their segment.", book.add_format({"bold": True})
        )
        sheet.write_string(1, 0, "An answer that is left blank, or that is not known, counts as an average one.")
        titles = [own.column.label if own.has_long_label else own.name for own in tool.questions]
        for column, title in enumerate([*titles, "segment", "segment name", "probability"]):
            style = book.add_format(heading | {"bg_color": ACCENT if column < n else "#00694d"})
            sheet.write_string(_FIRST_ROW - 2, column, printable(title if column < n else sentence_case(title)), style)
        sheet.set_row(_FIRST_ROW - 2, 48)
        sheet.set_column(0, n, 16)
        sheet.set_column(n + 1, n + 1, 44)
        sheet.set_column(n + 2, n + 2, 12, book.add_format({"num_format": "0%"}))
        sheet.set_column(n + 3, 2 * n + 2 + len(names), None, None, {"hidden": True})
        weights.sheet.set_column(0, 1 + len(names), 22)
        for column, question in enumerate(questions):
            if ends := tool.ranges.get(tool.questions[column].name):
                said = f"The answers in the study ran from {ends[0]:g} to {ends[1]:g}."
                check = {"validate": "decimal", "criteria": "between", "minimum": ends[0], "maximum": ends[1]}
                check |= {"input_message": said, "error_message": said, "error_type": "warning"}
                sheet.data_validation(_FIRST_ROW - 1, column, _FIRST_ROW + ROWS - 2, column, check)
            elif question.choices:
                choices = {"validate": "list", "source": f"={question.choices}", "error_type": "warning"}
                sheet.data_validation(_FIRST_ROW - 1, column, _FIRST_ROW + ROWS - 2, column, choices)
        for row in range(_FIRST_ROW, _FIRST_ROW + ROWS):
            for column, formula in enumerate(_formulas(questions, len(names), row), n):
                sheet.write_formula(
                    row - 1, column, f"={formula}", None, ""
                )  # with no result, every program recalculates
        sheet.freeze_panes(_FIRST_ROW - 1, 0)
