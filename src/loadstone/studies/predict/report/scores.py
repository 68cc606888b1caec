"""The names and formats of scores and baselines."""

from loadstone.base.formatting import fixed
from loadstone.studies.predict.task import PredictionTask

SCORE_NAMES = {
    "auc": "AUC",
    "balanced_accuracy": "balanced accuracy",
    "accuracy": "accuracy",
    "f1": "F1",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}


def show_score(task: PredictionTask, score: float, name: str | None = None) -> str:
    """A score as text, by default the task's own. Errors are in the target's units."""
    return task.target.variable.show(score) if (name or task.score_name) in ("rmse", "mae") else fixed(score, 3)


def constant_prediction(task: PredictionTask) -> str:
    """What the constant baseline always predicts."""
    if not task.target.classes:
        return "the mean"
    return "the class of interest" if task.is_binary_f1 else "the commonest class"


def method_titles(task: PredictionTask) -> dict[str, str]:
    """By the keys of an evaluation."""
    return {
        "constant": f"Always {constant_prediction(task)}",
        "linear": "Logistic regression" if task.target.classes else "Linear regression",
        "boosted": "Boosted trees",
        "blend": "A blend of regression and trees",
        "neighbours": "Nearest neighbours",
    }
