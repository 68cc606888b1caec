"""Stages of a study that a later run on the same table need not repeat."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from loadstone.base.options import Options

T = TypeVar("T")
AnyOptions = TypeVar("AnyOptions", bound=Options)

# The latest result of each stage, with the settings that it rests on. A memo serves one source of data.
Memo = dict[object, tuple[Any, Any]]

_memo: ContextVar[Memo | None] = ContextVar("memo", default=None)


@contextmanager
def remembered_in(memo: Memo) -> Iterator[None]:
    token = _memo.set(memo)
    try:
        yield
    finally:
        _memo.reset(token)


def memoized(stage: Hashable, compute: Callable[[AnyOptions], T], options: AnyOptions, *, given: Any = None) -> T:
    """`compute(options)`, or the stage's last result if `options` and `given` are unchanged.

    Pass `options.narrowed(...)`: a stage that is handed only the options that it depends on cannot read another.
    Nothing is kept outside `remembered_in`. Callers must leave the result as they find it.
    """
    memo = _memo.get()
    if memo is None:
        return compute(options)
    key, inputs = (type(options), stage), (options, given)
    kept = memo.get(key)
    if kept is None or kept[0] != inputs:
        kept = memo[key] = inputs, compute(options)
    return kept[1]
