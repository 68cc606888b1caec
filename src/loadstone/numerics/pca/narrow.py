"""Products of a long table with few columns, where calls to BLAS are too short to share out well."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.jit.kernel import kernel
from loadstone.numerics.jit.panels import new_panels
from loadstone.numerics.jit.simd import load, multiply_add, store, width

_TILE_ROWS = 48


@kernel
def _add_products(values: Array, origin: Array, products: Array) -> None:
    """Fill the upper triangle. Rows are padded to whole lanes, and the first spare column holds ones."""
    n_columns, stride, lanes = values.shape[1], products.shape[1], width(products)
    tile = new_panels(origin, _TILE_ROWS * stride // lanes)
    for cell in range(_TILE_ROWS * stride):
        tile[cell] = cell % stride == n_columns
    for start in range(0, len(values), _TILE_ROWS):
        n_rows = min(_TILE_ROWS, len(values) - start)
        for row in range(np.uint64(n_rows)):
            for column in range(np.uint64(n_columns)):
                tile[row * np.uint64(stride) + column] = values[np.uint64(start) + row, column] - origin[column]
        for j in range(0, stride, lanes):
            for i in range(0, min(j + lanes, n_columns), 4):
                at = i * stride + j
                a, b = load(products, at), load(products, at + stride)
                c, d = load(products, at + 2 * stride), load(products, at + 3 * stride)
                for first in range(0, n_rows * stride, stride):
                    cells, column_start = load(tile, first + j), np.uint64(first + i)
                    a, b = (
                        multiply_add(cells, tile[column_start], a),
                        multiply_add(cells, tile[column_start + np.uint64(1)], b),
                    )
                    c, d = (
                        multiply_add(cells, tile[column_start + np.uint64(2)], c),
                        multiply_add(cells, tile[column_start + np.uint64(3)], d),
                    )
                store(products, at, a)
                store(products, at + stride, b)
                store(products, at + 2 * stride, c)
                store(products, at + 3 * stride, d)


def sums_and_products(values: Array, origin: Array) -> tuple[Array, Array]:
    """The column sums and cross-products of the rows less `origin`."""
    p, view = len(origin), values.view()
    view.flags.writeable = False
    products = np.zeros(((p // width(origin) + 1) * width(origin),) * 2)
    _add_products(view, origin, products)
    return products[:p, p], np.triu(products[:p, :p]) + np.triu(products[:p, :p], 1).T
