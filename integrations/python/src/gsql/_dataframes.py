"""Results as pandas and Polars frames. The module needs NumPy, and so is imported only when one is asked for."""

from __future__ import annotations

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._errors import failure
from ._rows import DAYS_PER_MONTH, is_hugeint, to_values
from ._text import unique

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

_THREADED_ROWS = 500_000


def to_pandas(table: pa.Table) -> pd.DataFrame:
    import pandas as pd

    if table.num_rows < _THREADED_ROWS:
        columns = list(map(_pandas_column, table.columns, table.schema))
    else:
        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            columns = list(threads.map(_pandas_column, table.columns, table.schema))
    return pd.DataFrame(dict(zip(unique(table.column_names), columns, strict=True)), copy=False)


def _pandas_column(column: pa.ChunkedArray, field: pa.Field) -> Any:
    """The frame may be changed in place, so numbers are always copied out of the engine's memory."""
    import pandas as pd

    column = _simplified(column, field)
    kind = column.type
    if pa.types.is_nested(kind) or pa.types.is_time(kind) or kind == pa.uuid():
        values = itertools.chain.from_iterable(to_values(chunk, field) for chunk in column.chunks)
        return pd.Series(np.fromiter(values, object, len(column)), dtype=object, copy=False)
    if pa.types.is_decimal(kind):
        return _floats(column)
    if pa.types.is_date(kind):
        column = column.cast(pa.timestamp("us"))
    elif column.null_count and (pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
        masked = pd.arrays.BooleanArray if pa.types.is_boolean(kind) else pd.arrays.IntegerArray
        return masked(_joined(column.fill_null(pa.scalar(0).cast(kind))), _joined(column.is_null()))
    if pa.types.is_primitive(kind) and column.num_chunks:
        series = pd.Series(_joined(column), copy=False)
        zone = kind.tz if pa.types.is_timestamp(kind) else None
        return series.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else series
    return column.to_pandas()


def _joined(column: pa.ChunkedArray) -> Any:
    return np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in column.chunks])


def _simplified(column: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray:
    """Replaces the types that neither library computes with."""
    if is_hugeint(field) and all(_fits_64_bits(chunk) for chunk in column.chunks):
        return pa.chunked_array([pa.array(_words(chunk)[0], mask=_nulls(chunk)) for chunk in column.chunks], pa.int64())
    if pa.types.is_interval(column.type):
        return pa.chunked_array(map(_durations, column.chunks), pa.duration("us"))
    if isinstance(column.type, pa.JsonType):
        return column.cast(pa.string())
    return column


def _nulls(chunk: pa.Array) -> Any:
    return chunk.is_null().to_numpy(zero_copy_only=False) if chunk.null_count else None


def _words(decimals: pa.Array) -> Any:
    """The low and the high halves."""
    return np.frombuffer(decimals.buffers()[1], np.int64, 2 * len(decimals), 16 * decimals.offset).reshape(-1, 2).T


def _fits_64_bits(decimals: pa.Array) -> bool:
    low, high = _words(decimals)
    fits = low >> 63 == high
    return bool((fits | _nulls(decimals) if decimals.null_count else fits).all())


def _floats(decimals: pa.ChunkedArray) -> Any:
    """One division rounds correctly up to 15 digits, where Arrow's cast may not."""
    floats, start = np.empty(len(decimals)), 0
    for chunk in decimals.chunks:
        part, start = floats[start : start + len(chunk)], start + len(chunk)
        if chunk.type.precision <= 18 or _fits_64_bits(chunk):
            np.divide(_words(chunk)[0], 10.0**chunk.type.scale, out=part)
            if chunk.null_count:
                part[_nulls(chunk)] = np.nan
        else:
            part[:] = chunk.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return floats


def _durations(intervals: pa.Array) -> pa.Array:
    layout = np.dtype([("months", np.int32), ("days", np.int32), ("nanoseconds", np.int64)])
    parts = np.frombuffer(intervals.buffers()[1], layout, len(intervals), layout.itemsize * intervals.offset)
    days = pa.array(DAYS_PER_MONTH * parts["months"].astype(np.int64) + parts["days"], mask=_nulls(intervals))
    micros = pc.add_checked(pc.multiply_checked(days, 86_400_000_000), parts["nanoseconds"] // 1000)
    return micros.view(pa.duration("us"))


def _holds_interval(kind: pa.DataType) -> bool:
    return pa.types.is_interval(kind) or any(_holds_interval(kind.field(i).type) for i in range(kind.num_fields))


def to_polars(table: pa.Table) -> pl.DataFrame:
    import polars as pl

    columns = []
    for column, field in zip(table.columns, table.schema, strict=True):
        if column.type == pa.uuid():
            column = pa.array([each and str(each) for each in column.to_pylist()], pa.string())
        if pa.types.is_nested(column.type) and _holds_interval(column.type):
            raise failure("unsupported", f"Polars cannot take the INTERVALs within {field.name!r}: cast or unnest them")
        columns.append(_simplified(column, field))
    frame = pl.from_arrow(pa.table(columns, unique(table.column_names)), rechunk=False)
    assert isinstance(frame, pl.DataFrame)
    return frame
