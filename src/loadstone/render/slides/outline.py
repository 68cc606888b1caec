"""Chooses the cards, charts and tables that make the middle of a deck."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from loadstone.findings.model import Card, Cards, Chart, CheckList, Findings, ReportTable, Section
from loadstone.render.slides.titles import cards_title, exhibit_title

T = TypeVar("T")

# Four more slides have the title, the answer, the cautions and the method.
_USUAL, _MOST, _LEAST_EXHIBITS = 6, 8, 4
_MOST_ROWS = 12
_SHORT_LABEL = 34  # characters; cards with longer ones need more width


@dataclass(frozen=True, kw_only=True)
class Topic:
    """One slide: some cards of a block, or a table, or charts side by side."""

    title: str
    section: Section
    block: Cards | None = None
    cards: Sequence[Card] = ()
    exhibits: Sequence[Chart | ReportTable] = ()


def outline(findings: Findings, fits: Callable[[ReportTable], bool], across: int) -> list[Topic]:
    """The slides in the report's order, with at most `across` cards on each.

    Every card of the main sections is shown. Then each main section has one exhibit before any has a second, and
    folded sections fill a deck that is still short. What follows the checks is housekeeping, and is left out.
    """
    sections = findings.main_sections + findings.folded_sections
    closing = list(itertools.dropwhile(lambda s: CheckList() not in s.blocks, findings.sections))
    ranked = [
        ((section.folded, -1 if topic.cards else turn), topic)
        for section in sections
        if section not in closing[1:]
        for turn, topic in enumerate(_topics(section, findings, fits, across))
    ]
    cards = sum(rank == (False, -1) for rank, _ in ranked)
    main = sum(not is_folded for (is_folded, _), _ in ranked)
    number = max(_USUAL, min(main, max(_MOST, cards + _LEAST_EXHIBITS)))
    chosen = sorted(range(len(ranked)), key=lambda i: ranked[i][0])[:number]
    return [ranked[i][1] for i in sorted(chosen)]


def _topics(section: Section, findings: Findings, fits: Callable[[ReportTable], bool], across: int) -> Iterator[Topic]:
    is_first = True
    for is_row, run in itertools.groupby(section.blocks, lambda block: isinstance(block, Chart) and block.half_width):
        for blocks in _in_groups(list(run), across - 1 if is_row else 1):
            if isinstance(block := blocks[0], Cards):
                is_wordy = any(len(trait.label) > _SHORT_LABEL for card in block.cards for trait in card.traits)
                for cards in _in_groups(block.cards, across - 1 if is_wordy else across):
                    title = cards_title(cards, block.cards, section)
                    yield Topic(title=title, section=section, block=block, cards=cards)
                is_first = False
            elif exhibits := [b for b in blocks if isinstance(b, Chart | ReportTable) and _suits(b, fits)]:
                title = exhibit_title(exhibits, section, findings, is_first)
                yield Topic(title=title, section=section, exhibits=exhibits)
                is_first = False


def _suits(block: Chart | ReportTable, fits: Callable[[ReportTable], bool]) -> bool:
    if isinstance(block, Chart):
        return not block.can_turn  # it shows little until it is turned
    return not block.folded and 0 < len(block.rows) <= _MOST_ROWS and fits(block)


def _in_groups(items: Sequence[T], most: int) -> list[Sequence[T]]:
    """As few groups as can be, and of much the same size."""
    groups = math.ceil(len(items) / most)
    ends = [math.ceil(i * len(items) / groups) for i in range(1, groups + 1)]
    return [items[start:end] for start, end in itertools.pairwise([0, *ends])]
