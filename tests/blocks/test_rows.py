import itertools

import pytest

from loadstone.blocks.rows import block_slices


@pytest.mark.parametrize("n", [1, 2, 3, 65, 1001, 1_000_003])
@pytest.mark.parametrize("cost", [1, 1e3, 1e9])
def test_spans_cover_every_row_once(n, cost):
    blocks = block_slices(n, cost)
    assert (blocks[0].start, blocks[-1].stop) == (0, n)
    assert all(a.start < a.stop == b.start < b.stop for a, b in itertools.pairwise(blocks))
