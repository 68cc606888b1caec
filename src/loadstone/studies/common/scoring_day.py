"""The day that a saved model counts new rows' dates back from."""

import datetime
from collections.abc import Mapping, Sequence

import msgspec

from loadstone.base.mentions import mention
from loadstone.prepare.variables import Variable
from loadstone.schema import vocabulary
from loadstone.schema.columns.dates import DateSpan, latest_date, parse_as_of, unknown_day
from loadstone.schema.columns.facts import words_of
from loadstone.studies.common.drift import Baseline
from loadstone.tables.table import Note, Table


def clocks_among(variables: Sequence[Variable]) -> list[Variable]:
    """The dates that show when a file was drawn, as births and renewals do not."""
    return [
        v
        for v in variables
        if v.reference and not any(words.search(words_of(v.name)) for words in (vocabulary.AHEAD, vocabulary.BIRTH))
    ]


def _later_day(
    table: Table, clocks: list[Variable], baselines: Mapping[str, Baseline], training_day: datetime.date
) -> datetime.date:
    """The training day, or the last date of a whole later export. It raises for any other later rows."""
    counts = {v.name: table.value_counts(table.find(v.name) or v.name) for v in clocks}
    latest = {name: latest_date(dates) for name, dates in counts.items() if len(dates)}
    name = max(sorted(latest), key=latest.__getitem__, default=None)
    if name is None or latest[name] <= training_day:
        return training_day
    edges = baselines[name].edges or (0.0,)
    if not DateSpan.of(counts[name]).is_as_whole_as(DateSpan(baselines[name].rows, edges[-1] - edges[0])):
        raise unknown_day(table.origin.name, name, latest[name], training_day)
    return latest[name]


def with_scoring_day(
    table: Table, variables: Sequence[Variable], baselines: Mapping[str, Baseline], as_of: str | None
) -> tuple[Table, list[Variable]]:
    """The table with a note of the day, and the variables with their own days all moved on by as much."""
    given, references = parse_as_of(as_of), {v.name: v.reference for v in variables if v.reference}
    clocks = clocks_among(variables)
    if not clocks:
        return table, list(variables)
    training_day = max(references[v.name] for v in clocks)
    day = given or _later_day(table.whole, clocks, baselines, training_day)
    if given:
        why = "as you asked"
    else:
        why = "the model's own day" if day == training_day else "the last date in this later export"
    advice = "" if given else f"Give another with {mention('as_of')}."
    note = Note("scoring_day", f"Days are counted back from {day}, {why}.", advice=advice)
    moved = [
        msgspec.structs.replace(v, reference=v.reference + (day - training_day)) if v.reference else v
        for v in variables
    ]
    return table.annotated(note), moved
