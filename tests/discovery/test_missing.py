"""The regressions from which empty cells are drawn, against least squares on the whole table."""

import numpy as np
import pytest

from lsfe.discovery.preparation.missing import _Regression


@pytest.mark.parametrize("set_share", [0, 0.3])
def test_a_regression_follows_the_cells_that_are_drawn(set_share):
    random, widths = np.random.default_rng(0), np.array([2, 1, 2])
    blocks = [random.normal(size=(size, 300)) for size in (2, 1, 4)]
    blocks[2][:2] += blocks[0] - blocks[1]
    counts = random.random(300) >= set_share
    regression = _Regression(blocks, widths, 2, [0, 1], counts)
    for column in (0, 2, 1, 2):
        rows = random.choice(300, 40, replace=False)
        before = regression.features(rows)
        blocks[column][:, rows] = random.normal(1, 2, (len(blocks[column]), 40))
        regression.replace_cells(column, rows, before)
    design, response = np.vstack([np.ones(300), *blocks[:2]]).T[counts], blocks[2][:2].T[counts]
    residuals = (response - design @ np.linalg.lstsq(design, response)[0]).T
    expected = np.linalg.solve(np.linalg.cholesky(np.cov(residuals, bias=True)), residuals)
    found = regression.whitened_weights() @ regression.features(np.arange(300))
    assert np.allclose(found[:, counts], expected, atol=1e-3)
    assert not found[:, ~counts].any()
