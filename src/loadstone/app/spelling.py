"""Options named as the app shows them: by the labels of their fields."""

from collections.abc import Sequence
from functools import partial

from loadstone.api.commands import APPLY_COMMAND, INSPECT_COMMAND, STUDY_COMMANDS
from loadstone.base.mentions import Mention, Spelling, as_flag
from loadstone.base.options import Declaration

_TITLES = {
    option.name: option.title
    for command in (APPLY_COMMAND, INSPECT_COMMAND, *reversed(STUDY_COMMANDS.values()))
    for option in command.options
}


def as_label(named: Mention, options: Sequence[Declaration] = ()) -> str:
    """An option as the title of its field. Studies may title one name differently, so `options` come first."""
    title = next((option.title for option in options if option.name == named.option), _TITLES.get(named.option))
    return f"“{title}” {named.value_text}".strip() if title else as_flag(named)


def label_spelling(options: Sequence[Declaration]) -> Spelling:
    return partial(as_label, options=options)
