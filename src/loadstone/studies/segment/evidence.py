"""The parts of a report that say why there are this many segments, and how they were formed."""

import numpy as np

from loadstone.base.formatting import figure, fixed, percent, ratio
from loadstone.base.words import count, listing, sentence_case
from loadstone.blocks.rows import Array
from loadstone.findings.model import Block, Chart, Check, Section, Text, judged, report_table
from loadstone.numerics.hierarchy.cut import has_tied_cut
from loadstone.studies.segment import charts, trust_charts
from loadstone.studies.segment.choice import LARGEST_TRIED, RULES, Choice
from loadstone.studies.segment.describe import MAP_ROWS, Segmentation, axis_titles
from loadstone.studies.segment.fit import Fit
from loadstone.studies.segment.methods import TreeMethod, first_rows
from loadstone.studies.segment.replay import replay

_ANIMATED_ROWS = 700
_SMALL_SHARE = 0.02


def _sample_sentence(choice: Choice, found: Segmentation) -> str:
    return f" Estimated from a random sample of {choice.n_rows:,} rows." * (choice.n_rows < len(found.labels))


def why_this_k(choice: Choice) -> str:
    k = choice.k
    opening = {
        "given": f"You asked for {k} segments.",
        "like": f"The earlier model has {k} segments.",
        "height": f"The height that you gave cuts the tree into {k}.",
        "groups": f"The test for groups finds {k}.",
        "stable": f"With no natural groups, {k} is the most, up to 5, at which every segment is stable.",
        "fallback": "No cut into 2 to 5 segments is stable, so this is the simplest.",
    }.get(choice.reason) or f"You asked to follow {RULES[choice.reason]}."
    if set(choice.picks.values()) == {k}:
        return f"{opening} {sentence_case(listing(RULES.values()))} all pick {k} too."
    return f"{opening} {sentence_case(listing(f'{RULES[rule]} picks {pick}' for rule, pick in choice.picks.items()))}."


def k_section(choice: Choice, found: Segmentation) -> Section:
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
    text = why_this_k(choice) + f" Also worth a look: {listing(others)}." * bool(choice.runners_up)
    blocks: list[Block] = [Text(text + _sample_sentence(choice, found) + " The shaded band is the K in use.")]
    for rule, title, values, caption in curves:
        spec = charts.by_k(ks, values, title, choice.picks[rule], choice.k, "elbow" if rule == "elbow" else "best")
        blocks.append(Chart(rule, f"{title}: picks {choice.picks[rule]}", caption, spec, half_width=True))
    if choice.k <= LARGEST_TRIED:
        levels = {k: c.labels for k, c in choice.candidates.items() if k <= min(max(choice.k + 2, 6), LARGEST_TRIED)}
        caption = (
            "Each disc is a segment, with its share of the rows. Clean splits suggest real structure; crossing "
            "lines, cuts that could as well lie elsewhere."
        )
        spec = trust_charts.splits(levels | {choice.k: found.labels[: choice.n_rows]}, choice.k)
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
            1 - c.inertia / choice.total,
            c.silhouette,
            c.calinski,
            c.stability.min(),
            listing(RULES[rule] for rule, pick in choice.picks.items() if pick == k),
        )
        for k, c in choice.candidates.items()
    ]
    blocks.append(report_table("choice_of_k", "The figures for each K", headings, rows, folded=True))
    return Section("k", f"Why {choice.k} segments", blocks)


def fit_section(widths: Array, mean: float, choice: Choice, found: Segmentation) -> Section:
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
        charts.silhouette_plot(widths, labels, found.k, mean),
    )
    rows = [
        (i + 1, name, own.mean(), (own < 0).mean())
        for i, name in enumerate(found.names)
        if len(own := widths[labels == i])
    ]
    headings = [("Segment", str), ("Name", str), ("Mean silhouette", fixed), ("Rows below 0", percent)]
    return Section(
        "fit", "How well rows fit", [plot, report_table("silhouettes", "Fit by segment", headings, rows, folded=True)]
    )


def rounds_section(fit: Fit) -> Section:
    found, prototypes, reduction = fit.found, fit.model.prototypes, fit.model.reduction
    sample = first_rows(fit.method.rows, MAP_ROWS)
    frames = replay(sample, prototypes.points[np.argsort(prototypes.owners)], fit.options.seed)
    caption = "k-means repeats two steps: rows join their nearest centre, and centres move to the middle of their rows."
    if len(found.labels) > _ANIMATED_ROWS:
        caption += f" This run uses {count(len(sample), 'row')}, and a random sample of {_ANIMATED_ROWS} is drawn."
    centres = [found.map.place(reduction.restore(frame.centres) if reduction else frame.centres) for frame in frames]
    spec = charts.animation(
        found.map.place(found.matrix[:_ANIMATED_ROWS]), frames, centres, axis_titles(found.recipe, found.map)
    )
    chart = Chart("rounds", "One run, round by round", caption, spec, frames=[frame.caption for frame in frames])
    return Section("rounds", "How k-means finds them", [chart])


def tree_section(fit: Fit, method: TreeMethod) -> Section:
    found, tree = fit.found, method.tree
    leaves = trust_charts.top_of_tree(tree)
    rows = np.array([node for node in leaves if node <= len(tree)], np.int64)
    names = dict(zip(rows.tolist(), found.prepared.row_names(rows), strict=True))
    heights = np.append(0, tree[:, 2])
    level = heights[-found.k : len(heights) + 2 - found.k].mean() if fit.options.height is None else fit.options.height
    caption = (
        "Similar rows join first, on the left. The longer the branches that the dashed line crosses, the "
        "clearer the cut."
    )
    caption += f" Only the last {len(leaves) - 1} merges are drawn, so a leaf may stand for many rows." * (
        len(leaves) <= len(tree)
    )
    spec = trust_charts.dendrogram(tree, found.labels, found.k, leaves, names, float(level))
    return Section(
        "tree",
        "The tree",
        [Chart("dendrogram", f"Dendrogram, {method.linkage} linkage".replace("ward", "Ward"), caption, spec)],
    )


def segment_checks(fit: Fit) -> list[Check]:
    profiles = fit.found.profiles
    small = np.flatnonzero((profiles.shares < _SMALL_SHARE) | (profiles.sizes < 5)) + 1
    text = f"Too few rows to describe with confidence in segment{'s' * (len(small) > 1)} {listing(small)}."
    advice = "Look at those rows one by one, or try " + (
        "--method ward." if fit.options.method in ("single", "average") else "a smaller --k."
    )
    checks = [
        judged(
            "small_segments",
            not len(small),
            text if len(small) else f"The smallest segment has {count(profiles.sizes.min(), 'row')}.",
            advice,
        )
    ]
    if not fit.converged:
        checks.append(
            Check("not_converged", "note", "A few rows on the borders were still moving when k-means stopped.")
        )
    if isinstance(fit.method, TreeMethod):
        if has_tied_cut(fit.method.tree, fit.found.k):
            checks.append(
                Check(
                    "tied_heights",
                    "warning",
                    "The cut falls between merges of equal height, so another cut is just as good.",
                    "Try another --k.",
                )
            )
        agreement = percent(float((fit.model.locate(fit.found.matrix[:20_000])[0] == fit.found.labels[:20_000]).mean()))
        text = (
            "New rows go to the nearest of several centres within each segment. That rule agrees with the tree for "
            f"{agreement} of these rows."
        )
        checks.append(Check("tree_rule", "note", text))
    return checks
