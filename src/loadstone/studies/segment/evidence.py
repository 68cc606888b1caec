"""The parts of a report that say why there are this many segments, and how well they fit."""

import numpy as np

from loadstone.base.figures import figure, fixed, percent
from loadstone.base.words import count, listing, sentence_case
from loadstone.findings.model import Block, Chart, Check, Section, Text, grid
from loadstone.studies.segment import charts
from loadstone.studies.segment.choice import RULES, Choice
from loadstone.studies.segment.describe import Segmentation
from loadstone.studies.segment.replay import Frame

_ANIMATED_ROWS = 700
_SMALL_SHARE = 0.02


def _sample_sentence(choice: Choice, found: Segmentation) -> str:
    is_sample = choice.n_rows < len(found.labels)
    return f" Estimated from a random sample of {choice.n_rows:,} rows." if is_sample else ""


def why_this_k(choice: Choice) -> str:
    picks = listing(f"{RULES[rule]} picks {k}" for rule, k in choice.picks.items())
    if choice.reason == "given":
        return f"You asked for {choice.k} segments. Of the usual rules, {picks}."
    if set(choice.picks.values()) == {choice.k}:
        return f"All three rules agree on {choice.k} segments: {listing(RULES.values())}."
    return f"{sentence_case(picks)}. This report follows {RULES[choice.reason]}."


def k_section(choice: Choice, found: Segmentation) -> Section:
    ks, candidates = list(choice.candidates), choice.candidates.values()
    inertias = [candidate.clustering.inertia for candidate in candidates]
    curves = (
        (
            "elbow",
            "Inertia",
            inertias,
            "The spread left inside the segments. Past the elbow, more segments gain little.",
        ),
        (
            "silhouette",
            "Silhouette",
            [c.silhouette for c in candidates],
            "How much nearer rows are to their own segment than to the next. Higher is better.",
        ),
        (
            "calinski",
            "Calinski-Harabasz",
            [c.calinski for c in candidates],
            "The spread between segments over the spread within them. Higher is better.",
        ),
    )
    blocks: list[Block] = [
        Text(why_this_k(choice) + _sample_sentence(choice, found) + " The shaded band is the K in use.")
    ]
    for rule, title, values, caption in curves:
        spec = charts.by_k(ks, values, title, choice.picks[rule], choice.k, "elbow" if rule == "elbow" else "best")
        blocks.append(Chart(rule, f"{title}: picks {choice.picks[rule]}", caption, spec, half_width=True))
    headings = [
        ("K", str),
        ("Inertia", figure),
        ("Variation explained", percent),
        ("Silhouette", fixed),
        ("Calinski-Harabasz", figure),
        ("Picked by", str),
    ]
    rows = [
        (
            k,
            c.clustering.inertia,
            1 - c.clustering.inertia / choice.total,
            c.silhouette,
            c.calinski,
            listing(RULES[rule] for rule, pick in choice.picks.items() if pick == k),
        )
        for k, c in choice.candidates.items()
    ]
    blocks.append(grid("choice_of_k", "The figures for each K", headings, rows, folded=True))
    return Section("k", f"Why {choice.k} segments", blocks)


def separation(silhouette: float) -> str:
    """Kaufman and Rousseeuw's bands."""
    if silhouette > 0.5:
        return "well separated"
    return "moderately separated, with some rows on the borders" if silhouette > 0.25 else "weakly separated"


def fit_section(widths: np.ndarray, mean: float, choice: Choice, found: Segmentation) -> Section:
    labels = found.labels[: len(widths)]
    caption = (
        "Each wedge is a segment, with its rows sorted from best to worst fit. Near 1, a row sits firmly inside; "
        "near 0, on a border; below 0, nearer on average to another segment. The dashed line is the mean, "
        f"{fixed(mean)}."
    )
    plot = Chart(
        "silhouettes",
        "Silhouette of each row",
        caption + _sample_sentence(choice, found),
        charts.silhouette_plot(widths, labels, mean),
    )
    rows = [
        (i + 1, name, own.mean(), (own < 0).mean())
        for i, name in enumerate(found.names)
        if len(own := widths[labels == i])
    ]
    headings = [("Segment", str), ("Name", str), ("Mean silhouette", fixed), ("Rows below 0", percent)]
    return Section(
        "fit", "How well rows fit", [plot, grid("silhouettes", "Fit by segment", headings, rows, folded=True)]
    )


def rounds_section(frames: list[Frame], found: Segmentation) -> Section:
    projection, n_rows = found.projection, len(frames[-1].labels)  # type: ignore[arg-type]
    caption = "k-means repeats two steps: rows join their nearest centre, and centres move to the middle of their rows."
    if len(found.labels) > _ANIMATED_ROWS:
        caption += f" This run uses {count(n_rows, 'row')}, and a random sample of {_ANIMATED_ROWS} is drawn."
    spec = charts.animation(
        projection.place(found.matrix[:_ANIMATED_ROWS]),
        frames,
        [projection.place(frame.centres) for frame in frames],
        projection.titles(found.recipe),
    )
    chart = Chart("rounds", "One run, round by round", caption, spec, frames=[frame.caption for frame in frames])
    return Section("rounds", "How k-means finds them", [chart])


def segment_checks(found: Segmentation, silhouette: float, converged: bool) -> list[Check]:
    text = (
        f"The segments are {separation(silhouette)} (silhouette {fixed(silhouette)}; over 0.5 is strong, "
        "under 0.25 weak)."
    )
    advice = "Treat them as a convenient way to divide the rows, not as natural groups."
    checks = [
        Check("weak_separation", "passed", text)
        if silhouette > 0.25
        else Check("weak_separation", "warning", text, advice)
    ]
    small = np.flatnonzero((found.profiles.shares < _SMALL_SHARE) | (found.profiles.sizes < 5)) + 1
    if len(small):
        text = f"Too few rows to describe with confidence in {'segment' + 's' * (len(small) > 1)} {listing(small)}."
        checks.append(Check("small_segments", "warning", text, "Look at those rows one by one, or try a smaller --k."))
    else:
        checks.append(
            Check(
                "small_segments",
                "passed",
                f"The smallest segment has {count(found.profiles.sizes.min(), 'row')}.",
            )
        )
    if not converged:
        checks.append(
            Check("not_converged", "note", "A few rows on the borders were still moving when k-means stopped.")
        )
    return checks
