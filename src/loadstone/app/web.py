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

from loadstone.app.forms import in_form_words
from loadstone.app.store import Store
from loadstone.base.version import __version__
from loadstone.base.words import count

MOST_UPLOAD_BYTES, MOST_FORM_BYTES = 10**9, 2 * 10**6
UPLOAD_TOO_LARGE = (
    f"The file is larger than {MOST_UPLOAD_BYTES / 1e9:g} GB, which is the most that the app takes. "
    "Keep fewer rows or columns, or use the command line."
)

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(version=__version__, most_bytes=MOST_UPLOAD_BYTES, too_large=UPLOAD_TOO_LARGE)
_templates.filters.update(count=count, in_form_words=in_form_words)


@dataclass(frozen=True)
class PageRequest:
    store: Store
    path: dict[str, str]
    given: QueryParams  # the form of a POST, or else the query

    def whole(self, name: str, below: int) -> int | None:
        text = self.given.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 10 and int(text) < below else None


def page(template: str, status: int = 200, /, **context: Any) -> Response:
    return HTMLResponse(_templates.get_template(f"{template}.html").render(context), status)


def go_to(address: str) -> Response:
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
