"""Every statistic in plain NumPy: slow, short, and independent of the engine.

The tests compare the kernels with these. Exports for other programs carry this text, so it
imports nothing from lsfe.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class TableTwin:
    """`columns` are codes from 0 for a "category", and numbers if "ordered" or a "measurement".

    `column_features` is the score's function of that name, if it has one. `linear` and `slack`
    are what lsfe finds when it prepares a table.
    """

    def __init__(
        self,
        columns: Sequence[NDArray[Any]],
        types: Sequence[str],
        column_features: Callable[..., Any] | None = None,
        linear: bool = False,
        slack: float = 0.0,
    ) -> None:
        self.linear, self.slack = linear, slack
        self.columns, self.types, self.rows = columns, types, len(columns[0])
        self._column_features = column_features
        self._echoes: dict[tuple[int, int], float] = {}

    @cached_property
    def levels(self) -> NDArray[np.int64]:
        """As `table_values` gets them."""
        pairs = zip(self.columns, self.types, strict=True)
        return np.array([int(c.max()) + 1 if each == "category" else 0 for c, each in pairs])

    @cached_property
    def data(self) -> NDArray[Any]:
        pairs = zip(self.columns, self.levels, strict=True)
        table = np.array([c.astype(np.int64) if size else _standardised(c) for c, size in pairs])
        table.setflags(write=False)
        return table.T

    @cached_property
    def numbers(self) -> Floats:
        """Each column as a linear regression reads it."""
        forms: dict[str, Callable[[NDArray[Any]], Any]] = {
            "measurement": lambda column: column,
            "ordered": lambda column: _ranked(column)[0],
            "category": lambda column: _indicators(column, rarest=1)[-1:].sum(axis=0),
        }
        pairs = zip(self.columns, self.types, strict=True)
        return np.array([_standardised(forms[each](column)) for column, each in pairs])

    @cached_property
    def blocks(self) -> list[tuple[Floats, Floats]]:
        """Each column's main features, and its curves."""
        blocks = []
        for column, column_type in zip(self.columns, self.types, strict=True):
            if column_type == "category":
                blocks.append((_orthonormal(_indicators(column)), np.empty((0, self.rows))))
                continue
            made = [_standardised(column)]
            if self._column_features:
                trusted = column_type == "measurement"
                made = self._column_features(made[0], *_ranked(column), trusted)
            features = _orthonormal(np.array(made, np.float64, ndmin=2))
            if self.rows - np.unique(column, return_counts=True)[1].max() < 3:
                features = features[:0]
            blocks.append((features[:1], features[1 : 1 if self.linear else None]))
        return blocks

    @cached_property
    def shows_noise(self) -> bool:
        varied = [column for column in self.columns if np.ptp(column) > 0]
        misfits = (self.rows * (1 - np.corrcoef(c, _ranked(c)[0])[0, 1] ** 2) for c in varied)
        if self.linear and all(misfit < 8 for misfit in misfits):
            return False
        most = {"category": -1, "ordered": 0.05 * self.rows, "measurement": 0.35 * self.rows}
        return not any(
            len(mains) and np.unique(column, return_counts=True)[1].max() - 1 > most[each]
            for column, each, (mains, _) in zip(self.columns, self.types, self.blocks, strict=True)
        )

    def echo(self, child: int, parent: int) -> float:
        """What the parent's curves could gain through a category, with no curved effect."""
        if (child, parent) not in self._echoes:
            self._echoes[child, parent] = self._new_echo(child, parent)
        return self._echoes[child, parent]

    def _new_echo(self, child: int, parent: int) -> float:
        (response, _), (main, curves) = self.blocks[child], self.blocks[parent]
        if not len(curves):
            return 0.0
        if self.levels[child]:
            squared = min(1 - _unexplained(main[0], response), 0.999)
            return 0.5 * self.rows * min(len(response) / 2, 1) * squared**2 / (1 - squared)
        for flags in (self.blocks[category][0] for category in np.flatnonzero(self.levels)):
            if _unexplained(main[0], flags) < 0.9 and _unexplained(response[0], flags) < 0.98:
                straight = _unexplained(response[0], flags, main)
                bent = _unexplained(response[0], flags, main, curves)
                if 0.5 * self.rows * math.log(straight / bent) < 9:
                    return math.inf
        return 0.0


class FamilyTwin:
    """Each statistic is the attribute of its name."""

    def __init__(self, table: TableTwin, child: int, parents: Sequence[int]) -> None:
        self._table, self.child, self.parents = table, child, list(parents)
        self.rows, self.nodes, self.parent_count = table.rows, len(table.columns), len(parents)

    @property
    def data(self) -> NDArray[Any]:
        return self._table.data

    @property
    def level_counts(self) -> Floats:
        return np.maximum(self._table.levels[self.parents], 1.0)

    @property
    def configurations(self) -> float:
        return float(math.prod(self.level_counts))

    @property
    def parent_levels(self) -> Floats:
        return self._counted[0].copy()

    @property
    def counts(self) -> Floats:
        return self._counted[1].copy()

    @cached_property
    def _counted(self) -> tuple[Floats, Floats]:
        table, members = self._table, [*self.parents, self.child]
        codes = np.array([table.columns[m] * (table.levels[m] > 0) for m in members], np.int64)
        lines = np.zeros(self.rows, np.int64)
        for column in codes[:-1]:
            lines = lines * (column.max() + 1) + column
            lines = np.unique(lines, return_inverse=True)[1] if lines.max() > 2**40 else lines
        _, examples, lines = np.unique(lines, return_index=True, return_inverse=True)
        width = codes[-1].max() + 1
        counts = np.bincount(lines * width + codes[-1], minlength=len(examples) * width)
        return codes[:-1, examples].T.astype(float), counts.reshape(-1, width).astype(float)

    @property
    def parent_columns(self) -> Floats:
        return self._table.numbers[self.parents]

    @property
    def correlations(self) -> Floats:
        family = self._table.numbers[[*self.parents, self.child]]
        correlations: Floats = family @ family.T / self.rows
        np.fill_diagonal(correlations, 1.0)
        return correlations

    @property
    def coefficients(self) -> Floats:
        matrix = self.correlations
        return np.asarray(np.linalg.lstsq(matrix[:-1, :-1], matrix[:-1, -1], rcond=1e-10)[0])

    @property
    def variance(self) -> float:
        return max(float(1.0 - self.coefficients @ self.correlations[:-1, -1]), 1e-10)

    @property
    def residuals(self) -> Floats:
        return np.asarray(self._table.numbers[self.child] - self.coefficients @ self.parent_columns)

    @property
    def block_fit(self) -> float:
        """Minus infinity if the family has more features than the rows can bear."""
        return self._curved[0]

    @property
    def curve_counts(self) -> Floats:
        return np.array(self._curved[1], np.float64)

    @property
    def category_fit(self) -> float:
        return self._fit([self._table.blocks[p][0] for p in self.parents if self._table.levels[p]])

    @property
    def freedoms(self) -> Floats:
        return np.array([len(mains) * len(self._response) for mains in self._mains], np.float64)

    @property
    def inflations(self) -> Floats:
        child, inflations = self._response, []
        for parent in self._mains:
            squares = (child @ parent.T / self.rows) ** 2
            excess = np.maximum(child**2 @ parent.T**2 / self.rows / (1 + 2 * squares) - 1, 0)
            seen = (squares.sum() + 1e-6) / ((squares / (1 + excess / 3)).sum() + 1e-6)
            inflations.append(max(min(seen, self._worst_inflation(parent)) - 0.05, 1))
        spent = len(child) + sum(map(len, self._mains))
        return np.asarray(np.multiply(inflations, self.rows / max(self.rows - spent, 1)))

    @property
    def slack(self) -> float:
        return self._table.slack

    @property
    def block_residuals(self) -> Floats:
        if not (self._table.shows_noise and len(self._response)):
            return np.empty(0)
        design = np.vstack([np.empty((0, self.rows)), *self._design(self._curved[1])])
        towards = design @ self._response[0] / self.rows
        weights = np.linalg.solve(self._covariance([design]), towards)
        variance = 1 - weights @ towards
        residuals: Floats = self._response[0] - weights @ design
        return residuals / math.sqrt(variance) if variance >= 1e-5 else np.empty(0)

    @property
    def _response(self) -> Floats:
        return self._table.blocks[self.child][0]

    @property
    def _mains(self) -> list[Floats]:
        return [self._table.blocks[parent][0] for parent in self.parents]

    def _design(self, lengths: list[int]) -> list[Floats]:
        curves = (self._table.blocks[p][1][:n] for p, n in zip(self.parents, lengths, strict=True))
        return [*self._mains, *curves]

    def _covariance(self, blocks: list[Floats]) -> Floats:
        features = np.vstack([np.empty((0, self.rows)), *blocks])
        return np.asarray(features @ features.T / self.rows + 1e-7 * np.eye(len(features)))

    def _fit(self, design: list[Floats]) -> float:
        parts = ([self._response], design, [self._response, *design])
        child, parents, both = (np.linalg.slogdet(self._covariance(part))[1] for part in parts)
        return float(0.5 * self.rows * (child + parents - both))

    def _worst_inflation(self, features: Floats) -> float:
        return (1 + 0.55 * _skew(self._response) * _skew(features) / math.sqrt(self.rows)) ** 2

    @cached_property
    def _curved(self) -> tuple[float, list[int]]:
        """In turn, the parent that gains most by its first few curves gets them."""
        lengths, paid, width = [0] * self.parent_count, 0.0, len(self._response)
        if self.parents and width + sum(map(len, self._mains)) > self.rows - 3:
            return -math.inf, lengths
        best = self._fit(self._mains)
        while width:
            options = [(best, paid, lengths)]
            for place, parent in enumerate(self.parents):
                curves, cost = (
                    self._table.blocks[parent][1],
                    paid + 1 + self._table.echo(self.child, parent),
                )
                price = 0.5 * math.log(self.rows) * width * self._worst_inflation(curves)
                price *= 1 + self.rows * self.slack
                left = self.rows - 2 - width - sum(map(len, self._design(lengths)))
                for length in range(1, 1 if lengths[place] else len(curves) + 1):
                    if 2 * (left + 1 - length) >= self.rows:
                        cost += price * self.rows / (left + 1 - length)
                        tried = [*lengths[:place], length, *lengths[place + 1 :]]
                        options.append((self._fit(self._design(tried)) - cost, cost, tried))
            best, paid, chosen = max(options, key=lambda option: option[0])
            if chosen is lengths:
                break
            lengths = chosen
        return best, lengths


def _standardised(column: NDArray[Any]) -> Floats:
    values = np.ldexp(column.astype(np.float64), -np.frexp(np.abs(column * 1.0).max())[1])
    values -= values[0]
    values -= values.mean()
    return np.asarray(values / (values.std() or 1.0))


def _ranked(column: NDArray[Any]) -> tuple[Floats, Floats]:
    """Normal scores and ranks, each averaged over equal values."""
    ranks = (np.argsort(np.argsort(column, kind="stable")) + 0.5) / len(column)
    _, places, sizes = np.unique(column, return_inverse=True, return_counts=True)
    scores = list(map(NormalDist().inv_cdf, ranks))
    return (np.bincount(places, scores) / sizes)[places], (np.bincount(places, ranks) / sizes)[
        places
    ]


def _indicators(codes: NDArray[Any], rarest: int = 3) -> Floats:
    levels = list(dict.fromkeys(codes.tolist()))
    levels.sort(key=lambda level: -np.count_nonzero(codes == level))
    flags = np.equal.outer(levels[1:64], codes)[::-1]
    return np.asarray(flags[flags.sum(axis=1) >= rarest], np.float64)


def _orthonormal(features: Floats) -> Floats:
    basis = np.empty((0, features.shape[1]))
    for feature in features:
        centred = feature - feature.mean()
        rest = centred - (basis @ centred / len(centred)) @ basis
        if np.ptp(feature) > 0 and rest.var() > 1e-9 * centred.var():
            basis = np.vstack([basis, rest / rest.std()])
    return basis


def _unexplained(response: Floats, *blocks: Floats) -> float:
    design = np.vstack(blocks).T
    return max(float(np.var(response - design @ np.linalg.lstsq(design, response)[0])), 1e-7)


def _skew(features: Floats) -> float:
    cubes = features * features * features
    return float(np.max([*np.abs(cubes.mean(axis=1)), *(np.abs(cubes).mean(axis=1) - 1.6), 0]))
