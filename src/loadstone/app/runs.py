"""A run of a study on its own thread, which can be watched and cancelled."""

import secrets
import threading
import time
import traceback
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loadstone.api.commands import COMMANDS
from loadstone.api.interactive import Card, InteractiveResult
from loadstone.api.warm_up import warm_up
from loadstone.app.naming import CardLabel, LabelBook, Signature, as_options, signatures_of
from loadstone.app.spelling import label_spelling
from loadstone.base.errors import LoadstoneError
from loadstone.base.progress import Cancelled, Watcher, watched_by
from loadstone.base.upload import Upload

if TYPE_CHECKING:
    from loadstone.app.store import Workspace

RESULTS_KEPT = 8  # an earlier one is computed again if it is asked for


@dataclass(eq=False, kw_only=True)
class Run(Watcher):
    """One run in the app: what was asked, its progress, and its result or error."""

    workspace: "Workspace"
    command: str
    options: dict[str, Any]
    model: Upload | None = None
    corrections: dict[str, Any] = field(default_factory=dict)  # the workspace's options, when it began
    previous: "Run | None" = None  # the result that it adjusts
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    steps: list[str] = field(default_factory=list)
    began: float = 0.0
    is_compiling: bool = False
    ended: threading.Event = field(default_factory=threading.Event)
    result: InteractiveResult | None = None
    cards: list[Card] = field(default_factory=list)  # as the study itself named them
    signatures: list[Signature] = field(default_factory=list)  # of the cards
    labels: list[CardLabel] = field(default_factory=list)  # that `result` has
    error: LoadstoneError | None = None
    files: dict[str, Path] = field(default_factory=dict)
    writing: threading.Lock = field(default_factory=threading.Lock)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    @property
    def has_failed(self) -> bool:
        return bool(self.error or self.cancelled)

    @property
    def label_book(self) -> LabelBook:
        return self.workspace.label_books[self.command]

    def step(self, text: str) -> None:
        self.is_compiling = False
        if text not in self.steps:
            self.steps.append(text)

    def compiling(self) -> None:
        self.is_compiling = True

    def cancel(self) -> None:
        if not self.ended.is_set():
            self.cancelled = True
            self.ended.set()

    def _execute(self, options: dict[str, Any]) -> InteractiveResult:
        spelling = label_spelling(COMMANDS[self.command].options)
        return self.workspace.workbench.run(self.command, options, self.model, spelling=spelling)

    def compute(self) -> InteractiveResult:
        result = self._execute(self.options)
        self.signatures = self.signatures or signatures_of(result)
        self.cards, self.labels, self.files = result.cards, [CardLabel()] * len(result.cards), {}
        return result

    def sync_labels(self) -> None:
        """Take on the names that its segments or factors were given, in this run or any other."""
        with self.writing, suppress(LoadstoneError):  # the result then lists them as left over
            labels = self.label_book.labels_for(self.cards, self.signatures)
            if labels != self.labels:
                self.result = self._execute(self.options | as_options(labels, [card.title for card in self.cards]))
                self.labels, self.files = labels, {}


class Runner:
    """Starts each run on a thread, and keeps only the latest results in memory."""

    def __init__(self) -> None:
        self._kept: deque[Run] = deque()
        self._busy = 0
        self._changed = threading.Condition()

    def start(self, run: Run) -> None:
        run.began, run.steps = time.monotonic(), []
        run.ended.clear()
        threading.Thread(target=self._work, args=[run], daemon=True).start()

    def _work(self, run: Run) -> None:
        with self._changed:
            self._busy += 1
        try:
            with watched_by(run):
                result = run.compute()
            if not run.cancelled:
                self._keep(run, result)
        except Cancelled:
            pass
        except LoadstoneError as error:
            run.error = error.with_traceback(None)
        except BaseException as error:  # a panic in Polars is not an Exception
            traceback.print_exc()
            run.error = LoadstoneError(f"loadstone has a bug ({error!r}). The terminal shows the details to report.")
        finally:
            run.ended.set()
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()

    def _keep(self, run: Run, result: InteractiveResult) -> None:
        with self._changed:
            run.result = result
            self._kept.append(run)
            if len(self._kept) > RESULTS_KEPT:
                self._kept.popleft().result = None

    def wait_until_idle(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._busy)

    def warm_up(self) -> None:
        def work() -> None:
            with watched_by(_BackgroundWatcher(self)):
                warm_up()

        threading.Thread(target=work, daemon=True).start()


class _BackgroundWatcher(Watcher):
    """Holds background work back while a user's run needs the cores."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def step(self, text: str) -> None:
        self._runner.wait_until_idle()
