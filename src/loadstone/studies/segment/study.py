"""`segment`, from a table to its outcome."""

from typing import Any

import polars as pl

from loadstone.studies.outcome import Outcome
from loadstone.studies.segment.fit import fit_segments
from loadstone.studies.segment.methods import method_class
from loadstone.studies.segment.model import SegmentModel
from loadstone.studies.segment.report.findings import segment_findings
from loadstone.studies.segment.spec import SegmentOptions
from loadstone.studies.segment.typing_tool.extras import ShortModel, TypingWorkbook
from loadstone.studies.segment.typing_tool.scores import METHOD_NAME, LinearScores
from loadstone.tables.table import Table


def run(table: Table, options: SegmentOptions) -> Outcome:
    fit = fit_segments(table, options)
    earlier = fit.setup.earlier
    previous = [pl.Series("previous_segment", earlier.labels + 1)] if earlier else []
    return Outcome(
        findings=segment_findings(fit),
        results=fit.segmentation.results(*previous),
        model=fit.model,
        extras={"short": ShortModel(fit.typing.model), "typing": TypingWorkbook(fit.typing)} if fit.typing else {},
        plot_hints=fit.model.plot_hints(options.as_of),
    )


def model_type(stored: dict[str, Any]) -> Any:
    """The model's class, with the stored form of the method that it names."""
    form = LinearScores if stored["method"] == METHOD_NAME else method_class(stored["method"]).stored_form
    return SegmentModel[form]  # type: ignore[valid-type]
