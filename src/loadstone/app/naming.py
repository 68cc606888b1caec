"""Names and notes follow a segment's members or a factor's loadings from one run to the next."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from loadstone.api.interactive import Card, InteractiveResult

_LEAST_SIMILARITY = 0.75  # above the 0.71 of a segment with either of its equal halves


class CardLabel(NamedTuple):
    """The name and note that a user gave one segment or factor."""

    name: str = ""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Signature:
    """A segment's rows, or a factor's items with their loadings. `scope` has the keys of every card in its run."""

    keys: np.ndarray
    weights: np.ndarray
    scope: np.ndarray

    def similarity(self, other: "Signature") -> float:
        """The cosine of the two, over the rows or items that both runs have."""
        _, mine, theirs = np.intersect1d(self.keys, other.keys, assume_unique=True, return_indices=True)
        if not len(mine) or 2 * len(mine) < min(len(self.keys), len(other.keys)):
            return 0.0
        return float(self.weights[mine] @ other.weights[theirs]) / (self._norm(other) * other._norm(self) or 1)

    def _norm(self, other: "Signature") -> float:
        return float(np.linalg.norm(self.weights[np.isin(self.keys, other.scope, assume_unique=True)]))


def signatures_of(result: InteractiveResult) -> list[Signature]:
    if not (cards := result.cards):
        return []
    if cards[0].share is None:
        loadings = [{t.label.removesuffix(" (reversed)"): t.strength for t in card.traits} for card in cards]
        keys = [np.array(list(items), str) for items in loadings]
        weights = [np.array(list(items.values())) for items in loadings]
    else:
        members = result.members()
        keys = [members.get(card.badge, np.empty(0, np.uint64)) for card in cards]
        weights = [np.ones(len(rows), np.float32) for rows in keys]
    scope = np.unique(np.concatenate(keys))
    return [Signature(own, weight, scope) for own, weight in zip(keys, weights, strict=True)]


class LabelBook:
    """The labels that were given in any run of one study on one table."""

    def __init__(self) -> None:
        self._labels: dict[Signature, CardLabel] = {}
        self._similarities: dict[tuple[Signature, Signature], float] = {}
        self._lock = threading.RLock()

    def _similarity(self, known: Signature, new: Signature) -> float:
        if (known, new) not in self._similarities:
            self._similarities[known, new] = 2.0 if known is new else known.similarity(new)
        return self._similarities[known, new]

    def _matches(self, signatures: Sequence[Signature]) -> dict[int, Signature]:
        """By position, the labelled signature that each continues. The most alike are paired first."""
        pairs = [(self._similarity(known, new), i, known) for i, new in enumerate(signatures) for known in self._labels]
        matches: dict[int, Signature] = {}
        for similarity, position, known in sorted(pairs, key=lambda pair: -pair[0]):
            if similarity >= _LEAST_SIMILARITY and position not in matches and known not in matches.values():
                matches[position] = known
        return matches

    def labels_for(self, cards: Sequence[Card], signatures: Sequence[Signature]) -> list[CardLabel]:
        with self._lock:
            matches = self._matches(signatures)
            labels = [self._labels[matches[i]] if i in matches else CardLabel() for i in range(len(cards))]
        while (i := _last_repeated(labels, cards, [i for i, label in enumerate(labels) if label.name])) is not None:
            labels[i] = labels[i]._replace(name="")
        return labels

    def left_over(self, placed: Sequence[CardLabel]) -> list[str]:
        """The names, or else the notes, that have no place among some labels."""
        shown = {text for label in placed for text in label}
        with self._lock:
            texts = [label.name or label.note for label in self._labels.values()]
        return [text for text in dict.fromkeys(texts) if text and text not in shown]

    def edit(
        self, cards: Sequence[Card], signatures: Sequence[Signature], names: Mapping[int, str], notes: Mapping[int, str]
    ) -> dict[int, str]:
        """Change only the given names and notes, by position. Returns why any name was refused; the rest are kept."""
        with self._lock:
            matches, before = self._matches(signatures), self.labels_for(cards, signatures)
            after = [CardLabel(names.get(i, old.name), notes.get(i, old.note)) for i, old in enumerate(before)]
            refused = {}
            while (
                i := _last_repeated(after, cards, [i for i in names if after[i].name != before[i].name])
            ) is not None:
                refused[i] = f"Another is already called “{after[i].name or cards[i].title}”. Give a different name."
                after[i] = after[i]._replace(name=before[i].name)
            for i, label in enumerate(after):
                if label != before[i]:
                    self._labels[matches.get(i, signatures[i])] = label
            return refused


def _last_repeated(labels: Sequence[CardLabel], cards: Sequence[Card], among: Sequence[int]) -> int | None:
    names = [label.name or card.title for label, card in zip(labels, cards, strict=True)]
    return max((i for i in among if names.count(names[i]) > 1), default=None)


def as_options(labels: Sequence[CardLabel], suggested: Sequence[str]) -> dict[str, list[str]]:
    """Labels as the options `names` and `notes`. Blank names are filled in, since a command line cannot skip one."""
    names, notes = [label.name for label in labels], [label.note for label in labels]
    filled = [name or usual for name, usual in zip(names, suggested, strict=True)]
    return {"names": filled if any(names) else [], "notes": notes if any(notes) else []}
