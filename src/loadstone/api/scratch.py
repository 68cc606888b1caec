"""The hidden folder in which results are written before they are moved into place."""

import os
import platform
import re
import shutil
import tempfile
import time
import zlib
from contextlib import suppress
from pathlib import Path

_PREFIX = ".loadstone-unfinished-"
_ABANDONED_AFTER_SECONDS = 24 * 3600


def scratch_folder(parent: Path) -> tempfile.TemporaryDirectory[str]:
    """Its name says which process owns it, so that a later run can clear up after a kill."""
    computer = f"{zlib.crc32(platform.node().encode()):08x}"
    for path in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if _is_abandoned(path, computer):
                shutil.rmtree(path)
    prefix = f"{_PREFIX}{computer}-{os.getpid()}-"
    return tempfile.TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True)


def _is_abandoned(path: Path, computer: str) -> bool:
    import psutil

    owner = re.fullmatch(r"([0-9a-f]{8})-(\d{1,9})-\w+", path.name.removeprefix(_PREFIX))
    if owner is None:
        return False
    if owner[1] == computer:
        return not psutil.pid_exists(int(owner[2]))
    return time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS  # on a shared drive, age is all we know
