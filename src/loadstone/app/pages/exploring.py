"""The plot of two columns and the rows that are picked in it, for a table or for a result."""

import shutil

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, JSONResponse, Response

from loadstone.api.explorer import Explorer, PlotState, Range
from loadstone.app.pages.downloads import result_of
from loadstone.app.web import PageRequest, page


def _range(visit: PageRequest, axis: str) -> Range:
    return visit.given.get(f"{axis}_from", ""), visit.given.get(f"{axis}_to", "")


def _explored(visit: PageRequest) -> tuple[Explorer, PlotState]:
    store, path = visit.store, visit.path
    explorer = (result_of(store.run(path["run"])) if "run" in path else store.desk(path["table"]).preview()).explorer
    x, y, colour, sort = (visit.whole(name, len(explorer.names)) for name in ("x", "y", "colour", "sort"))
    ranges, descending = (_range(visit, "x"), _range(visit, "y")), bool(visit.given.get("descending"))
    return explorer, PlotState(x or 0, y or 0, colour, *ranges, sort, descending, visit.whole("page", 10**9) or 0)


def plot(visit: PageRequest) -> Response:
    explorer, view = _explored(visit)
    spec, caption = explorer.plot(view)
    return JSONResponse({"spec": spec, "caption": caption})


def rows(visit: PageRequest) -> Response:
    explorer, view = _explored(visit)
    return page("rows", rows=explorer.rows(view), view=view)


def selection(visit: PageRequest) -> Response:
    explorer, view = _explored(visit)
    folder = visit.store.new_folder()
    path = explorer.write_selection(view, folder)
    return FileResponse(path, filename=path.name, background=BackgroundTask(shutil.rmtree, folder, ignore_errors=True))
