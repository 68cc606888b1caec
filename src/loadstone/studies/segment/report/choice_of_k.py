"""The parts of a report that say why there are this many segments, and how well the rows fit them."""

from loadstone.base.formatting import figure, fixed, percent, ratio
from loadstone.base.words import listing, sentence_case
from loadstone.blocks.rows import Array
from loadstone.findings.model import Block, Chart, Section, Text, report_table
from loadstone.studies.segment.report import charts, trust_charts
from loadstone.studies.segment.segmentation import Segmentation
from loadstone.studies.segment.selection import LARGEST_TRIED, RULES, KChoice


def _sample_sentence(n_rows: int, segments: Segmentation) -> str:
    return f" Estimated from a random sample of {n_rows:,} rows." if n_rows < segments.prepared.n_rows else ""


def why_this_k(choice: KChoice) -> str:
    k, opening = choice.k, choice.reason
    if set(choice.picks.values()) == {k}:
        picks = f"{listing(RULES.values())} all pick {k} too"
    else:
        picks = listing(f"{RULES[rule]} picks {pick}" for rule, pick in choice.picks.items())
    return f"{opening} For k-means, {picks}." if choice.is_by_kmeans else f"{opening} {sentence_case(picks)}."


def k_section(choice: KChoice, segments: Segmentation) -> Section:
    ks, candidates = list(choice.candidates), choice.candidates.values()
    curves = (
        (
            "elbow",
            "Inertia",
            [c.inertia for c in candidates],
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
    others = (
        f"K = {k} (silhouette {fixed(choice.candidates[k].silhouette)}, least stability "
        f"{ratio(choice.candidates[k].stability.min())})"
        for k in choice.runners_up
    )
    text = why_this_k(choice)
    if choice.runners_up:
        text += f" Also worth a look{' with k-means' if choice.is_by_kmeans else ''}: {listing(others)}."
    text += _sample_sentence(choice.n_rows, segments)
    if choice.is_by_kmeans:
        text += " These rules suit round segments, so the charts and the table are of k-means at each K."
    if choice.k in choice.candidates:
        text += " The shaded band is the K in use."
    blocks: list[Block] = [Text(text)]
    for rule, title, values, caption in curves:
        spec = charts.by_k(ks, values, title, choice.picks[rule], choice.k, "elbow" if rule == "elbow" else "best")
        blocks.append(Chart(rule, f"{title}: picks {choice.picks[rule]}", caption, spec, half_width=True))
    if choice.k <= LARGEST_TRIED and not choice.is_by_kmeans:
        levels = {k: c.labels for k, c in choice.candidates.items() if k <= min(max(choice.k + 2, 6), LARGEST_TRIED)}
        caption = (
            "Each disc is a segment, with its share of the rows. Clean splits suggest real structure; crossing "
            "lines, cuts that could as well lie elsewhere."
        )
        spec = trust_charts.splits(levels | {choice.k: segments.labels[: choice.n_rows]}, choice.k)
        blocks.append(
            Chart(
                "splits",
                "How segments split as K grows",
                caption,
                spec,
                least_width=50 + 42 * max(levels),
                most_width=820,
            )
        )
    headings = [
        ("K", str),
        ("Inertia", figure),
        ("Variation explained", percent),
        ("Silhouette", fixed),
        ("Calinski-Harabasz", figure),
        ("Least stability", ratio),
        ("Picked by", str),
    ]
    rows = [
        (
            k,
            c.inertia,
            1 - c.inertia / choice.total_inertia,
            c.silhouette,
            c.calinski,
            c.stability.min(),
            listing(RULES[rule] for rule, pick in choice.picks.items() if pick == k),
        )
        for k, c in choice.candidates.items()
    ]
    blocks.append(report_table("choice_of_k", "The figures for each K", headings, rows, folded=True))
    return Section("k", f"Why {choice.k} segments", blocks)


def fit_section(widths: Array, mean: float, segments: Segmentation) -> Section:
    labels = segments.labels[: len(widths)]
    caption = (
        "Each wedge is a segment, with its rows sorted from best to worst fit. Near 1, a row sits firmly inside; "
        "near 0, on a border; below 0, nearer on average to another segment. The dashed line is the mean, "
        f"{fixed(mean)}."
    )
    if segments.is_curved:
        caption += " Silhouettes suit round segments, so these curved or long ones score low however clear their gaps."
    plot = Chart(
        "silhouettes",
        "Silhouette of each row",
        caption + _sample_sentence(len(widths), segments),
        charts.silhouette_plot(widths, labels, segments.k, mean),
    )
    rows = [
        (i + 1, name, own.mean(), (own < 0).mean())
        for i, name in enumerate(segments.names)
        if len(own := widths[labels == i])
    ]
    headings = [("Segment", str), ("Name", str), ("Mean silhouette", fixed), ("Rows below 0", percent)]
    return Section(
        "fit", "How well rows fit", [plot, report_table("silhouettes", "Fit by segment", headings, rows, folded=True)]
    )
