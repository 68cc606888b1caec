"""Private folders that go when their process does, such as the one in which results are first written."""

import os
import platform
import re
import shutil
import tempfile
import time
import zlib
from contextlib import suppress
from pathlib import Path

_UNFINISHED = ".loadstone-unfinished-"
_ABANDONED_AFTER_SECONDS = 24 * 3600


def scratch_folder(parent: Path, prefix: str = _UNFINISHED) -> tempfile.TemporaryDirectory[str]:
    """A temporary folder whose name says which process owns it, so that a later run can clear up after a kill."""
    computer = f"{zlib.crc32(platform.node().encode()):08x}"
    for path in parent.glob(f"{prefix}*"):
        with suppress(OSError):
            if _is_abandoned(path, prefix, computer):
                shutil.rmtree(path)
    full_prefix = f"{prefix}{computer}-{os.getpid()}-"
    return tempfile.TemporaryDirectory(prefix=full_prefix, dir=parent, ignore_cleanup_errors=True)


def _is_abandoned(path: Path, prefix: str, computer: str) -> bool:
    import psutil

    owner = re.fullmatch(r"([0-9a-f]{8})-(\d{1,9})-\w+", path.name.removeprefix(prefix))
    if owner is None:
        return False
    if owner[1] == computer:
        return not psutil.pid_exists(int(owner[2]))
    return time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS  # on a shared drive, age is all we know
