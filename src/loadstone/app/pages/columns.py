"""The preview of a table, and corrections to how it is read."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

from loadstone.api.catalogue import INSPECT_COMMAND
from loadstone.api.preview import ROLES
from loadstone.app.forms import make_form, read_form
from loadstone.app.store import Workspace
from loadstone.app.web import PageRequest, go_to, page
from loadstone.base.errors import LoadstoneError

PAGE_COLUMNS = 100
# Types and roles are set column by column, and each question chooses its own columns.
_READING = [o for o in INSPECT_COMMAND.options if o.metavar not in ("COLUMN", "COLUMNS")]


def _page(
    visit: PageRequest, desk: Workspace, values: dict[str, Any], error: LoadstoneError | None, at: int | None
) -> Response:
    """The error belongs to the column `at`, or else to the reading options."""
    try:
        preview = desk.preview()
    except LoadstoneError as unreadable:
        return page("unreadable", desk=desk, form=make_form(_READING, values, (), visit.store, error or unreadable))
    first = visit.whole("first", len(preview.names)) or 0
    positions = range(first, min(first + PAGE_COLUMNS, len(preview.names)))
    return page(
        "columns",
        desk=desk,
        preview=preview,
        columns={position: preview.column(position) for position in positions},
        first=first,
        per_page=PAGE_COLUMNS,
        roles=ROLES,
        errors={} if at is None or error is None else {at: error.message},
        form=make_form(_READING, values, (), visit.store, error if at is None else None),
        explorer=preview.explorer,
        base=f"/table/{desk.id}",
    )


def show(visit: PageRequest) -> Response:
    desk = visit.store.desk(visit.path["table"])
    return _page(visit, desk, desk.options, None, None)


def reread(visit: PageRequest) -> Response:
    desk = visit.store.desk(visit.path["table"])
    reading = read_form(_READING, visit.given, (), visit.store)
    try:
        desk.options = desk.bench.preview(reading).keeping_roles(desk.options, reading)
        desk.preview()
    except LoadstoneError as error:
        return _page(visit, desk, reading, error, None)
    return go_to(f"/table/{desk.id}")


def correct(visit: PageRequest) -> Response:
    desk = visit.store.desk(visit.path["table"])
    preview, role = desk.preview(), visit.given.get("role")
    position = visit.whole("column", len(preview.names))
    if position is None or role not in (None, *ROLES):
        raise HTTPException(404)
    try:
        options = desk.options | preview.corrected(position, visit.given.get("type"), role)
        desk.bench.preview(options).require_role(position, role)
    except LoadstoneError as error:
        return _page(visit, desk, desk.options, error, position)
    desk.options = options
    return _page(visit, desk, options, None, None)


def source(visit: PageRequest) -> Response:
    upload = visit.store.desk(visit.path["table"]).bench.source
    return FileResponse(upload.path, filename=upload.name, media_type="application/octet-stream")
