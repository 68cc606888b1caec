import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

from loadstone.base.progress import Cancelled, Watcher, watched_by
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import block_slices


def test_results_keep_their_order_and_calls_may_nest():
    assert parallel_map(lambda a: parallel_map(lambda b: a * b, range(20)), range(20)) == [
        [a * b for b in range(20)] for a in range(20)
    ]


def test_an_error_in_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda item: 1 / (item - 37), range(100))


def test_cancelling_stops_the_remaining_blocks():
    watcher, done = Watcher(), []

    def work(item):
        watcher.cancelled = True
        done.append(item)

    with watched_by(watcher), pytest.raises(Cancelled):
        parallel_map(work, range(1000))
    assert len(done) < 100


@pytest.mark.parametrize("n", [1, 2, 3, 65, 1001, 1_000_003])
@pytest.mark.parametrize("cost", [1, 1e3, 1e9])
def test_spans_cover_every_row_once(n, cost):
    blocks = block_slices(n, cost)
    assert (blocks[0].start, blocks[-1].stop) == (0, n)
    assert all(a.start < a.stop == b.start < b.stop for a, b in itertools.pairwise(blocks))


def test_the_blas_limit_is_lifted_by_whichever_thread_leaves_last():
    def threads():
        return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]

    usual, first, last = threads(), one_blas_thread(), one_blas_thread()
    with ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(last.__enter__).result()
        first.__exit__(None, None, None)
        assert set(threads()) == {1}
        other.submit(last.__exit__, None, None, None).result()
    assert threads() == usual
