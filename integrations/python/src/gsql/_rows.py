"""Arrow columns as Python values."""

import datetime
import itertools
import sys
from typing import Any

import pyarrow as pa

from ._errors import failure

Row = tuple[Any, ...]

HUGEINT = b"gsql.hugeint"  # in the metadata of a field of decimals

DAYS_PER_MONTH = 30  # as where SQL compares intervals


def is_hugeint(field: pa.Field) -> bool:
    return HUGEINT in (field.metadata or {})


def to_rows(batch: pa.RecordBatch) -> list[Row]:
    return list(zip(*map(to_values, batch.columns, batch.schema), strict=True))


def to_values(column: pa.Array, field: pa.Field) -> list[Any]:
    kind = column.type
    values: list[Any]
    if pa.types.is_nested(kind):
        values = _structs(column) if pa.types.is_struct(kind) else _lists(column)
        if column.null_count:
            return [each if valid else None for each, valid in zip(values, column.is_valid().to_pylist(), strict=True)]
        return values
    if pa.types.is_dictionary(kind):
        column = column.dictionary_decode()
    try:
        if pa.types.is_time(kind):
            _refuse_end_of_day(column)
        values = column.to_numpy(zero_copy_only=False).tolist() if _suits_numpy(column) else column.to_pylist()
        if is_hugeint(field):
            return [None if each is None else int(each) for each in values]
        if pa.types.is_interval(kind):
            return [None if each is None else _timedelta(*each) for each in values]
    except (OverflowError, ValueError) as error:
        raise failure("data", f"Python cannot hold a value of {field.name!r} ({error}): cast it to VARCHAR") from None
    return values


def _refuse_end_of_day(times: pa.Array) -> None:
    """pyarrow would give midnight."""
    import pyarrow.compute as pc

    latest = pc.max(times).value
    if latest == 86_400 * (10**9 if times.type.unit == "ns" else 10**6):
        raise ValueError("24:00:00 is no time of day")


def _suits_numpy(column: pa.Array) -> bool:
    """NumPy makes the same objects several times as fast, but takes a moment to start."""
    if len(column) < 100 or "numpy" not in sys.modules:
        return False
    kind = column.type
    if kind in (pa.date32(), pa.timestamp("us")):
        import pyarrow.compute as pc

        pc.min_max(column).as_py()  # raises for a year that Python lacks, where NumPy would give a number
        return True
    return kind == pa.string() or (not column.null_count and (pa.types.is_integer(kind) or pa.types.is_floating(kind)))


def _timedelta(months: int, days: int, nanoseconds: int) -> datetime.timedelta:
    return datetime.timedelta(days=DAYS_PER_MONTH * months + days, microseconds=nanoseconds // 1000)


def _structs(column: pa.StructArray) -> list[Any]:
    names = [field.name for field in column.type]
    rows = zip(*map(to_values, column.flatten(), column.type), strict=True)
    return [dict(zip(names, row, strict=True)) for row in rows] if all(names) else list(rows)


def _lists(column: pa.ListArray) -> list[Any]:
    offsets = column.offsets.to_pylist()
    first = offsets[0]
    items = column.values[first : offsets[-1]]
    extents = [slice(start - first, end - first) for start, end in itertools.pairwise(offsets)]
    if not pa.types.is_map(column.type):
        values = to_values(items, column.type.value_field)
        return [values[extent] for extent in extents]
    keys, values = map(to_values, items.flatten(), items.type)
    if pa.types.is_nested(column.type.key_type):  # no dict can have such keys
        return [{"key": keys[extent], "value": values[extent]} for extent in extents]
    return [dict(zip(keys[extent], values[extent], strict=True)) for extent in extents]
