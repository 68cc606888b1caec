"""The section on which columns the predictions depend on."""

from loadstone.base.formatting import figure
from loadstone.findings.charts import bars
from loadstone.findings.model import Block, Chart, Section, Text, report_table
from loadstone.studies.predict.fit import PredictionFit
from loadstone.studies.predict.methods.base import PredictorEvidence
from loadstone.studies.predict.report.scores import SCORE_NAMES

_MOST_BARS = 25


def importance_section(fit: PredictionFit, evidence: PredictorEvidence) -> Section:
    importances = fit.evaluation.importances
    names = sorted(
        (variable.name for variable in fit.task.prepared.variables),
        key=lambda name: (-importances.get(name, 0), name not in importances, name),
    )
    blocks: list[Block] = [Text(evidence.columns_text)]
    if charted := [name for name in names if name in importances and name in fit.predictor.columns][:_MOST_BARS]:
        axis_title = f"Worsening of {SCORE_NAMES[fit.task.score_name]} when it is shuffled"
        spec = bars(charted, [importances[name] for name in charted], axis_title, ",~r")
        caption = (
            "Measured on the test rows. Two columns that say the same can each look unimportant, "
            "and one that is not in the model has no bar."
        )
        blocks.append(Chart("importance", "Each column's importance", caption, spec))
    headings = [("Column", str), ("Importance", figure), ("In the model", str)]
    rows = ((name, importances.get(name), "yes" if name in fit.predictor.columns else "no") for name in names)
    blocks.append(report_table("importance", "Importance, as figures", headings, rows, folded=True))
    return Section("columns", "What it goes by", [*blocks, *evidence.tuning_blocks])
