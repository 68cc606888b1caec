"""Choosing a question and its options."""

from typing import Any

from starlette.responses import Response

from loadstone.api.catalogue import INSPECT_COMMAND, STUDY_COMMANDS, Command
from loadstone.app.forms import make_form, read_form
from loadstone.app.runs import Run
from loadstone.app.store import Store, Workspace, found
from loadstone.app.web import PageRequest, go_to, page
from loadstone.base.errors import LoadstoneError
from loadstone.base.options import Declaration

OF_THE_TABLE = {option.name for option in INSPECT_COMMAND.options} - {"columns"}


def _own(command: Command) -> list[Declaration]:
    return [option for option in command.options if option.name not in OF_THE_TABLE]


def question_page(
    store: Store, desk: Workspace, command: Command, values: dict[str, Any], failed: Run | None
) -> Response:
    preview = desk.preview()
    order = dict.fromkeys([*preview.suggestions, *STUDY_COMMANDS])
    return page(
        "question",
        desk=desk,
        preview=preview,
        command=command,
        commands=[STUDY_COMMANDS[name] for name in order],
        form=make_form(_own(command), values, preview.choices(values), store, failed.error if failed else None),
        failed=failed,
        asked=list(dict.fromkeys([*preview.suggested_options(command.name), *command.asked])),
    )


def show(visit: PageRequest) -> Response:
    desk = visit.store.desk(visit.path["table"])
    preview = desk.preview()
    if "study" not in visit.path:
        usual = (desk.latest and desk.latest.command, desk.example_of, *preview.suggestions, *STUDY_COMMANDS)
        return go_to(f"/table/{desk.id}/ask/{next(name for name in usual if name in STUDY_COMMANDS)}")
    command = found(STUDY_COMMANDS, visit.path["study"])
    suggested = preview.suggested_options(command.name)
    earlier = visit.store.runs.get(visit.given.get("from", ""))
    values = earlier.options if earlier else suggested | desk.starts.get(command.name, {})
    return question_page(visit.store, desk, command, values, None)


def run(visit: PageRequest) -> Response:
    desk, command = visit.store.desk(visit.path["table"]), found(STUDY_COMMANDS, visit.path["study"])
    try:
        columns = desk.preview().names
    except LoadstoneError:
        return go_to(f"/table/{desk.id}")
    values = read_form(_own(command), visit.given, columns, visit.store)
    return go_to(f"/run/{start_study(visit.store, desk, command.name, values).id}/report")


def start_study(store: Store, desk: Workspace, study: str, own: dict[str, Any], before: Run | None = None) -> Run:
    desk.starts[study] = own
    options = desk.preview().as_shown(desk.options, own)
    return store.start(Run(desk, study, options, corrections=desk.options, before=before))
