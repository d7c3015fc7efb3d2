"""95% intervals over worlds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

RESAMPLES = 2000


class Interval(NamedTuple):
    """An estimate and its bounds. What the data cannot give is None."""

    estimate: float | None
    low: float | None = None
    high: float | None = None


def mean_interval(values: ArrayLike, confidence: float = 0.95) -> Interval:
    """Student's interval for a mean. Give it differences to compare two scores on the same data."""
    sample = np.asarray(values, dtype=float)
    mean = float(sample.mean())
    if len(sample) < 2:
        return Interval(mean)
    quantile = stdtrit(len(sample) - 1, (1 + confidence) / 2)
    margin = float(quantile * sample.std(ddof=1) / np.sqrt(len(sample)))
    return Interval(mean, mean - margin, mean + margin)


def ratio_interval(numerators: ArrayLike, denominators: ArrayLike) -> Interval:
    """The ratio of two paired sums, with a seeded percentile bootstrap over the pairs."""
    above, below = np.asarray(numerators, dtype=float), np.asarray(denominators, dtype=float)
    if not below.sum():
        return Interval(None)
    ratio = float(above.sum() / below.sum())
    random = np.random.default_rng(0)
    resamples = (random.integers(len(above), size=len(above)) for _ in range(RESAMPLES))
    sums, totals = np.transpose([(above[picks].sum(), below[picks].sum()) for picks in resamples])
    if len(above) < 2 or not totals.all():
        return Interval(ratio)
    low, high = np.quantile(sums / totals, [0.025, 0.975])
    return Interval(ratio, float(low), float(high))
