"""A run: its progress, its result, and changes to it."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from loadstone.api.commands import APPLY_COMMAND, COMMANDS, STUDY_COMMANDS
from loadstone.api.interactive import InteractiveResult
from loadstone.api.reproduce import as_command, as_python
from loadstone.app.forms import make_form, read_form
from loadstone.app.pages.downloads import TITLES, result_of
from loadstone.app.pages.question import TABLE_OPTIONS, question_page, start_study
from loadstone.app.pages.scoring import scoring_page
from loadstone.app.runs import Run
from loadstone.app.store import Store, get_or_404
from loadstone.app.web import PageRequest, page, redirect
from loadstone.base.options import Declaration

_WAIT_SECONDS = 0.7  # a run that ends sooner is shown with no page of progress


def _tabs(result: InteractiveResult) -> dict[str, str]:
    offered = {"tree": "dendrogram" in result.findings.charts, "names": bool(result.cards)}
    titles = {"report": "Report", "rows": "Explore rows", "tree": "Cut the tree", "names": "Names and actions"}
    return {tab: title for tab, title in titles.items() if offered.get(tab, True)} | {"code": "Reproduce"}


def _tuned(run: Run) -> list[Declaration]:
    command = COMMANDS[run.command]
    return [option for name in command.tuned for option in command.options if option.name == name]


def _current_counts(run: Run, result: InteractiveResult) -> dict[str, int]:
    """What each whole-number option came to, for the buttons that step it."""
    summary, options = result.findings.summary, result.request.options
    counts = {o.name: summary.get(o.name, getattr(options, o.name)) for o in _tuned(run) if int in o.alternatives}
    return {
        name: n if isinstance(n, int) else len(result.cards)
        for name, n in counts.items()
        if isinstance(n, int) or result.cards
    }


def _result_page(store: Store, run: Run, tab: str, failed: Run | None) -> Response:
    """One tab of a result. `failed` is a change to this run that gave no result."""
    result, tried = result_of(run), failed or run
    error = failed.error if failed else None
    tabs = _tabs(result)
    tab = tab if tab in tabs else "report"
    details: dict[str, Any] = {}
    if tab == "rows":
        details["explorer"] = result.explorer
    elif tab == "code":
        details |= {"command_line": as_command(result.request), "python": as_python(result.request)}
    return page(
        f"result_{tab}",
        workspace=run.workspace,
        run=run,
        result=result,
        tabs=tabs,
        tab=tab,
        base=f"/run/{run.id}",
        form=make_form(_tuned(run), tried.options, run.workspace.preview().names if _tuned(run) else (), store, error),
        counts=_current_counts(run, result),
        files={name: title for name, title in TITLES.items() if name in result.files},
        failed=failed,
        left_over=run.label_book.left_over(run.labels),
        is_outdated=bool(_tuned(run)) and run.corrections != run.workspace.options,
        **details,
    )


def show(request: PageRequest) -> Response:
    store, tab = request.store, request.path["tab"]
    run = store.run(request.path["run"])
    if not run.ended.wait(_WAIT_SECONDS):
        return page("running", workspace=run.workspace, run=run, tab=tab, command=COMMANDS[run.command])
    if run.result:
        return _result_page(store, run, tab, None)
    if run.previous:
        return _result_page(store, store.run(run.previous.id), tab, run)
    if run.command == APPLY_COMMAND.name:
        return scoring_page(store, run.model, run.workspace.workbench.source, run.options, run.error)
    return question_page(store, run.workspace, STUDY_COMMANDS[run.command], run.options, run)


def progress(request: PageRequest) -> Response:
    run = request.store.run(request.path["run"])
    return Response(headers={"HX-Refresh": "true"}) if run.ended.wait(0.2) else page("steps", run=run)


def _next_tab(request: PageRequest, run: Run) -> Response:
    tab = request.params.get("tab", "")
    return redirect(f"/run/{run.id}/{tab if tab.isascii() and tab.isalpha() else 'report'}")


def cancel(request: PageRequest) -> Response:
    run = request.store.run(request.path["run"])
    run.cancel()
    return _next_tab(request, run)


def adjust(request: PageRequest) -> Response:
    previous = request.store.run(request.path["run"])
    if not (tuned := _tuned(previous)):
        raise HTTPException(404)
    changes = read_form(tuned, request.params, previous.workspace.preview().names, request.store)
    changes |= {option.replaces: None for option in tuned if option.replaces and changes[option.name]}
    chosen = {name: value for name, value in previous.options.items() if name not in TABLE_OPTIONS}
    return _next_tab(
        request, start_study(request.store, previous.workspace, previous.command, chosen | changes, previous)
    )


def _typed(request: PageRequest, part: str, cards: int) -> dict[int, list[str]]:
    """By position, the tidied lines of each name or note that was sent."""
    sent = {i: request.params[field] for i in range(cards) if (field := f"{part}-{i + 1}") in request.params}
    return {i: [" ".join(line.split()) for line in text.strip().splitlines()] for i, text in sent.items()}


def rename(request: PageRequest) -> Response:
    """Save the fields that were sent. The result takes them on when it is next asked for."""
    run = get_or_404(request.store.runs, request.path["run"])
    if not run.cards:
        raise HTTPException(404)
    names = {i: " ".join(lines) for i, lines in _typed(request, "name", len(run.cards)).items()}
    notes = {i: "\n".join(lines) for i, lines in _typed(request, "note", len(run.cards)).items()}
    refused = run.label_book.edit(run.cards, run.signatures, names, notes)
    return JSONResponse({"errors": {f"name-{i + 1}": why for i, why in refused.items()}})
