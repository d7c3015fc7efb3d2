"""Making all of a table's variables one kind: discrete or continuous."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsfe.dataset import Dataset, Kind
from lsfe.errors import InputError
from lsfe.tables.variables import Levels, Measurement, Variable, binned
from lsfe.wording import listed, quoted


def kind_of(variables: Sequence[Variable]) -> Kind:
    """Continuous if all are measurements. Fractions that take few values go with the rest."""
    discrete = any(isinstance(each, Levels) and not each.fractional for each in variables)
    measured = any(isinstance(each, Measurement) for each in variables)
    return "continuous" if measured and not discrete else "discrete"


def default_bins(rows: int) -> int:
    """More rows can fill the tables of more bins."""
    return 3 if rows < 2_000 else 4 if rows < 20_000 else 5


def as_discrete(
    names: Sequence[str], variables: Sequence[Variable], rows: int, bins: int, notes: list[str]
) -> Dataset:
    cut = [name for name, v in zip(names, variables, strict=True) if isinstance(v, Measurement)]
    if cut:
        notes.append(
            f"Cut {listed(cut)} into {bins} bins by quantiles, so that all columns are discrete; "
            "see --bins and --kind."
        )
    most = max((len(each.labels) for each in variables if isinstance(each, Levels)), default=1)
    columns: NDArray[Any] = np.zeros((len(names), rows), np.min_scalar_type(most - 1))
    for place, variable in enumerate(variables):
        levels = binned(variable.values, bins) if isinstance(variable, Measurement) else variable
        if isinstance(levels, Levels):
            columns[place] = levels.codes
    return Dataset(columns.T)


def as_continuous(names: Sequence[str], variables: Sequence[Variable], rows: int) -> Dataset:
    """Two levels become 0 and 1. More have no scale, unless they are numbers."""
    columns = np.zeros((len(names), rows))
    for place, variable in enumerate(variables):
        if isinstance(variable, Measurement):
            columns[place] = variable.values
        elif isinstance(variable, Levels):
            if not variable.fractional and len(variable.labels) > 2:
                raise InputError(
                    f"column {quoted(names[place])} has the levels {listed(variable.labels)}, so "
                    "it cannot be continuous; replace them by numbers, --ignore it, or omit --kind"
                )
            scale = np.array(variable.labels if variable.fractional else (0, 1), np.float64)
            columns[place] = scale[variable.codes]
    return Dataset(columns.T)
