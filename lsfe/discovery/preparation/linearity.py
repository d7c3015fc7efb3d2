"""Whether a table of measurements has only linear effects.

Against its direction, a linear effect with skewed noise looks curved. So curves that nothing calls
for are worse than useless: they reward reversed edges.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lsfe.dataset import Dataset
from lsfe.discovery.engine import edge_gains
from lsfe.discovery.preparation.pilots import default_pilot, excerpt, on_default_features
from lsfe.discovery.statistics.table import prepare
from lsfe.graphs import Graph
from lsfe.graphs.ancestral import ancestors_of
from lsfe.graphs.bitsets import matrix_of

_ROWS, _MOST_NODES, _EFFORT = 2_000, 200, 0.03
_CHANCE_CURVE, _MOST_CURVED = 3.0, 0.5
"""In nats: what curves may gain for any pair, and beyond that for each column in all."""
_MOST_REVERSED = 0.03
"""What they may gain for each cell where some directions are wrong."""


def linear_dag(dataset: Dataset, gaussian_dag: Graph, *, is_gaussian: bool) -> Graph | None:
    """The graph of linear effects, or None if curves would add to its fit.

    `gaussian_dag` is right up to equivalence, which is enough only if the noise `is_gaussian`.
    A wide table is judged by some of its columns, with their ancestors.
    """
    if dataset.nodes <= _MOST_NODES:
        return _tested(dataset, gaussian_dag, is_gaussian)
    part = _closed_part(gaussian_dag)
    among, dag = np.ix_(part, part), gaussian_dag.copy()
    if (found := _tested(dataset.select(columns=part), dag[among], is_gaussian)) is None:
        return None
    dag[among] = found
    return dag


def _closed_part(dag: Graph) -> NDArray[np.bool_]:
    lineages = matrix_of(ancestors_of(dag))
    growing = np.logical_or.accumulate(lineages[np.random.default_rng(0).permutation(len(dag))])
    return np.asarray(growing[np.argmax(growing.sum(axis=1) >= _MOST_NODES)])


def _tested(dataset: Dataset, gaussian_dag: Graph, is_gaussian: bool) -> Graph | None:
    sample = excerpt(dataset, _ROWS)
    curved = Dataset(sample.values.astype(np.float64), intervened=sample.intervened)
    straight = prepare(replace(curved, linear=True))
    both = [prepare(curved), straight]
    fit = on_default_features("block_fit", "block_fit", "continuous")

    def curves_gain(dag: Graph) -> float:
        acyclic = ~matrix_of(ancestors_of(dag))
        with_curves, without = (edge_gains(statistics, fit, dag, acyclic) for statistics in both)
        possible = acyclic & np.isfinite(with_curves + without)
        return float(np.maximum(with_curves[possible] - without[possible] - _CHANCE_CURVE, 0).sum())

    dag, gain = gaussian_dag, curves_gain(gaussian_dag)
    if not is_gaussian and gain <= _MOST_REVERSED * sample.values.size:
        dag = default_pilot(straight, _EFFORT)
        gain = curves_gain(dag)
    return dag if gain <= _MOST_CURVED * len(dag) else None
