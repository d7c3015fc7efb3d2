"""CSV, TSV and their kin."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from itertools import islice

import pyarrow as pa
from pyarrow import csv as arrow_csv

from lsfe.errors import InputError
from lsfe.tables.arrow import column_of
from lsfe.tables.columns import MOST_COLUMNS, Column, RawTable, require_size
from lsfe.tables.layout import DECORATION, Layout, find_layout, find_separator, split_rows
from lsfe.tables.margins import without_margins
from lsfe.tables.numbers import NO_VALUES, decimal_mark_of, spelt
from lsfe.wording import counted, listed, quoted

GLANCED_LINES = 8
SAMPLE_LINES = 120
SAMPLE_CELLS = 2_000
MOST_REMARKS = 20
# A block of about this many bytes for each column stays in the cache, yet holds many rows.
BLOCK_BYTES = 16 << 10
UNPACKED_BYTES = 1 << 22

Opener = Callable[[], pa.NativeFile]


def lines_of(stream: pa.NativeFile) -> io.TextIOWrapper:
    return io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")


def opener_of(rows: Iterable[Iterable[object]]) -> Opener:
    """These rows as delimited text in memory."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(rows)
    content = text.getvalue().encode()
    return lambda: pa.BufferReader(content)


def read_delimited(open_stream: Opener) -> RawTable:
    """Work out the layout from the first lines, then let Arrow read the rest."""
    with lines_of(open_stream()) as text:
        lines = list(islice(text, GLANCED_LINES))
        _require_narrow(lines)
        lines += islice(text, SAMPLE_LINES - GLANCED_LINES)
    separator = find_separator(lines)
    rows = split_rows(lines, separator)
    if not rows:
        raise InputError("the file is empty; it needs a header and rows of data")
    layout = find_layout(rows)
    if not layout.body:
        raise InputError("the file has a header but no rows of data")
    # Later rows are seldom longer than the longest so far, so this errs on the low side.
    longest = max(map(len, lines[layout.body[0].first_line - 1 :]))
    _require_fit(open_stream, longest, len(layout.names))
    if _is_padded(lines, separator):
        with lines_of(open_stream()) as text:
            padded = csv.reader(map(str.rstrip, text), delimiter=separator, skipinitialspace=True)
            return read_delimited(opener_of([cell.strip() for cell in row] for row in padded))
    sample = islice((cell for row in layout.body for cell in row.cells), SAMPLE_CELLS)
    decimal_mark = decimal_mark_of(map(spelt, set(sample)))
    with open_stream() as stream:
        # Between semicolons a point may mark thousands, so Arrow must then leave it as text.
        mark = decimal_mark or (";" if separator == ";" else ".")
        table = _read_body(stream, layout, separator, mark)
    require_size(table.num_rows, table.num_columns)
    columns = []
    for name in layout.names:
        columns.append(column_of(name, table.column(0), declared=False))
        table = table.remove_column(0)  # So that the table is never held twice.
    _check_quotes(columns, separator)
    columns = without_margins(columns, layout.notes)
    return RawTable(columns, layout.notes, all_text=True, decimal_mark=decimal_mark)


def _require_narrow(lines: list[str]) -> None:
    """Refuse a table of far too many columns at a glance, as finding its layout takes long."""
    if lines and len(lines[-1]) > MOST_COLUMNS:
        rows = split_rows(lines, find_separator(lines))
        width = min((len(row.cells) for row in rows[-3:]), default=0)
        if width > 2 * MOST_COLUMNS:
            require_size(0, width)


def _require_fit(open_stream: Opener, row_bytes: int, columns: int) -> None:
    """Refuse a table past the limits. Only unpacking a compressed file tells its size."""
    with open_stream() as stream:
        size = stream.size() if stream.seekable() else 0
        require_size(size // row_bytes, columns)
        while not stream.seekable() and (block := stream.read_buffer(UNPACKED_BYTES)):
            size += len(block)
            require_size(size // row_bytes, columns)


def _is_padded(lines: list[str], separator: str) -> bool:
    """Whether spaces align the columns or stand before quotes. Arrow can read neither."""
    if separator == " ":
        return any(re.search(r"^ |  | \r?$", line) for line in lines)
    return separator != "\t" and any(f'{separator} "' in line for line in lines)


def _check_quotes(columns: list[Column], separator: str) -> None:
    """A quote that opens in the last column and never closes swallows rows without an error."""
    for label in columns[-1].labels or ():
        swallowed = label.splitlines()[1:-1]
        if swallowed and all(line.count(separator) == len(columns) - 1 for line in swallowed):
            raise InputError(f"a quote is not closed before {quoted(label)}; close or remove it")


def _read_body(stream: pa.NativeFile, layout: Layout, separator: str, mark: str) -> pa.Table:
    remarks: list[str] = []
    ragged: list[arrow_csv.InvalidRow] = []

    def judge(row: arrow_csv.InvalidRow) -> str:
        if not row.text.replace(separator, "").strip() or DECORATION.fullmatch(row.text):
            return "skip"
        if separator not in row.text and len(remarks) < MOST_REMARKS:
            remarks.append(row.text)
            return "skip"
        ragged.append(row)
        return "error"

    try:
        table = arrow_csv.read_csv(
            stream,
            arrow_csv.ReadOptions(
                skip_rows=layout.body[0].first_line - 1,
                column_names=[str(place) for place in range(len(layout.names))],
                block_size=BLOCK_BYTES * max(64, len(layout.names)),
                use_threads=False,
            ),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=judge
            ),
            # NA is empty among numbers, but a level among words. True and False are words.
            arrow_csv.ConvertOptions(
                null_values=["", *NO_VALUES],
                true_values=[],
                false_values=[],
                strings_can_be_null=False,
                auto_dict_encode=True,
                auto_dict_max_cardinality=2**31 - 1,
                decimal_point=mark,
            ),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise
        raise InputError(
            f"the row {quoted(ragged[0].text)} has {counted(ragged[0].actual_columns, 'field')} "
            f"and the header has {len(layout.names)}; complete the row, or put quotes around "
            f"cells that contain {quoted(separator)}"
        ) from None
    if remarks:
        layout.notes.append(
            f"Skipped {counted(len(remarks), 'line')} without separators: {listed(remarks)}."
        )
    return table
