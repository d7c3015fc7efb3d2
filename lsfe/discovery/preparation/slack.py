"""How much dependence a table has that no sparse graph will explain.

Weak hidden causes, pooled groups, measurement error and effects that do not quite add up all leave
faint dependences. With enough rows each would pass for an edge. They give themselves away by their
place: a true weak edge may join any pair, while these join the neighbours of neighbours.
"""

import math
from dataclasses import replace

import numpy as np

from lsfe.dataset import Dataset, Kind
from lsfe.discovery.engine import edge_gains, search
from lsfe.discovery.hooks import look_at_table
from lsfe.discovery.preparation.pilots import excerpt, on_default_features
from lsfe.discovery.searches.settings import SearchSettings
from lsfe.discovery.statistics.table import prepare
from lsfe.graphs import topological_order

MOST_SLACK = 0.002

_MOST_CELLS, _FEWEST_ROWS = 2_000_000, 5_000
_EFFORT = 0.02
_LEAST_SLACK = 0.00025

# Chosen on generated worlds, with the features of the score for measurements.
_FEATURES: Kind = "continuous"
_WEAK = 0.025
"""The squared partial correlation below which an edge is weak."""
_WEAK_SHARE = 0.15
"""As many true edges as this may be weak, for each strong one."""
_NOTABLE, _CHANCE = 5.6, 0.01
"""What a chi-square must have beyond its freedoms, over their root, and how often chance does."""
_DOUBT, _SLOPE = 1.5, 1.5


def with_slack(dataset: Dataset) -> Dataset:
    """Ranks and indicators are never exact, so a table that has them always gets a little."""
    least = (
        0.0
        if dataset.linear or dataset.kind == "continuous"
        else float(np.clip(0.5 / dataset.rows, _LEAST_SLACK, MOST_SLACK / 2))
    )
    sample = excerpt(dataset, max(_FEWEST_ROWS, _MOST_CELLS // dataset.nodes))
    return replace(dataset, slack=max(least, MOST_SLACK * _clutter(sample)))


def _clutter(dataset: Dataset) -> float:
    """From 0 to 1, by how many more weak dependences near pairs have than far pairs predict."""
    statistics = prepare(dataset)
    pilot = on_default_features(
        "block_fit, freedoms, inflations",
        "block_fit - (inflations * (3.0 + 2.0 * np.sqrt(freedoms) + 0.6 * freedoms)).sum()",
        _FEATURES,
    )
    dag = search(statistics, pilot, SearchSettings("iterated", _EFFORT)).graph
    rank = np.argsort(topological_order(dag) or [])
    forward = np.less.outer(rank, rank)
    fit = on_default_features("block_fit", "block_fit", _FEATURES)
    gains = edge_gains(statistics, fit, dag, forward)
    widths = look_at_table(statistics, pilot, None)[0].blocks.widths[np.argsort(statistics.columns)]
    freedoms = np.outer(widths, widths)
    pairs = forward & (freedoms > 0) & np.isfinite(gains)
    excess = np.where(pairs, 2 * gains - freedoms, 0) / np.sqrt(np.maximum(freedoms, 1))
    strong = dag & (excess > _WEAK * dataset.rows)
    weak = ~strong & (excess > _NOTABLE)
    adjacent = (strong | strong.T).astype(np.float32)
    near = pairs & ~strong & (adjacent @ adjacent > 0)
    far = pairs & ~strong & ~near
    usual = _CHANCE + _WEAK_SHARE * strong.sum() / max(pairs.sum(), 1)
    expected = near.sum() * max(usual, weak[far].sum() / (far.sum() + 10))
    surplus = weak[near].sum() - expected - _DOUBT * math.sqrt(expected + 0.5)
    return float(np.clip(_SLOPE * surplus / max(strong.sum(), 1), 0, 1) ** 0.5)
