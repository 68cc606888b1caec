"""Each chart as an SVG or PNG file, named after its key."""

import re
from pathlib import Path

from loadstone.api.formats.content import ExportContent
from loadstone.base.progress import stop_if_cancelled


def write(content: ExportContent, path: Path) -> None:
    for key, picture in content.pictures.items():
        stop_if_cancelled()
        picture.save(path.with_stem(re.sub(r"[^\w-]", "_", key)))
