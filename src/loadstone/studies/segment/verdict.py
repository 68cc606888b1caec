"""Are the segments real? The plain statement that opens the report, and the evidence for it."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.formatting import fixed, percent, ratio
from loadstone.base.words import count, listing
from loadstone.blocks.rows import Array
from loadstone.findings.model import Block, Chart, Check, Section, Text, judged, report_table
from loadstone.numerics.groups.natural import FEWEST_ROWS, NaturalGroups, natural_groups
from loadstone.numerics.groups.stability import HIGH, STABLE, UNTRUSTWORTHY, contingency_table
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.records import Records
from loadstone.studies.segment.choice import RESAMPLES, Choice
from loadstone.studies.segment.placing import Totals
from loadstone.studies.segment.trust_charts import gap_histogram

TESTED_ROWS = 5_000
_FEW_ROWS = 500
_FOLLOWS = 0.8  # the share of rows on which segments and groups must agree


@dataclass(frozen=True)
class GroupTest:
    groups: NaturalGroups | None  # None if there was too little to test
    columns: list[str]

    @property
    def count(self) -> int:
        return self.groups.count if self.groups else 1


def look_for_groups(recipe: Recipe, records: Records, seed: int) -> GroupTest:
    """Categories and flags are lumps by nature, so only the other numbers are tested."""
    tested = [place for place, step in enumerate(recipe.numbers) if not step.is_flag]
    names = [recipe.numbers[place].variable.name for place in tested]
    if not tested or len(records) < FEWEST_ROWS:
        return GroupTest(None, names)
    numbers = recipe.scaled_numbers(records, slice(TESTED_ROWS))
    return GroupTest(natural_groups(numbers[:, tested], seed, np.delete(numbers, tested, axis=1)), names)


def stability_word(jaccard: float) -> str:
    bands = ((HIGH, "high"), (STABLE, "stable"), (UNTRUSTWORTHY, "doubtful"))
    return next((word for floor, word in bands if round(jaccard, 2) >= floor), "not to be trusted")


@dataclass(frozen=True)
class Verdict:
    test: GroupTest
    stability: Array  # of each segment
    n_rows: int
    agreement: float  # of the segments with the groups, whichever are the finer

    @classmethod
    def of(cls, test: GroupTest, labels: Array, stability: Array, n_rows: int) -> "Verdict":
        if test.groups is None or test.count < 2:
            return cls(test, stability, n_rows, 1.0)
        rows = np.flatnonzero(test.groups.labels >= 0)
        shared = contingency_table(test.groups.labels[rows], labels[rows], (test.count, len(stability)))
        return cls(test, stability, n_rows, float(shared.max(axis=int(test.count > len(stability))).sum() / len(rows)))

    @property
    def kind(self) -> str:
        is_stable = self.stability.min() >= STABLE and self.n_rows >= FEWEST_ROWS  # resamples of a handful say little
        return "distinct" if self.test.count > 1 else "reproducible" if is_stable else "arbitrary"

    @property
    def headline(self) -> str:
        k = len(self.stability)
        return {
            "distinct": f"There are {self.test.count} distinct groups"
            + f", shown here as {k} segments" * (k != self.test.count),
            "reproducible": f"{'There is no clear gap' if self.test.groups else 'No gap can be tested for'}, but "
            "this cut into "
            f"{k} segments is reproducible and useful",
            "arbitrary": f"This cut into {k} segments is arbitrary",
        }[self.kind]

    @property
    def meaning(self) -> str:
        if self.kind == "distinct":
            text = "Few rows lie between them, so the groups are in the data and not a product of the method."
            return text + " With so few rows, groups that lie close together count as one." * (self.n_rows < _FEW_ROWS)
        tested = (
            "The rows form one continuous cloud"
            if self.test.groups
            else f"The test for natural groups needs number columns and {FEWEST_ROWS} rows"
        )
        if self.kind == "reproducible":
            return (
                f"{tested}. Other samples give much the same segments, so they are a sound way to divide it, like "
                "sizes of clothing."
            )
        return f"{tested}, and another sample could well give other segments. Use them only as a convenience."

    def checks(self) -> list[Check]:
        weak = [f"{i + 1} ({ratio(jaccard)})" for i, jaccard in enumerate(self.stability) if jaccard < STABLE]
        text = (
            f"Resampling does not reliably give back segment{'s' * (len(weak) > 1)} {listing(weak)}."
            if weak
            else (
                "Every segment comes back when the rows are resampled (stability "
                f"{ratio(self.stability.min())} or more)."
            )
        )
        checks = [judged("unstable_segments", not weak, text, "Do not build a plan on those boundaries alone.")]
        if self.agreement < _FOLLOWS:
            text = f"The segments follow the distinct groups for only {percent(self.agreement)} of the rows."
            checks.append(
                Check(
                    "segments_miss_groups",
                    "warning",
                    text,
                    "Try another --method, or leave out the columns that only add noise.",
                )
            )
        return checks


def _gap_blocks(test: GroupTest, n_rows: int) -> list[Block]:
    groups = test.groups
    if groups is None:
        lack = (
            f"at least {FEWEST_ROWS} rows" if test.columns else "number columns, since categories form lumps by nature"
        )
        return [Text(f"The test for distinct groups needs {lack}. So it was not run, and only stability is judged.")]
    basis = f"the {count(len(test.columns), 'number column')}" + f" of a random sample of {TESTED_ROWS:,} rows" * (
        n_rows > TESTED_ROWS
    )
    text = (
        f"Any method returns segments, even from noise. So we searched {basis} for thin stretches between "
        "crowded ones. "
    )
    if groups.count > 1:
        text += f"They part the rows into {groups.count} groups"
        text += "." if groups.column is None else f", in the column {test.columns[groups.column]!r} alone."
    else:
        text += (
            "None is both deep and certain enough to part the rows."
            if len(groups.positions)
            else "One cloud describes the rows as well as several would."
        )
    if not len(groups.positions):
        return [Text(text)]
    caption = (
        "The rows on either side, along the line that best tells them apart. At its thinnest, the middle holds "
        f"{percent(groups.depth)} as many rows as the lower peak; a gap must be clearly under 60%."
    )
    title = "The clearest gap" if groups.count > 1 else "The nearest thing to a gap"
    return [Text(text), Chart("gap", title, caption, gap_histogram(groups.positions))]


def verdict_section(verdict: Verdict, choice: Choice, names: list[str], sizes: Array, totals: Totals) -> Section:
    rows = (
        (
            i + 1,
            name,
            jaccard,
            stability_word(jaccard).capitalize(),
            totals.firmness[i] / sizes[i],
            totals.on_a_border[i] / sizes[i],
        )
        for i, (name, jaccard) in enumerate(zip(names, verdict.stability, strict=True))
    )
    headings = [
        ("Segment", str),
        ("Name", str),
        ("Stability", ratio),
        ("Reading", str),
        ("Mean firmness", fixed),
        ("Rows on a border", percent),
    ]
    sample = f" of a random sample of {choice.n_resampled:,} rows" * (choice.n_resampled < verdict.n_rows)
    note = (
        f"Stability is the mean overlap (Jaccard) with the closest segment in {RESAMPLES} resamples{sample}: .85 "
        "is high, .75 stable, "
        "and under .60 not to be trusted. A row's firmness runs from 0, on a border, to 1, at its segment's centre."
    )
    table = report_table("stability", "Does each segment come back?", headings, rows, note=note)
    return Section("verdict", "Are they real?", [*_gap_blocks(verdict.test, verdict.n_rows), table])
