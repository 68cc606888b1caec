"""Numbers as a reader wants to see them."""

import math

NO_FIGURE = "–"


def figure(value: float | None, unit: str = "") -> str:
    """A number to three significant digits or to the unit, with its currency or per cent sign."""
    if value is None or not math.isfinite(value):
        return NO_FIGURE
    if unit == "%":
        return figure(100 * value) + "%"
    size = abs(value)
    if size and not 1e-5 <= size < 1e15:
        digits = f"{size:.3g}"
    else:
        decimals = max(0, 2 - math.floor(math.log10(size))) if size else 0
        digits = f"{size:,.{decimals}f}"
        digits = digits.rstrip("0").rstrip(".") if decimals else digits
    sign = "−" if value < 0 else ""
    return f"{sign}{digits} {unit}" if unit[:1].isalpha() else f"{sign}{unit}{digits}"


def fixed(value: float | None, decimals: int = 2) -> str:
    if value is None or not math.isfinite(value):
        return NO_FIGURE
    return f"{value:z,.{decimals}f}".replace("-", "−")


def ratio(value: float | None, decimals: int = 2) -> str:
    """A loading or correlation as journals print it, with no leading zero."""
    text = fixed(value, decimals)
    return text.replace("0.", ".", 1) if value is not None and abs(value) < 1 else text


def fine_ratio(value: float) -> str:
    """A ratio to three places, as fit indices and congruences need."""
    return ratio(value, 3)


def p_value(p: float) -> str:
    return "p < .001" if p < 0.001 else f"p = {ratio(p, 3)}"


def percent(share: float | None) -> str:
    """A whole percentage that never rounds a few to none, or most to all."""
    if share is None or not math.isfinite(share):
        return NO_FIGURE
    if 1e-9 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:z.0%}".replace("-", "−")
