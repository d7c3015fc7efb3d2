"""Which arrows of a DAG the shape of the noise identifies.

In a linear model x → y, the residual of y on x is independent of x. If the noise is Gaussian, the
residual of x on y is also independent of y; with any other noise it is not (Darmois and
Skitovich; Shimizu et al. 2006). So an arrow counts as identified when a test rejects the reverse
model, and the arrow's own model passes it. Gaussian data satisfies every reverse model, so there
the chance of identifying any arrow is about `LEVEL`.

A distorted scale or many ties can mimic such noise, so both ends must be untied measurements.
"""

import functools
import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsfe.dataset import Dataset
from lsfe.discovery.statistics.features import ranks_of, standardised
from lsfe.graphs import Graph

LEVEL = 0.001
FEWEST_ROWS = 50
MOST_ROWS = 200_000
MOST_TIED = 0.05
_STEP = 0.05
_HARMLESS = 13.0
"""Under half of the least misfit that `LEVEL` rejects, so that no verdict depends on its size."""
_REMEMBERED_ARROWS = 2048

Floats = NDArray[np.float64]


def identified_arrows(dataset: Dataset, dag: Graph, pattern: Graph) -> Graph:
    """The arrows of `dag` that `pattern` leaves undirected and the data clearly supports.

    A run asks this of many graphs on one table, so the tests are kept while the dataset lives. Its
    values must not change meanwhile.
    """
    if (tests := _TESTS.get(id(dataset))) is None:
        tests = _TESTS[id(dataset)] = _Tests(dataset)
        weakref.finalize(dataset, _TESTS.pop, id(dataset), None)
    identified, measured = np.zeros_like(dag), np.equal(dataset.types, "measurement")
    doubtful = dag & pattern & pattern.T & measured & measured[:, None]
    for node in np.flatnonzero((doubtful | doubtful.T).any(axis=0)).tolist():
        if tests.is_tied(node):
            doubtful[node], doubtful[:, node] = False, False
    level = LEVEL / max(1, doubtful.sum())
    for parent, child in np.argwhere(doubtful).tolist():
        others = [each for each in np.flatnonzero(dag[:, child]).tolist() if each != parent]
        identified[parent, child] = tests.chance((*others, parent, child)) < level
    return identified


class _Tests:
    """Those of one table. They hold only its arrays, so that the dataset itself can be freed."""

    def __init__(self, dataset: Dataset) -> None:
        self.is_tied = functools.cache(functools.partial(_is_tied, dataset.values))
        self.chance = functools.lru_cache(_REMEMBERED_ARROWS)(
            functools.partial(_chance_of_reverse, dataset.values, dataset.intervened)
        )


_TESTS: dict[int, _Tests] = {}


def _is_tied(values: NDArray[Any], node: int) -> bool:
    ordered, most = np.sort(values[:, node]), int(1 + MOST_TIED * len(values))
    return bool((ordered[most:] == ordered[:-most]).any())


def _chance_of_reverse(
    values: NDArray[Any], intervened: NDArray[np.bool_] | None, family: tuple[int, ...]
) -> float:
    """The reverse model's p-value, or 1 unless the arrow's own model fits, and far better.

    The arrow joins the last two of the family.
    """
    rows = np.arange(len(values))
    if intervened is not None:
        rows = rows[~intervened[:, family].any(axis=1)]
    if len(rows) < FEWEST_ROWS:
        return 1.0
    rows = rows[:: -(-len(rows) // MOST_ROWS)]
    columns = np.array([standardised(values[rows, member]) for member in family])
    cause, effect = _residuals(columns[-2:], columns[:-2])
    reverse = _misfit(effect, cause)
    if not _tail(reverse) < LEVEL:
        return 1.0
    own = _misfit(cause, effect)
    return _tail(reverse) if _tail(own) > LEVEL and 2 * own < reverse else 1.0


def _misfit(cause: Floats, effect: Floats) -> float:
    """Chi-square with 8 degrees of freedom, if the effect's residual is independent of the cause.

    It sums squared correlations: of each with three nonlinear features of the other, which shows
    a bent mean, and of two like features of both, which shows a changing spread. Of a harmless
    misfit it gives only an upper bound.
    """
    noise = _residuals(effect[None], cause[None])[0]
    if min(cause @ cause, noise @ noise) < 1e-9 * len(cause):
        return math.nan  # Collinear columns leave only rounding, which proves nothing.
    shapes = _features(noise)
    squares = len(cause) * np.square(_features(cause) @ shapes.T)
    by_slope, rest = squares[0, 1:], squares[1:, 0].sum() + squares[1, 1] + squares[2, 2]
    if by_slope.sum() + rest >= _HARMLESS:
        # The slope's own error shifts the noise in step with the cause, and so widens these.
        by_slope /= 1 + np.square(_mean_slopes(noise, shapes[1:]))
    return float(by_slope.sum() + rest)


def _features(values: Floats) -> Floats:
    """The values, then powers of their ranks, which no tail can inflate. Made orthonormal."""
    ranks = 2 * ranks_of(values) - 1
    features = np.stack([values / values.std(), ranks * ranks, ranks * ranks * ranks, ranks])
    features -= features.mean(axis=1, keepdims=True)
    for place, feature in enumerate(features):
        feature -= (features[:place] @ feature) @ features[:place]
        length = math.sqrt(feature @ feature)
        feature *= 1 / length if length > 1e-6 else 0
    return features


def _mean_slopes(values: Floats, features: Floats) -> Floats:
    """Of each feature as a function of the values, with both in units of their deviations.

    Interpolation is linear in the feature, so one weight for each row serves them all.
    """
    order, rows = np.argsort(values), len(values)
    grid, weights = values[order] / values.std(), np.zeros(rows + 1)
    for sign in (1, -1):
        places = np.interp(grid + sign * _STEP, grid, np.arange(float(rows)))
        below = places.astype(np.intp)
        beyond = np.bincount(below, places - below, rows)
        weights[:-1] += sign * (np.bincount(below, minlength=rows) - beyond)
        weights[1:] += sign * beyond
    return np.asarray(features.take(order, axis=1) @ weights[:-1] / (math.sqrt(rows) * 2 * _STEP))


def _tail(statistic: float) -> float:
    """That chi-square's upper tail, which for even degrees of freedom is a Poisson sum.

    Importing SciPy's would take longer than a small table's whole search.
    """
    half = statistic / 2
    return math.exp(-half) * sum(half**k / math.factorial(k) for k in range(4))


def _residuals(targets: Floats, regressors: Floats) -> Floats:
    """Both are centred, with a row for each variable."""
    weights = np.linalg.lstsq(regressors @ regressors.T, regressors @ targets.T, rcond=1e-12)[0]
    residuals: Floats = targets - weights.T @ regressors
    return residuals
