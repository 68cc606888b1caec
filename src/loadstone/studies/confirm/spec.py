"""The options of `confirm`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from loadstone.base.options import option
from loadstone.studies.spec import Study, SurveyOptions

GROUP = "Model"


@dataclass(frozen=True, kw_only=True)
class ConfirmOptions(SurveyOptions):
    model: Path | str | None = option(
        None, "A file with the model in lavaan's syntax, or that text itself.", group=GROUP, metavar="FILE"
    )
    missing: Literal["listwise", "fiml"] = option("listwise", "How gaps are handled.", group=GROUP)


CONFIRM = Study("confirm", "Does my scale hold, in every group?", ConfirmOptions)
