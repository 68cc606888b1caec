"""The plot of two columns and the rows that are picked in it, for a table or for a result."""

import shutil

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, JSONResponse, Response

from loadstone.api.explorer import Explorer, PlotState, Range
from loadstone.app.pages.downloads import result_of
from loadstone.app.web import PageRequest, page


def _range(request: PageRequest, axis: str) -> Range:
    return request.params.get(f"{axis}_from", ""), request.params.get(f"{axis}_to", "")


def _explorer_and_state(request: PageRequest) -> tuple[Explorer, PlotState]:
    store, path = request.store, request.path
    owner = result_of(store.run(path["run"])) if "run" in path else store.workspace(path["table"]).preview()
    explorer = owner.explorer
    x, y, colour, sort = (request.integer(name, len(explorer.names)) for name in ("x", "y", "colour", "sort"))
    return explorer, PlotState(
        x=x or 0,
        y=y or 0,
        colour=colour,
        x_range=_range(request, "x"),
        y_range=_range(request, "y"),
        sort=sort,
        descending=bool(request.params.get("descending")),
        page=request.integer("page", 10**9) or 0,
    )


def plot(request: PageRequest) -> Response:
    explorer, state = _explorer_and_state(request)
    spec, caption = explorer.plot(state)
    return JSONResponse({"spec": spec, "caption": caption})


def rows(request: PageRequest) -> Response:
    explorer, state = _explorer_and_state(request)
    return page("rows", rows=explorer.rows(state), state=state)


def selection(request: PageRequest) -> Response:
    explorer, state = _explorer_and_state(request)
    folder = request.store.new_folder()
    path = explorer.write_selection(state, folder)
    return FileResponse(path, filename=path.name, background=BackgroundTask(shutil.rmtree, folder, ignore_errors=True))
