"""Checks on the rows and columns that a study uses."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import fixed, percent
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, quoted
from loadstone.blocks.dataset import SAMPLE_ROWS
from loadstone.blocks.partitions import add_nested
from loadstone.numerics.summaries import Summary, drop_missing, quantiles
from loadstone.prepare.prepared import Prepared
from loadstone.studies.common import check_types
from loadstone.tables.table import Note, Table

MANY_GAPS_SHARE = 0.3
OTHER_HALF = "it is in the other half"  # a reason for leaving a row out that the user asked for
_VERY_SKEWED = 2


def reading_notes(prepared: Prepared) -> list[Note]:
    """The table's notes, less those on columns that are not analysed."""
    shown = {None, *(prepared.table.find(variable.name) for variable in prepared.variables)}
    return [note for note in prepared.table.notes if note.column in shown]


def note_checks(notes: Iterable[Note]) -> list[Check]:
    """The warnings among a table's notes, whose codes `tables` and `schema` declare."""
    return [Check(note.code, "warning", note.text, note.advice) for note in notes if note.warning]


def data_checks(prepared: Prepared) -> list[Check]:
    """The checks that every study makes: on reading, missing codes, rows left out and gaps."""
    return [
        *note_checks(reading_notes(prepared)),
        *code_checks(prepared),
        _rows_check(prepared),
        _gaps_check(prepared),
        *_thin_row_checks(prepared),
        *engine_notes(prepared.table),
    ]


def engine_notes(table: Table) -> list[Check]:
    """A note on where the study ran, unless that was in memory."""
    if table.engine is None:
        return []
    text = (
        f"This ran {table.engine}. The model, its figures and every row's result use all the rows. "
        f"Charts, resampling and any choice of K use a seeded sample of at most {SAMPLE_ROWS:,}."
    )
    return [check_types.DISTRIBUTED.note(text)]


def code_checks(prepared: Prepared) -> list[Check]:
    """A warning if any values were taken as codes for a gap."""
    by_column = {name: codes for name, codes in prepared.counts.codes.items() if codes}
    if not by_column:
        return []
    codes = reduce(add_nested, by_column.values())
    shown = listing((f"{code:.10g}" for code in sorted(codes)), most=5)
    text = (
        f"{shown} in {quoted(by_column, most=4)} looks like a code for a missing answer, or a slip, "
        f"so {count(sum(codes.values()), 'value')} became gaps."
    )
    return [check_types.MISSING_CODES.warning(text, "" if prepared.is_new else None)]


def _rows_check(prepared: Prepared) -> Check:
    check, reasons = check_types.ROWS_LEFT_OUT, sorted(prepared.counts.left_out.items())
    if not reasons:
        is_filtered = any(note.code == "where" for note in prepared.table.notes)
        return check.passed(
            f"Every row that meets {mention('where')} was used." if is_filtered else "Every row was used."
        )
    text = "Left out " + listing(f"{count(n, 'row')} ({reason})" for reason, n in reasons) + "."
    unintended = sum(n for reason, n in reasons if reason != OTHER_HALF)
    return check.warning(text) if unintended > 0.05 * prepared.table.n_rows else check.note(text)


def _gaps_check(prepared: Prepared) -> Check:
    check, gaps, n_rows = check_types.MANY_GAPS, prepared.counts.gaps, prepared.n_rows
    if patchy := [f"{name} ({percent(n / n_rows)})" for name, n in gaps.items() if n / n_rows > MANY_GAPS_SHARE]:
        advice = "Results lean on estimates there." if prepared.is_new else None
        return check.warning(f"Many values are missing in {listing(patchy)}.", advice)
    if not any(gaps.values()):
        return check.passed("No value is missing in the rows that were analysed.")
    share = percent(sum(gaps.values()) / len(gaps) / n_rows)
    share = share.replace("<", "Under ") if "<" in share else f"Only {share}"
    return check.passed(f"{share} of the analysed values are missing.")


def _thin_row_checks(prepared: Prepared) -> list[Check]:
    thin = prepared.counts.thin
    if not thin.n_rows:
        return []
    names = listing(thin.listed(), most=5) or "too many to list"
    return [
        check_types.THIN_ROWS.note(f"More than half the values are missing in {count(thin.n_rows, 'row')} ({names}).")
    ]


def shape_checks(prepared: Prepared, advice: str | None = None) -> list[Check]:
    """Checks for skew and wild values, in studies that leave the numbers as they are."""
    skewed, wild = [], []
    for variable in prepared.variables:
        values = drop_missing(prepared.sample.records.values[variable.name][:SAMPLE_ROWS], None)[0]
        if variable.role == "category" or len(np.unique(values[:1000])) < 3:
            continue
        if abs(skew := Summary.of(values).skewness) > _VERY_SKEWED:
            skewed.append(f"{variable.name} ({fixed(skew, 1)})")
        low, middle, high = quantiles(values, None, [0.05, 0.5, 0.95])
        farthest = values[np.abs(values - middle).argmax()]
        if abs(farthest - middle) > 3 * (high - low) > 0:
            wild.append(f"{variable.name} ({variable.show(farthest)}, against a median of {variable.show(middle)})")
    checks = []
    if skewed:
        checks.append(
            check_types.SKEW.warning(f"Skewness is over {_VERY_SKEWED} in {listing(skewed, most=5)}.", advice)
        )
    if wild:
        checks.append(check_types.WILD_VALUES.warning(f"There are wild values in {listing(wild, most=3)}.", advice))
    return checks or [check_types.SKEW.passed("No column is very skewed or has wild values.")]


def new_row_checks(prepared: Prepared) -> list[Check]:
    """Warnings of levels and dates in new rows that the model has not met."""
    checks = []
    for variable in prepared.variables:
        if unseen := prepared.counts.unseen.get(variable.name):
            levels, n_rows = sorted(unseen), sum(unseen.values())
            text = f"{variable.name!r} holds {quoted(levels, most=5)}, new to the model, in {count(n_rows, 'row')}."
            checks.append(check_types.UNSEEN_CATEGORY.warning(text))
        if later := prepared.counts.later.get(variable.name):
            text = (
                f"{variable.name!r} is after {variable.reference}, from which days are counted, "
                f"in {count(later, 'row')}."
            )
            checks.append(check_types.LATER_DATES.warning(text))
    return checks
