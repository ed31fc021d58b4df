"""An embedded SQL engine that runs queries on an NVIDIA GPU where that pays, and on the CPU otherwise.

    con = gsql.connect("shop.gsql")
    con.register("frame", dataframe)
    con.sql("SELECT city, sum(fare) FROM frame WHERE fare > ? GROUP BY city", [10]).df()

The package follows DB-API 2.0, and DuckDB's package where that says nothing.
"""

import threading
from collections.abc import Iterable

from . import _library
from ._connection import Connection, Cursor, connect
from ._errors import (
    BinderError,
    CatalogError,
    ConflictError,
    DatabaseError,
    DataError,
    DeviceError,
    Error,
    FileError,
    IntegrityError,
    InterfaceError,
    InternalError,
    InterruptError,
    MismatchError,
    NotSupportedError,
    OperationalError,
    ParserError,
    ProgrammingError,
    ResourceError,
    Warning,
)
from ._fetching import Column
from ._parameters import Parameters
from ._result import Result
from ._statement import Stats
from ._types import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
)

__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "Binary",
    "BinderError",
    "CatalogError",
    "Column",
    "ConflictError",
    "Connection",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "DeviceError",
    "Error",
    "FileError",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "InterruptError",
    "MismatchError",
    "NotSupportedError",
    "OperationalError",
    "ParserError",
    "ProgrammingError",
    "ResourceError",
    "Result",
    "Stats",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "Warning",
    "apilevel",
    "connect",
    "default_connection",
    "execute",
    "executemany",
    "paramstyle",
    "query",
    "register",
    "sql",
    "threadsafety",
    "unregister",
]

apilevel = "2.0"
threadsafety = 2
paramstyle = "qmark"

_default: Connection | None = None
_default_lock = threading.Lock()


def default_connection() -> Connection:
    """The connection, to a database in memory, that this module's functions use. Closing it starts a new one."""
    global _default
    _library.refuse_if_forked()
    with _default_lock:
        if _default is None or _default.closed:
            _default = connect()
        return _default


def sql(query: str, params: Parameters | None = None) -> Result:
    """Connection.sql, on the default connection."""
    return default_connection().sql(query, params)


query = sql


def execute(query: str, parameters: Parameters | None = None) -> Cursor:
    """Connection.execute, on the default connection."""
    return default_connection().execute(query, parameters)


def executemany(query: str, parameters: Iterable[Parameters]) -> Cursor:
    """Connection.executemany, on the default connection."""
    return default_connection().executemany(query, parameters)


def register(name: str, frame: object) -> Connection:
    """Connection.register, on the default connection."""
    return default_connection().register(name, frame)


def unregister(name: str) -> Connection:
    """Connection.unregister, on the default connection."""
    return default_connection().unregister(name)
