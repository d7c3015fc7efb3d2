"""What is computed once for a table, and shared by every score and search.

The engine numbers the nodes in a canonical order that it derives from the data, so that ties fall
the same way however the columns were arranged. The order is scrambled on purpose: sorting by
entropy or by correlation would tell a search which way the edges tend to point.
"""

import copy
import functools
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsfe.dataset import ColumnType, Dataset
from lsfe.discovery.compiler.native.structure import Flags, FloatMatrix, Integers
from lsfe.discovery.statistics.features import (
    Blocks,
    FeatureMaker,
    blocks_of,
    indicators,
    ranking_of,
    standardised,
)
from lsfe.discovery.statistics.levels import MAX_LEVELS, Levels, levels_of
from lsfe.errors import InputError
from lsfe.scores.statistics import STATISTICS

FEWEST_UNSET_ROWS = 5


class Statistics:
    """Node i is the table's column `columns[i]`. Every other array is indexed by node.

    Each part is computed when a score first needs it, and is never written to.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.rows, self.nodes = dataset, dataset.rows, dataset.nodes
        self._maker: FeatureMaker | None = None
        self._variant: Statistics | None = None
        self.table_values: dict[object, dict[str, float]] = {}  # By the hook that gave them.
        self.columns: Integers = np.arange(self.nodes)
        if dataset.kind == "discrete":
            self.columns = np.lexsort(self.levels.keys)
            self.levels = self.levels.reordered(self.columns)
            self.constant: Flags = self.levels.sizes == 1
        else:
            numbers = self._numbers()
            correlations, constant = correlations_of(numbers)
            self.columns = _canonical_order(correlations, numbers)
            self.correlations = correlations[self.columns].T[self.columns]
            self.constant = constant[self.columns]

    def with_features(self, maker: FeatureMaker | None) -> "Statistics":
        """The same, with the blocks that a score's `column_features` makes."""
        if maker is self._maker:
            return self
        if self._variant is None or self._variant._maker is not maker:
            variant = copy.copy(self)
            vars(variant).pop("blocks", None)
            variant._maker, variant._variant, self._variant = maker, None, variant
        return self._variant

    def row_work(self, wanted: Collection[str]) -> float:
        """The nominal nanoseconds that these statistics of one family spend on the rows."""
        idle = "block_residuals" in wanted and not self.blocks.shows_noise
        names = set(wanted) - ({"block_residuals"} if idle else set())
        return self.rows * sum(STATISTICS[name].passes for name in names)

    @property
    def has_curves(self) -> bool:
        return self._maker is not None and not self.dataset.linear

    @property
    def types(self) -> list[ColumnType]:
        return [self.dataset.types[column] for column in self.columns]

    @functools.cached_property
    def levels(self) -> Levels:
        """A column that is no category has one level."""
        values, others = self.dataset.values.T, np.not_equal(self.types, "category")
        if others.any():
            values = np.where(others[:, None], 0, values[self.columns])
        if values.min() < 0 or values.max() >= MAX_LEVELS:
            raise InputError(
                f"a column has more than {MAX_LEVELS:,} levels; drop it or merge levels"
            )
        codes = np.array(values, np.uint16, order="C")
        return levels_of(codes, codes.max(axis=1).astype(np.int64) + 1)

    @functools.cached_property
    def correlations(self) -> FloatMatrix:
        """A constant column is uncorrelated with every other."""
        return correlations_of(self._numbers()[:, self.columns])[0]

    @functools.cached_property
    def standardised(self) -> FloatMatrix:
        """Nodes by rows. It is made a column at a time, so that no other copy is needed."""
        table, numbers = np.empty((self.nodes, self.rows)), self._numbers()
        for node, column in enumerate(self.columns):
            table[node] = standardised(numbers[:, column])
        return table

    @functools.cached_property
    def blocks(self) -> Blocks:
        columns = [self.dataset.values[:, column] for column in self.columns]
        row_sets, linear, in_sums = len(self.row_sets[0]), self.dataset.linear, self.dataset.in_sums
        in_sums = np.zeros(self.nodes, np.bool_) if in_sums is None else in_sums[self.columns]
        return blocks_of(columns, self.types, self._maker, row_sets, linear, in_sums)

    @functools.cached_property
    def raw(self) -> NDArray[Any]:
        """The table as a raw score sees it, in its own column order, over immutable memory."""
        values, categories = self.dataset.values, np.equal(self.dataset.types, "category")
        table: NDArray[Any] = values.astype(np.int64) if categories.all() else standardised(values)
        table[:, categories] = values[:, categories]
        return immutable(table)

    @functools.cached_property
    def always_set(self) -> Flags:
        """The nodes that experiments set in all rows, or nearly. Nothing shows their causes."""
        if self.dataset.intervened is None:
            return np.zeros(self.nodes, np.bool_)
        set_rows = self.dataset.intervened.sum(axis=0)[self.columns]
        return np.asarray((set_rows > 0) & (self.rows - set_rows < FEWEST_UNSET_ROWS))

    @functools.cached_property
    def row_sets(self) -> tuple[list[Flags | None], Integers]:
        """The sets of rows, with None for all, and the one on which each node is a child.

        A row in which an experiment set a node says nothing of that node's causes.
        """
        sets: list[Flags | None] = [None]
        chosen, places = np.zeros(self.nodes, np.int64), {}
        if (intervened := self.dataset.intervened) is not None:
            for node in np.flatnonzero(intervened[:, self.columns].any(axis=0) & ~self.always_set):
                kept = ~intervened[:, self.columns[node]]
                if (key := np.packbits(kept).tobytes()) not in places:
                    places[key] = len(sets)
                    sets.append(kept)
                chosen[node] = places[key]
        return sets, chosen

    def _numbers(self) -> NDArray[np.float64]:
        """The columns as a linear regression reads them, in the table's own order.

        An ordered column gives its normal scores, and a category says if it has its second
        commonest level. They are not kept, since few scores ask for them again.
        """
        dataset = self.dataset
        if dataset.kind == "continuous":
            return np.asarray(dataset.values, np.float64)
        numbers = np.array(dataset.values.T, np.float64, order="C")
        for column, column_type in zip(numbers, dataset.types, strict=True):
            if column_type == "ordered":
                column[:] = ranking_of(column).normal_scores
            elif column_type == "category":
                column[:] = indicators(column, most=1, rarest=1).sum(axis=0)
        return numbers.T


def prepare(dataset: Dataset) -> Statistics:
    """The statistics of a table with no empty cells."""
    if not dataset.values.size:
        raise InputError("the table is empty; give at least one row and one column")
    return Statistics(dataset)


def immutable(table: NDArray[Any]) -> NDArray[Any]:
    """A copy that not even its flags can make writable."""
    return np.frombuffer(table.tobytes("F"), table.dtype).reshape(table.shape, order="F")


def correlations_of(values: NDArray[np.float64]) -> tuple[FloatMatrix, Flags]:
    """Of the columns, and which of them are constant."""
    with np.errstate(all="ignore"):
        covariance = _covariance(values)
        if not np.all((covariance.diagonal() > 1e-200) & (covariance.diagonal() < 1e200)):
            covariance = _covariance(standardised(values))
    constant = covariance.diagonal() <= 0
    scale = 1 / np.sqrt(np.where(constant, 1, covariance.diagonal()))
    correlations = covariance * np.outer(scale, scale)
    np.fill_diagonal(correlations, 1)
    return correlations, constant


def _canonical_order(correlations: FloatMatrix, values: NDArray[np.float64]) -> Integers:
    columns = np.argsort(keys := np.square(correlations).sum(axis=0) * 997 % 1)
    if np.any(np.diff(keys[columns]) < 1e-8):
        # Two columns always tie, and so do copies and the columns of a balanced design.
        sizes = np.abs(standardised(values))
        by_rows, by_shape = np.cos(np.arange(len(values))) @ sizes, sizes.mean(axis=0) * 997
        columns = np.lexsort((by_rows.round(6), by_shape.round(6) % 1, keys.round(6) % 1))
    return columns


def _covariance(values: NDArray[np.float64]) -> FloatMatrix:
    """Shifting by the first row removes any offset, and leaves a constant column exactly zero."""
    rows, nodes = values.shape
    products, sums = np.zeros((nodes, nodes)), np.zeros(nodes)
    # Blocks stay in the processor's cache, and no copy of the table is made.
    for start in range(0, rows, step := max(512, nodes)):
        block = values[start : start + step] - values[0]
        products += block.T @ block
        sums += np.ones(len(block)) @ block
    products -= np.outer(sums, sums / rows)
    products /= rows
    return products
