"""Using every row of a table with empty cells, by stochastic structural EM.

Each empty cell is drawn from what a pilot graph says of it, given the rest of its row, and the
graph and the draws improve in turns. The filled table suits any score and any search. Where the
pilot has no edge, the drawn cells show none either, and its last edges rest on real cells. This
assumes that whether a cell is empty depends at most on the cells that are there.
"""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from lsfe.dataset import Dataset
from lsfe.discovery.engine import edge_gains
from lsfe.discovery.hooks import look_at_table
from lsfe.discovery.preparation.pilots import default_pilot, on_default_features, shipped
from lsfe.discovery.statistics.features import Floats
from lsfe.discovery.statistics.table import Statistics, prepare
from lsfe.graphs import Graph

_PILOT_EFFORT, _SWEEPS = 0.1, 3
_FEW_GAPS, _BRIEF_FIRST_EFFORT, _BRIEF_SWEEPS = 0.3, 0.01, 2
"""Where no column is emptier than this, less work does as well. Beyond it, that invents edges."""
_FEWEST_ROUNDS, _MOST_ROUNDS = 4, 12
_FEWEST_VALUES, _MOST_VALUES, _MOST_ODDS = 48, 256, 4_000_000
_ROWS_AT_ONCE = 4096

Rows = NDArray[np.intp]


def with_random_cells(dataset: Dataset, random: Generator) -> Dataset:
    """Each empty cell gets the value of some cell of its column. They stay marked as `missing`."""
    if dataset.missing is None:
        return dataset
    values = dataset.values.copy("F")
    for column in _incomplete(dataset):
        empty = dataset.missing[:, column]
        values[empty, column] = random.choice(values[~empty, column], empty.sum())
    return replace(dataset, values=values)


def filled(dataset: Dataset, settle: Callable[[Dataset], Dataset], seed: int) -> Dataset:
    """The table with every cell drawn. `settle` gives a table's columns their types."""
    if dataset.missing is None:
        return settle(dataset)
    random, emptiest = np.random.default_rng(seed), dataset.missing.mean(axis=0).max()
    rounds = int(np.clip(_FEWEST_ROUNDS / (1.05 - emptiest), _FEWEST_ROUNDS, _MOST_ROUNDS))
    effort, sweeps = _PILOT_EFFORT, _SWEEPS
    if emptiest <= _FEW_GAPS:
        effort, sweeps = _BRIEF_FIRST_EFFORT, _BRIEF_SWEEPS
    current, graph = with_random_cells(dataset, random), None
    for number in range(rounds):
        # Random cells blur the scales and the graph, so both are looked for anew once they fit.
        if number in (0, 2):
            current, graph = settle(replace(current, types=_doubted(current, dataset))), None
        statistics = prepare(current)
        graph = default_pilot(statistics, _PILOT_EFFORT if number else effort, graph)
        if number == rounds - 1:
            graph = _borne_out(statistics, graph)
        sampler = (_ByCounts if current.kind == "discrete" else _ByRegression)(statistics, graph)
        columns = _incomplete(current)
        for _ in range(sweeps):
            for column in columns:
                sampler.draw(column, np.flatnonzero(dataset.missing[:, column]), random)
    return replace(current, missing=None)


def _borne_out(statistics: Statistics, graph: Graph) -> Graph:
    """The edges that repay their cost without the part of their fit that rests on drawn cells.

    Those repeat whatever the graph says, so a chance edge would else confirm itself. That part is
    less than their share of the rows, since the rest of a row tells much about a cell.
    """
    dataset = statistics.dataset
    assert dataset.missing is not None
    seen = (~dataset.missing).astype(np.float32)
    fit = (
        shipped("aic:penalty=0", "discrete")
        if dataset.kind == "discrete"
        else on_default_features("block_fit", "block_fit", dataset.kind)
    )
    net, gross = (
        edge_gains(statistics, each, graph, graph)[graph]
        for each in (shipped("evolved", dataset.kind), fit)
    )
    drawn, kept = 1 - (seen.T @ seen)[graph] / dataset.rows, graph.copy()
    kept[graph] = net >= drawn**2 * gross
    return kept


def _doubted(current: Dataset, given: Dataset) -> tuple[Any, ...]:
    """The given types, but for columns that have since been numbered as categories."""
    pairs = zip(current.types, given.types, strict=True)
    return tuple(now if now == "category" else first for now, first in pairs)


def _incomplete(dataset: Dataset) -> list[int]:
    """In an order that does not follow the table's."""
    assert dataset.missing is not None
    keys = np.cos(np.arange(dataset.rows)) @ dataset.missing
    return [c for c in np.argsort(keys, kind="stable").tolist() if dataset.missing[:, c].any()]


def _choose(log_odds: Floats, random: Generator) -> Rows:
    """A column of each row, by its odds."""
    totals = np.exp(log_odds - log_odds.max(axis=1, keepdims=True)).cumsum(axis=1)
    return np.asarray((totals < random.random((len(totals), 1)) * totals[:, -1:]).sum(axis=1))


class _Sampler:
    """Gibbs' sampler. It writes into the dataset's values, which uses up the statistics."""

    def __init__(self, statistics: Statistics, graph: Graph) -> None:
        self._dataset, self._graph = statistics.dataset, graph

    def _families(self, column: int) -> list[tuple[int, list[int], NDArray[np.bool_]]]:
        """The column's own and its children's: the child, its parents, and the rows that count."""
        intervened, children = self._dataset.intervened, np.flatnonzero(self._graph[column])
        every = np.ones(self._dataset.rows, np.bool_)
        return [
            (
                child,
                np.flatnonzero(self._graph[:, child]).tolist(),
                every if intervened is None else ~intervened[:, child],
            )
            for child in (column, *children.tolist())
        ]


class _ByCounts(_Sampler):
    """A row's level is predicted from all other rows, under a weak prior at the child's shares."""

    def draw(self, column: int, rows: Rows, random: Generator) -> None:
        values = self._dataset.values
        levels = np.arange(int(values[:, column].max()) + 1)
        steps, log_odds = levels - values[rows, column, None].astype(np.int64), 0.0
        for child, parents, counts in self._families(column):
            codes = values[:, child].astype(np.int64)
            shares = np.bincount(codes) / len(codes)
            configurations, stride, span = np.zeros(len(codes), np.int64), 0, 1
            # Configurations past this many share their counts, which few of them then have.
            limit = 16 * len(codes) + 1
            for parent in parents:
                stride = span if parent == column else stride
                configurations = (configurations + span * values[:, parent].astype(int)) % limit
                span = span * (int(values[:, parent].max()) + 1) % limit or 1
            tried = (configurations[rows, None] + stride * steps) % limit
            outcomes = codes[rows, None] + (steps if child == column else 0)
            size = int(max(configurations.max(), tried.max())) + 1
            totals = np.bincount(configurations, counts, size)[tried]
            cells = np.bincount(configurations * len(shares) + codes, counts, size * len(shares))
            own = counts[rows, None]
            alike = cells[tried * len(shares) + outcomes] - own * (steps == 0)
            others = totals - own * (tried == configurations[rows, None])
            log_odds = log_odds + own * np.log((alike + shares[outcomes]) / (others + 1))
        values[rows, column] = _choose(np.asarray(log_odds), random)


class _ByRegression(_Sampler):
    """A cell takes the value of a donor row, by the likelihood ratio of the block regressions.

    That ratio is a quadratic form in the donor's features, so all donors are weighed at once.
    """

    def __init__(self, statistics: Statistics, graph: Graph) -> None:
        super().__init__(statistics, graph)
        dataset = statistics.dataset
        statistics, _ = look_at_table(statistics, shipped("evolved", dataset.kind), None)
        blocks, nodes = statistics.blocks, np.argsort(statistics.columns)
        self._blocks = [blocks.features[blocks.starts[n] : blocks.starts[n + 1]] for n in nodes]
        self._widths = blocks.widths[nodes]
        self._regressions: dict[int, _Regression] = {}
        assert dataset.missing is not None
        self._donors = int(
            np.clip(_MOST_ODDS / dataset.missing.sum(), _FEWEST_VALUES, _MOST_VALUES)
        )

    def draw(self, column: int, rows: Rows, random: Generator) -> None:
        values, block = self._dataset.values[:, column], self._blocks[column]
        if not len(block):
            return
        donors, shares = self._pool(values, random)
        offered, width = block[:, donors], self._widths[column]
        linear, log_odds, fitted = np.zeros((len(rows), len(block))), [], []
        for child, parents, counts in self._families(column):
            if child not in self._regressions:
                self._regressions[child] = _Regression(
                    self._blocks, self._widths, child, parents, counts
                )
            regression = self._regressions[child]
            before, weights = regression.features(rows), regression.whitened_weights()
            own = regression.places[column]
            effect = np.zeros((len(weights), len(block)))
            effect[:, : own.stop - own.start], weights[:, own] = weights[:, own], 0
            linear -= (weights @ before).T @ effect
            log_odds.append((counts[rows], -0.5 * np.square(effect @ offered).sum(axis=0)))
            fitted.append((regression, before))
        # The donors already follow the column's own distribution, so that is divided out.
        means = block[:width].mean(axis=1, keepdims=True)
        covariance = block[:width] @ block[:width].T / len(values) - means * means.T
        alone = _whitening(covariance) @ (offered[:width] - means)
        log_odds[0] = (log_odds[0][0], log_odds[0][1] + 0.5 * np.square(alone).sum(axis=0))
        flags, terms = (np.array(each, np.float64) for each in zip(*log_odds, strict=True))
        left, right = np.hstack([linear, flags.T]), np.vstack([offered, terms])
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            chosen = _choose(left[part] @ right + np.log(shares), random)
            values[rows[part]], block[:, rows[part]] = values[donors][chosen], offered[:, chosen]
        for regression, before in fitted:
            regression.replace_cells(column, rows, before)

    def _pool(self, values: NDArray[Any], random: Generator) -> tuple[Rows, Floats]:
        """A row for each value, or for each of evenly spaced ones, with its share of the column."""
        # Rows of equal value have equal features, so their order does not matter.
        order = np.argsort(values)
        sorted_values = values[order]
        firsts = np.flatnonzero(np.diff(sorted_values, prepend=np.nan) != 0)
        if len(firsts) > self._donors:
            # Closer in the tails, where neighbours lie far apart.
            turns = (np.arange(1, self._donors) + random.random() - 0.5) / self._donors
            picks = (len(firsts) * (1 - np.cos(np.pi * turns)) / 2).astype(np.intp)
            firsts = firsts[np.unique([0, *picks])]
        sizes = np.diff(firsts, append=len(values))
        return order[firsts + (random.random(len(sizes)) * sizes).astype(np.intp)], sizes / len(
            values
        )


class _Regression:
    """That of one child, from sums of products that are kept up to date as cells are drawn.

    Its features are a constant, the parents' blocks and the child's main features. `places` says
    where each column's are.
    """

    def __init__(
        self,
        blocks: list[Floats],
        widths: NDArray[np.int64],
        child: int,
        parents: list[int],
        counts: NDArray[np.bool_],
    ) -> None:
        self._blocks = {parent: blocks[parent] for parent in parents}
        self._blocks[child] = blocks[child][: widths[child]]
        ends = itertools.accumulate(map(len, self._blocks.values()), initial=1)
        self.places = dict(
            zip(self._blocks, itertools.starmap(slice, itertools.pairwise(ends)), strict=True)
        )
        self._counts, self._size = counts, self.places[child].start
        # Curves are held back as if by rows in which they had no effect.
        ridge = np.full(self._size, 1e-6)
        for parent in parents:
            ridge[self.places[parent]][widths[parent] :] = 0.02 * len(counts)
        self._ridge = np.diag(ridge)
        features = self.features(np.arange(len(counts)))
        self._products = features @ features.T

    def features(self, rows: Rows) -> Floats:
        """Those of a row that does not count are 0."""
        counts = self._counts[rows]
        features = np.vstack([counts, *(each.take(rows, 1) for each in self._blocks.values())])
        return features if counts.all() else features * counts

    def whitened_weights(self) -> Floats:
        """What each feature adds to the child's whitened residuals."""
        size, products, rows = self._size, self._products, max(self._products[0, 0], 1)
        slopes = np.linalg.solve(products[:size, :size] + self._ridge, products[:size, size:])
        weights = np.hstack([-slopes.T, np.eye(len(products) - size)])
        moments = weights @ products / rows
        covariance = moments @ weights.T - np.outer(moments[:, 0], moments[:, 0])
        return np.asarray(_whitening(covariance) @ weights)

    def replace_cells(self, column: int, rows: Rows, before: Floats) -> None:
        """Take in a column's new cells. `before` is what `features` gave for their rows."""
        own = self.places[column]
        change = self._blocks[column].take(rows, axis=1) * before[0] - before[own]
        cross = change @ before.T
        self._products[own] += cross
        self._products[:, own] += cross.T
        self._products[own, own] += change @ change.T


def _whitening(covariance: Floats) -> Floats:
    root = np.linalg.cholesky(covariance + 1e-4 * np.eye(len(covariance)))
    return np.asarray(np.linalg.inv(root), np.float64)
