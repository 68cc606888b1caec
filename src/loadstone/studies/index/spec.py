"""The options of `index`."""

from dataclasses import dataclass
from typing import Literal

from loadstone.base.options import Names, option
from loadstone.prepare.options import FILL_HELP, PREPARING, Fill, RecipeOptions
from loadstone.schema.table_kind import TableKind
from loadstone.studies.spec import Study, StudyOptions, Suggestion

GROUP = "Index"


@dataclass(frozen=True, kw_only=True)
class IndexOptions(StudyOptions, RecipeOptions):
    clip: Literal["auto"] | float = option(
        "auto", "The percentage of each end to cap. 'auto' caps only wild values.", group=PREPARING, low=0
    )
    fill: Fill = option("lowrank", FILL_HELP, group=PREPARING)
    lower_is_better: Names = option((), "The indicators on which a low value is good.", group=GROUP, metavar="COLUMNS")
    components: int | Literal["auto", "equal"] = option(
        1,
        "How many components make the index; 'auto' asks parallel analysis, and 'equal' weighs indicators alike.",
        group=GROUP,
        low=1,
    )
    coverage: float = option(0.5, "The share of the indicators that a unit needs, to be ranked.", group=GROUP, low=0)


def _suits(table: TableKind) -> Suggestion | None:
    if table.unit and table.numbers >= 3:
        return Suggestion(f"Each row is named in {table.unit!r}, and has {table.numbers} indicators.")
    return None


STUDY = Study(
    "index",
    "How do these countries or firms rank?",
    IndexOptions,
    purpose="One index from many indicators, with a range for each rank.",
    asked=("lower_is_better",),
    tuned=("components", "coverage"),
    suits=_suits,
)
