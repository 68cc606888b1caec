"""Private folders that go when their process does, such as the one in which results are first written."""

import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_UNFINISHED = ".loadstone-unfinished-"
_ABANDONED_AFTER_SECONDS = 24 * 3600


@contextmanager
def scratch_folder(parent: Path, prefix: str = _UNFINISHED) -> Iterator[str]:
    """A temporary folder whose name says which process owns it, so that a later run can clear up after a kill."""
    computer = f"{zlib.crc32(platform.node().encode()):08x}"
    for path in parent.glob(f"{prefix}*"):
        with suppress(OSError):
            if _is_abandoned(path, prefix, computer):
                shutil.rmtree(path)
    folder = parent.absolute() / f"{prefix}{computer}-{os.getpid()}-{secrets.token_hex(4)}"
    # On Windows, files made in an owner-only folder stay so when they are moved out, which would lock colleagues out.
    folder.mkdir(0o777 if os.name == "nt" else 0o700)
    try:
        yield str(folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(path: Path, prefix: str, computer: str) -> bool:
    import psutil

    owner = re.fullmatch(r"([0-9a-f]{8})-(\d{1,9})-\w+", path.name.removeprefix(prefix))
    if owner is None:
        return False
    if owner[1] == computer:
        return not psutil.pid_exists(int(owner[2]))
    return time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS  # on a shared drive, age is all we know
