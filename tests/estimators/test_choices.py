from typing import get_args

import pytest

from loadstone.estimators import choices
from loadstone.numerics.correlations.estimate import CORRELATIONS, MISSING
from loadstone.numerics.factors import extraction, rotation, scores
from loadstone.numerics.hierarchy import pairwise
from loadstone.numerics.pca.solve import SOLVERS


@pytest.mark.parametrize(
    ("declared", "implemented"),
    [
        (choices.Correlation, CORRELATIONS),
        (choices.Extraction, extraction.METHODS),
        (choices.FactorScores, scores.SCORES),
        (choices.Linkage, pairwise.METHODS),
        (choices.MissingData, MISSING),
        (choices.PromaxVariant, rotation.PROMAX_VARIANTS),
        (choices.RotationName, rotation.ROTATIONS),
        (choices.SvdSolver, SOLVERS),
    ],
)
def test_a_type_checker_allows_what_is_implemented(declared, implemented):
    assert get_args(declared) == implemented
