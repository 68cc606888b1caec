"""The section on the typing tool."""

from typing import Any

from loadstone.base.formatting import percent
from loadstone.base.words import count, listing
from loadstone.findings.model import Block, Chart, Section, Text, report_table
from loadstone.studies.segment.report.charts import by_k
from loadstone.studies.segment.segmentation import Segmentation
from loadstone.studies.segment.typing_tool.fit import FOLDS, TypingTool


def _accuracy(tool: TypingTool) -> float:
    return float(tool.accuracies[len(tool.questions) - 1])


def typing_summary(tool: TypingTool | None) -> dict[str, Any]:
    return {"questions": [own.name for own in tool.questions], "typing_accuracy": _accuracy(tool)} if tool else {}


def typing_sentence(tool: TypingTool, segments: Segmentation) -> str:
    questions = listing((f"“{own.label}”" for own in tool.questions), most=30)
    return (
        f"With {count(len(tool.questions), 'question')}, {percent(_accuracy(tool))} of the {segments.noun.plural} "
        f"go to the same segment as with all {len(segments.prepared.variables)}. The questions are: {questions}."
    )


def typing_sections(tool: TypingTool | None, segments: Segmentation) -> list[Section]:
    if tool is None:
        return []
    n, counts = len(tool.questions), list(range(1, len(tool.accuracies) + 1))
    text = (
        f"{typing_sentence(tool, segments)} Always guessing the largest segment would get "
        f"{percent(tool.confusion.sum(axis=1).max() / tool.confusion.sum())}. The workbook typing.xlsx "
        "types a new person by its formulas, and the model short.loadstone types a whole file."
    )
    asked = listing((f"“{own.label}”" for own in tool.questions), most=30)
    caption = f"In use: {asked}. The questions were chosen and weighed anew in each of {FOLDS} folds."
    spec = by_k(counts, (100 * tool.accuracies).tolist(), "Same segment (%)", n, n, "in use", x_title="Questions")
    confusion = report_table(
        "typing_confusion",
        "Where the short model puts each segment",
        [("Segment", str), *((f"Typed {i + 1}", "{:,}".format) for i in range(segments.k)), ("Same", percent)],
        ((f"{i + 1}  {segments.names[i]}", *own, own[i] / max(own.sum(), 1)) for i, own in enumerate(tool.confusion)),
        stressed=[(i, i + 1) for i in range(segments.k)],
    )
    headings = [("Questions", str), ("Same segment", percent)]
    blocks: list[Block] = [
        Text(text),
        Chart("typing", "Accuracy by the number of questions", caption, spec, most_width=640),
        confusion,
        report_table(
            "typing", "Accuracy, as figures", headings, zip(counts, tool.accuracies, strict=True), folded=True
        ),
    ]
    return [Section("typing", "The typing tool", blocks)]
