"""The exceptions of DB-API 2.0, and one below them for each of the engine's kinds of error."""

from typing import Any

from ._text import escape, width


class Warning(UserWarning):
    """Issued when a statement has left out bad rows of a file."""


class Error(Exception):
    """The base of all errors. Its text has the message, the line of SQL with a caret, and any hint."""

    kind: str = ""
    message: str = ""
    hint: str | None = None
    line: int | None = None  # from 1
    column: int | None = None  # in characters, from 1


class InterfaceError(Error):
    """Something is used after it was closed, or in a forked child."""


class DatabaseError(Error):
    """The base of the engine's errors."""


class DataError(DatabaseError):
    """Overflow, a bad cast, or division by zero."""


class IntegrityError(DatabaseError):
    """A constraint is broken."""


class InternalError(DatabaseError):
    """A bug in gsql."""


class NotSupportedError(DatabaseError):
    """SQL or a type that gsql lacks."""


class ProgrammingError(DatabaseError):
    """A bad setting or parameter, or a statement that cannot run here."""


class ParserError(ProgrammingError):
    """Malformed SQL."""


class CatalogError(ProgrammingError):
    """An unknown, ambiguous or duplicate name."""


class BinderError(ProgrammingError):
    """Well-formed SQL whose parts do not fit together."""


class OperationalError(DatabaseError):
    """The base of the errors that are no fault of the SQL."""


class ConflictError(OperationalError):
    """Another transaction changed the same thing first. Run this one again."""


class FileError(OperationalError):
    """A missing, corrupt or forbidden file."""


class ResourceError(OperationalError):
    """Out of memory, or past a stated limit."""


class DeviceError(OperationalError):
    """No usable GPU, a driver's failure, or a forbidden fall-back."""


class MismatchError(OperationalError):
    """Verification found two answers."""


class InterruptError(OperationalError):
    """The statement was stopped."""


_BY_KIND: dict[str, type[Error]] = {
    "closed": InterfaceError,
    "syntax": ParserError,
    "name": CatalogError,
    "type": BinderError,
    "unsupported": NotSupportedError,
    "data": DataError,
    "constraint": IntegrityError,
    "conflict": ConflictError,
    "file": FileError,
    "resource": ResourceError,
    "device": DeviceError,
    "mismatch": MismatchError,
    "canceled": InterruptError,
    "usage": ProgrammingError,
    "internal": InternalError,
}


def failure(kind: str, message: str) -> Error:
    return from_engine({"Kind": kind, "Message": message, "Hint": "", "Line": 0, "Column": 0})


def from_engine(described: dict[str, Any], sql: str = "") -> Error:
    message, hint, line, column = (described[key] for key in ("Message", "Hint", "Line", "Column"))
    parts = [message, _excerpt(sql, line, column) if line else "", hint]
    error = _BY_KIND.get(described["Kind"], DatabaseError)("\n".join(filter(None, parts)))
    error.kind, error.message, error.hint = described["Kind"], message, hint or None
    error.line, error.column = line or None, column or None
    return error


_CONTEXT = 60  # characters on each side of the caret


def _excerpt(sql: str, line: int, column: int) -> str:
    text = sql.split("\n")[line - 1].rstrip("\r").replace("\t", " ")
    before, after = text[: column - 1], text[column - 1 :]
    before = f"LINE {line}: " + escape("..." + before[-_CONTEXT:] if len(before) > _CONTEXT else before)
    after = escape(after[:_CONTEXT] + "..." if len(after) > _CONTEXT else after)
    return f"{before}{after}\n{' ' * width(before)}^"
