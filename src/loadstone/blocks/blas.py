"""Keeps BLAS to one thread while our own pool is busy, so that threads do not multiply."""

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any

import numpy  # noqa: F401  # its BLAS must be loaded before the search
from threadpoolctl import ThreadpoolController

# The limit is process-wide, so the first thread in sets it and the last one out lifts it.
_lock = threading.Lock()
_usual_threads: list[int] = []
_holders = 0


@functools.cache
def _libraries() -> list[Any]:
    """Found once, since the search takes milliseconds."""
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(counts: list[int]) -> None:
    # Not `limit`, which can be undone only by the thread that called it.
    for library, count in zip(_libraries(), counts, strict=True):
        library.set_num_threads(count)


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """May be nested, and entered by several threads at once."""
    global _holders
    with _lock:
        if not _holders:
            _usual_threads[:] = [library.num_threads for library in _libraries()]
            _set_threads([1] * len(_usual_threads))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _set_threads(_usual_threads)
