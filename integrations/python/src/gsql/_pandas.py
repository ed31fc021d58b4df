"""The columns of a pandas frame as Arrow arrays. The module is imported only once there is such a frame."""

import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from . import _library
from ._parameters import align_dates

# Tells the engine that NaN or NaT stands for NULL, which it then looks for only in the columns that a query reads.
_NUMPY_NULLS = {b"gsql.numpy_nulls": b"true"}

_PACKED_AT_ONCE = 1 << 16


def text_objects(series: Any) -> Any:
    """The NumPy array of a column that has Python's strings, or None."""
    if pd.api.types.is_object_dtype(series.dtype) or getattr(series.dtype, "storage", None) == "python":
        objects = np.asarray(series.array)
        if any(isinstance(each, str) for each in objects[:100]):
            return objects
    return None


def pack_text(objects: Any) -> pa.ChunkedArray:
    """Is several times as fast as pyarrow."""
    chunks, capacity = [], 0
    for start in range(0, len(objects), _PACKED_AT_ONCE):
        part = np.ascontiguousarray(objects[start : start + _PACKED_AT_ONCE])
        offsets, data = pa.allocate_buffer(8 * len(part) + 8), pa.allocate_buffer(capacity)
        is_other = np.empty(len(part), bool)
        while (needed := _library.pack_strings(part, offsets, is_other, data)) > data.size:
            data = pa.allocate_buffer(needed)
        capacity = needed + needed // 8
        if pd.isna(part[is_other]).all():
            validity = pa.py_buffer(np.packbits(~is_other, bitorder="little")) if is_other.any() else None
            chunks.append(pa.Array.from_buffers(pa.large_string(), len(part), [validity, offsets, data]))
        else:
            chunks.append(_spelled(part, pd.isna(part)))
    return pa.chunked_array(chunks, pa.large_string())


def _spelled(values: Any, missing: Any) -> pa.Array:
    return pa.array([str(value) for value in values], pa.large_string(), mask=missing)


def to_arrow(series: Any) -> tuple[pa.Array, dict[bytes, bytes] | None]:
    """Also gives the field's metadata."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, np.dtype) and not series.dtype.isnative:
        series = series.astype(series.dtype.newbyteorder())
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype == np.float64:
        return pa.array(series.to_numpy()), _NUMPY_NULLS
    if isinstance(dtype, np.dtype) and dtype.kind == "M":
        return pa.array(series.to_numpy().view(np.int64)).view(pa.from_numpy_dtype(dtype)), _NUMPY_NULLS
    # Arrow keeps periods and intervals as bare numbers, which would mean nothing here.
    opaque = pd.PeriodDtype | pd.IntervalDtype
    if isinstance(dtype, pd.CategoricalDtype) and isinstance(dtype.categories.dtype, opaque):
        series = series.cat.rename_categories(str)
    if not isinstance(dtype, opaque):
        try:
            column = pa.array(series, from_pandas=True)
            if column.type == pa.date32() and pd.api.types.is_object_dtype(dtype) and _has_times(series):
                column = pa.array(align_dates(series.tolist()), from_pandas=True)
            return column, None
        except (pa.ArrowException, OverflowError):
            pass  # objects of several types, or of one that Arrow lacks
    return _spelled(series, series.isna().to_numpy()), None


def _has_times(dates: Any) -> bool:
    return any(issubclass(kind, datetime.datetime) for kind in set(map(type, dates.dropna().to_numpy())))
