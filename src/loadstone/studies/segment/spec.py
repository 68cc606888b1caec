"""The options of `segment`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from loadstone.base.options import Names, Texts, option
from loadstone.prepare.options import RecipeOptions
from loadstone.studies.spec import Study, StudyOptions, Suggestion, TableKind

GROUP = "Segments"


@dataclass(frozen=True, kw_only=True)
class SegmentOptions(StudyOptions, RecipeOptions):
    k: int | Literal["auto", "elbow", "silhouette", "calinski"] = option(
        "auto",
        "How many segments: a number, or a rule. 'auto' follows the test for groups.",
        group=GROUP,
        label="Number of segments",
        replaces="height",
        low=2,
    )
    method: Literal["kmeans", "ward", "average", "complete", "single", "medoids"] = option(
        "kmeans", "How rows are clustered.", group=GROUP
    )
    metric: Literal["gower", "manhattan", "cosine"] | None = option(
        None, "The distance for --method medoids. The default is gower.", group=GROUP
    )
    height: float | None = option(
        None, "Cut a tree at this height, in place of --k.", group=GROUP, label="Height of the cut", low=0
    )
    pca: float | None = option(
        None,
        "Cluster on principal components: a share of the variance such as 0.8, or a count.",
        group=GROUP,
        label="Components first",
        low=0,
    )
    describe: Names = option(
        (),
        "Columns to show in the profiles, without their forming segments.",
        group=GROUP,
        metavar="COLUMNS",
        label="Only describe",
    )
    value: str | None = option(
        None, "Show each segment's share of this total, such as revenue.", group=GROUP, metavar="COLUMN"
    )
    names: Names = option((), "Names for the segments, in order.", group=GROUP)
    notes: Texts = option(
        Texts(()), "What to do about each segment, in order. Give the flag once for each.", group=GROUP
    )
    order_by: str | None = option(
        None, "Number the segments from the lowest on this column up.", group=GROUP, metavar="COLUMN"
    )
    like: Path | None = option(
        None,
        "Refit on these rows, keeping that model's segment numbers and names.",
        group=GROUP,
        label="Earlier model",
        metavar="MODEL",
    )


def _suits(table: TableKind) -> Suggestion | None:
    if table.orders:
        return Suggestion("The rows look like orders, which can be summed up into customers.", table.orders)
    if table.columns >= 2 and not table.is_survey:
        return Suggestion(f"There are {table.columns} columns to compare the rows on.", is_telling=False)
    return None


STUDY = Study(
    "segment",
    "Which groups are there in this table, if any?",
    SegmentOptions,
    purpose="Named segments, a test of whether they are real, and a list of who is in each.",
    asked=("k",),
    tuned=("k", "method"),
    suits=_suits,
    on_dask={
        "method": (("kmeans",), "Use --method kmeans"),
        "like": ((None,), "Score the rows with the earlier model by `apply`"),
    },
)
