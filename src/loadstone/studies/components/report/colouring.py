"""Lets the reader colour a chart's rows by any analysed column."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.words import shortened
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, FAINT, INK, RAMP, Spec, category
from loadstone.prepare.records import Records
from loadstone.prepare.variables import Variable

MOST_CHOICES = 60
_MOST_LEVELS = 9
_PLAIN = "Nothing"


def _classes(variable: Variable, values: Array) -> tuple[Array, list[tuple[str, str]]]:
    """Each row's class, and each class's label and colour. Classes are single digits."""
    present = values[~np.isnan(values)]
    levels, counts = np.unique(present, return_counts=True)
    if variable.role == "category" or len(levels) <= len(RAMP):
        shown = np.sort(levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]])
        colours = charts.PALETTE if variable.role == "category" else RAMP[:: max(1, 4 // max(len(shown) - 1, 1))]
        key = [(variable.show(level), colour) for level, colour in zip(shown, colours, strict=False)]
        classes = np.where(np.isin(values, shown), np.searchsorted(shown, values), len(key))
    else:
        classes = np.searchsorted(np.unique(np.quantile(present, [0.2, 0.4, 0.6, 0.8], method="lower")), values)
        classes = np.where(np.isnan(values), -1, classes)
        used = np.unique(classes[classes >= 0])
        ends = (dict.fromkeys(variable.show(end(values[classes == c])) for end in (np.min, np.max)) for c in used)
        key = [(" to ".join(pair), colour) for pair, colour in zip(ends, RAMP, strict=False)]
        classes = np.where(classes < 0, len(key), classes)
    if (classes == len(key)).any():
        key.append(("other or blank", FAINT))
    return classes, key


@dataclass(frozen=True)
class Colouring:
    """The choices in a chart's “Colour by” menu, and each row's colour under each."""

    labels: list[str]
    classes: list[str]  # per row, a digit for each choice
    key: list[Spec]
    first: int

    @classmethod
    def of(cls, variables: list[Variable], records: Records, n_rows: int, first: str | None) -> "Colouring":
        chosen = sorted(variables, key=lambda variable: variable.name != first)[:MOST_CHOICES]
        choices = [(np.zeros(min(n_rows, len(records)), int), [("", ACCENT)])]
        choices += [_classes(variable, records.values[variable.name][:n_rows]) for variable in chosen]
        key = [
            {
                "choice": choice,
                "place": place,
                "id": f"{choice} {place}",
                "label": shortened(label, 22),
                "shade": colour,
            }
            for choice, (_, entries) in enumerate(choices)
            for place, (label, colour) in enumerate(entries)
        ]
        digits = np.array([classes for classes, _ in choices]).T.tolist()
        labels = charts.distinct_labels([_PLAIN, *(variable.name for variable in chosen)])
        return cls(
            labels=labels, classes=["".join(map(str, row)) for row in digits], key=key, first=int(first is not None)
        )

    @property
    def parameter(self) -> Spec:
        menu = {"input": "select", "name": "Colour by", "options": list(range(len(self.labels))), "labels": self.labels}
        return {"name": "choice", "value": self.first, "bind": menu}

    @property
    def transforms(self) -> list[Spec]:
        """Transforms that give each row a `shade` and a `label`, from its `classes` field."""
        return [
            {"calculate": "choice + ' ' + substring(datum.classes, choice, choice + 1)", "as": "id"},
            {"lookup": "id", "from": {"data": {"values": self.key}, "key": "id", "fields": ["shade", "label"]}},
        ]

    @property
    def legend(self) -> Spec:
        at = {"x": {"value": {"expr": "width + 18"}}, "y": {"value": {"expr": "10 + 18 * datum.place"}}}
        return {
            "data": {"values": self.key},
            "transform": [{"filter": "choice > 0 && datum.choice == choice"}],
            "layer": [
                {
                    "mark": {"type": "circle", "size": 80, "opacity": 1},
                    "encoding": at | {"color": category("shade", scale=None)},
                },
                {
                    "mark": {"type": "text", "align": "left", "dx": 10, "color": INK},
                    "encoding": at | {"text": category("label")},
                },
            ],
        }
