"""Columns from Arrow, which reads delimited text, Parquet and Feather."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lsfe.errors import InputError
from lsfe.tables.columns import Column, require_size
from lsfe.tables.streams import MOST_BYTES, Opener, whole
from lsfe.wording import quoted


def read_arrow(open_stream: Opener, form: str) -> list[Column]:
    """Read "parquet" or "feather"."""
    from pyarrow import feather, parquet

    # Arrow's threads cannot start when memory is short, and its error would not say so.
    with open_stream() as stream:
        source = stream if stream.seekable() else whole(open_stream, MOST_BYTES)
        if form == "feather":
            return columns_of(feather.read_table(source, use_threads=False))
        file = parquet.ParquetFile(source, pre_buffer=False)
        require_size(file.metadata.num_rows, file.metadata.num_columns)
        return columns_of(file.read(use_threads=False))


def columns_of(table: pa.Table, names: list[str] | None = None) -> list[Column]:
    """With `names`, the table is parsed text, and so declares no categories."""
    require_size(table.num_rows, table.num_columns)
    columns = []
    for name in names or table.column_names:
        columns.append(_column_of(name, table.column(0), declared=names is None))
        table = table.remove_column(0)  # So that the table is never held twice.
    pa.default_memory_pool().release_unused()
    return columns


def _column_of(name: str, cells: pa.ChunkedArray, *, declared: bool) -> Column:
    """`declared` says that a dictionary type is the author's, not the reader's choice."""
    kind = cells.type
    if pa.types.is_nested(kind):
        raise InputError(f"column {quoted(name)} holds lists or records; drop it, or unpack it")
    if cells.null_count == len(cells):
        return Column(name, np.full(len(cells), np.nan))
    if pa.types.is_decimal(kind):
        cells = cells.cast(pa.float64())
    if pa.types.is_duration(kind):
        cells = cells.cast(pa.int64())
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        # NumPy returns its memory to the system once it is freed, and Arrow only if told.
        return Column(name, _to_numpy(cells.combine_chunks()).copy())
    encoded = pa.types.is_dictionary(kind)
    array = (cells if encoded else cells.dictionary_encode()).combine_chunks()
    codes = array.indices.cast(pa.int32()).fill_null(-1) if array.null_count else array.indices
    labels = array.dictionary
    if pa.types.is_binary(labels.type):
        raise InputError(f"column {quoted(name)} is not UTF-8 text; save the file as UTF-8")
    text = [str(label) for label in labels.to_pylist()]
    if pa.types.is_temporal(kind):
        return Column(name, _to_numpy(codes), text).in_order(np.argsort(text))
    declared &= encoded
    return Column(name, _to_numpy(codes), text, not declared, declared and kind.ordered)


def _to_numpy(array: pa.Array) -> NDArray[Any]:
    # Arrow's own conversion imports pandas, which would add a third to a short command's time.
    values: NDArray[Any] = (
        array.to_numpy(zero_copy_only=False) if array.null_count else np.from_dlpack(array)
    )
    return values
