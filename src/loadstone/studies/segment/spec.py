"""The options of `segment`."""

from dataclasses import dataclass
from typing import Literal

from loadstone.base.options import option
from loadstone.prepare.options import RecipeOptions
from loadstone.studies.spec import Study, StudyOptions

GROUP = "Segments"


@dataclass(frozen=True, kw_only=True)
class SegmentOptions(StudyOptions, RecipeOptions):
    k: int | Literal["auto", "elbow", "silhouette", "calinski"] = option(
        "auto", "How many segments: a number, or the rule to follow.", group=GROUP, low=2
    )


SEGMENT = Study("segment", "Which groups are there in this table?", SegmentOptions)
