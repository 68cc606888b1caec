"""Choosing a question and its options."""

from typing import Any

from starlette.responses import Response

from loadstone.api.commands import INSPECT_COMMAND, STUDY_COMMANDS, Command
from loadstone.app.forms import make_form, read_form
from loadstone.app.runs import Run
from loadstone.app.store import Store, Workspace, get_or_404
from loadstone.app.web import PageRequest, page, redirect
from loadstone.base.errors import LoadstoneError
from loadstone.base.options import Declaration

TABLE_OPTIONS = {option.name for option in INSPECT_COMMAND.options} - {"columns"}


def _study_options(command: Command) -> list[Declaration]:
    return [option for option in command.options if option.name not in TABLE_OPTIONS]


def question_page(
    store: Store, workspace: Workspace, command: Command, values: dict[str, Any], failed: Run | None
) -> Response:
    preview = workspace.preview()
    order = dict.fromkeys([*preview.suggestions, *STUDY_COMMANDS])
    return page(
        "question",
        workspace=workspace,
        preview=preview,
        command=command,
        commands=[STUDY_COMMANDS[name] for name in order],
        form=make_form(
            _study_options(command), values, preview.choices(values), store, failed.error if failed else None
        ),
        failed=failed,
        asked=list(dict.fromkeys([*preview.suggested_options(command.name), *command.asked])),
    )


def show(request: PageRequest) -> Response:
    workspace = request.store.workspace(request.path["table"])
    preview = workspace.preview()
    if "study" not in request.path:
        usual = (
            *(run.command for run in workspace.runs[-1:]),
            workspace.example_of,
            *preview.suggestions,
            *STUDY_COMMANDS,
        )
        return redirect(f"/table/{workspace.id}/ask/{next(name for name in usual if name in STUDY_COMMANDS)}")
    command = get_or_404(STUDY_COMMANDS, request.path["study"])
    suggested = preview.suggested_options(command.name)
    earlier = request.store.runs.get(request.params.get("from", ""))
    values = earlier.options if earlier else suggested | workspace.form_values.get(command.name, {})
    return question_page(request.store, workspace, command, values, None)


def run(request: PageRequest) -> Response:
    workspace, command = (
        request.store.workspace(request.path["table"]),
        get_or_404(STUDY_COMMANDS, request.path["study"]),
    )
    try:
        columns = workspace.preview().names
    except LoadstoneError:
        return redirect(f"/table/{workspace.id}")
    values = read_form(_study_options(command), request.params, columns, request.store)
    return redirect(f"/run/{start_study(request.store, workspace, command.name, values).id}/report")


def start_study(
    store: Store, workspace: Workspace, study: str, chosen: dict[str, Any], previous: Run | None = None
) -> Run:
    workspace.form_values[study] = chosen
    options = workspace.preview().study_options(workspace.options, chosen)
    return store.start(
        Run(workspace=workspace, command=study, options=options, corrections=workspace.options, previous=previous)
    )
