"""A result's report and files."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, Response

from loadstone.api.interactive import InteractiveResult
from loadstone.app.runs import Run
from loadstone.app.store import Store, found
from loadstone.app.web import PageRequest

TITLES = {
    "report.html": "Report",
    "report.docx": "Word",
    "results.xlsx": "Excel",
    "rows.csv": "Rows",
    "rows.parquet": "Rows",
    "recommendations.csv": "Top items",
    "recommendations.parquet": "Top items",
    "denoised.csv": "Denoised",
    "denoised.parquet": "Denoised",
    "model.loadstone": "Model",
    "rows.sav": "SPSS",
    "structure.txt": "Structure",
    "findings.json": "Findings",
}
# The report has its own policy. This gives it no origin, so that it cannot reach the app.
_REPORT_POLICY = "sandbox allow-scripts allow-modals; frame-ancestors 'self'"


def result_of(run: Run) -> InteractiveResult:
    run.ended.wait()
    if run.shown:
        run.catch_up()
    if (shown := run.shown) is None:
        raise HTTPException(404)
    return shown


def written(store: Store, run: Run, name: str) -> tuple[Path, str]:
    """A file of the result, and the name to save it under."""
    shown = result_of(run)
    name = found({known: known for known in shown.files}, name)
    with run.writing:
        if name not in run.files:
            run.files[name] = (run.shown or shown).write(name, store.new_folder())
        return run.files[name], f"{shown.request.default_folder.name}-{name}"


def download(visit: PageRequest) -> Response:
    path, name = written(visit.store, visit.store.run(visit.path["run"]), visit.path["name"])
    return FileResponse(path, filename=name, media_type="application/octet-stream")


def report(visit: PageRequest) -> Response:
    html = result_of(visit.store.run(visit.path["run"])).report()
    return HTMLResponse(html, headers={"Content-Security-Policy": _REPORT_POLICY})
