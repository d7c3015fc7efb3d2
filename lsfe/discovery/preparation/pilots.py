"""Quick first graphs, from which the preparation learns what a table's columns are like."""

import functools

import numpy as np

from lsfe.dataset import Dataset, Kind
from lsfe.discovery.compiler.binding import Scorer, bind
from lsfe.discovery.engine import search
from lsfe.discovery.hooks import default_features
from lsfe.discovery.searches.settings import SearchSettings
from lsfe.discovery.statistics.features import Floats
from lsfe.discovery.statistics.table import Statistics, prepare
from lsfe.graphs import Graph
from lsfe.scores import function_of, parse_score, resolve_score

MOST_ROWS = 5_000
MOST_ORDERED_NODES = 200
"""A search over orders is far more exact than a climb, but slow past this many nodes."""


def excerpt(dataset: Dataset, rows: int = MOST_ROWS) -> Dataset:
    """A fixed random sample of a tall table."""
    if dataset.rows <= rows:
        return dataset
    return dataset.select(np.sort(np.random.default_rng(0).choice(dataset.rows, rows, False)))


def shipped(name: str, kind: Kind) -> Scorer:
    score = resolve_score(name, kind)
    return bind(score, function_of(score), compiled=True)


@functools.cache
def on_default_features(arguments: str, value: str, kind: Kind) -> Scorer:
    """A one-line score that reads the features of the shipped one."""
    # Equal texts share their namespace, so each kind has a text of its own.
    source = f"def column_features(): '{kind}'\ndef score({arguments}): return {value}"
    score = parse_score(source, trusted=True)
    function = function_of(score)
    # With the very same hook, a table's features are made once for all these scores.
    function.__globals__["column_features"] = default_features(kind)
    return bind(score, function, compiled=True)


def linear_pilot(numbers: Floats) -> Graph:
    """The Gaussian graph of these columns."""
    settings = SearchSettings("boss" if numbers.shape[1] <= MOST_ORDERED_NODES else "hc")
    return search(prepare(Dataset(numbers)), shipped("bic:penalty=1", "continuous"), settings).graph


def default_pilot(statistics: Statistics, effort: float, start: Graph | None = None) -> Graph:
    """The shipped score's graph of a table with no empty cells."""
    settings = SearchSettings("iterated" if start is None else "tabu", effort)
    scorer = shipped("evolved", statistics.dataset.kind)
    return search(statistics, scorer, settings, start=start).graph
