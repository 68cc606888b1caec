"""A result's report and files."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, Response

from loadstone.api.commands import EXTRA_TITLES
from loadstone.api.formats import FORMATS, single_files
from loadstone.api.interactive import InteractiveResult
from loadstone.app.runs import Run
from loadstone.app.store import Store
from loadstone.app.web import PageRequest

TITLES = {
    "report.html": "Report",
    **{name: entry.title for name, entry in single_files(FORMATS).items()},
    "rows.csv": "Rows",
    "rows.parquet": "Rows",
    **EXTRA_TITLES,
    "model.loadstone": "Model",
    "findings.json": "Findings",
}
# The report has its own policy. This gives it no origin, so that it cannot reach the app.
_REPORT_POLICY = "sandbox allow-scripts allow-modals; frame-ancestors 'self'"


def result_of(run: Run) -> InteractiveResult:
    run.ended.wait()
    if run.result:
        run.sync_labels()
    if (result := run.result) is None:
        raise HTTPException(404)
    return result


def result_file(store: Store, run: Run, name: str) -> tuple[Path, str]:
    """A file of the result, and the name to save it under."""
    result = result_of(run)
    if name not in result.files:
        raise HTTPException(404)
    with run.writing:
        if name not in run.files:
            run.files[name] = (run.result or result).write(name, store.new_folder())
        return run.files[name], f"{result.request.default_folder.name}-{name}"


def download(request: PageRequest) -> Response:
    path, name = result_file(request.store, request.store.run(request.path["run"]), request.path["name"])
    return FileResponse(path, filename=name, media_type="application/octet-stream")


def report(request: PageRequest) -> Response:
    html = result_of(request.store.run(request.path["run"])).to_html()
    return HTMLResponse(html, headers={"Content-Security-Policy": _REPORT_POLICY})
