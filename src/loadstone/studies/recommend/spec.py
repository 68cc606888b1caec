"""The options of `recommend`."""

from dataclasses import dataclass
from typing import Literal

from loadstone.base.options import option
from loadstone.schema.table_kind import TableKind
from loadstone.studies.spec import Study, StudyOptions, Suggestion

GROUP = "Ratings"


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(StudyOptions):
    user: str | None = option(None, "The column that says who rated or bought.", group=GROUP, metavar="COLUMN")
    item: str | None = option(
        None,
        "The column that says what was rated or bought. Without one, each column is an item.",
        group=GROUP,
        metavar="COLUMN",
    )
    rating: str | None = option(
        None, "The column of ratings, or 'none' if each row is a purchase or a click.", group=GROUP, metavar="COLUMN"
    )
    top: int = option(10, "How many items to recommend to each person.", group=GROUP, label="Items per person", low=1)
    lists: Literal["auto", "rating"] = option(
        "auto",
        "How lists are ordered: by what does best on held-out rows, or by predicted rating.",
        group=GROUP,
        label="Order of the lists",
    )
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
    "What would each person like next?",
    RecommendOptions,
    purpose="The best new items for each person, from ratings or purchases, and predicted ratings.",
    asked=("user", "item", "rating"),
    tuned=("top", "rank"),
    first_defaults={"lists": "rating"},
    takes_long_tables=True,
    extra_files=dict.fromkeys(("recommendations.csv", "recommendations.parquet"), "Top items"),
    suits=_suits,
)
