"""A file that its user knows by a name other than the one it is kept under."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Upload:
    """An uploaded file, which may be given wherever the path of a table or model may."""

    name: str  # only ever shown, never opened
    path: Path

    def __str__(self) -> str:
        return self.name


def path_of(file: Path | Upload) -> Path:
    return file.path if isinstance(file, Upload) else file
