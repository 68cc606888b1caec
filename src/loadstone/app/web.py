"""What every handler needs: pages from templates, and a request that is read before its thread starts."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from loadstone.app.spelling import as_label
from loadstone.app.store import Store
from loadstone.base.mentions import spell
from loadstone.base.version import __version__
from loadstone.base.words import count

MOST_UPLOAD_BYTES, MOST_FORM_BYTES = 10**9, 2 * 10**6
UPLOAD_TOO_LARGE = (
    f"The file is larger than {MOST_UPLOAD_BYTES / 1e9:g} GB, which is the most that the app takes. "
    "Keep fewer rows or columns, or use the command line."
)


def _with_labels(value: object) -> object:
    """Spell the options in any text that a template prints, so that no page can show a placeholder."""
    return spell(value, as_label) if type(value) is str else value


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    finalize=_with_labels,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(version=__version__, most_bytes=MOST_UPLOAD_BYTES, too_large=UPLOAD_TOO_LARGE)
_templates.filters.update(count=count)


@dataclass(frozen=True)
class PageRequest:
    """An HTTP request that has been read whole, as handlers get it."""

    store: Store
    path: dict[str, str]
    params: QueryParams  # the form of a POST, or else the query

    def integer(self, name: str, below: int) -> int | None:
        """A parameter as a whole number under a limit, or None if it is anything else."""
        text = self.params.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 10 and int(text) < below else None


def page(template: str, status: int = 200, /, **context: Any) -> Response:
    return HTMLResponse(_templates.get_template(f"{template}.html").render(context), status)


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


async def body_within(request: Request, most: int, refusal: str) -> AsyncIterator[bytes]:
    if int(request.headers.get("content-length", 0)) > most:
        raise HTTPException(413, refusal)
    async for chunk in request.stream():
        if (most := most - len(chunk)) < 0:
            raise HTTPException(413, refusal)
        yield chunk


def threaded(handler: Callable[[PageRequest], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        given = request.query_params
        if request.method == "POST":
            chunks = body_within(request, MOST_FORM_BYTES, "The form holds too much text. Shorten it.")
            given = QueryParams(b"".join([chunk async for chunk in chunks]))
        return await run_in_threadpool(handler, PageRequest(request.app.state.store, request.path_params, given))

    return endpoint
