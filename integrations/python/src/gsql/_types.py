"""DB-API's type objects and constructors."""

import datetime


class TypeGroup:
    """Equals the type_code of any column of these types."""

    def __init__(self, names: str) -> None:
        self._names = names.split()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str):
            return self is other
        return not other.endswith("]") and other.replace("(", " ").partition(" ")[0] in self._names

    __hash__ = object.__hash__


STRING = TypeGroup("VARCHAR ENUM JSON")
BINARY = TypeGroup("BLOB")
NUMBER = TypeGroup("TINYINT SMALLINT INTEGER BIGINT HUGEINT UTINYINT USMALLINT UINTEGER UBIGINT FLOAT DOUBLE DECIMAL")
DATETIME = TypeGroup("DATE TIME TIME_NS TIMESTAMP TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_NS TIMESTAMPTZ TIMESTAMPTZ_NS")
ROWID = TypeGroup("")

Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
Binary = bytes
DateFromTicks = Date.fromtimestamp
TimestampFromTicks = Timestamp.fromtimestamp


def TimeFromTicks(ticks: float) -> Time:
    return TimestampFromTicks(ticks).time()
