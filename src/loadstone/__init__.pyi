# Written by tools/generate_api.py (`make generated`). Do not edit.

from loadstone.api.functions import load as load
from loadstone.api.functions import run as run
from loadstone.api.generated.functions import segment as segment
from loadstone.api.generated.functions import components as components
from loadstone.api.generated.functions import factors as factors
from loadstone.api.generated.functions import confirm as confirm
from loadstone.api.generated.functions import index as index
from loadstone.api.generated.functions import distances as distances
from loadstone.api.generated.functions import predict as predict
from loadstone.api.generated.functions import recommend as recommend
from loadstone.api.generated.functions import inspect as inspect
from loadstone.api.generated.functions import read_table as read_table
from loadstone.api.inspection import InspectionResult as InspectionResult
from loadstone.api.result import Model as Model
from loadstone.api.result import Result as Result
from loadstone.base.checks import Check as Check
from loadstone.base.errors import DataError as DataError
from loadstone.base.errors import LoadstoneError as LoadstoneError
from loadstone.base.errors import ModelError as ModelError
from loadstone.base.errors import OptionError as OptionError
from loadstone.base.errors import OutputError as OutputError
from loadstone.base.version import __version__ as __version__
from loadstone.estimators.agglomerative import AgglomerativeClustering as AgglomerativeClustering
from loadstone.estimators.agglomerative import linkage as linkage
from loadstone.estimators.completion import MatrixCompletion as MatrixCompletion
from loadstone.estimators.alignment import alignment as alignment
from loadstone.estimators.confirmatory import ConfirmatoryFactorAnalysis as ConfirmatoryFactorAnalysis
from loadstone.estimators.structural import StructuralEquationModel as StructuralEquationModel
from loadstone.estimators.factor_analysis import FactorAnalysis as FactorAnalysis
from loadstone.estimators.factor_functions import adequacy as adequacy
from loadstone.estimators.factor_functions import correlation as correlation
from loadstone.estimators.factor_functions import parallel_analysis as parallel_analysis
from loadstone.estimators.factor_functions import reliability as reliability
from loadstone.estimators.factor_functions import rotate as rotate
from loadstone.estimators.kmeans import KMeans as KMeans
from loadstone.estimators.latent_classes import LatentClasses as LatentClasses
from loadstone.estimators.medoids import KMedoids as KMedoids
from loadstone.estimators.medoids import gower as gower
from loadstone.estimators.mixture import GaussianMixture as GaussianMixture
from loadstone.estimators.neighbours import KNeighborsClassifier as KNeighborsClassifier
from loadstone.estimators.neighbours import KNeighborsRegressor as KNeighborsRegressor
from loadstone.estimators.neighbours import NearestNeighbors as NearestNeighbors
from loadstone.estimators.neighbours_cv import KNeighborsClassifierCV as KNeighborsClassifierCV
from loadstone.estimators.neighbours_cv import KNeighborsRegressorCV as KNeighborsRegressorCV
from loadstone.estimators.pca import PCA as PCA
from loadstone.estimators.preparer import Preparer as Preparer
from loadstone.estimators.silhouette import silhouette_samples as silhouette_samples
from loadstone.estimators.silhouette import silhouette_score as silhouette_score

__all__ = [
    "AgglomerativeClustering",
    "Check",
    "ConfirmatoryFactorAnalysis",
    "DataError",
    "FactorAnalysis",
    "GaussianMixture",
    "InspectionResult",
    "KMeans",
    "KMedoids",
    "KNeighborsClassifier",
    "KNeighborsClassifierCV",
    "KNeighborsRegressor",
    "KNeighborsRegressorCV",
    "LatentClasses",
    "LoadstoneError",
    "MatrixCompletion",
    "Model",
    "ModelError",
    "NearestNeighbors",
    "OptionError",
    "OutputError",
    "PCA",
    "Preparer",
    "Result",
    "StructuralEquationModel",
    "__version__",
    "adequacy",
    "alignment",
    "components",
    "confirm",
    "correlation",
    "distances",
    "factors",
    "gower",
    "index",
    "inspect",
    "linkage",
    "load",
    "parallel_analysis",
    "predict",
    "read_table",
    "recommend",
    "reliability",
    "rotate",
    "run",
    "segment",
    "silhouette_samples",
    "silhouette_score",
]
