"""All that the app remembers. Every file lies in one private folder, under a name of our own."""

import secrets
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from starlette.exceptions import HTTPException

from loadstone.api.preview import Preview
from loadstone.api.workbench import Workbench
from loadstone.app.naming import Label
from loadstone.app.runs import Run, Runner
from loadstone.base.upload import Upload

T = TypeVar("T")

TABLES_IN_MEMORY = 3  # an earlier one is read again if it is asked for


@dataclass(eq=False)
class Workspace:
    """One table, and what its user has made of it."""

    id: str
    bench: Workbench
    example_of: str | None = None  # a study
    starts: dict[str, dict[str, Any]] = field(default_factory=dict)  # by study, the options that its form opens with
    options: dict[str, Any] = field(default_factory=dict)  # how it is read, and the columns' roles
    labels: dict[Hashable, Label] = field(default_factory=dict)
    latest: Run | None = None
    is_scored: bool = False  # it was brought only for a saved model

    @property
    def name(self) -> str:
        return self.bench.source.name

    def preview(self) -> Preview:
        return self.bench.preview(self.options)


def found(things: Mapping[str, T], key: str) -> T:
    if key not in things:
        raise HTTPException(404)
    return things[key]


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder, self.runner = folder, Runner()
        self.uploads: dict[str, Upload] = {}
        self.desks: OrderedDict[str, Workspace] = OrderedDict()  # the last used comes last
        self.runs: dict[str, Run] = {}

    def new_path(self) -> Path:
        return self._folder / secrets.token_hex(8)

    def new_folder(self) -> Path:
        (folder := self.new_path()).mkdir()
        return folder

    def add_upload(self, upload: Upload) -> str:
        return next((key for key, known in list(self.uploads.items()) if known == upload), None) or self._added(upload)

    def _added(self, upload: Upload) -> str:
        self.uploads[key := secrets.token_hex(8)] = upload
        return key

    def add_desk(self, upload: Upload, example_of: str | None = None) -> Workspace:
        desk = Workspace(secrets.token_hex(8), Workbench(upload), example_of)
        self.desks[desk.id] = desk
        return self.desk(desk.id)

    def desk(self, key: str) -> Workspace:
        desk = found(self.desks, key)
        self.desks.move_to_end(key)
        for idle in list(self.desks.values())[:-TABLES_IN_MEMORY]:
            idle.bench.forget()
        return desk

    def start(self, run: Run) -> Run:
        self.runs[run.id] = run.desk.latest = run
        self.runner.start(run)
        return run

    def run(self, key: str) -> Run:
        run = found(self.runs, key)
        self.desk(run.desk.id)
        if run.ended.is_set() and not (run.shown or run.error or run.cancelled):
            self.runner.start(run)
        return run
