"""Names and notes belong to a segment or factor, and come back with it however it is reached."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from loadstone.api.interactive import Card


class CardLabel(NamedTuple):
    """The name and note that a user gave one segment or factor."""

    name: str = ""
    note: str = ""


def identity_of(card: Card) -> Hashable:
    """A key that outlasts a run: a segment's size and figures, or a factor's items, which a rotation keeps."""
    if card.share is None:
        return frozenset(trait.label for trait in card.traits) or card.badge
    return card.subtitle, tuple(card.traits)


def as_options(labels: Sequence[CardLabel], suggested: Sequence[str]) -> dict[str, list[str]]:
    """Labels as the options `names` and `notes`. Blank names are filled in, since a command line cannot skip one."""
    names, notes = [label.name for label in labels], [label.note for label in labels]
    filled = [name or usual for name, usual in zip(names, suggested, strict=True)]
    return {"names": filled if any(names) else [], "notes": notes if any(notes) else []}
