from loadstone.blocks.dataset import Dataset
from loadstone.blocks.partitions import LocalPartitions


def test_the_sample_follows_a_map_and_the_reduce_is_in_order():
    rows = Dataset(LocalPartitions([1, 2], [3], [4, 5]), lambda: [3, 1])
    doubled = rows.map(lambda batch: [2 * value for value in batch]).persist()
    assert rows.zip(doubled).sample == ([3, 1], [6, 2])
    assert doubled.reduce(list, lambda a, b: a + b) == [2, 4, 6, 8, 10]
    assert doubled.reduce(lambda batch: {"rows": len(batch), "sum": sum(batch)}) == {"rows": 5, "sum": 30}


def test_rows_that_are_their_own_sample_are_mapped_once():
    calls = []
    mapped = Dataset.of([1, 2]).map(lambda batch: calls.append(batch) or sum(batch))
    assert (mapped.sample, mapped.whole, mapped.reduce(int), len(calls)) == (3, 3, 3, 1)
