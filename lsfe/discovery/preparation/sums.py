"""Totals and their parts, and other columns that a linear formula ties together.

On any scale but their own the formula would leave a remainder, and false edges would explain it.
"""

from dataclasses import replace

import numpy as np

from lsfe.dataset import Dataset
from lsfe.discovery.preparation.pilots import excerpt
from lsfe.discovery.statistics.features import Floats, ranking_of, standardised

_ROUNDING, _MOST_REMAINDER = 0.03, 0.15
"""The share of a column's spread that an exact formula may leave, and a near one."""
_LEAST_NORMAL = 0.97
_LEAST_PARTIAL_CORRELATION = 0.5
_ROWS, _LEAST_ROWS_A_COLUMN = 1000, 2


def with_sums(dataset: Dataset) -> Dataset:
    """With `in_sums` marked. A category of two levels may be a part, as in a count of symptoms."""
    sample = excerpt(dataset, max(_ROWS, _LEAST_ROWS_A_COLUMN * dataset.nodes))
    numeric = np.not_equal(dataset.types, "category")
    usable = numeric | (sample.values.max(axis=0) == 1)
    if not numeric.any() or sample.rows < _LEAST_ROWS_A_COLUMN * usable.sum():
        return dataset
    table = standardised(sample.values[:, usable])
    remainders, partial = _fits(table)
    tight = numeric[usable] & (remainders < _MOST_REMAINDER)
    if not tight.any():
        return dataset
    scores = standardised(np.column_stack([ranking_of(column).normal_scores for column in table.T]))
    members = np.abs(partial) > _LEAST_PARTIAL_CORRELATION
    # Two columns alone are tied on any scale that they share.
    tight &= (members.sum(axis=1) > 2) & (remainders < _fits(scores)[0])
    # A skewed scale fits the column's other effects badly, and only an exact formula repays that.
    skewed = (table * scores).mean(axis=0) < _LEAST_NORMAL
    tight &= (remainders < _ROUNDING) | ~members[:, skewed].any(axis=1)
    in_sums = np.zeros_like(usable)
    in_sums[usable] = members[tight].any(axis=0)
    return replace(dataset, in_sums=in_sums & numeric)


def _fits(table: Floats) -> tuple[Floats, Floats]:
    """The share of each column's spread that the others leave, and the partial correlations.

    It is by variance or by quartiles, whichever is more: one shared stray value is no tie.
    """
    precision = np.linalg.inv(table.T @ table / len(table) + 1e-9 * np.eye(table.shape[1]))
    own = precision.diagonal()
    left, whole = (
        np.ptp(np.quantile(each, [0.25, 0.75], axis=0), axis=0)
        for each in (table @ precision / own, table)
    )
    shares = np.divide(left, whole, out=np.ones_like(left), where=whole > 0)
    return np.maximum(shares, own**-0.5), precision / np.sqrt(np.outer(own, own))
