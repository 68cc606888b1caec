"""An action to try on a segment of customers."""

from loadstone.prepare.variables import Variable
from loadstone.schema.columns.meanings import meaning_of

_CLEAR = 0.4  # standard deviations
# The first whose every condition holds is suggested. Each is (meaning, whether it is high).
_IDEAS = (
    ((("recency", True), ("value", True)), "They were valuable and have gone quiet. Try a personal win-back offer."),
    ((("recency", True),), "They have gone quiet. Try one low-cost reminder, and spend less on those who ignore it."),
    ((("discounts", True),), "They respond to discounts. Try offers with a minimum spend, to protect the margin."),
    (
        (("frequency", True), ("value", True)),
        "They buy often and spend much. Try early access or better service in place of discounts.",
    ),
    (
        (("frequency", True), ("value", False)),
        "They buy often but little. Try bundles, or free delivery above a threshold.",
    ),
    (
        (("frequency", False), ("value", True)),
        "They spend much but seldom. Try a timely reason to return, such as a matching product.",
    ),
    (
        (("recency", False), ("frequency", False)),
        "They bought recently but have few orders. Try a welcome series aimed at the next order.",
    ),
    ((("frequency", True),), "They buy often. Try a loyalty reward or a referral scheme."),
    ((("value", True),), "They spend much. Try premium products or a named contact."),
    ((("value", False),), "They spend little. Try low-cost, automated suggestions for an add-on."),
)


def idea_to_test(effects: list[tuple[Variable, float]]) -> str | None:
    """An action that suits a segment, from how far it lies above or below the rest on each number column."""
    levels: dict[str, float] = {}
    for variable, effect in effects:
        if variable.role != "category" and (meaning := meaning_of(variable.label)):
            key = "value" if meaning.key in ("spend", "basket") else meaning.key
            levels[key] = max(levels.get(key, 0.0), effect, key=abs)
    if len(levels.keys() & {"recency", "frequency", "value", "discounts"}) < 2:
        return None  # one such column is too little to be sure that the rows are customers
    clear = {(key, effect > 0) for key, effect in levels.items() if abs(effect) >= _CLEAR}
    return next((idea for conditions, idea in _IDEAS if clear.issuperset(conditions)), None)
