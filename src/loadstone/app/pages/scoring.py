"""Scoring a new file with a saved model."""

from dataclasses import replace
from typing import Any

from starlette.responses import Response

from loadstone.api.commands import APPLY_COMMAND
from loadstone.app.forms import Field, make_form, read_form, with_upload
from loadstone.app.pages.downloads import result_file
from loadstone.app.runs import Run
from loadstone.app.store import Store
from loadstone.app.web import PageRequest, page, redirect
from loadstone.base.errors import LoadstoneError, ModelError
from loadstone.base.upload import Upload

_MODEL = Field(
    name="model",
    title="Model",
    help="A model.loadstone file, downloaded here or written by the command line.",
    kind="file",
)
_FILE = Field(name="file", title="New rows", help="A file with the columns that the model was built on.", kind="file")


def scoring_page(
    store: Store, model: Upload | None, file: Upload | None, values: dict[str, Any], error: LoadstoneError | None
) -> Response:
    form = make_form(APPLY_COMMAND.options, values, (), store, error)
    files = [with_upload(_MODEL, model, store), with_upload(_FILE, file, store)]
    blamed = 0 if isinstance(error, ModelError) or not model else 1
    files[blamed] = replace(files[blamed], error=form.error)
    return page("scoring", files=files, form=replace(form, error=""))


def show(request: PageRequest) -> Response:
    model = None
    if key := request.params.get("run"):
        path, name = result_file(request.store, request.store.run(key), "model.loadstone")
        model = Upload(name, path)
    return scoring_page(request.store, model, None, {}, None)


def run(request: PageRequest) -> Response:
    store = request.store
    model, file = (store.uploads.get(request.params.get(name, "")) for name in ("model", "file"))
    values = read_form(APPLY_COMMAND.options, request.params, (), store)
    if not (model and file):
        return scoring_page(store, model, file, values, LoadstoneError("Choose a file."))
    workspace = store.add_workspace(file)
    workspace.is_scored = True
    started = store.start(Run(workspace=workspace, command=APPLY_COMMAND.name, options=values, model=model))
    return redirect(f"/run/{started.id}/report")
