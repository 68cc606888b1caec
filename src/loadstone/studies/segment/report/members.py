"""Who is in each segment, and in a panel who moved between them."""

import itertools

import numpy as np

from loadstone.base.formatting import percent
from loadstone.base.words import count, fold
from loadstone.blocks.rows import Array
from loadstone.findings.model import Block, ReportTable, Section, Text, report_table
from loadstone.studies.common.panels import PanelIndex, unit_names
from loadstone.studies.segment.segmentation import Segmentation

MOST_MEMBERS = 300
_MOST_MOVERS = 500


def _members_section(segments: Segmentation, panel: PanelIndex | None) -> list[Section]:
    batch, labels = segments.prepared.sample, segments.labels
    records = np.flatnonzero(panel.periods == panel.periods.max()) if panel else np.arange(len(batch))
    if not batch.id or len(records) > MOST_MEMBERS:
        return []
    names, rows = np.array(unit_names(batch, records), object), []
    for segment, name in enumerate(segments.names):
        members = sorted(
            names[labels[records] == segment],
            key=lambda member: (len(member) if member.isdecimal() else 0, fold(member)),
        )
        separator = "; " if any("," in member for member in names) else ", "
        rows.append((segment + 1, name, len(members), separator.join(members)))
    are_numbers = all(name.isdecimal() for name in names)  # which tell a reader nothing until one is looked up
    headings = [("Segment", str), ("Name", str), ("Rows", str), ("Members", str)]
    title = f"Members in {panel.labels[-1]}" if panel else "Members"
    return [
        Section(
            "members",
            "Who is in each",
            [report_table("members", title, headings, rows, folded=are_numbers)],
            folded=are_numbers,
        )
    ]


def _movers_table(segments: Segmentation, panel: PanelIndex, moved: Array) -> ReportTable:
    """A line for each unit that has any of the records in `moved`."""
    labels, units = segments.labels, np.unique(panel.units[moved])
    records = np.flatnonzero(np.isin(panel.units, units[:_MOST_MOVERS]))
    records = records[np.lexsort([panel.periods[records], panel.units[records]])]
    paths, rows = np.split(records, np.flatnonzero(np.diff(panel.units[records])) + 1), []
    for name, path in zip(
        unit_names(segments.prepared.sample, np.array([own[0] for own in paths])), paths, strict=True
    ):
        starts = [next(spell) for _, spell in itertools.groupby(path, key=lambda record: labels[record])]
        text = " → ".join(f"{labels[record] + 1} ({panel.labels[panel.periods[record]]})" for record in starts)
        rows.append((name, labels[path[0]] + 1, labels[path[-1]] + 1, text))
    note = "A path gives each segment with the first period in it."
    if len(units) > _MOST_MOVERS:
        note += f" These are the first {_MOST_MOVERS}."
    headings = [("Unit", str), ("First segment", str), ("Last segment", str), ("Path", str)]
    return report_table("movers", "Who moved", headings, rows, note=note, folded=len(rows) > 30)


def _moves_section(segments: Segmentation, panel: PanelIndex) -> list[Section]:
    labels, (earlier, later), (first, last) = segments.labels, panel.steps(), panel.ends()
    if not len(earlier):
        return []
    moved, k = later[labels[earlier] != labels[later]], segments.k
    text = (
        f"Of {count(len(first), 'unit')} with several periods, {len(np.unique(panel.units[moved])):,} changed segment "
        f"at least once, and {(labels[first] != labels[last]).sum():,} ended in another than they began in. From one "
        f"period to its next, a unit stayed {percent(1 - len(moved) / len(later))} of the time."
    )
    flows = np.bincount(labels[first].astype(int) * k + labels[last], minlength=k * k).reshape(k, k)
    headings = [("Began in", str), *((f"Ended in {segment + 1}", str) for segment in range(k))]
    rows = ([f"{segment + 1}  {name}", *flows[segment]] for segment, name in enumerate(segments.names))
    blocks: list[Block] = [Text(text), report_table("transitions", "Units, from first period to last", headings, rows)]
    if len(moved):
        blocks.append(_movers_table(segments, panel, moved))
    return [Section("time", "Over time", blocks)]


def member_sections(segments: Segmentation) -> list[Section]:
    """The sections that apply. They need every row, so a table larger than the sample has neither."""
    if len(segments.prepared.sample) < segments.prepared.n_rows:
        return []
    panel = PanelIndex.of(segments.prepared.sample)
    return [*_members_section(segments, panel), *(_moves_section(segments, panel) if panel else ())]
