"""The stored fields of an index, and how they turn records into scores."""

import msgspec
import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.composite import Aggregation, composite_weights, compressed_excess
from loadstone.prepare.recipe import NumberStep, Recipe
from loadstone.prepare.records import Records

SOFTNESS = 0.1  # of a cap, in standard deviations


class IndexTree(msgspec.Struct, frozen=True, kw_only=True):
    """Weights that were given, in the order of `Aggregation`: the recipe's indicators, then the pillars."""

    pillars: tuple[str, ...]
    parents: tuple[int, ...]
    weights: tuple[float, ...]
    is_geometric: bool
    bounds: np.ndarray | None  # under min-max, each scaled indicator's lowest and highest value

    def require_valid(self, p: int) -> None:
        root = p + len(self.pillars)
        if (
            not len(self.parents) == len(self.weights) == root
            or set(self.parents) != set(range(p, root + 1))
            or any(parent <= node for node, parent in enumerate(self.parents))
            or min(self.weights) < 0
            or (self.bounds is not None and (self.bounds.shape != (2, p) or (np.diff(self.bounds, axis=0) <= 0).any()))
        ):
            raise ValueError("its tree does not match its indicators")


def _excess(step: NumberStep, values: Array) -> Array:
    """How far each value lies beyond its cap, in the scaled units that hold at the cap."""
    capped = np.clip(values, step.low, step.high)
    return (values - capped) / step.scale / (1 if step.log_shift is None else capped + step.log_shift)


class IndexScorer(msgspec.Struct, frozen=True, kw_only=True):
    """The recipe, moments and directions of the indicators. Without a tree, their weights follow from these."""

    recipe: Recipe
    mean: np.ndarray
    covariance: np.ndarray
    directions: np.ndarray  # -1 where lower is better, else 1
    dimensions: int  # 0 for equal weights, or those of the tree
    declared: tuple[int, ...] = ()  # the indicators that keep their direction whatever the components say
    tree: IndexTree | None = None
    fill: str = "lowrank"
    has_soft_caps: bool = False

    @property
    def names(self) -> list[str]:
        return [number.variable.name for number in self.recipe.numbers]

    @property
    def is_declared(self) -> Array:
        return np.isin(np.arange(len(self.directions)), self.declared)

    @property
    def weights(self) -> Array:
        """The signed weights of an index without a tree."""
        return composite_weights(self.covariance, self.directions, self.dimensions, self.is_declared)

    @property
    def aggregation(self) -> Aggregation:
        tree = self.tree
        if tree is None:
            return Aggregation.flat(self.weights, self.mean)
        origins, slopes, floor = np.zeros(len(self.mean)), self.directions, 0.0
        if tree.bounds is not None:
            low, high = tree.bounds
            floor = float(tree.is_geometric)  # a geometric mean with a 0 in it is 0
            origins += np.where(slopes < 0, high, low)
            slopes = slopes * (100 - floor) / (high - low)
        return Aggregation(
            parents=np.array(tree.parents),
            weights=np.array(tree.weights),
            origins=origins,
            slopes=slopes,
            floor=floor,
            is_geometric=tree.is_geometric,
        )

    def scaled(self, records: Records) -> Array:
        """The scaled indicators, with their gaps. Values beyond a soft cap keep their order."""
        numbers = self.recipe.scaled_numbers(records)
        for place, step in enumerate(self.recipe.numbers if self.has_soft_caps else ()):
            if step.low is not None or step.high is not None:
                softness = SOFTNESS * float(np.sqrt(self.covariance[place, place]))
                numbers[:, place] += compressed_excess(_excess(step, records.values[step.variable.name]), softness)
        return numbers

    def within_bounds(self, estimated: Array, numbers: Array) -> Array:
        """`numbers` with the estimates of their gaps, which under min-max stay on the scale."""
        if self.tree and self.tree.bounds is not None:
            estimated = np.clip(estimated, *self.tree.bounds)
        return np.where(np.isnan(numbers), estimated, numbers)

    def filled(self, numbers: Array) -> Array:
        """Scaled indicators as they are aggregated."""
        return numbers if self.fill == "none" else self.within_bounds(self.recipe.filled(numbers), numbers)
