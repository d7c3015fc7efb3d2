"""Each edge's sign and strength. They describe the table, and are no estimates of causal effects.

The strength is Linfoot's (1957) coefficient, sqrt(1 - exp(-2 I)), of the information I that the
source adds to the target's other parents. For Gaussian data it is the partial correlation. Ordered
columns enter by their ranks alone, so no unit or monotone scale changes anything.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from lsfe.dataset import Dataset
from lsfe.discovery.statistics.features import MOST_INDICATORS, Floats, block_of, ranking_of
from lsfe.graphs.edges import Measures
from lsfe.graphs.marks import ARROW, NONE, Marks

MOST_ROWS = 50_000
MOST_CELLS = 20_000_000
ROWS_PER_CELL = 5
GROUPS = 8
CLEAR = 3.3
"""Standard deviations that chance passes about once in a thousand."""
LEAST_TURN = 0.15
"""The share of an effect's range by which it must go back, to count as turning."""

Rows = NDArray[np.bool_] | slice


class Strengths:
    """Measured when first asked for, on a copy of the prepared table or of enough of its rows.

    `directions` are those of `Table`.
    """

    def __init__(self, dataset: Dataset, directions: Sequence[int], marks: Marks) -> None:
        most = min(MOST_ROWS, MOST_CELLS // dataset.nodes)
        if dataset.rows <= most:
            sample = replace(dataset, values=dataset.values.copy("K"))
        else:
            rows = np.random.default_rng(0).choice(dataset.rows, most, replace=False)
            sample = dataset.select(np.sort(rows))
        self._arguments = sample, directions, marks

    @cached_property
    def measures(self) -> Measures:
        """The matrices "sign", of 1, -1 or NaN, and "strength". Both are NaN without an edge."""
        sample, directions, marks = self._arguments
        return _measure(_Fits(sample, directions), marks)

    def __getstate__(self) -> dict[str, Measures]:
        """A pickled result holds none of the user's rows."""
        return {"measures": self.measures}


def _measure(fits: "_Fits", marks: Marks) -> Measures:
    sign, strength = np.full((2, *marks.shape), np.nan)
    into = (marks == ARROW) & (marks.T != ARROW)
    is_open = (marks != NONE) & (marks != ARROW) & (marks.T != ARROW)
    for x, y in np.argwhere(into | np.triu((marks != NONE) & ~into.T)).tolist():
        given = into[:, y].copy()
        if not into[x, y]:
            # Either end may be the child, and an open neighbour of both may be a parent of both.
            given |= into[:, x] | is_open[x] & is_open[y]
        given[[x, y]] = False
        others = tuple(np.flatnonzero(given).tolist())
        ways = [(x, y)] if into[x, y] else [(x, y), (y, x)]
        measured = [fits.effect(*way, others) for way in ways]
        information, direction = max(measured, key=lambda each: each[0])
        strength[[x, y], [y, x]] = math.sqrt(-math.expm1(-2 * information))
        sign[[x, y], [y, x]] = direction or np.nan
    return {"sign": sign, "strength": strength}


class _Fits:
    """Additive regressions on the default score's features, and counts for what they miss."""

    def __init__(self, dataset: Dataset, directions: Sequence[int]) -> None:
        self._dataset, self._directions = dataset, directions
        self._block, self._ranking = cache(self._new_block), cache(self._new_ranking)

    def effect(self, source: int, target: int, given: tuple[int, ...]) -> tuple[float, int]:
        """The information in nats, and the sign or 0."""
        intervened = self._dataset.intervened
        rows = slice(None) if intervened is None else ~intervened[:, target]
        child = self._block(target)[0][:, rows]
        if child.shape[1] < len(given) + 4:
            return 0.0, 0
        features = self._features(child, sorted((source, *given)), rows)
        own = features.pop(source)
        others = np.vstack([own[:0], *features.values()])
        information = _beyond_chance(*_gain(child, others, own), child.shape[1] - len(others))
        counted = self._counted_information(source, target, given, rows)
        direction = self._direction(source) * self._direction(target)
        # Where an additive fit misses most of the information, the sign depends on other parents.
        if direction and 3 * information >= counted:
            direction *= self._sign(source, target, own, others, rows)
        else:
            direction = 0
        return max(information, counted), direction

    def _direction(self, column: int) -> int:
        """Among ordered columns, numbers that were made a category turned out to have no order."""
        is_category = self._dataset.kind == "mixed" and self._dataset.types[column] == "category"
        return 0 if is_category and len(self._block(column)[0]) > 1 else self._directions[column]

    def _new_ranking(self, column: int) -> tuple[Floats, Floats]:
        return ranking_of(self._dataset.values[:, column])[:2]

    def _new_block(self, column: int) -> tuple[Floats, Floats]:
        """The main features, and the curves."""
        # Imported late, since it loads SciPy.
        from lsfe.scores.mixed.evolved import column_features

        values, column_type = self._dataset.values[:, column], self._dataset.types[column]
        if column_type != "category":
            values, column_type = self._ranking(column)[1], "ordered"
        block, width, *_ = block_of(values, column_type, column_features, MOST_INDICATORS)
        return block[:width], block[width:]

    def _features(self, child: Floats, parents: list[int], rows: Rows) -> dict[int, Floats]:
        """Each parent's main features, and its curves if they clearly add to all the main ones."""
        mains = {parent: self._block(parent)[0][:, rows] for parent in parents}
        plain, features = np.vstack(list(mains.values())), {}
        for parent, main in mains.items():
            curves = self._block(parent)[1][:, rows]
            pays = _is_clear(*_gain(child, plain, curves))
            features[parent] = np.vstack([main, curves]) if pays else main
        return features

    def _counted_information(
        self, source: int, target: int, given: tuple[int, ...], rows: Rows
    ) -> float:
        """What counts show, interactions included. 0 unless all are categories with full cells."""
        family = [source, target, *given]
        if any(self._dataset.types[column] != "category" for column in family):
            return 0.0
        codes = self._dataset.values[:, family][rows].astype(np.intp).T
        levels = (codes.max(axis=1) + 1).tolist()
        if math.prod(levels) * ROWS_PER_CELL > codes.shape[1]:
            return 0.0
        cells = np.bincount(np.ravel_multi_index(tuple(codes), levels), minlength=math.prod(levels))
        counts = cells.reshape(*levels[:2], -1)
        across, down, total = counts.sum(axis=0), counts.sum(axis=1), counts.sum(axis=(0, 1))
        expected, seen = down[:, None] * across / np.maximum(total, 1), counts > 0
        statistic = 2 * counts[seen] @ np.log(counts[seen] / expected[seen])
        freedoms = ((across > 0).sum(axis=0) - 1) * ((down > 0).sum(axis=0) - 1)
        freedom = freedoms[total > 0].sum()
        return _beyond_chance(statistic, freedom, codes.shape[1]) * _is_clear(statistic, freedom)

    def _sign(self, source: int, target: int, own: Floats, others: Floats, rows: Rows) -> int:
        """Whether the target rises or falls along the source's range. 0 if both, or neither."""
        (ranks, scores), child = self._ranking(source), self._ranking(target)[1][rows]
        design = _centred(np.vstack([own, others]))
        weights = np.linalg.lstsq(design @ design.T, design @ child)[0]
        partial = child - weights[len(own) :] @ design[len(own) :]
        noise = np.std(child - weights @ design)
        _, groups, sizes = np.unique(
            (ranks[rows] * GROUPS).astype(np.intp), return_inverse=True, return_counts=True
        )
        means = np.bincount(groups, partial) / sizes
        steps = np.triu(means - means[:, None])
        chance = CLEAR * noise * np.sqrt(1 / sizes + 1 / sizes[:, None])
        least = np.maximum(chance, LEAST_TURN * np.ptp(means))
        rises, falls = (steps > least).any(), (-steps > least).any()
        if len(own) > 1 and (rises or falls):
            return int(rises) - int(falls)
        trend = _centred(scores[None, rows])
        statistic, _ = _gain(child[None], others, trend)
        return int(np.sign(trend[0] @ partial)) if statistic > 4 else 0


def _gain(child: Floats, given: Floats, added: Floats) -> tuple[float, int]:
    """The likelihood ratio for adding features to the child's regression, and its freedom."""
    every = _centred(np.vstack([given, added, child]))
    rows, first, last = every.shape[1], len(given), len(given) + len(added)
    if not len(added) or len(every) + 2 > rows:
        return 0.0, 0
    factor = np.linalg.cholesky(every @ every.T / rows + 1e-9 * np.eye(len(every)))
    left = (factor[last:, start:] @ factor[last:, start:].T for start in (first, last))
    before, after = (np.linalg.slogdet(each)[1] for each in left)
    return float((rows - last - 1) * (before - after)), len(added) * len(child)


def _centred(features: Floats) -> Floats:
    centred: Floats = features - features.mean(axis=1, keepdims=True)
    return centred


def _is_clear(statistic: float, freedom: float) -> bool:
    """Whether a chi-square is beyond chance, by Fisher's approximation of its root."""
    return bool(math.sqrt(max(2 * statistic, 0)) > math.sqrt(2 * freedom) + CLEAR)


def _beyond_chance(statistic: float, freedom: float, rows: int) -> float:
    """The information for a row, less what as many unrelated features would seem to give."""
    return max(statistic - freedom, 0) / (2 * max(rows, 1))
