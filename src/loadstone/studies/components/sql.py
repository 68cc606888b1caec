"""The scores of principal components, in SQL."""

from loadstone.base.mentions import mention
from loadstone.studies.common.sql.matrix import SqlMatrix
from loadstone.studies.common.sql.query import ScoreQuery
from loadstone.studies.common.sql.syntax import lookup, number, total, unwritable, weighted_sum, when
from loadstone.studies.components.model import ComponentModel
from loadstone.studies.components.spec import ComponentOptions

MODEL = ComponentModel


def require_writable(options: ComponentOptions) -> None:
    if options.by or options.method != "pca":
        given = mention("by") if options.by else mention("method", options.method)
        raise unwritable(f"it covers principal components of the rows, and not {given}. Score rows with `apply`.")


def _reconstruction_error(
    query: ScoreQuery, model: ComponentModel, values: dict[str, str], matrix: SqlMatrix, scores: list[str]
) -> str:
    """The root mean square of the residuals, over the prepared columns that are no gap."""
    dummies = [lookup(code, own[:-1], own[-1]) for code, table in matrix.categories for own in table.T]
    columns, squares, counts = [*matrix.numbers, *dummies], [], []
    for name, span in model.recipe.column_slices().items():
        residuals = query.steps.add_all(
            f"{columns[j]} - {number(model.mean[j])} - {weighted_sum(model.axes[j], scores)}"
            for j in range(span.start, span.stop)
        )
        squares.append(when(f"{values[name]} IS NULL", "0", total(f"{own} * {own}" for own in residuals)))
        counts.append(when(f"{values[name]} IS NULL", "0", str(len(residuals))))
    return f"SQRT({total(squares)} / NULLIF({total(counts)}, 0))"


def add_results(query: ScoreQuery, model: ComponentModel) -> None:
    values = query.read(model.recipe.variables)
    query.require_values(list(values.values()), complete_only=model.recipe.complete_only)
    matrix = SqlMatrix.of(query.steps, model.recipe, values)
    scores = matrix.projected(query.steps, model.mean, model.axes)
    for code, weights in zip(model.codes, model.score_rotation.T, strict=True):
        query.result(code, weighted_sum(weights, scores))
    query.result("reconstruction_error", _reconstruction_error(query, model, values, matrix, scores))
