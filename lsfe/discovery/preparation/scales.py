"""Whether effects add up on a column's own scale, or only its order can be trusted.

Skew may come from the noise, where it tells of directions, or from the scale of measurement, where
it misleads. So each column is fitted on both scales, and keeps the one on which its neighbours in
a pilot graph explain more of its entropy. A column with no clear preference follows the table.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsfe.dataset import Dataset
from lsfe.discovery.preparation.linearity import linear_dag
from lsfe.discovery.preparation.pilots import excerpt, linear_pilot
from lsfe.discovery.searches.threads import mapped
from lsfe.discovery.statistics.features import (
    Floats,
    indicators,
    looks_gaussian,
    normal_quantiles,
    orthonormal,
    ranking_of,
    standardised,
    waves_of,
)
from lsfe.graphs import Graph

_OWN, _RANKS = 0, 1
_CLEAR = 0.5
"""In nats over the root of the rows: about three times the noise in one column's preference."""
_LEAST_VOTE, _HOPELESS_VOTE, _HOPELESS_MEAN = 0.3, -4.5, -2.0
_CLUSTERED = 0.3


def settle_scales(dataset: Dataset) -> Dataset:
    """Each column that is no category becomes a measurement, or only ordered."""
    table = _Table(excerpt(dataset))
    if table.doubted.any():
        preferred, linear = _own_scales(table)
    else:
        preferred = np.zeros_like(table.doubted)
        linear = bool(table.numeric.all()) and (
            linear_dag(table.sample, table.pilot(_OWN), is_gaussian=True) is not None
        )
    scales = np.where(table.doubted & ~preferred, "ordered", "measurement")
    types = np.where(table.numeric, scales, "category")
    return replace(dataset, types=tuple(types.tolist()), linear=linear)


def _own_scales(table: "_Table") -> tuple[NDArray[np.bool_], bool]:
    """The columns that keep their own scale, and whether the table is linear."""
    graphs, linear = list(mapped(table.pilot, (_OWN, _RANKS), 25 * len(table.numeric) ** 2)), False
    preferences = np.mean([table.preferences(graph) for graph in graphs], axis=0)
    vote = table.vote(preferences)
    if tested := _tested_as_linear(table, graphs[_OWN], vote):
        preferences, linear = tested
    margin = -3 if linear else -1 if vote > _LEAST_VOTE else 1
    return preferences > margin * table.clear, linear


def _tested_as_linear(table: "_Table", pilot: Graph, vote: float) -> tuple[Floats, bool] | None:
    """The preferences on the graph of linear effects, and whether they bear that graph out.

    None if the table has no such graph. Only on the right directions does the noise of a linear
    table show as it is. On the pilot's arbitrary ones, its `vote` may even lean towards ranks.
    """
    hopeless = min(_HOPELESS_VOTE, _HOPELESS_MEAN * np.sqrt(table.doubted.sum()))
    if not table.numeric.all() or vote <= hopeless:
        return None
    if (dag := linear_dag(table.sample, pilot, is_gaussian=False)) is None:
        return None
    preferences = table.preferences(dag)
    # A few columns of a Gaussian table look skewed by chance, and prefer neither scale.
    linear = table.vote(preferences) > (_LEAST_VOTE if table.doubted.mean() > 0.1 else -1)
    preferences[~(dag | dag.T).any(axis=0)] = -np.inf
    return preferences, linear


class _Column:
    """A column on both scales. `spread` has the same, with equal values drawn apart at random."""

    def __init__(self, values: NDArray[Any], is_numeric: bool, shuffled: NDArray[np.intp]) -> None:
        self.is_numeric, self.is_gaussian = is_numeric, False
        if not is_numeric:
            self.features = indicators(values)
            return
        rows, own = len(values), standardised(values)
        ranks, scores, sizes = ranking_of(own)
        self.features = np.stack([own, scores, *waves_of(ranks, 3)])
        self.spread = self.features[:2]
        if len(sizes) < rows:
            # Doubled ranks are small whole numbers, for which a stable sort is quick.
            doubled = np.rint(2 * rows * ranks).astype(np.min_scalar_type(2 * rows))
            order = shuffled[np.argsort(doubled[shuffled], kind="stable")]
            self.spread = np.empty((2, rows))
            self.spread[_OWN, order] = _drawn_apart(own[order], sizes)
            self.spread[_RANKS, order] = normal_quantiles(rows)
        self.is_gaussian = len(sizes) == 1 or looks_gaussian(own, self.spread[_RANKS])

    def main(self, scale: int) -> Floats:
        return np.asarray(self.features[scale] if self.is_numeric else self.features[-1:].sum(0))


def _drawn_apart(ordered: Floats, tie_sizes: NDArray[np.intp]) -> Floats:
    """Equal values share out the stretch between the midpoints to their neighbours."""
    ends = np.cumsum(tie_sizes)
    padded = np.pad(ordered[ends - 1], 1, "reflect", reflect_type="odd")
    borders = (padded[1:] + padded[:-1]) / 2
    even = np.interp(np.arange(0.5, len(ordered)), np.append(0, ends), borders)
    return np.where(np.repeat(tie_sizes > 1, tie_sizes), even, ordered)


class _Table:
    """A sample's columns. Those that are `doubted` are numbers that do not look Gaussian."""

    def __init__(self, sample: Dataset) -> None:
        self.sample, self.numeric = sample, np.not_equal(sample.types, "category")
        shuffled = np.random.default_rng(0).permutation(sample.rows)
        self._columns = [
            _Column(values, is_numeric, shuffled)
            for values, is_numeric in zip(sample.values.T, self.numeric, strict=True)
        ]
        self.doubted = self.numeric & [not column.is_gaussian for column in self._columns]
        self.clear = _CLEAR * np.sqrt(sample.rows)
        # The pilots have many families in common.
        self._families: dict[tuple[int, ...], Floats] = {}

    def pilot(self, scale: int) -> Graph:
        mains = np.array([column.main(scale) for column in self._columns]).T
        graph = linear_pilot(mains)
        # The pilot sees one level of a category, and would miss the clusters that the others make.
        for category in np.flatnonzero(~self.numeric):
            cross = orthonormal(self._columns[category].features) @ mains / self.sample.rows
            graph[category] |= self.numeric & (np.square(cross).sum(axis=0) > _CLUSTERED)
        return graph

    def vote(self, preferences: Floats) -> float:
        votes = np.clip(preferences[self.doubted] / self.clear, -3, 3)
        return float(votes.sum() / np.sqrt(len(votes)))

    def preferences(self, graph: Graph) -> Floats:
        """The nats by which each column's own scale beats its ranks, as a child and as a parent."""
        preferences = np.zeros(len(graph))
        for child in np.flatnonzero(self.numeric).tolist():
            family = (child, *np.flatnonzero(graph[:, child]).tolist())
            if family not in self._families:
                cells = self.sample.intervened
                self._families[family] = _preferences(
                    [self._columns[member] for member in family],
                    None if cells is None else ~cells[:, child],
                )
            preferences[list(family)] += self._families[family]
        return preferences


def _preferences(family: list[_Column], kept: NDArray[np.bool_] | None) -> Floats:
    """Those of a child and then of its parents, on the rows that count for the child."""
    (child, *parents), preferences = family, np.zeros(len(family))
    blocks = [parent.features for parent in parents]
    rows, size = child.spread.shape[1] if kept is None else int(kept.sum()), sum(map(len, blocks))
    if not (size and rows > max(20, 3 * size)):
        return preferences
    design = np.vstack([*blocks, child.spread])
    design = design if kept is None else design.compress(kept, axis=1)
    design -= design.mean(axis=1, keepdims=True)
    design, responses = design[:-2], design[-2:]
    precision = np.linalg.inv(design @ design.T + 1e-9 * rows * np.eye(size))
    weights = responses @ design.T @ precision
    residuals = responses - weights @ design
    explained = _entropies(responses) - _entropies(residuals)
    preferences[0] = rows * (explained[_OWN] - explained[_RANKS])
    better, end = int(np.argmax(explained)), 0
    error = residuals[better] @ residuals[better] + 1e-9 * rows
    for place, parent in enumerate(parents, 1):
        block = slice(end, end := end + len(parent.features))
        if parent.is_numeric:
            unique = np.linalg.inv(precision[block, block])
            towards = unique @ weights[better, block]
            # What the fit loses when this parent keeps only one of its scales.
            own, ranks = weights[better, block] @ towards - (towards**2 / unique.diagonal())[:2]
            preferences[place] = 0.5 * rows * np.log((error + ranks) / (error + own))
    return preferences


def _entropies(samples: Floats) -> Floats:
    """Of each row, up to a constant, from the spacings of its order statistics (Vasicek 1976)."""
    step, ordered = round(0.5 * np.sqrt(samples.shape[1])), np.sort(samples)
    first, last = ordered[:, :1].repeat(step, axis=1), ordered[:, -1:].repeat(step, axis=1)
    padded = np.hstack([first, ordered, last])
    spacings = padded[:, 2 * step :] - padded[:, : -2 * step]
    return np.asarray(np.log(spacings + 1e-9).mean(axis=1))
