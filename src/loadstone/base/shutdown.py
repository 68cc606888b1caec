"""Ending the process without waiting for kernels, which cannot be interrupted."""

import atexit
import os
import threading
from collections.abc import Callable
from typing import NoReturn

_PATIENCE = 10  # seconds
_duties: list[Callable[[], None]] = []


def on_exit(duty: Callable[[], None]) -> None:
    _duties.append(duty)
    atexit.register(duty)


def leave_now(status: int) -> NoReturn:
    for duty in _duties:
        thread = threading.Thread(target=duty, daemon=True)
        thread.start()
        thread.join(_PATIENCE)
    os._exit(status)
