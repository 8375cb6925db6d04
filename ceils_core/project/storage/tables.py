"""A project's tables to and from Parquet."""

import io
from collections.abc import Callable, Iterable

import pandas as pd
import pyarrow as pa

from ceils_core.errors import InputError, listing, quote
from ceils_core.fingerprint import fingerprint
from ceils_core.project.storage import schema
from ceils_core.project.table import Origin, Table
from ceils_core.table.io.limits import check_shape
from ceils_core.table.io.parquet import read_parquet
from ceils_core.table.io.read import Reading

Parts = dict[str, Callable[[], bytes]]


def serialize_table(table: Table, parts: Parts, *, with_original: bool) -> schema.Table:
    """Add what the table needs to `parts`, each under a name that stands for its contents."""
    frame, origin = table.frame, table.origin
    part, original = f"table-{table.key}.parquet", None
    parts[part] = lambda: _to_parquet(frame)
    if with_original and origin and (content := origin.content):
        original = f"original-{fingerprint(table.key, origin.name, len(content))}.bin"
        parts[original] = lambda: content
    # Parquet alone would forget the order of levels that are numbers, and unused ones.
    categories = {
        name: {"levels": list(dtype.categories), "ordered": dtype.ordered}
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype)
    }
    record = {"part": part, "categories": categories, "origin": origin, "original": original}
    return schema.checked(schema.Table, record)


def deserialize_table(record: schema.Table, read: Callable[[str], bytes]) -> Table:
    frame, origin = read_parquet(read(record.part), "Its table").to_pandas(), None
    for name, given in record.categories.items():
        if _has_bins(given.levels):
            frame[name] = pd.Categorical.from_codes(frame[name], given.levels, given.ordered)
        else:
            frame[name] = pd.Categorical(frame[name].astype(object), given.levels, given.ordered)
    if stored := record.origin:
        readings = {key: Reading(**dict(getattr(stored, key))) for key in ("asked", "used")}
        content = read(record.original) if record.original else None
        origin = Origin(**{**dict(stored), **readings}, content=content)
    return Table(frame, origin, key=record.part.removeprefix("table-").removesuffix(".parquet"))


def check_storable(frame: pd.DataFrame) -> None:
    """A table made in Python may hold what no file that we read can."""
    if odd := [name for name in frame if not isinstance(name, str)]:
        raise InputError(f"A project file needs text as column names; got {listing(odd)}.")
    if len(repeated := frame.columns[frame.columns.duplicated()]):
        raise InputError(f"More than one column is named {listing(repeated)}. Rename one.")
    check_shape(len(frame), frame.shape[1], "The table")
    for name in frame.select_dtypes(exclude=["number", "bool", "category"]):
        try:
            plain = not pa.types.is_nested(pa.array(frame[name], from_pandas=True).type)
        except (pa.ArrowException, OverflowError):
            plain = False
        if not plain:
            raise InputError(
                f"Column {quote(name)} can't be stored. Make it all text or all numbers."
            )


def _has_bins(levels: Iterable[object]) -> bool:
    """Parquet has no category of intervals, so such a column is stored as its codes."""
    return any(isinstance(level, pd.Interval) for level in levels)


def _to_parquet(frame: pd.DataFrame) -> bytes:
    frame = frame.copy(deep=False)
    for name, cells in frame.select_dtypes("category").items():
        if _has_bins(cells.cat.categories):
            frame[name] = cells.cat.codes
    try:
        frame.to_parquet(file := io.BytesIO(), engine="pyarrow", compression="zstd")
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"The table can't be stored: {error}") from error
    return file.getvalue()
