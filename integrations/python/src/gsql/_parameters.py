"""Turns a statement's parameters into one row of Arrow data."""

import decimal
import sys
import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ._errors import failure
from ._rows import HUGEINT

Parameters = Sequence[Any] | Mapping[str, Any]


def to_arrow(parameters: Parameters | None) -> tuple[list[str] | None, pa.Table | None]:
    """Also gives their names, if they have them."""
    if parameters is None:
        return None, None
    if isinstance(parameters, str | bytes | set | frozenset) or not isinstance(parameters, Iterable):
        raise failure("usage", f"parameters must be a sequence or a mapping, not {type(parameters).__name__}")
    names = [str(name) for name in parameters] if isinstance(parameters, Mapping) else None
    fields, columns = [], []
    for i, value in enumerate(parameters.values() if isinstance(parameters, Mapping) else parameters):
        label = f"${names[i] if names else i + 1}"
        try:
            column, metadata = _column(value)
        except (pa.ArrowException, OverflowError, ValueError, TypeError, RecursionError) as error:
            raise failure("usage", f"parameter {label}, a {type(value).__name__}, has no SQL form: {error}") from None
        fields.append(pa.field(label, column.type, metadata=metadata))
        columns.append(column)
    return names, pa.Table.from_arrays(columns, schema=pa.schema(fields)) if columns else None


def _column(value: Any) -> tuple[pa.Array, dict[bytes, bytes] | None]:
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        stored = pa.py_buffer(value.to_bytes(16, sys.byteorder, signed=True))
        return pa.Array.from_buffers(pa.decimal128(38), 1, [None, stored]), {HUGEINT: b"true"}
    if isinstance(value, Mapping) and not (value and all(isinstance(key, str) for key in value)):
        keys, items = (pa.array(_plain(list(each))) for each in (value.keys(), value.values()))
        return pa.MapArray.from_arrays([0, len(value)], keys if value else keys.cast(pa.string()), items), None
    if isinstance(value, uuid.UUID):
        return pa.array([value.bytes], pa.uuid()), None
    if isinstance(value, list | tuple) and {*map(type, value)} - {type(None)} == {uuid.UUID}:
        return pa.ListArray.from_arrays([0, len(value)], pa.array([u and u.bytes for u in value], pa.uuid())), None
    return pa.array([_plain(value)]), None


def _plain(value: Any) -> Any:
    """Rewrites what pyarrow would refuse, or take for less than it is."""
    if value is None or type(value) in (int, float, str):
        return value
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, decimal.Decimal) and not value.is_finite():
        return float(value)
    if pandas := sys.modules.get("pandas"):
        if value is pandas.NA or value is pandas.NaT:
            return None
        if isinstance(value, pandas.Timestamp) and value.nanosecond:
            return pa.scalar(value, pa.timestamp("ns", "UTC" if value.tz else None))
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.datetime64) and value.dtype.name[-3:] == "[D]":
        return value.item()
    return value.__fspath__() if hasattr(value, "__fspath__") else value
