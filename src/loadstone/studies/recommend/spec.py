"""The options of `recommend`."""

from dataclasses import dataclass
from typing import Literal

from loadstone.base.options import option
from loadstone.schema.table_kind import TableKind
from loadstone.studies.spec import Study, StudyOptions, Suggestion

GROUP = "Ratings"


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(StudyOptions):
    user: str | None = option(None, "The column that says who rated.", group=GROUP, metavar="COLUMN")
    item: str | None = option(
        None, "The column that says what was rated. Without one, each column is an item.", group=GROUP, metavar="COLUMN"
    )
    rating: str | None = option(None, "The column of ratings.", group=GROUP, metavar="COLUMN")
    top: int = option(10, "How many items to recommend to each person.", group=GROUP, label="Items per person", low=1)
    rank: int | Literal["auto"] = option(
        "auto", "How many dimensions of taste.", group=GROUP, label="Dimensions of taste", low=0
    )
    penalty: float | Literal["auto"] = option(
        "auto", "How strongly tastes are shrunk towards the average.", group=GROUP, low=1e-6
    )


def _suits(table: TableKind) -> Suggestion | None:
    if table.ratings:
        return Suggestion("Each row says who rated what, and how highly.", table.ratings)
    return None


STUDY = Study(
    "recommend",
    "What would each person rate highly?",
    RecommendOptions,
    purpose="Predicted ratings, and the best items that each person has not yet rated.",
    asked=("user", "item", "rating"),
    tuned=("top", "rank"),
    takes_long_tables=True,
    extra_files=dict.fromkeys(("recommendations.csv", "recommendations.parquet"), "Top items"),
    suits=_suits,
)
