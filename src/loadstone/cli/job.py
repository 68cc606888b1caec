"""Runs one request in the terminal: progress, then the answer or one clear message."""

import io
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TYPE_CHECKING

from loadstone.api.folder import check_destination
from loadstone.api.formats import files_of, requested_formats
from loadstone.api.request import Request
from loadstone.base.errors import LoadstoneError
from loadstone.base.mentions import as_flag
from loadstone.base.progress import Watcher, watched_by
from loadstone.base.shutdown import leave_now
from loadstone.base.words import printable

if TYPE_CHECKING:
    from loadstone.api.result import Result

BAD_INPUT, INTERRUPTED = 2, 130


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


class _Narrator(Watcher):
    def __init__(self) -> None:
        self._first_compile = threading.Lock()

    def step(self, text: str) -> None:
        _say(f"{text}...")

    def compiling(self) -> None:
        if self._first_compile.acquire(blocking=False):
            _say("Compiling for this computer. It happens once after an install, and takes a few seconds...")


def _compute(request: Request, narrator: _Narrator) -> "Result":
    """On a second thread, since compiled code and the compiler are deaf to Ctrl-C."""
    future: Future[Result] = Future()

    def work() -> None:
        try:
            from loadstone.api.execute import execute
            from loadstone.api.warm_up import prepare_for_reports

            prepare_for_reports()
            with watched_by(narrator):
                future.set_result(execute(request))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    while not wait([future], timeout=0.1).done:  # Windows cannot interrupt an endless wait
        pass
    return future.result()


def run_job(make_request: Callable[[], Request], out: Path | None, overwrite: bool) -> None:
    narrator = _Narrator()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        request = make_request()
        folder = (out or request.default_folder).expanduser()
        check_destination(folder, overwrite, request.inputs, files_of(requested_formats(request)))
        result = _compute(request, narrator)
        with watched_by(narrator):
            result.save(folder, overwrite=overwrite)
    except LoadstoneError as error:
        _say(f"Error: {error.spelled(as_flag)}")
        raise SystemExit(BAD_INPUT) from None
    except KeyboardInterrupt:
        _say("Stopped. Nothing was written.")
        leave_now(INTERRUPTED)
    print(f"{result._as_text(as_flag)}\nReport: {printable(str(folder / 'report.html'))}")
