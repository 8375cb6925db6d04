"""Parquet files, with their size checked before they are unpacked."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ceils_core.errors import InputError, listing
from ceils_core.table.io import limits
from ceils_core.table.io.notes import Doubt


def is_parquet(content: bytes) -> bool:
    # A CSV file may start with a column named PAR1, but no text follows it with a control code.
    return content.startswith(b"PAR1") and (content.endswith(b"PAR1") or content[4:5] == b"\x15")


def read_parquet(content: bytes, name: str) -> pa.Table:
    """The file's columns with their stored types, except those that hold lists or records."""
    with _guarded(name):
        file = pq.ParquetFile(pa.BufferReader(content))
        _check_metadata(file.metadata, name)
        typed = (field.with_type(_plain_type(field.type)) for field in file.schema_arrow)
        fields = [field for field in typed if not pa.types.is_nested(field.type)]
        names = [field.name for field in fields]
        # Text is stored once however often it occurs, so it is measured before it is spread out.
        texts = [n for n, column in enumerate(file.schema) if column.physical_type == "BYTE_ARRAY"]
        file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=texts)
        table = file.read(
            None if len(names) == len(file.schema_arrow) else names, use_threads=False
        )
        table.validate(full=True)
        limits.check_unpacked(sum(map(_spread_size, table.columns)), name)
        return table.cast(pa.schema(fields, file.schema_arrow.metadata))


def read_columns(content: bytes, name: str) -> tuple[list[pd.Series], list[str]]:
    """The columns in the types that a table may have, and notes on any that were left out."""
    table = read_parquet(content, name)
    with _guarded(name):
        stored = pq.read_schema(pa.BufferReader(content)).names
        # pandas stores its index last, and makes up a name for one that has none.
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        pairs = zip(table.column_names, table.columns, strict=True)
        columns = [
            series.rename(title.strip())
            for title, column in sorted(pairs, key=lambda pair: pair[0] not in index)
            if not title.startswith("__index_level_") and (series := _series(column)) is not None
        ]
    kept = {column.name for column in columns}
    left_out = [t for t in stored if t.strip() not in kept and not t.startswith("__index_level_")]
    if not columns or not len(table):
        raise InputError(f"{name} is empty.")
    note = Doubt(f"Left out {listing(left_out)}: a column can't hold lists, records or raw bytes.")
    return columns, [note] if left_out else []


@contextmanager
def _guarded(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # On a damaged file, PyArrow raises errors of many kinds.
        raise InputError(f"{name} is not a Parquet file, or is damaged ({error}).") from error


def _plain_type(kind: pa.DataType) -> pa.DataType:
    """Few of Arrow's functions take a view, or a type that a library has wrapped round another."""
    if isinstance(kind, pa.BaseExtensionType) and not kind.extension_name.startswith("pandas."):
        return _plain_type(kind.storage_type)
    return {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}.get(kind, kind)


def _check_metadata(metadata: pq.FileMetaData, name: str) -> None:
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    rows = max(metadata.num_rows, sum(group.num_rows for group in groups))
    limits.check_shape(rows, metadata.num_columns, name)
    limits.check_unpacked(sum(group.total_byte_size for group in groups), name)
    widths = [max(metadata.schema.column(n).length, 0) for n in range(metadata.num_columns)]
    limits.check_unpacked(rows * sum(widths), name)


def _spread_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return int(column.nbytes)
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
    return sum(pc.sum(chunk).as_py() or 0 for chunk in lengths)


def _series(column: pa.ChunkedArray) -> pd.Series | None:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return column.to_pandas() if kind.ordered else _series(column.cast(kind.value_type))
    if pa.types.is_float64(kind):
        return column.to_pandas()
    if pa.types.is_float32(kind):
        # By way of its digits, so that 0.1 stays 0.1 as it does in CSV.
        return column.cast(pa.string()).cast(pa.float64()).to_pandas()
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(pa.timestamp("us"), safe=False).to_pandas()
    if pa.types.is_signed_integer(kind) and not column.null_count:
        return column.cast(pa.int64()).to_pandas()
    if pa.types.is_decimal(kind):
        numbers = column.cast(pa.string())
        return _series(numbers.cast(pa.float64()) if kind.scale else numbers)
    if pa.types.is_duration(kind):
        return column.to_pandas().astype(object).replace(pd.NaT, np.nan)
    try:
        return column.cast(pa.string()).to_pandas(types_mapper=pd.ArrowDtype)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
