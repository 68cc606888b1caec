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

from loadstone.api.interactive import InteractiveResult
from loadstone.api.warm_up import warm_up
from loadstone.app.naming import Label, as_options, identity_of
from loadstone.base.errors import LoadstoneError
from loadstone.base.progress import Cancelled, Watcher, watched_by
from loadstone.base.upload import Upload

if TYPE_CHECKING:
    from loadstone.app.store import Workspace

RESULTS_KEPT = 8  # an earlier one is computed again if it is asked for


@dataclass(eq=False)
class Run(Watcher):
    desk: "Workspace"
    command: str
    options: dict[str, Any]
    model: Upload | None = None
    corrections: dict[str, Any] = field(default_factory=dict)  # the desk's options, when it began
    before: "Run | None" = None  # the result that it adjusts
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    steps: list[str] = field(default_factory=list)
    began: float = 0.0
    is_compiling: bool = False
    ended: threading.Event = field(default_factory=threading.Event)
    shown: InteractiveResult | None = None
    cards: list[Any] = field(default_factory=list)  # as the study itself named them
    labels: list[Label] = field(default_factory=list)  # that `shown` has
    error: LoadstoneError | None = None
    files: dict[str, Path] = field(default_factory=dict)
    writing: threading.Lock = field(default_factory=threading.Lock)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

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

    def compute(self) -> InteractiveResult:
        shown = self.desk.bench.run(self.command, self.options, self.model)
        self.cards, self.labels, self.files = shown.cards, [Label()] * len(shown.cards), {}
        return shown

    def _take(self, labels: list[Label]) -> None:
        if labels != self.labels:
            given = as_options(labels, [card.title for card in self.cards])
            self.shown = self.desk.bench.run(self.command, self.options | given)
            self.labels, self.files = labels, {}

    def relabel(self, labels: list[Label]) -> None:
        """If they are refused, nothing changes."""
        with self.writing:
            self._take(labels)
            self.desk.labels.update(zip(map(identity_of, self.cards), labels, strict=True))

    def catch_up(self) -> None:
        """Take on the names that its segments or factors were given in any other run."""
        with self.writing, suppress(LoadstoneError):  # one is now also another's own name
            self._take([self.desk.labels.get(identity_of(card), Label()) for card in self.cards])


class Runner:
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
                shown = run.compute()
            if not run.cancelled:
                self._keep(run, shown)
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

    def _keep(self, run: Run, shown: InteractiveResult) -> None:
        with self._changed:
            run.shown = shown
            self._kept.append(run)
            if len(self._kept) > RESULTS_KEPT:
                self._kept.popleft().shown = None

    def wait_until_idle(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._busy)

    def warm_up(self) -> None:
        def work() -> None:
            with watched_by(_Deferring(self)):
                warm_up()

        threading.Thread(target=work, daemon=True).start()


class _Deferring(Watcher):
    """Holds background work back while a user's run needs the cores."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def step(self, text: str) -> None:
        self._runner.wait_until_idle()
