"""Training rows as a matrix, under a recipe that was fitted to them alone."""

from dataclasses import replace
from functools import cached_property

from loadstone.blocks.rows import Array, Rows
from loadstone.prepare.fit import Geometry, fit_recipe
from loadstone.studies.common.reduction import Reduction, all_components
from loadstone.studies.predict.relevance import ranked_columns
from loadstone.studies.predict.task import PredictionTask

_COMPONENT_ROWS = 20_000


class TrainingSet:
    """The recipe, matrix and outcomes of some training rows. `is_final` marks those of the model to be saved."""

    def __init__(
        self, task: PredictionTask, rows: Array, *, scale: str, geometry: Geometry, is_final: bool = False
    ) -> None:
        self.task, self.rows, self.y, self.geometry = task, rows, task.y[rows], geometry
        # Only a saved model can meet gaps that these rows do not have.
        fill = task.options.fill if task.has_gaps or is_final else "mean"
        self.options = replace(task.options, scale=scale, fill=fill)  # type: ignore[arg-type]
        records = task.records(rows)
        self.recipe = fit_recipe(task.prepared.variables, records, self.options, geometry)
        self.matrix = self.recipe.matrix(records)

    @cached_property
    def ranked_columns(self) -> list[str]:
        """The columns, the most relevant first."""
        return ranked_columns(self.matrix, self.recipe.column_slices(), self.y, len(self.task.target.classes))

    @cached_property
    def components(self) -> Reduction:
        return all_components(Rows(self.matrix[:_COMPONENT_ROWS]))
