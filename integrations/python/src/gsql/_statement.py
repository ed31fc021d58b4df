"""A statement in the library, and the batches that it has given."""

from __future__ import annotations

import copy
import dataclasses
import threading
import warnings
import weakref
from collections import deque
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from . import _frames, _library, _parameters
from ._errors import Error, Warning, failure, from_engine
from ._progress import Meter

if TYPE_CHECKING:
    from ._session import Session

# A result of fewer rows is complete, and holds nothing in the engine, by the time that the caller has it.
READ_AHEAD = 100_000

_ALL = -1


@dataclasses.dataclass(frozen=True)
class Stats:
    """What a statement did. Times are in seconds."""

    statement: str = ""  # SELECT for any query; else its verb, such as INSERT
    rows: int = 0  # returned, or else written, changed or deleted
    rejected: int = 0  # bad rows of files that ignore_errors or store_rejects left out
    elapsed: float = 0
    plan_time: float = 0
    compile_time: float = 0
    devices: str = ""  # "cpu", "gpu", "sim", "gpu+cpu" or "sim+cpu"; empty if no plan ran
    bytes_to_gpu: int = 0
    bytes_from_gpu: int = 0
    peak_gpu_memory: int = 0
    bytes_spilled: int = 0
    gpu_failure: str = ""  # why the statement was run again on the CPU, if it was
    verified: bool = False  # the GPU and the CPU gave the same answer
    not_verified: str = ""  # why not, if verification was asked for


def _stats(reported: dict[str, Any]) -> Stats:
    by_name = {name.lower(): value for name, value in reported.items()}
    values = {field.name: by_name[field.name.replace("_", "")] for field in dataclasses.fields(Stats)}
    return Stats(**values | {name: values[name] / 1e9 for name in ("elapsed", "plan_time", "compile_time")})


class Statement:
    """Once it has failed or been stopped, every read raises, so part of a result is never taken for the whole."""

    def __init__(self, session: Session) -> None:
        self.number = _library.new_object()
        self.schema: pa.Schema = None
        self.types: list[str] = []
        self.batches: deque[pa.RecordBatch] = deque()  # a reader may remove them from the front
        self.stats: Stats | None = None  # set once all the batches have come
        self._session: Session | None = session  # until it has ended
        self._frames: dict[str, _frames.Frame | None] = {}
        self._failure: Error | None = None
        self._waiting = False
        self._lock = threading.RLock()
        self._close = weakref.finalize(self, _library.close, self.number)

    def start(self, sql: str, parameters: _parameters.Encoded) -> None:
        assert self._session
        if not isinstance(sql, str):
            raise failure("usage", f"the SQL must be a str, not {type(sql).__name__}")
        names, values = parameters
        _library.adopt_environment()
        try:
            self._waiting = True
            request = {"object": self.number, "parent": self._session.number, "sql": sql, "names": names}
            _library.call_with("start", values, **request)
            self.fetch(READ_AHEAD)
        except BaseException:
            self._end()
            raise

    def fetch(self, rows: int = _ALL) -> None:
        """Adds batches of at least that many rows, or all that are left."""
        if self.stats:
            return
        _library.refuse_if_forked()
        with self._lock:
            if self._failure:
                raise copy.copy(self._failure)
            if session := self._session:
                try:
                    self._waiting = True
                    self._receive(self._wait(session, rows))
                except BaseException as error:
                    cause = copy.copy(error) if isinstance(error, Error) else None
                    self.stop(cause or failure("canceled", "the statement was interrupted"))
                    raise
                finally:
                    self._waiting = False

    def _wait(self, session: Session, rows: int) -> dict[str, Any]:
        """Python handles signals between the calls."""
        with Meter(session.progress) as meter:
            while True:
                status: dict[str, Any] = _library.call("wait", object=self.number, rows=rows)
                if status["Failure"]:
                    raise from_engine(status["Failure"], status["SQL"])
                if status["Ended"] or status["Enough"]:
                    return status
                if wanted := status["Frame"]:
                    self._offer(session, wanted["Name"], wanted["Columns"] or [])
                else:
                    meter.update(status["Read"], status["Total"])

    def _offer(self, session: Session, name: str, columns: list[int]) -> None:
        frames = self._frames
        if name not in frames:
            frames[name] = session.frames.get(name) or _frames.from_variable(name)
        frame = frames[name]
        _library.call_with("offer", frame.table(columns) if frame else None, object=self.number)

    def _receive(self, status: dict[str, Any]) -> None:
        if self.schema is None:
            self.schema, self.types = _library.schema_of(self.number)
        if status["Records"]:
            self.batches.extend(_library.take(self.number, status["Records"], self.schema))
        if status["Ended"]:
            self.stats = _stats(status["Stats"]) if status["Stats"] else Stats()
            self._end()
            if rejected := status["Rejected"]:
                message = f"{rejected:,} bad {'row was' if rejected == 1 else 'rows were'} left out"
                warnings.warn(message, Warning, stacklevel=_frames.caller()[1])

    def interrupt(self) -> None:
        if self._waiting:
            _library.call("cancel", object=self.number)

    def stop(self, reason: Error) -> None:
        """Does nothing to a statement that has ended."""
        if not self.stats:
            self._failure = self._failure or reason
            self._end()

    def _end(self) -> None:
        self._close()
        self._session, self._frames = None, {}
