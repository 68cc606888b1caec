from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info

from loadstone.blocks.blas import one_blas_thread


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
