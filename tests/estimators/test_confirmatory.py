import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import loadstone as ls

# Under three columns no factor model is identified, so these checks' tables cannot be fitted.
TOO_NARROW = [
    "estimators_overwrite_params",
    "estimators_fit_returns_self",
    "readonly_memmap_input",
    "fit2d_1feature",
    "fit_idempotent",
    "fit_check_is_fitted",
    "n_features_in",
    "sample_weights_pandas_series",
    "sample_weights_not_an_array",
    "sample_weights_shape",
    "sample_weights_not_overwritten",
]


BEYOND_A_FACTOR_MODEL = {f"check_{name}": "its table has under three columns" for name in TOO_NARROW} | {
    "check_sample_weight_equivalence_on_dense_data": "the likelihood of its noise has no maximum"
}


@pytest.mark.filterwarnings("ignore:Heywood")
@parametrize_with_checks(
    [ls.ConfirmatoryFactorAnalysis("f =~ x0 + x1 + x2")], expected_failed_checks=lambda _: BEYOND_A_FACTOR_MODEL
)
def test_scikit_learn_checks_of_a_confirmatory_model(estimator, check):
    check(estimator)
