"""A value as text, for display. It goes by Arrow's types, since Python's would lose months and nanoseconds."""

import decimal
import re
from collections.abc import Iterable, Iterator

import pyarrow as pa

from ._errors import DataError
from ._rows import to_values
from ._text import counted

# Text that could be taken for NULL, or for the punctuation of a list or a struct.
_AMBIGUOUS = re.compile(r"""\Anull\Z|\A\s|\s\Z|[][{}(),:'"\\]""", re.IGNORECASE)


def spell(one: pa.Array, field: pa.Field, most: int) -> str:
    """Spells an array's only value. A result of over most characters may lack its later parts."""
    if one.null_count:
        return "NULL"
    kind = one.type
    if pa.types.is_struct(kind):
        parts = [_inner(child, each, most) for child, each in zip(one.flatten(), kind, strict=True)]
        if not all(each.name for each in kind):
            return f"({', '.join(parts)})"
        return "{" + ", ".join(f"{each.name}: {part}" for each, part in zip(kind, parts, strict=True)) + "}"
    if not pa.types.is_nested(kind):
        return _scalar(one, field, most)
    start, end = one.offsets.to_pylist()
    items = one.values[start:end]
    if not pa.types.is_map(kind):
        return f"[{_joined(_each(items, kind.value_field, most), most)}]"
    keys, values = (_each(child, each, most) for child, each in zip(items.flatten(), items.type, strict=True))
    return "{" + _joined(map("{}: {}".format, keys, values), most) + "}"


def _each(items: pa.Array, field: pa.Field, most: int) -> Iterator[str]:
    return (_inner(items.slice(i, 1), field, most) for i in range(len(items)))


def _joined(parts: Iterable[str], most: int) -> str:
    text = ""
    for part in parts:
        text += f", {part}" if text else part
        if len(text) > most:
            break
    return text


def _inner(one: pa.Array, field: pa.Field, most: int) -> str:
    text = spell(one, field, most)
    is_text = one.type in (pa.string(), pa.large_string()) or pa.types.is_dictionary(one.type)
    if one.null_count or (text and not (is_text and _AMBIGUOUS.search(text))):
        return text
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _scalar(one: pa.Array, field: pa.Field, most: int) -> str:
    kind = one.type
    if pa.types.is_interval(kind):
        months, days, nanoseconds = one[0].as_py()
        parts = [counted(number, unit) for number, unit in ((months, "month"), (days, "day")) if number]
        return " ".join(parts + [_clock(nanoseconds)] * (nanoseconds != 0 or not parts))
    if pa.types.is_time(kind):
        return _clock(one[0].value * (1 if kind.unit == "ns" else 1000))
    if pa.types.is_float32(kind):
        return str(float(one.cast(pa.string())[0].as_py()))
    try:
        value = to_values(one, field)[0]
    except DataError:  # a year that Python lacks
        return " ".join(one.to_string(skip_new_lines=True)[1:-1].split())
    match value:
        case bool():
            return str(value).lower()
        case bytes():
            return repr(value[: most + 1])[2:-1]
        case decimal.Decimal():
            return f"{value:f}"
    return str(value)


def _clock(nanoseconds: int) -> str:
    seconds, fraction = divmod(abs(nanoseconds), 10**9)
    whole = f"{'-' * (nanoseconds < 0)}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{whole}.{fraction:09}".rstrip("0") if fraction else whole
