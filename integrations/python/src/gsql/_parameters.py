"""Turns a statement's parameters into a row of Arrow data."""

import datetime
import decimal
import itertools
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from ._errors import failure
from ._rows import HUGEINT

Parameters = Sequence[Any] | Mapping[str, Any]

_RUNS_AT_ONCE = 4096

# The types whose values mean the same in a column as they do alone.
_ALIKE = {bool, int, float, str, bytes, datetime.date, datetime.datetime}


class Encoded(NamedTuple):
    """The statement is run for each row, or once if there is no table."""

    names: list[str] | None = None
    table: pa.Table | None = None


def encode(parameters: Parameters | None) -> Encoded:
    return Encoded() if parameters is None else _encode_one(*_split(parameters))


def encode_many(sets: Iterable[Parameters]) -> Iterator[Encoded]:
    """Puts many in one table where it can, since a call costs several times what a small statement does."""
    for (names, _), group in itertools.groupby(map(_split, sets), lambda each: (each[0], len(each[1]))):
        left = (values for _, values in group)
        while rows := list(itertools.islice(left, _RUNS_AT_ONCE)):
            columns = [_alike(values) for values in zip(*rows, strict=True)]
            if columns and all(column is not None for column in columns):
                yield Encoded(names, pa.table(columns, [str(i) for i in range(len(columns))]))
            else:
                yield from (_encode_one(names, values) for values in rows)


def _split(parameters: Parameters) -> tuple[list[str] | None, list[Any]]:
    if isinstance(parameters, Mapping):
        return [str(name) for name in parameters], list(parameters.values())
    if isinstance(parameters, str | bytes | set | frozenset) or not isinstance(parameters, Iterable):
        raise failure("usage", f"parameters must be a sequence or a mapping, not {type(parameters).__name__}")
    return None, list(parameters)


def _alike(values: tuple[Any, ...]) -> pa.Array | None:
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) > 1 or kinds - _ALIKE or (datetime.datetime in kinds and any(v and v.tzinfo for v in values)):
        return None
    try:
        return pa.array(values)
    except (OverflowError, ValueError):
        return None


def _encode_one(names: list[str] | None, values: list[Any]) -> Encoded:
    fields, columns = [], []
    for i, value in enumerate(values):
        label = f"${names[i] if names else i + 1}"
        try:
            column, metadata = _column(value)
        except (pa.ArrowException, OverflowError, ValueError, TypeError, RecursionError) as error:
            raise failure("usage", f"parameter {label}, a {type(value).__name__}, has no SQL form: {error}") from None
        fields.append(pa.field(label, column.type, metadata=metadata))
        columns.append(column)
    return Encoded(names, pa.Table.from_arrays(columns, schema=pa.schema(fields)) if columns else None)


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
    column = pa.array([_plain(value)])
    if pa.types.is_decimal256(column.type):
        raise ValueError("a DECIMAL has at most 38 digits")
    return column, None


def align_dates(values: list[Any]) -> list[Any]:
    """Makes timestamps of dates that stand among timestamps. pyarrow would drop the times instead."""
    if not any(isinstance(each, datetime.datetime) for each in values):
        return values
    midnight = datetime.time()
    return [datetime.datetime.combine(each, midnight) if type(each) is datetime.date else each for each in values]


def _plain(value: Any) -> Any:
    """Rewrites what pyarrow would refuse, or take for less than it is."""
    if value is None or type(value) in (int, float, str):
        return value
    if isinstance(value, list | tuple | range):
        return align_dates([_plain(item) for item in value])
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, datetime.time) and value.tzinfo:
        raise ValueError("a TIME has no time zone")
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
