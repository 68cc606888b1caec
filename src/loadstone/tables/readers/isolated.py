"""Runs a reader in a process of its own, because native parsers can crash or hang on a damaged file."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from loadstone.base.errors import DataError, OptionError
from loadstone.tables.raw import Document, Raw
from loadstone.tables.readers import limits


def read_in_subprocess(reader: Callable[[Document], Raw], document: Document, trouble: str, advice: str) -> Raw:
    """What `reader` gives. If it fails in any way but with a message of ours, the file has that `trouble`."""
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps((reader, replace(document, path=None))),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, sys.path)))},
            timeout=limits.seconds_to_read(len(document.content)),
        )
        outcome = pickle.loads(child.stdout) if child.returncode == 0 else "its reader stopped"
    except subprocess.TimeoutExpired:
        outcome = "its reader did not finish"
    if isinstance(outcome, Raw):
        return replace(outcome, origin=replace(outcome.origin, path=document.path))
    raise outcome if isinstance(outcome, Exception) else DataError(f"{document.name} {trouble} ({outcome}). {advice}")


def _limit_memory() -> None:
    """A size that a damaged file claims should fail to be allocated, not exhaust the machine."""
    if sys.platform == "linux":
        import resource

        import psutil

        most = psutil.Process().memory_info().data + max(2**31, psutil.virtual_memory().available)
        with suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    reader, document = pickle.load(sys.stdin.buffer)
    _limit_memory()
    try:
        outcome = reader(document)
    except (DataError, OptionError) as error:
        outcome = error
    except Exception as error:  # bad bytes surface as almost any kind of error
        outcome = str(error).partition("\n")[0][:200] or type(error).__name__
    pickle.dump(outcome, answers)


if __name__ == "__main__":
    _serve()
