"""`index`, from a table of indicators to its outcome."""

from typing import Any

from loadstone.studies.index.fit import fit_index
from loadstone.studies.index.model import IndexModel
from loadstone.studies.index.report.findings import index_findings
from loadstone.studies.index.spec import IndexOptions
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table


def run(table: Table, options: IndexOptions) -> Outcome:
    fit = fit_index(table, options)
    return Outcome(findings=index_findings(fit), results=fit.ranking.results(), model=fit.model)


def model_type(stored: dict[str, Any]) -> type[IndexModel]:
    return IndexModel
