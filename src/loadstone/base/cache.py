"""Where compiled kernels and the chart script are kept between runs. Nothing there holds user data."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("LOADSTONE_CACHE_DIR") or platformdirs.user_cache_dir("loadstone"))
