"""Titles that state a finding: the study's own, or a sentence of its report, or a reading of the chart."""

import re
from collections.abc import Iterator, Sequence

from loadstone.base.formatting import percent
from loadstone.base.words import listing
from loadstone.findings.model import Card, Chart, Findings, ReportTable, Section, Text
from loadstone.render.slides.plots import HeatMap, Plot, read_plot

_LONGEST = 140  # characters, which make two lines
# Not after "St." or "J.", nor within a name in quotes.
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\b[A-Z][a-z]\.)(?<![ .][A-Z]\.)\s+(?=[A-Z“])(?![^“]*”)")
_SHARE = re.compile(r"\d%(?! (?:interval|CI|confidence))")


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def exhibit_title(exhibits: Sequence[Chart | ReportTable], section: Section, findings: Findings, is_first: bool) -> str:
    """The title of a slide of charts or a table. The section's first slide may take the section's own finding."""
    first = exhibits[0]
    own = first.finding if isinstance(first, Chart) else ""
    if title := own or (is_first and (section.finding or _opening(section, findings))):
        return title.removesuffix(".")
    if isinstance(first, ReportTable):
        return first.title
    read = f"{first.title}: {reading}" if (reading := _reading(first)) else ""
    told = _told(first)
    plain = section.title if len(exhibits) > 1 else first.title
    return next((title for title in (read, *told) if 0 < len(title) <= _LONGEST), plain).removesuffix(".")


def cards_title(shown: Sequence[Card], cards: Sequence[Card], section: Section) -> str:
    if shown[0] is cards[0] and section.finding:
        return section.finding.removesuffix(".")
    largest, *others = sorted(cards, key=lambda card: -(card.share or 0))
    if largest.share and largest in shown and others and percent(largest.share) != percent(others[0].share or 0):
        return f"{section.title}: “{largest.title}” is the largest of {len(cards)}, at {percent(largest.share)}"
    if all(card.share for card in shown):
        names = [f"“{card.title}” holds {percent(card.share or 0)}" for card in shown]
    else:
        names = [f"{card.badge} is “{card.title}”" for card in shown]
    titles = (f"{section.title}: {listing(names)}", listing(names))
    return next((title for title in titles if len(title) <= _LONGEST), f"{section.title}: {names[0]}")


def _opening(section: Section, findings: Findings) -> str:
    """The section's first sentence, if it is a result: it has a figure, or the answer repeats it."""
    if not isinstance(section.blocks[0], Text):
        return ""
    sentence = sentences(section.blocks[0].text)[0]
    is_result = re.search(r"\b\d", sentence) or any(sentence in line for line in (*findings.lead, *findings.digest))
    return sentence if is_result and len(sentence) <= _LONGEST else ""


def _told(chart: Chart) -> Iterator[str]:
    """What the start of a caption says with a percentage, which instructions for reading a chart seldom have."""
    if chart.frames and _SHARE.search(frame := chart.frames[chart.first_frame]):
        yield frame
    for i, sentence in enumerate(sentences(chart.caption)[:2]):
        if _SHARE.search(sentence) and sentence.startswith(("The ", "These ")):
            yield sentence
        elif _SHARE.search(sentence) and i == 0:
            yield f"{chart.title}. {sentence}"


def _reading(chart: Chart) -> str:
    plot = read_plot(chart.spec)
    if isinstance(plot, HeatMap):
        return _strongest_cell(plot)
    if not isinstance(plot, Plot) or len(plot.series) > 1 or not all(isinstance(c, str) for c in plot.categories):
        return ""
    bars = [(y, name) for y, name in zip(plot.series[0].y, plot.categories, strict=False) if y is not None]
    if len(bars) < 2:
        return ""
    # A study puts first the bar that matters, which for errors is the shortest.
    is_rising = bars[0] == min(bars) and bars[0][0] >= 0
    best, second, *_ = sorted(bars, reverse=not is_rising)
    return "" if best[0] == second[0] else f"“{best[1].strip()}” is {'lowest' if is_rising else 'highest'}"


def _strongest_cell(heat: HeatMap) -> str:
    cells = [
        (abs(value), text, row, column)
        for row, values, texts in zip(heat.rows, heat.values, heat.texts, strict=True)
        for column, value, text in zip(heat.columns, values, texts, strict=True)
        if row != column and text
    ]
    if not cells:
        return ""
    _, text, row, column = max(cells)
    return f"“{row}” stands out, at {text} for “{column}”"
