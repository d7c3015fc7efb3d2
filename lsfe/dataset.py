"""Observations in the form that the engine reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

ColumnType = Literal["category", "ordered", "measurement"]
"""A category's numbers only name its levels. Of an ordered column's, only the order counts."""

Kind = Literal["discrete", "continuous", "mixed"]
"""What a score reads or a family of worlds makes: categories, measurements, or any columns."""

Selection = Sequence[int] | NDArray[Any] | slice


@dataclass(frozen=True)
class Dataset:
    """A table, rows by nodes, of any memory order. Every value is finite.

    A category with r levels holds each of 0 … r - 1 at least once, and so does every column of an
    integer table. Without `types`, integers are categories and floats are measurements.

    `missing` marks the empty cells, which hold any of their column's values, and `intervened`
    those that an experiment set. Rows with the same number in `units` come from one unit.

    The preparation adds three findings, which only block regressions heed. In a `linear` table no
    column gets curves. `slack` is the squared partial correlation that is typically left between
    columns which no edge joins. The columns `in_sums`, such as a total and its parts, have their
    values as their main feature.
    """

    values: NDArray[Any]
    types: tuple[ColumnType, ...] = ()
    missing: NDArray[np.bool_] | None = None
    intervened: NDArray[np.bool_] | None = None
    units: NDArray[np.integer] | None = None
    linear: bool = False
    slack: float = 0.0
    in_sums: NDArray[np.bool_] | None = None

    def __post_init__(self) -> None:
        if not self.types:
            usual = "measurement" if self.values.dtype.kind == "f" else "category"
            object.__setattr__(self, "types", (usual,) * self.nodes)
        for name in ("missing", "intervened", "in_sums"):
            if (cells := getattr(self, name)) is not None and not cells.any():
                object.__setattr__(self, name, None)

    @property
    def kind(self) -> Kind:
        if set(self.types) <= {"category"}:
            return "discrete"
        return "continuous" if set(self.types) == {"measurement"} else "mixed"

    @property
    def rows(self) -> int:
        return int(self.values.shape[0])

    @property
    def nodes(self) -> int:
        return int(self.values.shape[1])

    def select(self, rows: Selection | None = None, columns: Selection | None = None) -> "Dataset":
        """Part of the table, by indices, a mask or a slice. Levels are numbered anew."""
        across = np.arange(self.nodes)[slice(None) if columns is None else columns]
        down = None if rows is None else np.arange(self.rows)[rows]

        def part(cells: NDArray[Any]) -> NDArray[Any]:
            chosen = cells.T if columns is None and down is not None else cells.T[across]
            return (chosen if down is None else chosen.take(down, axis=1)).T

        values, types = part(self.values), tuple(self.types[column] for column in across)
        if down is not None:
            for codes, column_type in zip(values.T, types, strict=True):
                if column_type == "category" or values.dtype.kind != "f":
                    _close_up(codes)
        return replace(
            self,
            values=values,
            types=types,
            missing=None if self.missing is None else part(self.missing),
            intervened=None if self.intervened is None else part(self.intervened),
            units=self.units if self.units is None or down is None else self.units[down],
            in_sums=None if self.in_sums is None else self.in_sums[across],
        )


def _close_up(codes: NDArray[Any]) -> None:
    whole = codes.astype(np.intp)
    occurs = np.bincount(whole) > 0
    if not occurs.all():
        codes[:] = (np.cumsum(occurs) - 1)[whole]
