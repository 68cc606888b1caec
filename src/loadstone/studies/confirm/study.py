"""`confirm`, from a table and a model to its outcome."""

from typing import Any

from loadstone.studies.confirm.fit import fit_model
from loadstone.studies.confirm.report.findings import confirm_findings
from loadstone.studies.confirm.spec import ConfirmOptions
from loadstone.studies.factors.model import FactorModel
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table


def run(table: Table, options: ConfirmOptions) -> Outcome:
    fit = fit_model(table, options)
    return Outcome(findings=confirm_findings(fit), results=fit.results, model=fit.model, labels=fit.model.labels)


def model_type(stored: dict[str, Any]) -> type[FactorModel]:
    return FactorModel
