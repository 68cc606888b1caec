"""The parts of a report that show how the predictions come about: columns, k and the decision boundary."""

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.formatting import figure, percent
from loadstone.base.mentions import mention
from loadstone.base.words import fold, listing, sentence_case
from loadstone.blocks.rows import Array
from loadstone.findings.charts import RAMP, bars, colour
from loadstone.findings.model import Block, Chart, Section, Text, report_table
from loadstone.numerics.neighbours.index import NeighbourIndex
from loadstone.numerics.neighbours.votes import NeighbourPredictor
from loadstone.numerics.scoring import LOWER_IS_BETTER, scorer
from loadstone.prepare.recipe import NumberStep
from loadstone.studies.predict import charts, example
from loadstone.studies.predict.evaluation import Evaluation, Predictor
from loadstone.studies.predict.pipeline import View
from loadstone.studies.predict.problem import Problem
from loadstone.studies.predict.quality import SCORE_NAMES, show_score
from loadstone.studies.predict.tuning import Tuned

_TRAINING_ROWS, _BOUNDARY_ROWS, _DOTS, _MOST_BARS = 3_000, 3_000, 800, 25
_GRID = (72, 48)
_BOUNDARY_KS = (1, 3, 9, 27, 79, 229)


def view_text(view: View) -> str:
    columns = (
        ("the best column" if view.top == 1 else f"the best {view.top} columns")
        if view.top
        else f"components with {percent(view.share)} of the variance"
        if view.share
        else "all columns"
    )
    return f"{columns}, {'unscaled' if view.scale == 'none' else f'{view.scale} scaling'}"


def columns_section(problem: Problem, found: Evaluation, tuned: Tuned, final: Predictor) -> Section:
    name, kept = SCORE_NAMES[problem.score_name], final.space.kept
    text = (
        "Useless columns blur distances, so fewer columns and principal components were tried too. The model uses "
        f"{view_text(tuned.best.view)}"
    )
    text = f"{text}: {listing(kept, most=13)}." if tuned.best.view.top else f"{text}."
    text = (
        f"The model uses {view_text(tuned.best.view)}."
        if not any(trial.view.top or trial.view.share for trial in tuned.trials)
        else text
    )
    losses = sorted(
        ((v.name, found.tested.losses.get(v.name)) for v in problem.prepared.variables),
        key=lambda pair: (-(pair[1] or 0), pair[1] is None, pair[0]),
    )
    blocks: list[Block] = [Text(text)]
    if shown := [(column, loss) for column, loss in losses if loss is not None][:_MOST_BARS]:
        spec = bars(
            [column for column, _ in shown],
            [loss for _, loss in shown],
            f"Worsening of {name} when it is shuffled",
            ",~r",
        )
        caption = (
            "Measured on the test rows. Two columns that say the same can each look unimportant, and one that was "
            "never kept has no bar."
        )
        blocks.append(Chart("importance", "Each column's importance", caption, spec))
    rows = ((column, loss, "yes" if column in kept else "no") for column, loss in losses)
    blocks.append(
        report_table(
            "importance",
            "Importance, as figures",
            [("Column", str), ("Importance", figure), ("In the model", str)],
            rows,
            folded=True,
        )
    )
    tried = ((sentence_case(view_text(t.view)), t.k, t.weighting, t.score) for t in tuned.trials)
    headings = [
        ("Columns and scaling", str),
        ("Best k", str),
        ("Weighting", str),
        (sentence_case(name), lambda score: show_score(problem, score)),
    ]
    note = "These scores guided the choice, so they flatter it a little. The score at the top does not."
    blocks.append(
        report_table(
            "settings",
            "Everything that was tried",
            headings,
            tried,
            note=note,
            folded=True,
            stressed=[([trial.view for trial in tuned.trials].index(tuned.best.view), 0)],
        )
    )
    return Section("columns", "What it goes by", blocks)


def k_section(problem: Problem, tuned: Tuned, final: Predictor, bayes: float | None) -> Section:
    learner, name, target = final.learner, problem.score_name, problem.target
    votes = final.voter.votes(final.space.project(learner.matrix[:_TRAINING_ROWS]), tuned.ks, tuned.weightings[:1])
    called = tuned.best.decision.call(
        votes.means[0], None if votes.winners is None else votes.winners[0], target.positive
    )
    truth = learner.truth[:_TRAINING_ROWS]
    training = np.array(
        [
            scorer(name, truth, means, None if called is None else called[i], target.positive)(None)
            for i, means in enumerate(votes.means[0])
        ]
    )
    curves = {"Validation rows": tuned.best.scores[0], "Training rows": training}
    is_error = name in LOWER_IS_BETTER
    title = SCORE_NAMES[name] if is_error else f"Error (1 − {SCORE_NAMES[name]})"
    errors = {line: scores if is_error else 1 - scores for line, scores in curves.items()}
    caption = (
        "With few neighbours the model follows every accident in its training rows: it fits them perfectly and "
        "new rows badly (high "
        "variance). With many it averages real differences away (high bias). These curves use "
        f"{tuned.weightings[0]} weights."
    )
    spec = charts.errors_by_k(tuned.ks, errors, tuned.best.k, title, None if bayes is None else 1 - bayes)
    table = report_table(
        "error_by_k",
        "Error for each k",
        [("k", str), *((line, figure) for line in errors)],
        zip(tuned.ks, *errors.values(), strict=True),
        folded=True,
    )
    return Section(
        "k", f"Why k is {tuned.best.k}", [Chart("error_by_k", "Training and validation error", caption, spec), table]
    )


def plotted_columns(problem: Problem) -> list[str]:
    """Those that the user asked for, checked before the long work begins."""
    asked = problem.options.plot
    if not asked or [fold(name) for name in asked] == ["components"]:
        return []
    names, numbers = (
        problem.prepared.table.require(asked, "plot"),
        [v.name for v in problem.prepared.variables if v.role != "category"],
    )
    if len(names) != 2 or not set(names) <= set(numbers):
        raise OptionError(
            f"{mention('plot')} takes 'components', or two of the number columns in use: {listing(numbers)}.", "plot"
        )
    return names


def _plane(problem: Problem, final: Predictor) -> tuple[Array, list[NumberStep], list[str]] | None:
    """Two coordinates for the training rows, and the steps that made them if they are columns."""
    learner, steps = final.learner, {step.variable.name: step for step in final.space.recipe.numbers}
    best = [name for name in learner.ranking if name in steps and not steps[name].is_flag][:2]
    names = plotted_columns(problem) or (
        []
        if problem.options.plot
        else list(example.AXES)
        if problem.is_example and set(example.AXES) <= set(steps)
        else best
    )
    matrix, places = learner.matrix[:_BOUNDARY_ROWS], final.space.recipe.places()
    if len(names) == 2:
        return (
            matrix[:, [places[name].start for name in names]],
            [steps[name] for name in names],
            [steps[name].variable.label for name in names],
        )
    return (
        (learner.components.first(2).place(matrix), [], ["PC1", "PC2"]) if len(problem.prepared.variables) > 1 else None
    )


def boundary_section(problem: Problem, final: Predictor) -> list[Section]:
    plane, target = _plane(problem, final), problem.target
    if plane is None or not np.ptp(plane[0], axis=0).all() or len(target.classes) > 10:
        return []
    points, steps, titles = plane
    truth = final.learner.truth[: len(points)]
    ks = sorted({k for k in (*_BOUNDARY_KS, final.k) if k <= len(points) / 2 or k == min(final.k, len(points))})
    edges = [
        np.linspace(low, high, n + 1)
        for low, high, n in zip(points.min(axis=0), points.max(axis=0), _GRID, strict=True)
    ]
    queries = np.stack(np.meshgrid(*((ends[1:] + ends[:-1]) / 2 for ends in edges)), axis=-1).reshape(-1, 2)
    votes = NeighbourPredictor(NeighbourIndex(points), truth, len(target.classes) or None).votes(
        queries, ks, (final.trial.weighting,)
    )
    cells = final.trial.decision.call(
        votes.means[0], None if votes.winners is None else votes.winners[0], target.positive
    )
    shades, key = truth, {name: colour(i) for i, name in enumerate(target.classes)}
    if cells is None:
        cuts = np.unique(np.quantile(truth, [0.2, 0.4, 0.6, 0.8]))
        cells, shades = np.searchsorted(cuts, votes.means[0, :, :, 0]), np.searchsorted(cuts, truth)
        names = [*(f"up to {target.variable.show(cut)}" for cut in cuts), f"over {target.variable.show(cuts[-1])}"]
        key = {name + " " * i: shade for i, (name, shade) in enumerate(zip(names, RAMP, strict=False))}
    if steps:
        edges, points = (
            [step.unscaled(ends) for step, ends in zip(steps, edges, strict=True)],
            np.column_stack([step.unscaled(column) for step, column in zip(steps, points.T, strict=True)]),
        )
    is_known = problem.is_example and tuple(step.variable.name for step in steps) == example.AXES
    curve = np.array([edges[0], example.boundary(edges[0])]) if is_known else None
    first = ks.index(final.k) if final.k in ks else len(ks) - 1
    spec = charts.boundary(
        (edges[0], edges[1]),
        cells.reshape(len(ks), *_GRID[::-1]),
        first,
        points[:_DOTS],
        shades[:_DOTS],
        key,
        titles,
        curve,
    )
    caption = (
        "The shading is what neighbours on these two axes alone would predict, and the rings are training rows. "
        f"Choose other axes with {mention('plot')}."
    )
    caption += " The dashed line is the Bayes boundary: the true rule behind this simulated table." * is_known
    frames = [f"k = {k}" + " (the k in use)" * (k == final.k) for k in ks]
    return [
        Section(
            "boundary",
            "The decision boundary",
            [Chart("boundary", "From ragged to smooth as k grows", caption, spec, frames=frames, first_frame=first)],
        )
    ]
