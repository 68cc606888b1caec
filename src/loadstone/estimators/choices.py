"""The values that the estimators' parameters may take, for editors and type checkers."""

from typing import Literal

Auto = Literal["auto"]
Correlation = Literal["pearson", "spearman", "polychoric"]
Extraction = Literal["minres", "ml", "paf"]
FactorScores = Literal["regression", "bartlett", "ten_berge"]
Linkage = Literal["ward", "average", "complete", "single"]
MissingData = Literal["pairwise", "listwise", "fiml"]
NeighbourSearch = Literal["auto", "ball_tree", "kd_tree", "brute"]
PromaxVariant = Literal["r", "spss", "psych"]
RotationName = Literal["varimax", "quartimax", "equamax", "oblimin", "geomin", "promax"]
SvdSolver = Literal["auto", "full", "covariance_eigh", "gram", "arpack", "randomized"]
