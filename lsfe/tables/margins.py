"""What a sheet has around its data: row numbers, blank rows and columns, totals and footnotes."""

import re

import numpy as np
from numpy.typing import NDArray

from lsfe.tables.columns import Column
from lsfe.wording import counted, quoted

SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\W*", re.I)
UNNAMED = re.compile(r"(Unnamed: 0|__index_level_\d+__)?")


def without_margins(columns: list[Column], notes: list[str]) -> list[Column]:
    """Drop them, with a note for each that held anything, and name any column that has no name."""
    columns = [_blanks_emptied(column) for column in columns]
    filled = np.zeros(len(columns[0].values), np.int32)
    for column in columns:
        filled += ~column.gaps()
    kept = filled > 0
    if not kept.all():
        notes.append(f"Skipped {counted(int((~kept).sum()), 'row')} without any value.")
    if (headers := _repeated_headers(columns)) is not None:
        notes.append(f"Skipped {counted(int(headers.sum()), 'repeat')} of the header.")
        kept &= ~headers
    for row in np.flatnonzero(kept)[:-10:-1]:
        label = _closing_label(columns, row, alone=filled[row] == 1 and len(columns) > 2)
        if label is None:
            break
        notes.append(f"Skipped the row {quoted(label)} under the table.")
        kept[row] = False
    if not kept.all():
        columns = [_unused_labels_dropped(column.rows(kept)) for column in columns]
    named = []
    for place, column in enumerate(columns):
        if not UNNAMED.fullmatch(column.name):
            named.append(column)
        elif column.gaps().all():
            continue
        elif column.name or (not named and _names_rows(column)):
            notes.append(f"Column {place + 1} has no name and only labels the rows: skipped.")
        else:
            named.append(column._replace(name=f"V{place + 1}"))
    return named


def _blanks_emptied(column: Column) -> Column:
    if column.labels is None:
        return column
    return column.relabelled([label if label.strip() else "" for label in column.labels])


def _unused_labels_dropped(column: Column) -> Column:
    if column.labels is None:
        return column
    uses = np.bincount(column.values[column.values >= 0], minlength=len(column.labels))
    return column.relabelled([x if n else "" for x, n in zip(column.labels, uses, strict=True)])


def _repeated_headers(columns: list[Column]) -> NDArray[np.bool_] | None:
    """The rows that hold every column's name, as where files were joined, if no others hold any."""
    rows = None
    for column in columns:
        if column.name:
            labels = [label.strip() for label in column.labels or ()]
            own = column.values == labels.index(column.name) if column.name in labels else None
            if own is None or (rows is not None and (own != rows).any()):
                return None
            rows = own
    return rows


def _closing_label(columns: list[Column], row: int, *, alone: bool) -> str | None:
    """The text that marks this row as a total or a footnote: it starts the row, and no other."""
    first = next(column for column in columns if not column.rows(slice(row, row + 1)).gaps()[0])
    code = first.values[row]
    if first.labels is None or np.count_nonzero(first.values == code) > 1:
        return None
    label = first.labels[code].strip()
    return label if (alone and " " in label) or SUMMARY.fullmatch(label) else None


def _names_rows(column: Column) -> bool:
    whole = column.values.dtype.kind != "f"
    return whole and len(np.unique(column.values)) == len(column.values)
