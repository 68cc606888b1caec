"""The options of `segment`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from loadstone.base.options import Names, option
from loadstone.prepare.options import RecipeOptions
from loadstone.studies.spec import Study, StudyOptions

GROUP = "Segments"


@dataclass(frozen=True, kw_only=True)
class SegmentOptions(StudyOptions, RecipeOptions):
    k: int | Literal["auto", "elbow", "silhouette", "calinski"] = option(
        "auto", "How many segments: a number, or a rule. 'auto' follows the test for groups.", group=GROUP, low=2
    )
    method: Literal["kmeans", "ward", "average", "complete", "single", "medoids"] = option(
        "kmeans", "How rows are clustered.", group=GROUP
    )
    metric: Literal["gower", "manhattan", "cosine"] | None = option(
        None, "The distance for --method medoids. The default is gower.", group=GROUP
    )
    height: float | None = option(None, "Cut a tree at this height, in place of --k.", group=GROUP, low=0)
    pca: float | None = option(
        None, "Cluster on principal components: a share of the variance such as 0.8, or a count.", group=GROUP, low=0
    )
    describe: Names = option((), "Columns to show in the profiles, without their forming segments.", group=GROUP)
    value: str | None = option(
        None, "Show each segment's share of this total, such as revenue.", group=GROUP, metavar="COLUMN"
    )
    names: Names = option((), "Names for the segments, in order.", group=GROUP)
    order_by: str | None = option(
        None, "Number the segments from the lowest on this column up.", group=GROUP, metavar="COLUMN"
    )
    like: Path | None = option(
        None, "Refit on these rows, keeping that model's segment numbers and names.", group=GROUP, metavar="MODEL"
    )


SEGMENT = Study("segment", "Which groups are there in this table, if any?", SegmentOptions)
