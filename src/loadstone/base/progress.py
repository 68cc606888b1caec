"""Progress and cancellation, for whichever interface is watching the current run."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Cancelled(BaseException):
    """The watcher asked for the run to stop. Like Ctrl-C, it passes through `except Exception`."""


class Watcher:
    """Receives the progress of a run. This base ignores it, and interfaces override what they show."""

    cancelled = False

    def step(self, text: str) -> None:
        """A new stage of the work begins."""

    def compiling(self) -> None:
        """A kernel is being compiled, which happens once per install. May be called from any thread."""


_SILENT = Watcher()
_watcher: ContextVar[Watcher] = ContextVar("watcher", default=_SILENT)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def current_watcher() -> Watcher:
    return _watcher.get()


def stop_if_cancelled() -> None:
    if _watcher.get().cancelled:
        raise Cancelled


def step(text: str) -> None:
    stop_if_cancelled()
    _watcher.get().step(text)
