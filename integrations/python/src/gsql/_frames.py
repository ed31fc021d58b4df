"""Data frames as tables."""

import datetime
import inspect
import sys
from types import FrameType
from typing import Any, NamedTuple

import pyarrow as pa

from ._errors import failure
from ._parameters import align_dates
from ._text import unique

# Tells the engine that NaN or NaT stands for NULL, which it then looks for only in the columns that a query reads.
_NUMPY_NULLS = {b"gsql.numpy_nulls": b"true"}


class Frame(NamedTuple):
    table: pa.Table
    # While this view of a pandas frame lives, a change to the frame copies the column, and so leaves the table alone.
    view: object = None


def caller() -> tuple[FrameType | None, int]:
    """Whoever called the package, and how far up the stack that is."""
    found, level = inspect.currentframe(), 0
    while found and found.f_globals.get("__package__") == __package__:
        found, level = found.f_back, level + 1
    return found, level


def from_variable(name: str) -> Frame | None:
    scope, _ = caller()
    if not scope:
        return None
    variables = scope.f_locals
    return from_object(variables[name] if name in variables else scope.f_globals.get(name))


def from_object(source: Any) -> Frame | None:
    """Gives None for what is no table. A stream is read to its end, so that it can be queried again."""
    view = None
    if _is(source, "pandas", "Series"):
        source = source.to_frame()
    if _is(source, "pandas", "DataFrame"):
        view = source.copy(deep=False)
        table = _from_pandas(view)
    elif _is(source, "polars", "LazyFrame"):
        table = pa.table(source.collect())
    elif _is(source, "pyarrow.dataset", "Dataset") or _is(source, "pyarrow.dataset", "Scanner"):
        table = source.to_table()
    elif hasattr(type(source), "__arrow_c_stream__"):
        try:
            table = pa.RecordBatchReader.from_stream(source).read_all()
        except pa.ArrowException as error:
            raise failure("data", f"cannot read the {type(source).__name__} as a table: {error}") from error
    else:
        return None
    if not table.num_columns:
        raise failure("usage", "a data frame with no columns cannot be a table")
    names = unique([name or f"column{i}" for i, name in enumerate(table.column_names)])
    schema = pa.schema(field.with_name(name) for field, name in zip(table.schema, names, strict=True))
    return Frame(pa.Table.from_arrays(table.columns, schema=schema), view)


def _is(source: object, module: str, name: str) -> bool:
    """Imports nothing: an object's module is loaded already."""
    return module in sys.modules and isinstance(source, getattr(sys.modules[module], name))


def _from_pandas(frame: Any) -> pa.Table:
    fields, columns = [], []
    for name, series in frame.items():
        column, metadata = _from_series(series)
        fields.append(pa.field(str(name), column.type, metadata=metadata))
        columns.append(column)
    return pa.Table.from_arrays(columns, schema=pa.schema(fields))


def _from_series(series: Any) -> tuple[pa.Array, dict[bytes, bytes] | None]:
    import numpy as np
    import pandas as pd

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
    return pa.array([str(value) for value in series], pa.string(), mask=series.isna().to_numpy()), None


def _has_times(dates: Any) -> bool:
    return any(issubclass(kind, datetime.datetime) for kind in set(map(type, dates.dropna().to_numpy())))
