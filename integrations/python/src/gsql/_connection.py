"""Connections and cursors, as DB-API 2.0 has them."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, Self

from . import _frames
from ._errors import InterfaceError, failure
from ._fetching import Fetching, Reader
from ._parameters import Encoded, Parameters, encode, encode_many
from ._progress import Progress
from ._result import Result
from ._rows import Row
from ._session import Database, Session
from ._statement import Statement
from ._text import quote

Device = Literal["auto", "cpu", "gpu", "sim"]
Setting = str | int | float | bool | os.PathLike[str]


def connect(
    database: str | os.PathLike[str] = ":memory:",
    read_only: bool = False,
    config: Mapping[str, Setting] | None = None,
    *,
    device: Device | None = None,
    verify: bool | None = None,
    autocommit: bool = True,
    progress: Progress = True,
    **settings: Setting,
) -> Connection:
    """Opens or creates a stored database, or makes a new one in memory.

    Args:
        config: Settings by their names in SQL, such as memory_limit. They may also be given as keywords.
        device: Where queries run. By default the planner picks, and needs no GPU.
        verify: Also run on the CPU each query that uses the GPU, and raise MismatchError if the answers differ.
        autocommit: If false, every statement is part of a transaction, which lasts until commit or rollback.
        progress: Whether to show that of a long statement, or a function to call with the rows read and their
            estimated total, which is 0 if there is none.
    """
    given = {"device": device, "verify": verify}
    chosen = {**(config or {}), **settings, **{name: value for name, value in given.items() if value is not None}}
    spelled = {name: _spelled(value) for name, value in chosen.items()}
    with Database.opened(os.fspath(database), read_only, spelled) as (opened, shared):
        session = Session(opened, progress)
    for name, value in spelled.items() if shared else ():
        session.run(f"SET {quote(name)} = " + quote(value, "'"))
    return Connection(session, autocommit)


def _spelled(value: Setting) -> str:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


class Connection(Fetching):
    """Has its own transaction, temporary tables and registered frames. Threads may share it, and then share those.

    Its fetching methods read the result of the calling thread's last execute.
    """

    def __init__(self, session: Session, autocommit: bool) -> None:
        self.autocommit = autocommit
        self._session = session
        self._last = threading.local()

    def _reader(self) -> Reader:
        self._session.check()
        return _executed(getattr(self._last, "reader", None))

    def _statement(self) -> Statement | None:
        return self._reader().statement if hasattr(self._last, "reader") else None

    def _run(self, sql: str, parameters: Encoded) -> Statement:
        if not self.autocommit:
            with self._session.alone():
                if not self.in_transaction:
                    self.begin()
        return self._session.run(sql, parameters)

    def sql(self, query: str, params: Parameters | None = None) -> Result:
        """Runs statements, and gives the result of the last. Parameters fill ? and $1, or from a mapping $name."""
        return Result(self._run(query, encode(params)))

    query = sql

    def cursor(self) -> Cursor:
        """A cursor shares the connection's transaction. For one of its own, see duplicate."""
        self._session.check()
        return Cursor(self)

    def execute(self, query: str, parameters: Parameters | None = None) -> Cursor:
        """Cursor.execute, on a new cursor."""
        vars(self._last).clear()
        return self._remember(self.cursor().execute(query, parameters))

    def executemany(self, query: str, parameters: Iterable[Parameters]) -> Cursor:
        """Cursor.executemany, on a new cursor."""
        vars(self._last).clear()
        return self._remember(self.cursor().executemany(query, parameters))

    def _remember(self, cursor: Cursor) -> Cursor:
        self._last.reader = cursor._reader()
        return cursor

    def register(self, name: str, frame: object) -> Self:
        """Makes a temporary view of a pandas or Polars frame, or of anything with __arrow_c_stream__."""
        self._session.check()
        table = _frames.from_object(frame)
        if table is None:
            raise failure("usage", f"a {type(frame).__name__} is neither a data frame nor Arrow data")
        frames, key = self._session.frames, _frame_key(name)
        replaced, frames[key] = frames.get(key), table
        try:
            self._session.run(f"CREATE OR REPLACE TEMP VIEW {quote(name)} AS FROM {quote(key)}")
        except BaseException:
            del frames[key]
            if replaced:
                frames[key] = replaced
            raise
        return self

    def unregister(self, name: str) -> Self:
        """Drops the view that register made, and lets go of its frame."""
        if _frame_key(name) in self._session.frames:
            self._session.run(f"DROP VIEW IF EXISTS temp.main.{quote(name)}")
            del self._session.frames[_frame_key(name)]
        return self

    @property
    def closed(self) -> bool:
        return self._session.closed

    @property
    def in_transaction(self) -> bool:
        return self._session.in_transaction()

    def begin(self) -> Self:
        self._session.run("BEGIN")
        return self

    def commit(self) -> None:
        """Does nothing if no transaction is open."""
        if self.in_transaction:
            self._session.run("COMMIT")

    def rollback(self) -> None:
        """Does nothing if no transaction is open."""
        if self.in_transaction:
            self._session.run("ROLLBACK")

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Self]:
        """Commits at the end of the block, or rolls back if that raises."""
        self.begin()
        try:
            yield self
            self.commit()
        except BaseException:
            with contextlib.suppress(InterfaceError):  # closing has rolled it back
                self.rollback()
            raise

    def duplicate(self) -> Connection:
        """Another connection to the same database, even if that is in memory."""
        self._session.check()
        return Connection(Session(self._session.database, self._session.progress), self.autocommit)

    def interrupt(self) -> None:
        """Makes the statements that other threads are waiting for raise InterruptError."""
        for statement in self._session.statements():
            statement.interrupt()

    def close(self) -> None:
        """Stops unfinished statements, and rolls back any transaction. What was fetched stays valid."""
        self._session.close()
        self._last = threading.local()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _frame_key(name: str) -> str:
    """No variable can have this name, and plans show it."""
    return f"{name.lower()} (registered)"


def _executed(reader: Reader | None) -> Reader:
    if reader is None:
        raise failure("usage", "there is no result: execute a statement first")
    return reader


class Cursor(Fetching):
    """Reads a result once, and frees the rows that it has given, so the result may be larger than memory."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.arraysize = 1
        self._position: Reader | None = None
        self._closed = False

    def _check(self) -> None:
        if self._closed:
            raise failure("closed", "the cursor is closed")

    def _reader(self) -> Reader:
        self._check()
        return _executed(self._position)

    def _statement(self) -> Statement | None:
        return self._position.statement if self._position else None

    def execute(self, query: str, parameters: Parameters | None = None) -> Self:
        """Runs statements, and holds the result of the last. Parameters fill ? and $1, or from a mapping $name."""
        self._position = None
        return self._execute(query, encode(parameters))

    def _execute(self, query: str, parameters: Encoded) -> Self:
        self._check()
        self._position = Reader(self.connection._run(query, parameters), keeps=False)
        return self

    def executemany(self, query: str, parameters: Iterable[Parameters]) -> Self:
        """Runs a statement for each set of parameters, in one transaction. Registering a frame is far faster."""
        connection, changed = self.connection, 0
        with connection._session.alone():
            own = connection.autocommit and not connection.in_transaction
            with connection.transaction() if own else contextlib.nullcontext():
                self.execute("")
                for each in encode_many(parameters):
                    changed += self._execute(query, each).stats.rows
        self._reader().statement.stats = dataclasses.replace(self.stats, rows=changed)
        return self

    def fetchmany(self, size: int | None = None) -> list[Row]:
        """The next rows, by default arraysize of them."""
        return super().fetchmany(self.arraysize if size is None else size)

    def setinputsizes(self, sizes: object) -> None:
        """Does nothing, as DB-API allows."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Does nothing, as DB-API allows."""

    def close(self) -> None:
        if statement := self._statement():
            statement.stop(failure("closed", "the cursor is closed"))
        self._position, self._closed = None, True

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Row:
        if (row := self.fetchone()) is None:
            raise StopIteration
        return row

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
