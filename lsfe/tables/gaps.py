"""What is done about empty cells. Whatever it is, a note says so, with the numbers."""

from typing import Literal

import numpy as np

from lsfe.errors import InputError
from lsfe.tables.columns import Column
from lsfe.tables.variables import Levels, Measurement, Variable, binned
from lsfe.wording import counted, listed

Missing = Literal["drop", "fill", "level"]


def close_gaps(
    columns: list[Column],
    observed: list[Variable],
    missing: Missing | None,
    bins: int,
    notes: list[str],
) -> list[Column]:
    """The columns without empty cells. `observed` describes the cells that each one has.

    Unless the user chose, incomplete rows are dropped, but only if half of the rows remain.
    """
    gaps = [column.gaps() for column in columns]
    sizes = {column.name: int(gap.sum()) for column, gap in zip(columns, gaps, strict=True)}
    emptiest = sorted(filter(sizes.__getitem__, sizes), key=lambda name: -sizes[name])
    cells = f"{counted(sum(sizes.values()), 'empty cell')} in {listed(emptiest)}"
    if missing == "fill":
        notes.append(f"Filled {cells} with the column's median or its commonest level.")
        return [_filled(*pair) for pair in zip(columns, observed, strict=True)]
    if missing == "level":
        notes.append(f"Made a level of {cells}.")
        return [_with_level(*pair, bins) for pair in zip(columns, observed, strict=True)]
    complete = ~np.logical_or.reduce(gaps)
    kept, rows = int(complete.sum()), len(complete)
    if kept < 2 or (missing is None and 2 * kept < rows):
        raise InputError(
            f"only {kept:,} of {rows:,} rows are complete, because of {cells}; --ignore the "
            "emptiest columns, or choose --missing drop, fill or level"
        )
    notes.append(f"Dropped {rows - kept:,} of {rows:,} rows because of {cells}; see --missing.")
    return [column.rows(complete) for column in columns]


def _filled(column: Column, observed: Variable) -> Column:
    gaps = column.gaps()
    if not gaps.any():
        return column
    present = column.values[~gaps]
    if isinstance(observed, Levels):
        filler = present[np.argmax(observed.codes == np.bincount(observed.codes).argmax())]
    else:
        filler = np.median(present)
    return column._replace(values=np.where(gaps, filler, column.values))


def _with_level(column: Column, observed: Variable, bins: int) -> Column:
    gaps = column.gaps()
    if not gaps.any():
        return column
    levels = binned(observed.values, bins) if isinstance(observed, Measurement) else observed
    if not isinstance(levels, Levels):  # One value, as in a column of ticks.
        return Column(column.name, gaps.view(np.int8), ["(filled)", "(empty)"])
    codes = np.full(len(gaps), len(levels.labels), np.int32)
    codes[~gaps] = levels.codes
    return Column(column.name, codes, [*map(str, levels.labels), "(empty)"])
