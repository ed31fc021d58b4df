"""Data frames as tables."""

import inspect
import sys
import threading
from types import FrameType
from typing import Any

import pyarrow as pa

from ._errors import failure
from ._text import unique

# Marks a stand-in for a column of text, which the engine asks for if it comes to read it.
_DEFERRED = {b"gsql.deferred": b"true"}


class Frame:
    def __init__(self, table: pa.Table, deferred: dict[int, Any], view: object) -> None:
        self._table = table
        self._deferred = deferred  # arrays of Python's strings, by their columns' positions
        self._view = view  # while it lives, pandas copies a column before changing it, and so leaves the table alone
        self._lock = threading.Lock()

    def table(self, needed: list[int]) -> pa.Table:
        """The columns at those positions are no stand-ins."""
        with self._lock:
            for i in self._deferred.keys() & needed:
                from ._pandas import pack_text

                self._table = self._table.set_column(i, self._table.field(i).name, pack_text(self._deferred[i]))
                del self._deferred[i]
            return self._table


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
    deferred: dict[int, Any] = {}
    if _is(source, "pandas", "Series"):
        source = source.to_frame()
    if _is(source, "pandas", "DataFrame"):
        view = _with_index(source.copy(deep=False))
        table, deferred = _from_pandas(view)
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
    return Frame(pa.Table.from_arrays(table.columns, schema=schema), deferred, view)


def _is(source: object, module: str, name: str) -> bool:
    """Imports nothing: an object's module is loaded already."""
    return module in sys.modules and isinstance(source, getattr(sys.modules[module], name))


def _with_index(frame: Any) -> Any:
    """A named level holds data, such as the keys of a groupby. Others only number the rows."""
    for level, name in reversed(list(enumerate(frame.index.names))):
        if name is not None and name not in list(frame.columns):
            frame.insert(0, name, frame.index.get_level_values(level))
    return frame


def _from_pandas(frame: Any) -> tuple[pa.Table, dict[int, Any]]:
    from . import _pandas

    fields, columns, deferred = [], [], {}
    for i, (name, series) in enumerate(frame.items()):
        column: pa.Array
        metadata: dict[bytes, bytes] | None
        if (objects := _pandas.text_objects(series)) is not None:
            column, metadata, deferred[i] = pa.Array.from_buffers(pa.null(), len(series), [None]), _DEFERRED, objects
        else:
            column, metadata = _pandas.to_arrow(series)
        fields.append(pa.field(str(name), column.type, metadata=metadata))
        columns.append(column)
    return pa.Table.from_arrays(columns, schema=pa.schema(fields)), deferred
