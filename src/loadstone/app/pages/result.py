"""A run: its progress, its result, and changes to it."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, Response

from loadstone.api.catalogue import APPLY_COMMAND, STUDY_COMMANDS
from loadstone.api.interactive import InteractiveResult
from loadstone.api.reproduce import as_command, as_python
from loadstone.app.forms import in_form_words, make_form, read_form
from loadstone.app.naming import Label
from loadstone.app.pages.downloads import TITLES, result_of
from loadstone.app.pages.question import OF_THE_TABLE, question_page, start_study
from loadstone.app.pages.scoring import scoring_page
from loadstone.app.runs import Run
from loadstone.app.store import Store
from loadstone.app.web import PageRequest, go_to, page
from loadstone.base.errors import LoadstoneError
from loadstone.base.options import Declaration

_PATIENCE = 0.7  # seconds. A run that ends sooner is shown with no page of progress


def _tabs(shown: InteractiveResult) -> dict[str, str]:
    offered = {"tree": "dendrogram" in shown.findings.charts, "names": bool(shown.cards)}
    titles = {"report": "Report", "rows": "Explore rows", "tree": "Cut the tree", "names": "Names and actions"}
    return {tab: title for tab, title in titles.items() if offered.get(tab, True)} | {"code": "Reproduce"}


def _tuned(run: Run) -> list[Declaration]:
    command = STUDY_COMMANDS.get(run.command, APPLY_COMMAND)
    return [option for name in command.tuned for option in command.options if option.name == name]


def _current_counts(run: Run, shown: InteractiveResult) -> dict[str, int]:
    """What each whole-number option came to, for the buttons that step it."""
    summary, options = shown.findings.summary, shown.request.options
    counts = {o.name: summary.get(o.name, getattr(options, o.name)) for o in _tuned(run) if int in o.alternatives}
    return {
        name: n if isinstance(n, int) else len(shown.cards)
        for name, n in counts.items()
        if isinstance(n, int) or shown.cards
    }


def _result_page(store: Store, run: Run, tab: str, failed: Run | None) -> Response:
    """`failed` is a change to this run that gave no result."""
    shown, tried = result_of(run), failed or run
    error = failed.error if failed else None
    tabs = _tabs(shown)
    tab = tab if tab in tabs else "report"
    details: dict[str, Any] = {}
    if tab == "rows":
        details["explorer"] = shown.explorer
    elif tab == "code":
        details |= {"command_line": as_command(shown.request), "python": as_python(shown.request)}
    return page(
        f"result_{tab}",
        desk=run.desk,
        run=run,
        shown=shown,
        tabs=tabs,
        tab=tab,
        base=f"/run/{run.id}",
        form=make_form(_tuned(run), tried.options, run.desk.preview().names if _tuned(run) else (), store, error),
        counts=_current_counts(run, shown),
        files={name: title for name, title in TITLES.items() if name in shown.files},
        failed=failed,
        is_outdated=bool(_tuned(run)) and run.corrections != run.desk.options,
        **details,
    )


def show(visit: PageRequest) -> Response:
    store, tab = visit.store, visit.path["tab"]
    run = store.run(visit.path["run"])
    if not run.ended.wait(_PATIENCE):
        return page("running", desk=run.desk, run=run, tab=tab, command=STUDY_COMMANDS.get(run.command, APPLY_COMMAND))
    if run.shown:
        return _result_page(store, run, tab, None)
    if run.before:
        return _result_page(store, store.run(run.before.id), tab, run)
    if run.command == APPLY_COMMAND.name:
        return scoring_page(store, run.model, run.desk.bench.source, run.options, run.error)
    return question_page(store, run.desk, STUDY_COMMANDS[run.command], run.options, run)


def progress(visit: PageRequest) -> Response:
    run = visit.store.run(visit.path["run"])
    return Response(headers={"HX-Refresh": "true"}) if run.ended.wait(0.2) else page("steps", run=run)


def _next_tab(visit: PageRequest, run: Run) -> Response:
    tab = visit.given.get("tab", "")
    return go_to(f"/run/{run.id}/{tab if tab.isascii() and tab.isalpha() else 'report'}")


def cancel(visit: PageRequest) -> Response:
    run = visit.store.run(visit.path["run"])
    run.cancel()
    return _next_tab(visit, run)


def adjust(visit: PageRequest) -> Response:
    before = visit.store.run(visit.path["run"])
    if not (tuned := _tuned(before)):
        raise HTTPException(404)
    changes = read_form(tuned, visit.given, before.desk.preview().names, visit.store)
    changes |= {option.replaces: None for option in tuned if option.replaces and changes[option.name]}
    own = {name: value for name, value in before.options.items() if name not in OF_THE_TABLE}
    return _next_tab(visit, start_study(visit.store, before.desk, before.command, own | changes, before))


def rename(visit: PageRequest) -> Response:
    run = visit.store.run(visit.path["run"])
    names, notes = ([" ".join(text.split()) for text in visit.given.getlist(part)] for part in ("name", "note"))
    if not len(names) == len(notes) == len(result_of(run).cards) > 0:
        raise HTTPException(404)
    try:
        run.relabel(list(map(Label, names, notes)))
    except LoadstoneError as error:
        return PlainTextResponse(in_form_words(error.message), 422)
    return PlainTextResponse("Saved")
