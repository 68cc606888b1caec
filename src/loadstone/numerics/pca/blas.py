"""Keeps BLAS to one thread while our own pool is busy, so that threads do not multiply."""

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any

from threadpoolctl import ThreadpoolController

# The limit is process-wide, so the first thread in sets it and the last one out lifts it.
_lock = threading.Lock()
_limit = contextlib.ExitStack()
_holders = 0


@functools.cache
def _libraries() -> Any:
    """Found once, since the search takes milliseconds. NumPy's BLAS is always among them."""
    import numpy  # noqa: F401

    return ThreadpoolController().select(user_api="blas")


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """May be nested, and entered by several threads at once."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_libraries().limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
