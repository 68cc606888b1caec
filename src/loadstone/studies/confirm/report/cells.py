"""How the tables of `confirm` show their figures."""

import math

from loadstone.base.formatting import NO_FIGURE, fixed, p_value


def p_cell(p: float) -> str:
    return p_value(p).removeprefix("p ").removeprefix("= ") if math.isfinite(p) else NO_FIGURE


def chi_square_cell(value: float) -> str:
    return fixed(value, 1)


def coefficient(value: float) -> str:
    """Three decimals, or more for a path from a column in large units."""
    is_tiny = 1e-12 < abs(value) < 0.001
    return fixed(value, 1 - math.floor(math.log10(abs(value))) if is_tiny else 3)
