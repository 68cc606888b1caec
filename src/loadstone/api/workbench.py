"""One file, studied again and again. Work that a change of options does not affect is not repeated."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from loadstone.api.engine import read_in_memory
from loadstone.api.examples import example_of
from loadstone.api.execute import execute
from loadstone.api.interactive import InteractiveResult
from loadstone.api.preview import Preview
from loadstone.api.request import make_request
from loadstone.base.memo import Memo, remembered_in
from loadstone.base.mentions import Spelling, as_keyword
from loadstone.base.upload import Upload
from loadstone.studies.spec import InspectOptions


class Workbench:
    """A file that never changes, and the stages of work that are kept for it. Several threads may use it at once."""

    def __init__(self, source: Upload) -> None:
        self.source = source
        self._memo: Memo = {}

    def preview(self, given: Mapping[str, object]) -> Preview:
        options = InspectOptions.parse(given)
        with remembered_in(self._memo):
            return Preview.of(read_in_memory(self.source, options), options)

    def run(
        self, command: str, options: dict[str, Any], model: Upload | None = None, *, spelling: Spelling = as_keyword
    ) -> InteractiveResult:
        with remembered_in(self._memo):
            return InteractiveResult(execute(make_request(command, self.source, options, model=model)), spelling)

    def forget(self) -> None:
        """Free the memory. The next run starts from the file."""
        self._memo = {}


def save_example(study: str, path: Path) -> tuple[Upload, dict[str, Any]]:
    """A study's simulated table as a file, and the options that it needs."""
    example = example_of(study)
    example.frame.write_csv(path)
    return Upload(example.file_name, path), example.options
