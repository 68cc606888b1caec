"""The factors as a model in lavaan's syntax, which `confirm` can test."""

import numpy as np

from loadstone.base.words import printable
from loadstone.numerics.sem.syntax import write_model
from loadstone.studies.common.surveys import fingerprint
from loadstone.studies.factors.analysis import ExploratoryAnalysis
from loadstone.studies.factors.spec import FactorOptions


def structure_text(analysis: ExploratoryAnalysis, options: FactorOptions) -> str | None:
    """The model, with comments that identify the rows behind it, or None if no factor has two items."""
    names, scales = analysis.source.names, [scale for scale in analysis.scales if len(scale.items) > 1]
    if not scales:
        return None
    # `confirm` takes a name that follows a colon, which a mere suggestion should not be given.
    notes = [f"# {s.code}{':' if s.is_named else ' could be called'} {printable(s.name)}" for s in scales]
    if analysis.source.responses:
        half = ""
        if options.half:
            half = f" ({options.half} half, split {fingerprint(analysis.source.table, names, options.seed)})"
        notes += [
            f"# Found in the answers {fingerprint(analysis.source.table, names)}{half}",
            f"# Items: {' | '.join(names)}",
        ]
    # Each factor starts with its strongest positive item, since that gives it its sign.
    factors = {scale.code: [names[i] for i in scale.items[np.argsort(-scale.signs, kind="stable")]] for scale in scales}
    return write_model(factors) + "\n".join(["", *notes, ""])
