import weakref

import numpy as np
import pytest

from lsfe.dataset import Dataset
from lsfe.discovery.directions import identified_arrows
from lsfe.graphs import extension_of, pattern_of
from lsfe.learning import learn
from tests.graphs.random_graphs import random_dag
from tests.learning.samples import DAG, PATTERN, linear_values, measurements


def worlds(noise, count):
    generator = np.random.default_rng(0)
    for _ in range(count):
        dag = random_dag(generator, 8, 0.3)
        yield Dataset(linear_values(generator, dag, 2000, noise)), dag, pattern_of(dag)


def test_gaussian_noise_identifies_nothing():
    assert not any(identified_arrows(*world).any() for world in worlds("normal", 60))


@pytest.mark.parametrize("noise", ["exponential", "gumbel", "uniform", "laplace"])
def test_other_noise_identifies_true_arrows_and_no_false_ones(noise):
    found = doubtful = 0
    for values, dag, pattern in worlds(noise, 15):
        found += identified_arrows(values, dag, pattern).sum()
        doubtful += (dag & pattern.T).sum()
        assert not (identified_arrows(values, extension_of(pattern), pattern) & ~dag).any()
    assert found > 0.9 * doubtful


def entropy_score(residuals, variance, rows, parent_count):
    skew = np.mean(residuals**3) / variance**1.5
    return rows * (np.log1p(skew**2) / 4 - np.log(variance) / 2) - parent_count * np.log(rows)


def test_only_a_score_that_sees_the_noise_adds_directions():
    assert (learn(measurements("exponential"), entropy_score, "tabu").graph == DAG).all()
    assert (learn(measurements("normal"), entropy_score, "tabu").graph == PATTERN).all()
    assert (learn(measurements("exponential"), "bic", "tabu").graph == PATTERN).all()


@pytest.mark.filterwarnings("error")
def test_a_column_that_is_constant_in_the_rows_tested_identifies_nothing(monkeypatch):
    monkeypatch.setattr("lsfe.discovery.directions.MOST_ROWS", 500)
    values = np.random.default_rng(0).exponential(size=(1000, 2))
    values[::2, 0] = 0
    dag = np.array([[False, True], [False, False]])
    assert not identified_arrows(Dataset(values.cumsum(axis=1)), dag, dag | dag.T).any()


def test_earlier_graphs_of_a_table_do_not_change_the_arrows():
    generator = np.random.default_rng(1)
    for dataset, dag, pattern in worlds("exponential", 5):
        for _ in range(4):
            thinned = dag & (generator.random(dag.shape) < 0.7)
            for graph in (thinned, thinned.T):
                anew = identified_arrows(Dataset(dataset.values), graph, graph | graph.T)
                assert (identified_arrows(dataset, graph, graph | graph.T) == anew).all()
        assert not identified_arrows(dataset, dag, pattern)[~dag].any()


def test_a_tested_table_can_be_freed():
    dataset, dag, _ = next(worlds("exponential", 1))
    assert identified_arrows(dataset, dag, dag | dag.T).any()
    values = weakref.ref(dataset.values)
    del dataset
    assert values() is None
