"""The quick ways to a column's features, against plain ones."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from lsfe.dataset import Dataset
from lsfe.discovery import prepare
from lsfe.discovery.hooks import look_at_table
from lsfe.discovery.preparation.pilots import shipped
from lsfe.discovery.statistics import features
from lsfe.discovery.statistics.features import orthonormal, ranking_of, standardised, waves_of


@pytest.mark.parametrize("digits", [0, 2, 15])
def test_ranks_and_their_waves(digits):
    values = np.random.default_rng(digits).normal(size=500).round(digits)
    ranks, scores, sizes = ranking_of(values)
    assert np.allclose(ranks, (stats.rankdata(values) - 0.5) / 500)
    assert (features.ranks_of(values) == ranks).all()
    apart = stats.norm.ppf((stats.rankdata(values, "ordinal") - 0.5) / 500)
    assert np.allclose(scores, [apart[values == each].mean() for each in values])
    assert (sizes == np.unique(values, return_counts=True)[1]).all()
    assert np.allclose(waves_of(ranks, 4), np.cos(np.pi * np.outer([1, 2, 3, 4], ranks)))


def test_a_tall_table_has_the_same_quantiles(monkeypatch):
    usual = features.normal_quantiles(999)
    monkeypatch.setattr(features, "_MOST_SLOW_QUANTILES", 0)
    assert np.allclose(features.normal_quantiles.__wrapped__(999), usual, rtol=0, atol=1e-13)


@pytest.mark.parametrize("unit", [1e-320, 1e-200, 1, 1e300])
def test_standardising_ignores_the_unit(unit):
    values = np.random.default_rng(0).integers(-9, 9, (50, 3))
    assert np.allclose(standardised(values * unit), stats.zscore(values))


@pytest.mark.parametrize("distance", [1, 1e-2, 1e-4])
def test_orthonormal_features_are_those_of_a_qr_decomposition(distance):
    given = np.random.default_rng(0).normal(3, 1, (4, 200))
    given[3] = given[0] + distance * given[3]
    basis, factor = np.linalg.qr((given - given.mean(axis=1, keepdims=True)).T)
    expected = (basis * np.sign(factor.diagonal())).T * np.sqrt(200)
    assert np.allclose(orthonormal(given), expected)
    redundant = np.vstack([np.full(200, 0.1), given[:2], given[0] - given[1], given[2:]])
    assert np.allclose(orthonormal(redundant), expected)


@pytest.mark.parametrize("kind", ["continuous", "mixed"])
@pytest.mark.parametrize("draw", ["normal", "exponential", "poisson"])
def test_a_shipped_score_gets_a_linear_tables_blocks_as_any_other_would(kind, draw):
    values = getattr(np.random.default_rng(0), draw)(size=(400, 4)).cumsum(axis=1) * 1.0
    values[:40, 3] = np.median(values[:, 3])
    dataset, scorer = Dataset(values[:, : 3 + (draw != "normal")]), shipped("evolved", kind)
    quick = look_at_table(prepare(replace(dataset, linear=True)), scorer, None)[0]
    hook = scorer.function.__globals__["column_features"]
    plain = prepare(quick.dataset).with_features(hook)
    for name, part in vars(plain.blocks).items():
        assert np.allclose(getattr(quick.blocks, name), part), name
