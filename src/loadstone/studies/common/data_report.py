"""Says what was done to the data, and checks what a reader should know about it."""

from functools import partial, reduce

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import fixed, percent
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, quoted, sentence_case
from loadstone.blocks.dataset import SAMPLE_ROWS
from loadstone.blocks.partitions import add_nested
from loadstone.findings.model import Block, Bullets, Section, report_table
from loadstone.numerics.summaries import Summary, drop_missing, quantiles
from loadstone.prepare.batch import Batch
from loadstone.prepare.fit import Geometry
from loadstone.prepare.options import RecipeOptions
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import CategoryStep, NumberStep, Recipe
from loadstone.tables.table import Note, Table

MANY_GAPS = 0.3
VERY_SKEWED = 2
_SCALES = {
    "z": "Numbers were turned into z-scores, so that no column dominates through its units.",
    "minmax": "Numbers were scaled to run from 0 to 1, so that no column dominates through its units.",
    "robust": "Numbers were centred on their median and divided by their interquartile range.",
    "none": "Numbers were left in their own units, so columns with large values count for more.",
}


def _reading_notes(prepared: Prepared) -> list[Note]:
    shown = {None, *(prepared.table.find(variable.name) for variable in prepared.variables)}
    return [note for note in prepared.table.notes if note.column in shown]


def _capped(steps: tuple[NumberStep, ...], part: Batch) -> dict[str, tuple[int, int]]:
    """How many values of each column were raised and lowered."""
    values = part.records.values
    return {
        step.variable.name: (
            0 if step.low is None else int((values[step.variable.name] < step.low).sum()),
            0 if step.high is None else int((values[step.variable.name] > step.high).sum()),
        )
        for step in steps
    }


def _treatment(step: NumberStep | CategoryStep, capped: dict[str, tuple[int, int]]) -> str:
    variable = step.variable
    if isinstance(step, CategoryStep):
        return "yes or no" if variable.is_yes_no else count(len(variable.levels), "level")
    if step.is_flag:
        return f"{variable.show(step.low or 0)} or {variable.show(step.high or 0)}, counted as a category"
    done = [f"days before {variable.reference}"] if variable.reference else []
    for word, cap, beyond in zip(("raised", "lowered"), (step.low, step.high), capped[variable.name], strict=True):
        if cap is not None and beyond:
            done.append(f"{beyond:,} {word} to {variable.show(cap)}")
    return "; ".join(done + ["log scale"] * (step.log_shift is not None))


def data_section(prepared: Prepared, recipe: Recipe | None, general: list[str]) -> Section:
    """`general` holds the study's own sentences on scaling and gaps."""
    table, roles = prepared.table, prepared.roles
    facts = [
        f"Read {count(table.rows_read, 'row')} and {count(len(table.columns), 'column')} from {table.origin.name}."
    ]
    facts += [note.text for note in _reading_notes(prepared) if not note.warning]
    facts += [f"Rows are named by {roles.id!r}."] if roles.id else []
    facts += [f"Rows are weighted by {roles.weight!r}."] if roles.weight else []
    facts += general
    steps = {step.variable.name: step for step in recipe.steps} if recipe else {}
    rows: list[tuple[object, ...]] = []
    capped = prepared.batches.reduce(partial(_capped, recipe.numbers)) if recipe else {}
    for variable in prepared.variables:
        done = _treatment(steps[variable.name], capped) if steps else ""
        rows.append((variable.title, variable.role, prepared.counts.gaps[variable.name], sentence_case(done)))
    headings = [("Column", str), ("Kind", str), ("Gaps", "{:,}".format), ("Treatment", str)]
    if not any(row[-1] for row in rows):
        headings, rows = headings[:-1], [row[:-1] for row in rows]
    blocks: list[Block] = [
        Bullets(facts),
        report_table("columns", "Columns analysed", headings, rows, folded=len(rows) > 20),
    ]
    if roles.left_out:
        reasons = [(name, sentence_case(why)) for name, why in roles.left_out.items()]
        note = f"To bring one in, name all the columns that you want with {mention('columns')}."
        blocks.append(
            report_table(
                "left_out",
                "Columns left out",
                [("Column", str), ("Why", str)],
                reasons,
                note=note,
                folded=len(reasons) > 12,
            )
        )
    return Section("data", "What was done to the data", blocks)


def recipe_sentences(prepared: Prepared, recipe: Recipe, options: RecipeOptions, weighing: Geometry) -> list[str]:
    """How a recipe was fitted, for `data_section`."""
    said = [_SCALES["minmax" if weighing == "gower" else options.scale]] if recipe.numbers else []
    if any(step.high is not None and not step.is_flag for step in recipe.numbers):
        said.append(
            "The most extreme values of each column were capped, so that a few wild ones cannot steer the result."
        )
    if any(step.log_shift is not None for step in recipe.numbers):
        said.append("Skewed columns were put on a log scale, where a doubling counts the same at any level.")
    if recipe.categories and weighing == "axes":
        said.append(
            "Categories enter as in factor analysis of mixed data: a dummy per level, over the root of its share."
        )
    elif recipe.categories:
        sds = f"{options.category_weight:g} standard deviation" + "s" * (options.category_weight != 1)
        cost = f"{options.category_weight:g} times the whole range" if weighing == "gower" else sds
        said.append(f"A category counts as one column: a mismatch costs as much as {cost} of a number.")
    if any(prepared.counts.gaps.values()):
        simple = f"filled with its column's {'median' if options.fill == 'median' else 'mean'}"
        modelled = (
            "from a low-rank fit to the known values"
            if options.fill == "lowrank"
            else "by regression from the other numbers in its row"
        )
        how = simple if recipe.precision is None else f"estimated {modelled}"
        said.append(f"A missing number was {how}. A missing category favours no level.")
    if prepared.n_rows > SAMPLE_ROWS:
        estimated = "Any caps, logs and percentiles" if weighing == "axes" else "Caps and scales"
        said.append(f"{estimated} were estimated from a random sample of {SAMPLE_ROWS:,} rows.")
    return said


def data_checks(prepared: Prepared) -> list[Check]:
    checks = [Check(note.code, "warning", note.text, note.advice) for note in _reading_notes(prepared) if note.warning]
    return [
        *checks,
        *code_checks(prepared),
        _rows_check(prepared),
        *_gap_checks(prepared),
        *engine_notes(prepared.table),
    ]


def engine_notes(table: Table) -> list[Check]:
    if table.engine is None:
        return []
    text = (
        f"This ran {table.engine}. The model, its figures and every row's result "
        f"use all the rows. Charts, resampling and any choice of K use a seeded sample of at most {SAMPLE_ROWS:,}."
    )
    return [Check("distributed", "note", text)]


def code_checks(prepared: Prepared) -> list[Check]:
    found = {name: own for name, own in prepared.counts.codes.items() if own}
    if not found:
        return []
    codes = reduce(add_nested, found.values())
    text = (
        f"{listing((f'{code:.10g}' for code in sorted(codes)), most=5)} in {quoted(found, most=4)} looks "
        "like a code for a "
        f"missing answer, or a slip, so {count(sum(codes.values()), 'value')} became gaps."
    )
    return [
        Check(
            "missing_codes",
            "warning",
            text,
            "" if prepared.is_new else f"If they are real, add {mention('keep_codes', True)}.",
        )
    ]


def _rows_check(prepared: Prepared) -> Check:
    reasons = sorted(prepared.counts.left_out.items())
    if not reasons:
        return Check(
            "rows_left_out",
            "passed",
            f"Every row that meets {mention('where')} was used."
            if any(note.code == "where" for note in prepared.table.notes)
            else "Every row was used.",
        )
    left_out = sum(n for reason, n in reasons if "other half" not in reason)
    return Check(
        "rows_left_out",
        "warning" if left_out > 0.05 * prepared.table.n_rows else "note",
        "Left out " + listing(f"{count(n, 'row')} ({reason})" for reason, n in reasons) + ".",
        "They keep their place among the rows, with blank results and the reason.",
    )


def _gap_checks(prepared: Prepared) -> list[Check]:
    gaps, thin, n_rows = prepared.counts.gaps, prepared.counts.thin, prepared.n_rows
    patchy = [f"{name} ({percent(n / n_rows)})" for name, n in gaps.items() if n / n_rows > MANY_GAPS]
    n_gaps = sum(gaps.values())
    if patchy:
        advice = "Results lean on estimates there."
        advice += "" if prepared.is_new else f" Try {mention('exclude')} with them, and see whether the answer holds."
        checks = [Check("many_gaps", "warning", f"Many values are missing in {listing(patchy)}.", advice)]
    else:
        share = percent(n_gaps / len(gaps) / n_rows)
        text = (
            f"{share.replace('<', 'Under ') if '<' in share else f'Only {share}'} of the analysed values are missing."
            if n_gaps
            else "No analysed value is missing."
        )
        checks = [Check("many_gaps", "passed", text)]
    if thin.n_rows:
        names = listing(thin.listed(), most=5) or "too many to list"
        text = f"More than half the values are missing in {count(thin.n_rows, 'row')} ({names})."
        checks.append(Check("thin_rows", "note", text, "Treat their results as rough."))
    return checks


def shape_checks(prepared: Prepared, advice: str) -> list[Check]:
    """Skew and wild values, for studies that leave the numbers as they are."""
    skewed, wild = [], []
    for variable in prepared.variables:
        values = drop_missing(prepared.sample.records.values[variable.name][:SAMPLE_ROWS], None)[0]
        if variable.role == "category" or len(np.unique(values[:1000])) < 3:
            continue
        if abs(skew := Summary.of(values).skewness) > VERY_SKEWED:
            skewed.append(f"{variable.name} ({fixed(skew, 1)})")
        low, middle, high = quantiles(values, None, [0.05, 0.5, 0.95])
        farthest = values[np.abs(values - middle).argmax()]
        if abs(farthest - middle) > 3 * (high - low) > 0:
            wild.append(f"{variable.name} ({variable.show(farthest)}, against a median of {variable.show(middle)})")
    checks = [Check("skew", "warning", f"Skewness is over {VERY_SKEWED} in {listing(skewed, most=5)}.", advice)] * bool(
        skewed
    )
    checks += [Check("wild_values", "warning", f"There are wild values in {listing(wild, most=3)}.", advice)] * bool(
        wild
    )
    return checks or [Check("skew", "passed", "No column is very skewed or has wild values.")]


def new_row_checks(prepared: Prepared) -> list[Check]:
    """What new rows hold that the model has not met."""
    checks = []
    for variable in prepared.variables:
        if unseen := prepared.counts.unseen.get(variable.name):
            levels, n_rows = sorted(unseen), sum(unseen.values())
            text = f"{variable.name!r} holds {quoted(levels, most=5)}, new to the model, in {count(n_rows, 'row')}."
            checks.append(Check("unseen_category", "warning", text, "They were scored on their other columns."))
        if later := prepared.counts.later.get(variable.name):
            text = (
                f"{variable.name!r} is after {variable.reference}, from which days are counted, in "
                f"{count(later, 'row')}."
            )
            advice = f"To count back from the day of this export instead, give that date as {mention('as_of')}."
            checks.append(Check("later_dates", "warning", text, advice))
    return checks
