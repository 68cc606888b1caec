"""What kind of table this is. It loads no heavy library."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class TableKind:
    """What a table seems to hold."""

    columns: int = 0  # that can be analysed
    numbers: int = 0
    items: int = 0  # that share a rating scale
    unit: str | None = None  # the column that names its countries or firms
    outcome: str | None = None  # a column that is named like something to predict
    is_matrix: bool = False
    orders: dict[str, str] | None = None  # the options that would make customers of them
    ratings: dict[str, str] | None = None  # the columns of who, what and the rating

    @property
    def is_survey(self) -> bool:
        return self.items >= max(5, self.columns / 2)
