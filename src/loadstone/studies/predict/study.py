"""`predict`, from a table to its outcome."""

from typing import Any

from loadstone.base.progress import step
from loadstone.studies.outcome import Outcome
from loadstone.studies.predict.fit import fit_predictor
from loadstone.studies.predict.methods import UNNAMED_METHOD, method_class
from loadstone.studies.predict.model import PredictModel
from loadstone.studies.predict.report.findings import prediction_findings
from loadstone.studies.predict.spec import PredictOptions
from loadstone.tables.table import Table


def run(table: Table, options: PredictOptions) -> Outcome:
    fit = fit_predictor(table, options)
    step("Describing the model")
    return Outcome(findings=prediction_findings(fit), results=fit.results(), model=fit.model)


def model_type(stored: dict[str, Any]) -> type[PredictModel]:
    """The stored form of the method that a model names."""
    return method_class(stored.get("method", UNNAMED_METHOD)).stored_form
