import itertools

import pytest

from loadstone.base.progress import Cancelled, Watcher, watched_by
from loadstone.blocks.pool import run_each
from loadstone.blocks.rows import spans


def test_results_keep_their_order_and_calls_may_nest():
    assert run_each(lambda a: run_each(lambda b: a * b, range(20)), range(20)) == [
        [a * b for b in range(20)] for a in range(20)
    ]


def test_an_error_in_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_each(lambda item: 1 / (item - 37), range(100))


def test_cancelling_stops_the_remaining_blocks():
    watcher, done = Watcher(), []

    def work(item):
        watcher.cancelled = True
        done.append(item)

    with watched_by(watcher), pytest.raises(Cancelled):
        run_each(work, range(1000))
    assert len(done) < 100


@pytest.mark.parametrize("n", [1, 2, 3, 65, 1001, 1_000_003])
@pytest.mark.parametrize("cost", [1, 1e3, 1e9])
def test_spans_cover_every_row_once(n, cost):
    blocks = spans(n, cost)
    assert (blocks[0].start, blocks[-1].stop) == (0, n)
    assert all(a.start < a.stop == b.start < b.stop for a, b in itertools.pairwise(blocks))
