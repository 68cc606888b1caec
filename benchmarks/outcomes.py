"""`predict` with no options beside scikit-learn: `python -m benchmarks.outcomes CORPUS`.

CORPUS has a folder `outcomes` of CSV files, in which `outcome` is the target and `test` marks the rows to score. The
score is AUC for two classes, and R² for numbers.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import loadstone as ls


def peer(model, X, y, new):
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    fitted = make_pipeline(columns, model).fit(X, y)
    return fitted.predict_proba(new)[:, 1] if hasattr(model, "predict_proba") else fitted.predict(new)


def scores(frame):
    """The method that we deliver, and the scores of it, a linear model and histogram boosting."""
    train, test = (frame[frame.test == side].drop(columns="test") for side in (0, 1))
    X, y, new = train.drop(columns="outcome"), train.outcome, test.drop(columns="outcome")
    result = ls.predict(train, target="outcome")
    rows = result.model.apply(new).rows
    if y.nunique() == 2:
        ours, truth, score = rows[f"p_{y.max()}"], test.outcome == y.max(), roc_auc_score
        models = LogisticRegression(max_iter=1000), HistGradientBoostingClassifier(random_state=0)
    else:
        ours, truth, score = rows["prediction"], test.outcome, r2_score
        models = RidgeCV(np.logspace(-2, 3, 11)), HistGradientBoostingRegressor(random_state=0)
    return result.summary["method"], [
        score(truth, own) for own in (ours, *(peer(model, X, y, new) for model in models))
    ]


def main(corpus):
    print(
        "| Table | Method | Ours | Logistic or ridge | Histogram boosting | Lead over the better |\n"
        + "| --- " * 6
        + "|"
    )
    table = []
    for path in sorted((corpus / "outcomes").glob("*.csv*")):
        method, (ours, *theirs) = scores(pd.read_csv(path))
        table.append([ours, *theirs, ours - max(theirs)])
        print(
            f"| {path.name.partition('.')[0]} | {method} | {' | '.join(f'{own:.3f}' for own in table[-1])} |",
            flush=True,
        )
    print(f"| Mean | | {' | '.join(f'{own:.3f}' for own in np.mean(table, axis=0))} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
