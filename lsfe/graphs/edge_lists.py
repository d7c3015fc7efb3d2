"""The edges in a sheet that lists them, or that holds an adjacency matrix."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsfe.errors import InputError
from lsfe.tables.layout import Row
from lsfe.tables.names import NameIndex, loosely
from lsfe.tables.numbers import spelt
from lsfe.wording import quoted

MARK = r"<?-+>|<-+|--+|[o<]-+[o>]|[→←↔\u2013\u2014]"
ARROW_LINE = re.compile(rf"\s*(?:\d+\.\s+)?(.+?)\s*({MARK})\s*(.+?);?\s*")
SOURCES = ("source", "from", "parent", "cause", "tail", "start", "var1", "variable1", "node1")
TARGETS = ("target", "to", "child", "effect", "head", "end", "var2", "variable2", "node2")
TYPES = ("type", "edge", "edgetype", "interaction", "arrow", "direction", "dependency")
HEADER_ROWS = 10


class NamedEdge(NamedTuple):
    """An edge as it was written. `where` locates it for an error message."""

    source: str
    target: str
    mark: str
    where: str


class _Fields(NamedTuple):
    source: int
    target: int
    mark: int | None


def edges_in(rows: Sequence[Row], index: NameIndex) -> Iterator[NamedEdge]:
    for place, row in enumerate(rows[:HEADER_ROWS]):
        if _heads_matrix(row, rows[place + 1 :], index):
            return _matrix_edges(row, rows[place + 1 :])
        if fields := _fields_by_heading(row):
            return _listed_edges(rows[place + 1 :], fields, index)
    for row in rows[:HEADER_ROWS]:
        if fields := _fields_by_content(row, index):
            # An earlier row with one known name is a misspelt edge, not a heading.
            start = next(p for p, each in enumerate(rows) if _names_a_node(each, fields, index))
            return _listed_edges(rows[start:], fields, index)
    raise InputError(
        "found no edges between the table's columns; "
        "write one edge a row, under the header source,target,type"
    )


def _fields_by_heading(row: Row) -> _Fields | None:
    headings = [loosely(cell) for cell in row.cells]
    source, target, mark = (
        next((headings.index(word) for word in words if word in headings), None)
        for words in (SOURCES, TARGETS, TYPES)
    )
    return None if source is None or target is None else _Fields(source, target, mark)


def _fields_by_content(row: Row, index: NameIndex) -> _Fields | None:
    known = [place for place, cell in enumerate(row.cells) if index.get(cell) is not None]
    mark = next((p for p, cell in enumerate(row.cells) if re.fullmatch(MARK, cell)), None)
    if len(known) < 2:
        return None
    # Where the names are numbers, a row's own number can look like one.
    return _Fields(known[-2], known[-1], mark) if mark else _Fields(known[0], known[1], mark)


def _names_a_node(row: Row, fields: _Fields, index: NameIndex) -> bool:
    return any(index.get(_cell(row, place)) is not None for place in fields[:2])


def _cell(row: Row, place: int | None) -> str:
    return row.cells[place] if place is not None and place < len(row.cells) else ""


def _listed_edges(rows: Sequence[Row], fields: _Fields, index: NameIndex) -> Iterator[NamedEdge]:
    for row in rows:
        source, target, mark = (_cell(row, place) for place in fields)
        # A footnote or a total names no node. A row of one name is a node without edges.
        if (source and target and (mark or fields.mark is None)) or (
            len(row.filled) > 1 and _names_a_node(row, fields, index)
        ):
            yield NamedEdge(source, target, mark or "->", f"line {row.first_line}")


def _heads_matrix(header: Row, body: Sequence[Row], index: NameIndex) -> bool:
    names = header.filled[-len(body) :]
    return (
        len(names) == len(body) > 1
        and 2 * sum(index.get(name) is not None for name in names) > len(names)
        and all(_entry(cell) is not None for cell in body[0].cells[-len(names) :])
        and len(body[0].cells) >= len(names)
    )


def _entry(cell: str) -> float | None:
    number = spelt(cell)
    words = {"": 0.0, "false": 0.0, "true": 1.0}
    return number.value(number.marks[0]) if number and not number.unit else words.get(cell.lower())


def _matrix_edges(header: Row, body: Sequence[Row]) -> Iterator[NamedEdge]:
    names = header.filled[-len(body) :]
    labelled = {loosely(row.cells[0]) for row in body} == set(map(loosely, names))
    entries: dict[tuple[str, str], tuple[float, Row]] = {}
    for name, row in zip(names, body, strict=True):
        source = row.cells[0] if labelled and len(row.cells) > len(names) else name
        values = [_entry(cell) for cell in row.cells[-len(names) :]]
        if len(values) < len(names) or None in values:
            raise InputError(f"line {row.first_line} needs a number for each column of the matrix")
        entries |= {
            (source, target): (v, row) for target, v in zip(names, values, strict=True) if v
        }
    for (source, target), (value, row) in entries.items():
        if entries.get((target, source), (value,))[0] != value:
            raise InputError(
                f"the matrix has two different entries between {quoted(source)} and "
                f"{quoted(target)}; write 1 from row to column, both ways for an undirected edge"
            )
        yield NamedEdge(source, target, "->", f"line {row.first_line}")
