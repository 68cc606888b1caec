"""The preview of a table, and corrections to how it is read."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

from loadstone.api.commands import INSPECT_COMMAND
from loadstone.api.preview import ROLES
from loadstone.app.forms import make_form, read_form
from loadstone.app.store import Workspace
from loadstone.app.web import PageRequest, page, redirect
from loadstone.base.errors import LoadstoneError

PAGE_COLUMNS = 100
# Types and roles are set column by column, and each question chooses its own columns.
_READING = [o for o in INSPECT_COMMAND.options if o.metavar not in ("COLUMN", "COLUMNS")]


def _page(
    request: PageRequest, workspace: Workspace, values: dict[str, Any], error: LoadstoneError | None, at: int | None
) -> Response:
    """The page of columns. The error belongs to the column `at`, or else to the reading options."""
    try:
        preview = workspace.preview()
    except LoadstoneError as unreadable:
        return page(
            "unreadable", workspace=workspace, form=make_form(_READING, values, (), request.store, error or unreadable)
        )
    first = request.integer("first", len(preview.names)) or 0
    positions = range(first, min(first + PAGE_COLUMNS, len(preview.names)))
    return page(
        "columns",
        workspace=workspace,
        preview=preview,
        columns={position: preview.column(position) for position in positions},
        first=first,
        per_page=PAGE_COLUMNS,
        roles=ROLES,
        errors={} if at is None or error is None else {at: error.message},
        form=make_form(_READING, values, (), request.store, error if at is None else None),
        explorer=preview.explorer,
        base=f"/table/{workspace.id}",
    )


def show(request: PageRequest) -> Response:
    workspace = request.store.workspace(request.path["table"])
    return _page(request, workspace, workspace.options, None, None)


def reread(request: PageRequest) -> Response:
    workspace = request.store.workspace(request.path["table"])
    reading = read_form(_READING, request.params, (), request.store)
    try:
        workspace.reread(reading)
    except LoadstoneError as error:
        return _page(request, workspace, reading, error, None)
    return redirect(f"/table/{workspace.id}")


def correct(request: PageRequest) -> Response:
    workspace = request.store.workspace(request.path["table"])
    preview, role = workspace.preview(), request.params.get("role")
    position = request.integer("column", len(preview.names))
    if position is None or role not in (None, *ROLES):
        raise HTTPException(404)
    try:
        options = workspace.options | preview.corrected(position, request.params.get("type"), role)
        workspace.workbench.preview(options).require_role(position, role)
    except LoadstoneError as error:
        return _page(request, workspace, workspace.options, error, position)
    workspace.options = options
    return _page(request, workspace, options, None, None)


def source(request: PageRequest) -> Response:
    upload = request.store.workspace(request.path["table"]).workbench.source
    return FileResponse(upload.path, filename=upload.name, media_type="application/octet-stream")
