"""`components`, from a table to its outcome."""

from typing import Any

from loadstone.studies.components.fit import fit_components
from loadstone.studies.components.model import ComponentModel
from loadstone.studies.components.report.findings import component_findings
from loadstone.studies.components.spec import ComponentOptions
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table


def run(table: Table, options: ComponentOptions) -> Outcome:
    fit = fit_components(table, options)
    return fit.model.outcome(fit.analysis.prepared, fit.scores, component_findings(fit))


def model_type(stored: dict[str, Any]) -> type[ComponentModel]:
    return ComponentModel
