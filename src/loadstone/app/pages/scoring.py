"""Scoring a new file with a saved model."""

from dataclasses import replace
from typing import Any

from starlette.responses import Response

from loadstone.api.catalogue import APPLY_COMMAND
from loadstone.app.forms import Field, make_form, read_form, with_upload
from loadstone.app.pages.downloads import written
from loadstone.app.runs import Run
from loadstone.app.store import Store
from loadstone.app.web import PageRequest, go_to, page
from loadstone.base.errors import LoadstoneError, ModelError
from loadstone.base.upload import Upload

_MODEL = Field("model", "Model", "A model.loadstone file, downloaded here or written by the command line.", "file")
_FILE = Field("file", "New rows", "A file with the columns that the model was built on.", "file")


def scoring_page(
    store: Store, model: Upload | None, file: Upload | None, values: dict[str, Any], error: LoadstoneError | None
) -> Response:
    form = make_form(APPLY_COMMAND.options, values, (), store, error)
    files = [with_upload(_MODEL, model, store), with_upload(_FILE, file, store)]
    blamed = 0 if isinstance(error, ModelError) or not model else 1
    files[blamed] = replace(files[blamed], error=form.error)
    return page("scoring", files=files, form=replace(form, error=""))


def show(visit: PageRequest) -> Response:
    model = None
    if key := visit.given.get("run"):
        path, name = written(visit.store, visit.store.run(key), "model.loadstone")
        model = Upload(name, path)
    return scoring_page(visit.store, model, None, {}, None)


def run(visit: PageRequest) -> Response:
    store = visit.store
    model, file = (store.uploads.get(visit.given.get(name, "")) for name in ("model", "file"))
    values = read_form(APPLY_COMMAND.options, visit.given, (), store)
    if not (model and file):
        return scoring_page(store, model, file, values, LoadstoneError("Choose a file."))
    desk = store.add_desk(file)
    desk.is_scored = True
    return go_to(f"/run/{store.start(Run(desk, APPLY_COMMAND.name, values, model)).id}/report")
