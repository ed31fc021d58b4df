"""One gsql process, with an Arrow stream going in and another coming out."""

import contextlib
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator, Iterable, Mapping, Sequence
from typing import IO

import pyarrow as pa


class GsqlError(RuntimeError):
    """gsql refused the query, failed or was killed. The text is gsql's own, where it gave any."""


def result_schema(command: Sequence[str], schema: pa.Schema) -> pa.Schema:
    """Run the command on no rows, which checks the query, and give the schema of its result."""
    empty = pa.BufferOutputStream()
    pa.ipc.new_stream(empty, schema).close()
    with _start(command, None, subprocess.PIPE) as process:
        output, messages = process.communicate(empty.getvalue().to_pybytes())
    if process.returncode != 0:
        raise _failure(process.returncode, messages)
    return pa.ipc.open_stream(output).schema


def stream(
    command: Sequence[str], environment: Mapping[str, str] | None, schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> Generator[pa.RecordBatch, None, None]:
    """Give the result's batches as they come. It ends without an error only if the result is whole."""
    # Messages go to a file, since a pipe that nobody reads could fill and stop gsql.
    with tempfile.TemporaryFile() as log:
        process = _start(command, environment, log)
        assert process.stdout is not None
        feeder = _Feeder(process, schema, batches)
        unreadable = None
        try:
            feeder.start()
            try:
                yield from pa.ipc.open_stream(process.stdout)
            except (pa.ArrowException, OSError) as error:
                unreadable = error
                # gsql has usually ended already. If not, this keeps it from waiting to write.
                process.stdout.close()
            status = process.wait()
        finally:
            process.kill()
            process.wait()
            process.stdout.close()
        log.seek(0)
        messages = log.read()

    if status == 0:
        feeder.join()
    if feeder.error is not None:
        raise feeder.error
    if status != 0:
        raise _failure(status, messages)
    if unreadable is not None:
        raise GsqlError(f"gsql's result is not a whole Arrow stream: {unreadable}")
    sys.stderr.write(messages.decode(errors="replace"))


class _Feeder(threading.Thread):
    """Writes the input while the caller reads the result, so that neither pipe can block the other."""

    def __init__(self, process: subprocess.Popen[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        super().__init__(name="gsql input", daemon=True)
        self._process, self._schema, self._batches = process, schema, batches
        self.error: BaseException | None = None

    def run(self) -> None:
        pipe = self._process.stdin
        assert pipe is not None
        try:
            self._write(pipe)
        except BaseException as error:
            # The kill comes before the pipe closes, or gsql would take the rows so far for all of them.
            self.error = error
            self._process.kill()
        finally:
            with contextlib.suppress(BrokenPipeError):
                pipe.close()

    def _write(self, pipe: IO[bytes]) -> None:
        writer = pa.ipc.new_stream(pipe, self._schema)
        for batch in self._batches:
            try:
                writer.write_batch(batch)
                pipe.flush()
            except BrokenPipeError:
                return  # gsql has failed or needs no more rows, and its exit status says which
        with contextlib.suppress(BrokenPipeError):
            writer.close()


def _start(
    command: Sequence[str], environment: Mapping[str, str] | None, messages: IO[bytes] | int
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=messages, env=environment
        )
    except OSError as error:
        raise GsqlError(
            f"cannot start {command[0]!r}, which the driver and every executor need: {error.strerror}"
        ) from error


def _failure(status: int, messages: bytes) -> GsqlError:
    text = messages.decode(errors="replace").strip().removeprefix("Error: ")
    if status < 0:
        return GsqlError(f"gsql was killed by signal {-status}\n{text}".strip())
    return GsqlError(text or f"gsql ended with status {status}")
