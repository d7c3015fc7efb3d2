"""From a table to a dataset, with a note for every decision that a user should know of."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias, get_args

from numpy.typing import ArrayLike

from lsfe.dataset import Dataset, Kind
from lsfe.errors import InputError
from lsfe.tables.cleaning import clean_columns
from lsfe.tables.columns import Column, RawTable
from lsfe.tables.copies import copies_in
from lsfe.tables.files import read_table
from lsfe.tables.frames import plain_measurements, table_of
from lsfe.tables.gaps import Missing, close_gaps
from lsfe.tables.kinds import as_continuous, as_discrete, default_bins, kind_of
from lsfe.tables.variables import (
    CONSTANT,
    FEW_LEVELS,
    MOST_CODES,
    Unusable,
    Variable,
    variable_of,
)
from lsfe.wording import LISTED, counted, listed, quoted

if TYPE_CHECKING:
    import pandas as pd

TableSource: TypeAlias = "pd.DataFrame | ArrayLike | RawTable | str | PathLike[str]"

MOST_BINS = 100


@dataclass(frozen=True)
class Table:
    """A dataset with its columns' names, in their given order.

    `keys` are the names as the caller had them, and `names` the same as text. A column that is
    not `usable` is constant in the dataset. `copies` are groups that determine each other.
    The last note says which kind the data was taken as.
    """

    dataset: Dataset
    names: tuple[str, ...]
    keys: tuple[Hashable, ...]
    usable: tuple[int, ...]
    copies: tuple[tuple[int, ...], ...]
    notes: tuple[str, ...]

    @property
    def kind(self) -> Kind:
        return self.dataset.kind

    @property
    def rows(self) -> int:
        return self.dataset.rows


def encode(
    source: TableSource,
    *,
    kind: Kind | None = None,
    bins: int | None = None,
    missing: Missing | None = None,
    empty: Collection[str] = (),
    categorical: Collection[Hashable] = (),
    ignore: Collection[Hashable] = (),
) -> Table:
    """Encode a frame, an array or a file, or raise InputError. `learn` describes the options."""
    _check_options(kind, bins, missing)
    if isinstance(source, str | PathLike):
        source = read_table(source)
    markers, declared, ignored = map(_several, (empty, categorical, ignore))
    as_it_is = kind != "discrete" and not (markers or declared or ignored)
    if as_it_is and (plain := plain_measurements(source)):
        values, keys = plain
        names = tuple(map(str, keys))
        _check_shape(names, len(values))
        return _table(Dataset(values), names, keys, range(len(names)), [])
    raw = source if isinstance(source, RawTable) else table_of(source)
    notes = list(raw.notes)
    keys, columns = clean_columns(raw, markers, declared, ignored, notes)
    names = tuple(column.name for column in columns)
    rows = len(columns[0].values) if columns else 0
    _check_shape(names, rows)
    bins = bins or default_bins(rows)
    variables = _complete_variables(columns, kind, bins, missing, notes)
    for unusable in dict.fromkeys(each for each in variables if isinstance(each, Unusable)):
        alike = (name for name, each in zip(names, variables, strict=True) if each is unusable)
        notes.append(f"Left unconnected, as {unusable.reason}: {listed(alike)}.")
    usable = [place for place, each in enumerate(variables) if not isinstance(each, Unusable)]
    rows = len(variables[usable[0]][0]) if usable else rows
    if (kind or kind_of(variables)) == "continuous":
        dataset = as_continuous(names, variables, rows)
    else:
        dataset = as_discrete(names, variables, rows, bins, notes)
    return _table(dataset, names, keys, usable, notes)


def _several(values: Iterable[Hashable] | Hashable) -> list[Hashable]:
    """One name or value may stand for a list of one."""
    return [*values] if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _table(
    dataset: Dataset,
    names: tuple[str, ...],
    keys: Sequence[Hashable],
    usable: Sequence[int],
    notes: list[str],
) -> Table:
    copies = tuple(map(tuple, copies_in(dataset, usable)))
    for group in copies[:LISTED]:
        notes.append(
            f"{listed(names[place] for place in group)} determine each other, so their edges "
            "cannot be told apart; --ignore all but one."
        )
    if dataset.rows <= len(usable):
        notes.append("There are no more rows than columns, so many edges may be chance.")
    shape = f"{counted(dataset.rows, 'row')} of {counted(len(names), 'column')}"
    notes.append(f"Took {shape} as {dataset.kind} data.")
    return Table(dataset, names, tuple(keys), tuple(usable), copies, tuple(notes))


def _check_options(kind: Kind | None, bins: int | None, missing: Missing | None) -> None:
    for name, value, choices in (("kind", kind, Kind), ("missing", missing, Missing)):
        if value is not None and value not in get_args(choices):
            raise InputError(f"{name} is {quoted(value)}; choose {listed(get_args(choices))}")
    if bins is not None and bins not in range(2, MOST_BINS + 1):
        raise InputError(f"bins is {bins}; choose a whole number from 2 to {MOST_BINS}")


def _check_shape(names: Sequence[str], rows: int) -> None:
    if len(names) < 2 or rows < 2:
        raise InputError(
            f"the table has {counted(rows, 'row')} and {counted(len(names), 'column')}; it needs "
            "a column for each of two or more variables, and a row for each observation"
        )
    if len(set(names)) < len(names):
        repeated = [name for name, uses in Counter(names).items() if uses > 1]
        raise InputError(f"several columns are named {listed(repeated)}; give each its own name")


def _complete_variables(
    columns: list[Column],
    kind: Kind | None,
    bins: int,
    missing: Missing | None,
    notes: list[str],
) -> list[Variable]:
    most_values = {"discrete": MOST_CODES, "continuous": 0, None: FEW_LEVELS}[kind]

    def observed(column: Column) -> Variable:
        variable = variable_of(column, most_values)
        if variable is None:
            incomplete.add(column.name)
            return observed(column.rows(~column.gaps()))
        return variable

    incomplete: set[str] = set()
    variables = [observed(column) for column in columns]
    # A column that is of no use must not cost any rows.
    used = [
        place
        for place, each in enumerate(variables)
        if not isinstance(each, Unusable) or (each is CONSTANT and missing == "level")
    ]
    if any(columns[place].name in incomplete for place in used):
        closed = close_gaps(
            [columns[place] for place in used],
            [variables[place] for place in used],
            missing,
            bins,
            notes,
        )
        for place, column in zip(used, closed, strict=True):
            variables[place] = observed(column)
    return variables
