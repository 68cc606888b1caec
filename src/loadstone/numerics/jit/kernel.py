"""The one decorator for compiled code.

Numba's cache notices a change only in a kernel's own file. Ours is kept under a digest of the kernel's
folder and of this one, so a kernel may call any kernel in those two, and no other.
"""

import functools
import hashlib
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event

from loadstone.base.cache import cache_folder
from loadstone.base.progress import current_watcher

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, while NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
}
_config_lock = threading.Lock()


@functools.cache
def _cache_name(folder: Path) -> str:
    digest = hashlib.sha256(f"bounds checked: {numba.config.BOUNDSCHECK}".encode())
    for source in sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")}):
        digest.update(source.read_bytes())
    return f"{folder.name}-{digest.hexdigest()[:16]}"


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, cached where possible. The caller owns threads and memory."""
    with _config_lock:
        configured = numba.config.CACHE_DIR
        name = _cache_name(Path(function.__code__.co_filename).parent)
        numba.config.CACHE_DIR = str(Path(configured or cache_folder() / "kernels") / name)
        try:
            return numba.njit(cache=True, **_OPTIONS)(function)
        except RuntimeError:  # there is nowhere to write
            return numba.njit(**_OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = configured


def inlined(function: Function) -> Function:
    """A piece of a kernel. It is compiled into its callers, and Python cannot call it."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        current_watcher().compiling()

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())
