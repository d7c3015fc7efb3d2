"""Each column as a block of features, and what one pass over the rows tells of all the blocks.

A block has main features, which are all that a child is judged by and which a parent always
brings, and then curves, which a parent brings only where they pay.
"""

import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsfe.dataset import ColumnType
from lsfe.discovery.searches.threads import mapped
from lsfe.discovery.statistics.echoes import echoes_of
from lsfe.errors import ScoreError

Floats = NDArray[np.float64]
FeatureMaker = Callable[[Floats, Floats, Floats, bool], Any]
"""A score file's `column_features`."""

MOST_FEATURES = 8
MOST_INDICATORS = 63
RAREST_LEVEL = 3
"""Fewer rows than this can show no dependence, yet would fit perfectly by a coincidence."""

_MOST_CELLS = 200_000_000
_MOST_GRAM_CELLS = 50_000_000
_MOST_TIED = {"measurement": 0.35, "ordered": 0.05}
_GAUSSIAN_MISFIT = 8.0
_MOST_SLOW_QUANTILES = 200_000
_CELLS_AT_ONCE = 4_000_000


class Ranking(NamedTuple):
    """Equal values share the mean of their ranks, and of their normal scores."""

    ranks: Floats
    normal_scores: Floats
    tie_sizes: NDArray[np.intp]


class Block(NamedTuple):
    """One column's features, of which the first `width` are main ones."""

    features: Floats
    width: int
    tied: bool
    gaussian: bool


@dataclass(frozen=True)
class Blocks:
    """Node i has the rows `starts[i] : starts[i + 1]` of `features`; `widths[i]` are main ones.

    Within a block the features are uncorrelated and standardised. `inflations` and `echoes` are by
    pair, and `skews` has each node's for its main features and for its curves. Residuals tell
    something only if the table `shows_noise`: no column is a category or has many ties, and it is
    not linear and Gaussian throughout.
    """

    features: Floats
    starts: NDArray[np.int64]
    widths: NDArray[np.int64]
    categorical: NDArray[np.bool_]
    products: Floats
    inflations: Floats
    echoes: Floats
    skews: Floats
    shows_noise: bool

    def covariances(self, kept: NDArray[np.bool_] | None) -> Floats:
        """Of all the features, on some of the rows or on all."""
        if kept is None:
            return self.products
        left_out, count = self.features[:, ~kept], kept.sum()
        means = left_out.sum(axis=1) / count
        products = (self.products * len(kept) - left_out @ left_out.T) / count
        covariances: Floats = products - np.outer(means, means)
        return covariances


@functools.lru_cache(maxsize=4)
def normal_quantiles(rows: int) -> Floats:
    """The standard library's, unless the table is so tall that importing SciPy's is quicker."""
    shares = (np.arange(rows) + 0.5) / rows
    if rows <= _MOST_SLOW_QUANTILES:
        return np.array(list(map(NormalDist().inv_cdf, shares.tolist())))
    from scipy.special import ndtri

    return np.asarray(ndtri(shares))


def ranking_of(values: NDArray[Any]) -> Ranking:
    places, ordered = _sorted(values)
    ranks, scores, sizes = ranking_of_sorted(ordered)
    return Ranking(ranks[places], scores[places], sizes)


def ranks_of(values: NDArray[Any]) -> Floats:
    """Those of `ranking_of` alone."""
    places, ordered = _sorted(values)
    return _ranks_of_ties(_tie_sizes(ordered))[places]


def ranking_of_sorted(values: NDArray[Any]) -> Ranking:
    sizes, scores = _tie_sizes(values), normal_quantiles(len(values))
    if len(sizes) < len(values):
        scores = (np.add.reduceat(scores, sizes.cumsum() - sizes) / sizes).repeat(sizes)
    return Ranking(_ranks_of_ties(sizes), scores, sizes)


def _sorted(values: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Each value's place among the sorted ones, and those."""
    order = np.argsort(values)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places, values[order]


def _tie_sizes(ordered: NDArray[Any]) -> NDArray[np.intp]:
    is_border = np.ones(len(ordered) + 1, np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_border[1:-1])
    borders = np.flatnonzero(is_border)
    return borders[1:] - borders[:-1]


def _ranks_of_ties(sizes: NDArray[np.intp]) -> Floats:
    rows = int(sizes.sum())
    if len(sizes) == rows:
        return np.arange(0.5, rows) / rows
    return np.asarray(((sizes.cumsum() - sizes / 2) / rows).repeat(sizes))


def waves_of(ranks: Floats, count: int) -> list[Floats]:
    """The cosines of 1 to `count` half turns, by Chebyshev's recurrence, as a cosine is dear."""
    waves = [np.ones(1), np.cos(np.pi * ranks)]
    while len(waves) <= count:
        waves.append(2 * waves[1] * waves[-1] - waves[-2])
    return waves[1:]


def looks_gaussian(standard: Floats, normal_scores: Floats) -> bool:
    """By Shapiro and Francia's test, which about one Gaussian column in a thousand fails."""
    squared = (standard @ normal_scores) ** 2 / (normal_scores @ normal_scores + 1e-300)
    return bool(len(standard) - squared < _GAUSSIAN_MISFIT)


def standardised(values: NDArray[Any]) -> Floats:
    """Each column. A constant one becomes zeros."""
    values = np.asarray(values, np.float64)
    # A power of two changes no digit, and keeps the squares of huge and tiny units in range.
    exponents = np.frexp(np.maximum(values.max(axis=0), -values.min(axis=0)))[1]
    table: Floats = values * np.ldexp(1.0, -np.maximum(exponents, -1000))
    table -= table[0].copy()
    table -= table.sum(axis=0) / len(table)
    spread = np.sqrt(np.einsum("i...,i...->...", table, table) / len(table))
    table /= np.where(spread > 0, spread, 1)
    return table


def indicators(
    codes: NDArray[Any], most: int = MOST_INDICATORS, rarest: int = RAREST_LEVEL
) -> Floats:
    """A row for each level but the commonest, rarest first. Those left out join the commonest."""
    levels, sizes = np.unique(codes, return_counts=True)
    # The first rows only break ties, and finding them takes a slow sort.
    has_ties = len(set(sizes.tolist())) < len(sizes)
    firsts = np.unique(codes, return_index=True)[1] if has_ties else sizes
    others = np.lexsort((firsts, -sizes))[1 : most + 1]
    others = others[sizes[others] >= rarest][::-1]
    return np.asarray(np.equal.outer(levels[others], codes), np.float64)


def orthonormal(features: Floats) -> Floats:
    """Gram and Schmidt's, less the features that the earlier ones determine."""
    rows = features.shape[1]
    means = features.sum(axis=1) / rows
    centred: Floats = features - means[:, None]
    covariance = centred @ centred.T / rows
    # Cholesky's method gives the same at once, but loses twice as many digits.
    with contextlib.suppress(np.linalg.LinAlgError):
        root = np.linalg.cholesky(covariance)
        if (root.diagonal() ** 2 > 1e-5 * (covariance.diagonal() + means**2)).all():
            return np.asarray(centred / root if len(root) == 1 else np.linalg.inv(root) @ centred)
    count = 0
    for feature, rest in zip(features, centred, strict=True):
        size = rest @ rest
        rest -= (centred[:count] @ rest / rows) @ centred[:count]
        if (left := rest @ rest) > 1e-9 * size and np.ptp(feature) > 0:
            centred[count] = rest * np.sqrt(rows / left)
            count += 1
    return centred[:count]


def block_of(
    values: NDArray[Any],
    column_type: ColumnType,
    maker: FeatureMaker | None,
    most: int,
    linear: bool = False,
    in_sum: bool = False,
) -> Block:
    """With at most `most` features. A column `in_sum` has its values before the maker's."""
    if column_type == "category":
        block = orthonormal(indicators(values, min(most, MOST_INDICATORS)))
        return Block(block, len(block), tied=True, gaussian=False)
    scaled, measured = standardised(values), column_type == "measurement"
    if maker is None:
        made, scaled = scaled[None], np.sort(scaled)
        ranking = ranking_of_sorted(scaled)
    else:
        ranking = ranking_of(values)
        made = _checked(maker(scaled, ranking.normal_scores, ranking.ranks, measured), len(values))
        made = np.vstack([scaled, made[: MOST_FEATURES - 1]]) if in_sum else made
    commonest = ranking.tie_sizes.max()
    varies = len(values) - commonest >= RAREST_LEVEL
    block = orthonormal(made[: 1 if linear else most]) if varies else made[:0]
    tied = commonest - 1 > _MOST_TIED[column_type] * len(values)
    return Block(block, min(len(block), 1), tied, looks_gaussian(scaled, ranking.normal_scores))


def blocks_of(
    columns: Sequence[NDArray[Any]],
    types: Sequence[ColumnType],
    maker: FeatureMaker | None,
    row_sets: int,
    linear: bool,
    in_sums: NDArray[np.bool_],
) -> Blocks:
    """A huge table gets fewer features, and so does one that needs covariances on many row sets."""
    rows = len(columns[0])
    needs = [
        min(int(column.max()), MOST_INDICATORS)
        if each == "category"
        else 1
        if linear
        else MOST_FEATURES
        for column, each in zip(columns, types, strict=True)
    ]
    room = min(_MOST_CELLS / rows, (_MOST_GRAM_CELLS / row_sets) ** 0.5)
    most = next((m for m in range(MOST_INDICATORS, 1, -1) if np.minimum(needs, m).sum() <= room), 1)
    features = np.empty((np.minimum(needs, most).sum(), rows))
    starts, widths = np.zeros(len(needs) + 1, np.int64), np.zeros(len(needs), np.int64)
    skews = np.zeros((len(needs), 2))
    any_tied, all_gaussian = False, linear

    def made(node: int) -> tuple[Block, Floats]:
        block = block_of(columns[node], types[node], maker, most, linear, in_sums[node])
        return block, _skews(block.features)

    for node, (whole, own) in enumerate(mapped(made, range(len(needs)), rows * len(needs))):
        block, widths[node], tied, gaussian = whole
        starts[node + 1] = starts[node] + len(block)
        features[starts[node] : starts[node + 1]] = block
        skews[node] = own[: widths[node]].max(initial=0), own[widths[node] :].max(initial=0)
        if len(block):
            any_tied, all_gaussian = any_tied or tied, all_gaussian and gaussian
    features = features[: starts[-1]]
    products = features @ features.T / rows
    mains = np.concatenate([np.arange(s, s + w) for s, w in zip(starts, widths, strict=False)])
    inflations = _inflations(features, mains, products, widths, skews[:, 0])
    categorical = np.array([each == "category" for each in types])
    shows_noise = not (any_tied or all_gaussian)
    echoes = echoes_of(products, starts, widths, categorical, rows)
    # A skewed part seems a curve of its total, which would turn the edge around.
    echoes[np.ix_(in_sums, in_sums)] = np.inf
    return Blocks(
        features, starts, widths, categorical, products, inflations, echoes, skews, shows_noise
    )


def _checked(made: Any, rows: int) -> Floats:
    try:
        features = np.array(made, np.float64, ndmin=2)
    except (TypeError, ValueError):
        features = np.empty(0)
    if features.shape[1:] != (rows,) or not 1 <= len(features) <= MOST_FEATURES:
        raise ScoreError(
            f"`column_features` must return a list of 1 to {MOST_FEATURES} arrays, "
            "each as long as the column"
        )
    if not np.isfinite(features).all():
        raise ScoreError("`column_features` returned a value that is not finite")
    return features


def _skews(block: Floats) -> Floats:
    """The skewness, or for two heavy tails the third absolute moment beyond a Gaussian's."""
    skews = np.empty(len(block))
    # A feature at a time, so that a tall table's powers stay in the processor's cache.
    for place, feature in enumerate(block):
        squares, rows = feature * feature, len(feature)
        skews[place] = max(abs(squares @ feature) / rows, squares @ np.abs(feature) / rows - 1.6)
    return skews


def _inflations(
    features: Floats, mains: NDArray[Any], products: Floats, widths: NDArray[Any], skews: Floats
) -> Floats:
    """How far each pair's chi-square overstates its evidence.

    Where a few rows carry a correlation, Bernstein's bound discounts it by their fourth moments.
    Real dependence raises those too, so the discount stops at what independent columns this
    skewed could need, by Cornish and Fisher's expansion at about 3.3 deviations.
    """
    rows, squares = features.shape[1], products[np.ix_(mains, mains)] ** 2
    fourths = np.zeros_like(squares)
    for start in range(0, rows, step := _CELLS_AT_ONCE // max(len(mains), 1)):
        part = features[mains, start : start + step]
        part *= part
        fourths += part @ part.T
    excess = np.maximum(fourths / rows / (1 + 2 * squares) - 1, 0)
    edges = np.concatenate([[0], np.cumsum(widths)])

    def by_pair(cells: Floats) -> Floats:
        sums = np.pad(cells.cumsum(axis=0).cumsum(axis=1), (1, 0))[np.ix_(edges, edges)]
        return np.asarray(np.diff(np.diff(sums, axis=0), axis=1) + 1e-6)

    seen = by_pair(squares) / by_pair(squares / (1 + excess / 3))
    inflations = np.minimum(seen, (1 + 0.55 * np.outer(skews, skews) / np.sqrt(rows)) ** 2)
    # Most pairs get exactly 1, so that equivalent graphs tie.
    return np.asarray(np.maximum((inflations + inflations.T) / 2 - 0.05, 1))
