"""All that the app remembers. Every file lies in one private folder, under a name of our own."""

import secrets
from collections import OrderedDict, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from starlette.exceptions import HTTPException

from loadstone.api.preview import Preview
from loadstone.api.workbench import Workbench
from loadstone.app.column_choices import carried_over
from loadstone.app.naming import LabelBook
from loadstone.app.runs import Run, Runner
from loadstone.base.upload import Upload

T = TypeVar("T")

TABLES_IN_MEMORY = 3  # an earlier one is read again if it is asked for


@dataclass(eq=False, kw_only=True)
class Workspace:
    """One table, and what its user has made of it."""

    id: str
    workbench: Workbench
    example_of: str | None = None  # a study
    form_values: dict[str, dict[str, Any]] = field(default_factory=dict)  # by study, what its form opens with
    options: dict[str, Any] = field(default_factory=dict)  # how it is read, and the columns' roles
    absent_choices: dict[str, list[str]] = field(default_factory=dict)  # for columns that this reading lacks
    label_books: dict[str, LabelBook] = field(default_factory=lambda: defaultdict(LabelBook))  # by study
    runs: list[Run] = field(default_factory=list)
    was_read: bool = False
    is_scored: bool = False  # it was brought only for a saved model

    @property
    def name(self) -> str:
        return self.workbench.source.name

    @property
    def latest(self) -> Run | None:
        """The last run that has a result, or is on its way to one."""
        return next((run for run in reversed(self.runs) if not run.has_failed), None)

    def preview(self) -> Preview:
        preview = self.workbench.preview(self.options)
        self.was_read = True
        return preview

    def reread(self, reading: dict[str, Any]) -> None:
        """Read the file in another way, with the same column choices. If that fails, nothing changes."""
        kept, absent = carried_over(self.workbench.preview(reading), self.options, self.absent_choices)
        self.workbench.preview(reading | kept)
        self.options, self.absent_choices = reading | kept, absent


def get_or_404(items: Mapping[str, T], key: str) -> T:
    if key not in items:
        raise HTTPException(404)
    return items[key]


class Store:
    """The uploads, workspaces and runs of one running app, each by a random key."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.runner = folder, Runner()
        self.uploads: dict[str, Upload] = {}
        self.workspaces: OrderedDict[str, Workspace] = OrderedDict()  # the last used comes last
        self.runs: dict[str, Run] = {}

    def new_path(self) -> Path:
        return self._folder / secrets.token_hex(8)

    def new_folder(self) -> Path:
        (folder := self.new_path()).mkdir()
        return folder

    def add_upload(self, upload: Upload) -> str:
        """The key of an upload, which is new unless the upload is known."""
        for key, known in list(self.uploads.items()):
            if known == upload:
                return key
        self.uploads[key := secrets.token_hex(8)] = upload
        return key

    def add_workspace(self, upload: Upload, example_of: str | None = None) -> Workspace:
        workspace = Workspace(id=secrets.token_hex(8), workbench=Workbench(upload), example_of=example_of)
        self.workspaces[workspace.id] = workspace
        return self.workspace(workspace.id)

    def workspace(self, key: str) -> Workspace:
        workspace = get_or_404(self.workspaces, key)
        self.workspaces.move_to_end(key)
        for idle in list(self.workspaces.values())[:-TABLES_IN_MEMORY]:
            idle.workbench.forget()
        return workspace

    def start(self, run: Run) -> Run:
        self.runs[run.id] = run
        run.workspace.runs.append(run)
        self.runner.start(run)
        return run

    def run(self, key: str) -> Run:
        run = get_or_404(self.runs, key)
        self.workspace(run.workspace.id)
        if run.ended.is_set() and not (run.result or run.has_failed):
            self.runner.start(run)
        return run
