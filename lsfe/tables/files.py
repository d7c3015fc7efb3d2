"""Opening a table's file, by its suffix."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import pyarrow as pa

from lsfe.errors import InputError
from lsfe.tables.arrow import column_of
from lsfe.tables.columns import RawTable, require_size
from lsfe.tables.delimited import SAMPLE_LINES, Opener, lines_of, opener_of, read_delimited
from lsfe.tables.layout import Row, find_separator, split_rows
from lsfe.tables.margins import without_margins
from lsfe.wording import listed, quoted

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
MOST_BYTES = 4_000_000_000
MOST_WORKBOOK_BYTES = 200_000_000


def read_table(path: str | PathLike[str], sheet: str | None = None) -> RawTable:
    """Read Parquet, a workbook's sheet (by default its largest), or delimited UTF-8 text.

    Raises InputError, which names the file.
    """
    path = Path(path)
    with reading(path):
        if sheet is not None and path.suffix.lower() not in WORKBOOKS:
            raise InputError("only a workbook has sheets; leave out --sheet")
        if path.suffix.lower() in PARQUET:
            return _read_parquet(path)
        notes: list[str] = []
        table = read_delimited(_text_of(path, sheet, notes))
        table.notes[:0] = notes
        return table


def read_rows(path: Path) -> list[Row]:
    """Every row of a small text file or workbook, as text. Call it inside `reading`."""
    with lines_of(_text_of(path, None, [])()) as text:
        lines = list(text)
    return split_rows(lines, find_separator(lines[:SAMPLE_LINES]))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuse what is no file or too large, and turn a failure to read it into one line."""
    try:
        if not path.is_file():
            state = "this is no regular file" if path.exists() else "there is no such file"
            raise InputError(f"{state}; check the path")
        limit = MOST_WORKBOOK_BYTES if path.suffix.lower() in WORKBOOKS else MOST_BYTES
        if path.stat().st_size > limit:
            raise InputError(
                f"the file is over {limit // 10**6:,} MB; save it as Parquet, or save fewer rows"
            )
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as CSV UTF-8") from None
    except (OSError, OverflowError, csv.Error, pa.ArrowException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path}: cannot be read ({cause}); check or save it again") from None


def _read_parquet(path: Path) -> RawTable:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        require_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    if not table.num_rows:
        raise InputError("the file has no rows of data")
    columns = zip(table.column_names, table.columns, strict=True)
    notes: list[str] = []
    kept = without_margins([column_of(*each, declared=True) for each in columns], notes)
    return RawTable(kept, notes)


def _text_of(path: Path, sheet: str | None, notes: list[str]) -> Opener:
    if path.suffix.lower() not in WORKBOOKS:
        return lambda: pa.input_stream(path)
    # A sheet has the same titles, totals and typed numbers as a CSV file, so it is read as one.
    return opener_of(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in _cells_of(path, sheet, notes)
    )


def _cells_of(path: Path, name: str | None, notes: list[str]) -> list[list[object]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names = workbook.sheet_names
            if name is not None and name not in names:
                raise InputError(f"there is no sheet {quoted(name)}; it has {listed(names)}")
            sheets = (
                workbook.get_sheet_by_name(each, load_merged_cells=False)
                for each in (names if name is None else [name])
            )
            sheet = max(sheets, key=lambda each: each.height * each.width)
            require_size(sheet.height, sheet.width)
            if name is None and len(names) > 1:
                notes.append(
                    f"Read the largest sheet, {quoted(sheet.name)}; --sheet picks another."
                )
            return [list(row) for row in sheet.to_python()]
    except CalamineError as error:
        raise InputError(f"this is no readable workbook ({error}); save it again") from None
