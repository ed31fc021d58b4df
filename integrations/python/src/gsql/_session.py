"""The engines, and the connections to them, that the library holds."""

import contextlib
import os
import threading
import time
import weakref
from collections.abc import Iterator
from typing import ClassVar

from . import _library
from ._errors import failure
from ._frames import Frame
from ._parameters import Encoded
from ._progress import Progress
from ._statement import Statement


class Database:
    """An engine. A stored database is locked by whoever opens it, so this process's connections share one."""

    _stored: ClassVar[dict[str, "Database"]] = {}
    _lock = threading.RLock()  # a finalizer may run while it is held

    def __init__(self, path: str, read_only: bool) -> None:
        self.number = _library.new_object()
        self.path = path
        self.read_only = read_only
        self._users = 0

    @classmethod
    @contextlib.contextmanager
    def opened(cls, path: str, read_only: bool, settings: dict[str, str]) -> Iterator[tuple["Database", bool]]:
        """Also says whether it was open already, and so has not got the settings."""
        _library.adopt_environment()
        key = "" if path in ("", ":memory:") else os.path.realpath(path)
        with cls._lock:
            database = cls._stored.get(key) or cls(key, read_only)
            shared = database.retain() > 1
            try:
                if not shared:
                    request = {"database": path, "readOnly": read_only, "nvrtc": _library.nvrtc_path()}
                    _library.call("open", object=database.number, settings=settings, **request)
                    if key:
                        cls._stored[key] = database
                elif database.read_only != read_only:
                    raise failure("usage", f"this process has {path!r} open with read_only={database.read_only}")
                yield database, shared
            finally:
                database.release()

    def retain(self) -> int:
        with self._lock:
            self._users += 1
            return self._users

    def release(self) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._stored.pop(self.path, None)
                _library.close(self.number)


class Session:
    """A connection's state. Unfinished statements refer to it, and so keep it open when the Connection is dropped."""

    def __init__(self, database: Database, progress: Progress) -> None:
        self.number = _library.new_object()
        self.database = database
        self.progress = progress
        self.frames: dict[str, Frame] = {}
        self._statements: weakref.WeakValueDictionary[int, Statement] = weakref.WeakValueDictionary()
        self._starting: dict[int, int] = {}  # the thread that runs each, by its number
        self._gate = threading.RLock()
        database.retain()
        self._disconnect = weakref.finalize(self, _disconnect, self.number, database)
        _library.call("connect", object=self.number, parent=database.number)

    @property
    def closed(self) -> bool:
        return not self._disconnect.alive

    def check(self) -> None:
        _library.refuse_if_forked()
        if self.closed:
            raise failure("closed", "the connection is closed")

    def run(self, sql: str, parameters: Encoded | None = None) -> Statement:
        self.check()
        statement = Statement(self)
        try:
            with self._gate:
                self._statements[statement.number] = statement
                self._starting[statement.number] = threading.get_ident()
            statement.start(sql, parameters or Encoded())
        finally:
            self._starting.pop(statement.number, None)
        return statement

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """Keeps other threads' statements out of a transaction that they do not know of."""
        self.check()
        with self._gate:
            # This thread's own statement may be what called, by way of a stream or a progress function.
            while set(self._starting.values()) - {threading.get_ident()}:
                time.sleep(0.001)
            yield

    def in_transaction(self) -> bool:
        self.check()
        return bool(_library.call("in transaction", parent=self.number))

    def statements(self) -> list[Statement]:
        return [statement for each in self._statements.valuerefs() if (statement := each())]

    def close(self) -> None:
        if _library.is_forked():
            return
        for statement in self.statements():
            statement.stop(failure("closed", "the connection was closed before all of this result was read"))
        self._disconnect()
        self.frames.clear()


def _disconnect(number: int, database: Database) -> None:
    if not _library.is_forked():
        _library.close(number)
        database.release()
