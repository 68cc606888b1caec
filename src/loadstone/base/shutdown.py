"""Ending the process without waiting for kernels, which cannot be interrupted."""

import atexit
import os
import threading
from collections.abc import Callable
from typing import NoReturn

_CLEANUP_SECONDS = 10
_cleanups: list[Callable[[], None]] = []


def on_exit(cleanup: Callable[[], None]) -> None:
    """Call a function when the process ends, whether normally or by `exit_immediately`."""
    _cleanups.append(cleanup)
    atexit.register(cleanup)


def exit_immediately(status: int) -> NoReturn:
    """Run the cleanups, each for a limited time, and end the process at once."""
    for cleanup in _cleanups:
        thread = threading.Thread(target=cleanup, daemon=True)
        thread.start()
        thread.join(_CLEANUP_SECONDS)
    os._exit(status)
