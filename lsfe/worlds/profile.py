"""Describe a table's dependence in a few numbers, without a score or a search."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsfe.dataset import Dataset
from lsfe.discovery.statistics.features import ranking_of, standardised
from lsfe.worlds.sample import Floats

Profile = dict[str, float]
"""Each trait of a table by its description. All are on about a correlation's scale."""

_INDICATORS = 5
_RIDGE = 0.01


def profile_of(dataset: Dataset) -> Profile:
    """How strong, how many and how straight a column's partners are, and its noise's shape.

    Direct partners are those that remain given all other columns. They are a column's Markov
    blanket, so they reflect the graph's density. Only profiles of tables of one size and kind are
    comparable, since then their sampling errors are alike.
    """
    numbers = np.not_equal(dataset.types, "category")
    blocks = [
        ranking_of(column).normal_scores[None] if is_number else _indicators(column)
        for column, is_number in zip(dataset.values.T, numbers, strict=True)
    ]
    widths = np.array([len(block) for block in blocks])
    features = _each_standardised(np.vstack(blocks, dtype=float))
    correlation = features @ features.T / dataset.rows + _RIDGE * np.eye(len(features))
    precision = np.asarray(np.linalg.inv(correlation), float)
    marginal, partial = (_association(m, widths, dataset.rows) for m in (correlation, precision))
    weak, typical, strong = np.quantile(marginal[:, 0], (0.15, 0.5, 0.85))
    profile = {
        "closest partner of a loose column": weak,
        "closest partner of a typical column": typical,
        "closest partner of a tight column": strong,
        "next three partners": marginal[:, 1:4].mean(),
        "share of pairs that are related": (marginal > 0).mean(),
        "closest direct partner": partial[:, 0].mean(),
        "next three direct partners": partial[:, 1:4].mean(),
        "share of pairs that are direct partners": (partial > 0).mean(),
    }
    if dataset.kind == "discrete":
        shares = [np.unique(codes, return_counts=True)[1].max() for codes in dataset.values.T]
        profile["share of the commonest level"] = np.mean(shares) / dataset.rows
    elif numbers.any():
        own = (np.cumsum(widths) - 1)[numbers]
        profile |= _shapes(dataset.values.T[numbers], features[own], precision[own] @ features)
    return {trait: float(value) for trait, value in profile.items()}


def _indicators(column: NDArray[Any]) -> NDArray[np.bool_]:
    """One row for each of the commonest levels, less one."""
    levels = np.argsort(-np.bincount(column.astype(np.intp)), kind="stable")
    chosen = levels[: min(max(len(levels) - 1, 1), _INDICATORS)]
    return np.asarray(column == chosen[:, None])


def _each_standardised(rows: NDArray[Any]) -> Floats:
    return standardised(rows.T).T


def _association(matrix: Floats, widths: NDArray[np.intp], rows: int) -> Floats:
    """Each column's association with the others beyond chance, strongest first.

    It is the root of the summed squares of the two blocks' canonical correlations.
    """
    starts = np.cumsum(widths) - widths
    owners = np.arange(len(widths)).repeat(widths)
    whitening = np.linalg.inv(np.linalg.cholesky(matrix * np.equal.outer(owners, owners)))
    squares = (whitening @ matrix @ whitening.T) ** 2
    squares = np.add.reduceat(np.add.reduceat(squares, starts, axis=0), starts, axis=1)
    freedom = np.outer(widths, widths)
    np.fill_diagonal(squares, 0)
    beyond_chance = np.maximum(squares - (freedom + 4 * np.sqrt(2 * freedom)) / rows, 0)
    return np.asarray(-np.sort(-np.sqrt(beyond_chance), axis=1))


def _shapes(values: Floats, scores: Floats, unexplained: Floats) -> Profile:
    """Of the columns of numbers, and of what straight lines through the others leave of each."""
    rows, noise = values.shape[1], _each_standardised(unexplained)

    def strongest(left: Floats, right: Floats) -> Any:
        """Both are standardised."""
        correlations = np.abs(left @ right.T) / rows
        np.fill_diagonal(correlations, 0)
        return correlations.max(axis=1).mean()

    def skew(standard: Floats) -> Any:
        return np.log1p(np.abs(np.vecdot(standard * standard, standard)) / rows).mean() / 2

    squares, values = noise * noise, _each_standardised(values)
    # Squares see what neither lines nor curves of one column do, such as a ring.
    bent = _each_standardised(scores * scores)
    return {
        "links between extremes": strongest(bent, bent),
        "curves": strongest(noise, bent),
        "uneven noise": strongest(_each_standardised(np.abs(noise)), scores),
        "skew of the noise": skew(noise),
        "tails of the noise": np.log1p(np.vecdot(squares, squares) / rows).mean() / 2,
        "skew of the columns": skew(values),
        "straightness on the columns' own scales": strongest(values, values)
        - strongest(scores, scores),
    }
