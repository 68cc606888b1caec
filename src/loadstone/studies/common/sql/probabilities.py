"""From scores to probabilities, and to the place of the highest."""

from collections.abc import Sequence

from loadstone.studies.common.sql.steps import Steps
from loadstone.studies.common.sql.syntax import case, exponential, total


def softmax(steps: Steps, scores: Sequence[str]) -> list[str]:
    scores = steps.add_all(scores)
    highest = steps.greatest(scores)
    odds = steps.add_all(exponential(f"{score} - {highest}") for score in scores)
    whole = steps.add(total(odds))
    return steps.add_all(f"{own} / {whole}" for own in odds)


def argmax(steps: Steps, scores: Sequence[str]) -> str:
    """The place of the first of the highest, from 0."""
    scores = steps.add_all(scores)
    highest = steps.greatest(scores)
    return steps.add(case(((score, str(place)) for place, score in enumerate(scores)), of=highest))
