"""One question each: prepare, compute, check and word the findings."""

# Its name here gives a study a command, a Python function, a page in the app, and saved models.
STUDY_NAMES = ("segment", "components", "factors", "confirm", "index", "distances", "predict", "recommend")
