"""Find the structure in a table, and how far to trust it.

Public names are imported on first use, so that `import loadstone` loads no heavy library. Editors and type checkers
read `__init__.pyi` in place of this file; `make generated` writes it from the table below.
"""

import importlib
from typing import Any

from loadstone.studies import STUDY_NAMES

_NAMES_BY_MODULE = {
    "api.functions": ("load", "run"),
    "api.generated.functions": (*STUDY_NAMES, "inspect", "read_table"),
    "api.inspection": ("InspectionResult",),
    "api.result": ("Model", "Result"),
    "base.checks": ("Check",),
    "base.errors": ("DataError", "LoadstoneError", "ModelError", "OptionError", "OutputError"),
    "base.version": ("__version__",),
    "estimators.agglomerative": ("AgglomerativeClustering", "linkage"),
    "estimators.completion": ("MatrixCompletion",),
    "estimators.alignment": ("alignment",),
    "estimators.confirmatory": ("ConfirmatoryFactorAnalysis",),
    "estimators.structural": ("StructuralEquationModel",),
    "estimators.factor_analysis": ("FactorAnalysis",),
    "estimators.factor_functions": ("adequacy", "correlation", "parallel_analysis", "reliability", "rotate"),
    "estimators.kmeans": ("KMeans",),
    "estimators.latent_classes": ("LatentClasses",),
    "estimators.medoids": ("KMedoids", "gower"),
    "estimators.mixture": ("GaussianMixture",),
    "estimators.neighbours": ("KNeighborsClassifier", "KNeighborsRegressor", "NearestNeighbors"),
    "estimators.neighbours_cv": ("KNeighborsClassifierCV", "KNeighborsRegressorCV"),
    "estimators.pca": ("PCA",),
    "estimators.preparer": ("Preparer",),
    "estimators.silhouette": ("silhouette_samples", "silhouette_score"),
}
_MODULE_OF = {name: f"loadstone.{module}" for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'loadstone' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(_MODULE_OF[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
