"""A name for each segment, from what sets it apart."""

import re
from collections import Counter

import numpy as np

from loadstone.base.words import sentence_case, shortened
from loadstone.schema.columns.meanings import meaning_of
from loadstone.studies.segment.profiles import Feature, Profiles

_CLEAR_EFFECT, _LEAST_KNOWN = 0.3, 0.5
_MOST_TRAITS = 4
_TWINS = 0.9  # correlation


def ranked_features(profiles: Profiles, segment: int) -> list[Feature]:
    """Each column's most telling feature for this segment, the most distinctive first."""

    def strength(feature: Feature) -> float:
        effect = feature.effects[segment]
        # What a segment has says more than what it lacks.
        lacks = feature.level is not None and not feature.variable.is_yes_no and effect < 0
        coverage = feature.coverage if feature.known[segment] >= _LEAST_KNOWN else feature.known[segment]
        return round(abs(effect) * (0.3 if lacks else 1) * coverage, 9)

    best: dict[str, Feature] = {}
    for feature in sorted(profiles.features, key=lambda feature: (-strength(feature), feature.label.casefold())):
        best.setdefault(feature.variable.name, feature)
    return list(best.values())


def _is_count(feature: Feature) -> bool:
    is_plural = re.search(r"[^aius]s$", feature.variable.label) and not feature.variable.column.unit
    return bool(is_plural) and feature.sample is not None and not (feature.sample % 1 > 0).any()


def _phrase(feature: Feature, segment: int) -> str | None:
    """None if the feature is not true of enough of the segment to name it."""
    effect, label = feature.effects[segment], shortened(feature.variable.label, 32)
    if abs(effect) < _CLEAR_EFFECT or feature.known[segment] < _LEAST_KNOWN:
        return None
    if feature.statistic != "share":
        if meaning := meaning_of(feature.variable.label):
            return meaning.high if effect > 0 else meaning.low
        if label.startswith("days since "):
            return f"{'old' if effect > 0 else 'recent'} {label.removeprefix('days since ')}"
        if (feature.figures[segment] > feature.figures[-1]) != (effect > 0):
            return None  # the figure on its card would say the opposite
        high, low = ("many", "few") if _is_count(feature) else ("high", "low")
        return f"{high if effect > 0 else low} {label}"
    share, level = feature.means[segment], "yes" if feature.level is None else feature.variable.levels[feature.level]
    if (share if effect > 0 else 1 - share) < 0.65:
        return None
    if feature.level is not None and not feature.variable.is_yes_no:
        return f"{label} {shortened(level, 24)}" if effect > 0 else None
    if (effect > 0) == (level == "yes"):
        return label.removeprefix("is ")
    verb, _, rest = label.partition(" ")
    return {"has": f"no {rest}", "is": f"not {rest}"}.get(verb if rest else "", f"non-{label}")


def _phrases(profiles: Profiles, segment: int) -> list[str]:
    """Twins of an earlier trait, such as male and female life expectancy, go to the back."""
    fresh: list[tuple[str, Feature]] = []
    twins = []
    for feature in ranked_features(profiles, segment):
        if feature.is_analysed and (phrase := _phrase(feature, segment)):
            if any(_are_twins(feature, earlier) for _, earlier in fresh):
                twins.append(phrase)
            else:
                fresh.append((phrase, feature))
        if len(fresh) == _MOST_TRAITS:
            break
    return list(dict.fromkeys([phrase for phrase, _ in fresh] + twins))


def _are_twins(a: Feature, b: Feature) -> bool:
    if a.sample is None or b.sample is None:
        return False
    pair = np.array([a.sample, b.sample])
    pair = pair[:, ~np.isnan(pair).any(axis=0)]
    return pair.shape[1] > 2 and bool(np.ptp(pair, axis=1).all()) and abs(np.corrcoef(pair)[0, 1]) > _TWINS


def name_segments(profiles: Profiles) -> list[str]:
    """Two traits each, and more where that is needed to tell two segments apart."""
    phrases = [_phrases(profiles, segment) for segment in range(len(profiles.sizes))]
    lengths = [2] * len(phrases)
    for _ in range(_MOST_TRAITS - 2):
        uses = Counter(frozenset(own[:n]) for own, n in zip(phrases, lengths, strict=True))
        lengths = [n + (uses[frozenset(own[:n])] > 1) for own, n in zip(phrases, lengths, strict=True)]
    names = [sentence_case(", ".join(own[:n]) or "close to average") for own, n in zip(phrases, lengths, strict=True)]
    for name in {name for name in names if names.count(name) == 2 and name.startswith(("High ", "Low "))}:
        pair = [segment for segment, own in enumerate(names) if own == name]
        names[max(pair, key=lambda s: abs(ranked_features(profiles, s)[0].effects[s]))] = (
            f"Very {name[0].lower()}{name[1:]}"
        )
    return [f"{name} ({i + 1})" if names.count(name) > 1 else name for i, name in enumerate(names)]
