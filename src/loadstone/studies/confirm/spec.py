"""The options of `confirm`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from loadstone.base.options import option
from loadstone.schema.table_kind import TableKind
from loadstone.studies.spec import Study, Suggestion, SurveyOptions

GROUP = "Model"


@dataclass(frozen=True, kw_only=True)
class ConfirmOptions(SurveyOptions):
    model: Path | str | None = option(
        None, "The model in lavaan's syntax, as text or in a file.", group=GROUP, metavar="FILE"
    )
    missing: Literal["listwise", "fiml"] = option("listwise", "How gaps are handled.", group=GROUP, label="Gaps")


def _suits(table: TableKind) -> Suggestion | None:
    if table.is_survey:
        return Suggestion("It suits these items if you already know which belong together.", is_telling=False)
    return None


STUDY = Study(
    "confirm",
    "Does my scale hold, in every group?",
    ConfirmOptions,
    purpose="Confirmatory factor analysis of a model that you give, and tests of invariance.",
    asked=("model", "group"),
    tuned=("group", "missing"),
    suits=_suits,
)
