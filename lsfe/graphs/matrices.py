"""The edges in a sheet that holds an adjacency matrix under a row of names."""

from collections.abc import Iterator, Sequence

from lsfe.errors import InputError
from lsfe.graphs.edge_lists import HEADER_ROWS, NamedEdge, columns_named
from lsfe.tables.layout import Row
from lsfe.tables.names import NameIndex, loosely
from lsfe.tables.numbers import is_number, spelt
from lsfe.wording import quoted

_WORDS = {"": 0.0, "false": 0.0, "true": 1.0}


def matrix_edges(rows: Sequence[Row], index: NameIndex) -> Iterator[NamedEdge] | None:
    """None if the sheet holds no matrix. Raises InputError if it holds one that is not square."""
    for place, header in enumerate(rows[:HEADER_ROWS]):
        body = _body(header, rows[place + 1 :], index)
        if _is_square(header, body, index):
            return _edges(header.filled[-len(body) :], body)
        named = columns_named(header, index)
        under = [body[0].cell(column) for column in named] if body else []
        if 2 * sum(is_number(x) and index.get(x) is None for x in under) >= len(named) > 1:
            raise InputError(
                f"line {header.first_line} heads a matrix of {len(named)} names; give it a row and "
                "a column of numbers for each name, and no others"
            )
    return None


def _body(header: Row, rows: Sequence[Row], index: NameIndex) -> list[Row]:
    """Without footnotes, and without the empty fields that end the header too."""
    spare = len(header.cells) - 1 - max(p for p, cell in enumerate(header.cells) if cell)
    return [
        row._replace(cells=row.cells[:-spare]) if spare and not any(row.cells[-spare:]) else row
        for row in rows
        if row.filled[1:] or (index.get(row.filled[0]), _entry(row.filled[0])) != (None, None)
    ]


def _is_square(header: Row, body: Sequence[Row], index: NameIndex) -> bool:
    size = len(body)
    if size < 2 or min(len(header.filled), len(body[0].cells)) < size:
        return False
    # One more name, with a number under it, means that a row is missing.
    further = zip(header.filled[-size - 1 : -size], body[0].cells[-size - 1 : -size], strict=False)
    return (
        2 * sum(index.get(name) is not None for name in header.filled[-size:]) > size
        and all(_entry(cell) is not None for cell in body[0].cells[-size:])
        and not any(index.get(name) is not None and is_number(cell) for name, cell in further)
    )


def _entry(cell: str) -> float | None:
    number = spelt(cell)
    return number.value(number.marks[0]) if number and not number.unit else _WORDS.get(cell.lower())


def _sources(names: list[str], body: Sequence[Row]) -> list[str]:
    """The rows' own labels if they are the names, in any order; and else the names."""
    labels = [row.cells[-len(names) - 1] if len(row.cells) > len(names) else "" for row in body]
    expected = set(map(loosely, names))
    if set(map(loosely, labels)) == expected:
        return labels
    if any(label and loosely(label) in expected and not is_number(label) for label in labels):
        raise InputError("the matrix's rows and columns have different names; give both the same")
    return names


def _edges(names: list[str], body: Sequence[Row]) -> Iterator[NamedEdge]:
    entries: dict[tuple[str, str], tuple[float, Row]] = {}
    for source, row in zip(_sources(names, body), body, strict=True):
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
