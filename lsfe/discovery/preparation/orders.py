"""Whether a column's few numbers are steps on a scale, or only the names of its levels."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsfe.dataset import Dataset
from lsfe.discovery.engine import local_score, search
from lsfe.discovery.preparation.pilots import excerpt, linear_pilot, shipped
from lsfe.discovery.searches.settings import SearchSettings
from lsfe.discovery.statistics.features import Floats, indicators, orthonormal, ranking_of, waves_of
from lsfe.discovery.statistics.table import prepare
from lsfe.graphs import Graph

MOST_CODES = 100
_FEW_LEVELS = 7
_PARTNERS = 4
_MOST_PRODUCTS = 1e10
# What its order must carry of a column's dependence: in a line if it has few levels, or in a curve.
_LEAST_LINEAR_SHARE, _LEAST_SMOOTH_SHARE = 0.75, 0.45
_USUAL_SHARE, _FEWEST_ROUGH, _ROUGH_PART = 0.9, 4, 0.8
_LEAST_RATINGS = 0.3
_MOST_COMPARED_NODES = 60


class Orders(NamedTuple):
    """The columns whose order the other columns bear out, and those whose order they refute.

    The order of a `rough` column, borne out or not, carries less than a scale's usually does.
    """

    supported: list[int]
    refuted: list[int]
    rough: list[int]


def judge_orders(dataset: Dataset) -> Orders:
    """Compare each column's best correlation with its closest partners to its order's.

    The best is the canonical correlation of its indicators, which no numbering can beat.
    """
    dataset = excerpt(dataset)
    sizes = [len(np.unique(column)) for column in dataset.values.T]
    doubtful = [
        column
        for column, size in enumerate(sizes)
        if dataset.types[column] != "category" and 3 <= size <= min(MOST_CODES, dataset.rows / 4)
    ]
    orders = Orders([], [], [])
    if not doubtful:
        return orders
    products = sum(sizes[column] for column in doubtful) * 4 * dataset.nodes
    dataset = excerpt(dataset, max(1000, int(_MOST_PRODUCTS / products)))
    smooth = [
        _smooth_features(column, each == "category")
        for column, each in zip(dataset.values.T, dataset.types, strict=True)
    ]
    widths, features = np.array(list(map(len, smooth))), np.vstack(smooth)
    ends = np.cumsum(widths)
    for column in doubtful:
        levels = orthonormal(indicators(dataset.values[:, column], MOST_CODES))
        # In these units, chance gives each entry a variance of 1.
        cross = levels @ features.T / np.sqrt(dataset.rows)
        totals = np.pad(np.cumsum(np.square(cross).sum(axis=0) - len(levels)), (1, 0))
        excess = (totals[ends] - totals[ends - widths]) / np.sqrt(widths + 1)
        excess[column] = -np.inf
        few = sizes[column] <= _FEW_LEVELS
        own = smooth[column][: 1 if few else None]
        best = kept = 0.0
        for partner in np.argsort(-excess, kind="stable")[: min(_PARTNERS, dataset.nodes - 1)]:
            part = cross[:, ends[partner] - widths[partner] : ends[partner]]
            if part.size and _largest(part) > (np.sqrt(part.shape).sum() + 2) ** 2:
                best += _beyond_chance(part)
                kept += _beyond_chance(own @ smooth[partner].T / np.sqrt(dataset.rows))
        falls_short = best - kept > 6 + 3 * np.sqrt(len(levels))
        if kept >= best * (_LEAST_LINEAR_SHARE if few else _LEAST_SMOOTH_SHARE) > 0:
            orders.supported.append(column)
        elif falls_short:
            orders.refuted.append(column)
        if falls_short and kept < _USUAL_SHARE * best:
            orders.rough.append(column)
    return orders


def as_categories(dataset: Dataset, columns: list[int]) -> Dataset:
    """With each of these columns' values as a level."""
    values, types = dataset.values, list(dataset.types)
    if columns and values.dtype.kind == "f":
        values = values.copy("K")
        for column in columns:
            values[:, column] = np.unique(values[:, column], return_inverse=True)[1]
    for column in columns:
        types[column] = "category"
    return replace(dataset, values=values, types=tuple(types))


def with_long_codes(dataset: Dataset) -> Dataset:
    """With its measurements as categories, if most are long lists of codes and none is a scale."""
    measured = np.flatnonzero(np.equal(dataset.types, "measurement")).tolist()
    sample = excerpt(dataset) if measured else dataset
    if not measured or any(len(np.unique(sample.values[:, c])) > MOST_CODES for c in measured):
        return dataset
    supported, refuted, rough = (set(measured) & set(each) for each in judge_orders(sample))
    are_codes = not supported and 2 * len(refuted) >= len(measured)
    # A threshold makes one scale rough, but hardly all. Codes in a sorted list of names are so.
    are_codes |= len(rough) >= max(_FEWEST_ROUGH, _ROUGH_PART * len(measured))
    return as_categories(dataset, measured) if are_codes else dataset


def has_ratings(dataset: Dataset) -> bool:
    """Whether additive effects describe a table of few-valued columns better than counts do.

    Each way finds a quick graph. Its merit is the log-probability that the graph gains for the
    levels themselves, less the price of its parameters.
    """
    dataset = excerpt(dataset.select(columns=slice(_MOST_COMPARED_NODES * 4)))
    orders = judge_orders(dataset)
    if len(orders.supported) < _LEAST_RATINGS * dataset.nodes:
        return False
    typed = as_categories(dataset, orders.refuted)
    mains = [
        _smooth_features(column, each == "category")[: None if each == "category" else 1]
        for column, each in zip(typed.values.T, typed.types, strict=True)
    ]
    statistics = prepare(as_categories(dataset, list(range(dataset.nodes))))
    scorer = shipped("evolved", "discrete")
    by_counts = search(statistics, scorer, SearchSettings("tabu")).graph
    counted = sum(
        local_score(statistics, scorer, child, parents) - local_score(statistics, scorer, child, [])
        for child, parents in _families(by_counts)
    )

    def additive(graph: Graph) -> float:
        return sum(
            _additive_gain(dataset.values[:, child], mains[child], [mains[p] for p in parents])
            - math.log(dataset.nodes) * len(parents)
            for child, parents in _families(graph)
        )

    scores = np.column_stack([ranking_of(column).normal_scores for column in dataset.values.T])
    # A linear pilot misses much of what categories do, and the graph of the counts does not.
    return additive(linear_pilot(scores)) > counted or additive(by_counts) > counted


def _families(graph: Graph) -> list[tuple[int, list[int]]]:
    """Each child that has parents, and those."""
    return [(child, np.flatnonzero(own).tolist()) for child, own in enumerate(graph.T) if own.any()]


def _smooth_features(values: NDArray[Any], is_category: bool) -> Floats:
    if is_category:
        return orthonormal(indicators(values))
    ranks, scores, _ = ranking_of(values)
    return orthonormal(np.stack([scores, *waves_of(ranks, 4)[1:]]))


def _largest(cross: Floats) -> float:
    return float(np.linalg.svd(cross, compute_uv=False).max(initial=0)) ** 2


def _beyond_chance(cross: Floats) -> float:
    return _largest(cross) - (sum(cross.shape) - 1)


def _additive_gain(values: NDArray[Any], child: Floats, parents: list[Floats]) -> float:
    """By linear discriminant analysis of the child's fitted features, with BIC's price."""
    rows, basis = len(values), orthonormal(np.vstack(parents))
    fitted = orthonormal(child @ basis.T @ basis)
    _, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
    members = np.equal.outer(np.arange(len(sizes)), codes)
    means = members @ fitted.T / sizes[:, None]
    within = (1 + 1e-3) * np.eye(len(fitted)) - (means.T * sizes) @ means / rows
    slopes = np.linalg.solve(within, means.T).T
    odds = slopes @ fitted - 0.5 * (slopes * means).sum(axis=1, keepdims=True)
    gain = odds[members].sum() - np.logaddexp.reduce(odds + np.log(sizes / rows)[:, None]).sum()
    return float(gain - 0.5 * np.log(rows) * len(basis) * len(child))
