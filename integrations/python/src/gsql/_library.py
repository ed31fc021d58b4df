"""Calls into the engine's shared library, whose side of this is in library/main.go."""

import ctypes
import functools
import itertools
import json
import os
import sys
from pathlib import Path
from typing import Any

import pyarrow as pa

from ._errors import failure, from_engine

# The sizes of the structures of Arrow's C interface.
_SCHEMA_BYTES, _ARRAY_BYTES = 72, 80

_PATH = str(Path(__file__).with_name("libgsql.so"))
_loaded_by: int | None = None

new_object = itertools.count(1).__next__

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@functools.cache
def _library() -> ctypes.CDLL:
    """Loading starts Go's threads. It waits for the first connection, so that a process may fork until then."""
    global _loaded_by
    _loaded_by = os.getpid()
    library = ctypes.CDLL(_PATH)
    library.gsql_call.argtypes, library.gsql_call.restype = [ctypes.c_char_p, ctypes.c_void_p], ctypes.c_void_p
    library.gsql_free.argtypes, library.gsql_free.restype = [ctypes.c_void_p], None
    return library


def is_forked() -> bool:
    return _loaded_by not in (None, os.getpid())


def refuse_if_forked() -> None:
    """Comes before any lock is taken, since a thread that the child lacks may hold it."""
    if is_forked():
        raise failure(
            "closed",
            "gsql cannot run in a process that was forked after its parent had connected. "
            'Start workers with multiprocessing.get_context("spawn").',
        )


def call(do: str, data: Any = None, **request: object) -> Any:
    """Other threads run meanwhile."""
    refuse_if_forked()
    library = _library()
    address = library.gsql_call(json.dumps({"do": do, **request}, ensure_ascii=False).encode(), data)
    try:
        reply = json.loads(ctypes.string_at(address))
    finally:
        library.gsql_free(address)
    if isinstance(reply, dict) and "Error" in reply:
        raise from_engine(reply["Error"])
    return reply


def call_with(do: str, table: pa.Table | None, **request: object) -> Any:
    if table is None:
        return call(do, **request)
    stream = table.__arrow_c_stream__()  # releases whatever the library does not take
    return call(do, _capsule_pointer(stream, b"arrow_array_stream"), **request)


def close(number: int) -> None:
    """In a forked child everything is still the parent's."""
    if not is_forked():
        call("close", object=number)


def adopt_environment() -> None:
    """Go has its own copy. Unlike other calls this one keeps the GIL, so no thread changes a variable meanwhile."""
    refuse_if_forked()
    _adopter()()


@functools.cache
def _adopter() -> Any:
    return ctypes.PYFUNCTYPE(None)(("gsql_adopt_environment", _library()))


def pack_strings(objects: Any, offsets: pa.Buffer, is_other: Any, data: pa.Buffer) -> int:
    """See library/strings.c. The others are NumPy arrays."""
    python = ctypes.pythonapi
    arrays = objects.ctypes.data, len(objects), offsets.address, is_other.ctypes.data, data.address, data.size
    return int(_packer()(*arrays, None, python.PyUnicode_AsUTF8AndSize, python.PyErr_Clear))


@functools.cache
def _packer() -> Any:
    size, address = ctypes.c_int64, ctypes.c_void_p
    arguments = address, size, address, address, address, size, ctypes.py_object, address, address
    return ctypes.PYFUNCTYPE(size, *arguments)(("gsql_pack_strings", _library()))


def schema_of(statement: int) -> tuple[pa.Schema, list[str]]:
    """Also gives the columns' SQL types."""
    exported = ctypes.create_string_buffer(_SCHEMA_BYTES)
    types = call("schema", exported, object=statement)
    return pa.Schema._import_from_c(ctypes.addressof(exported)), types


def take(statement: int, count: int, schema: pa.Schema) -> list[pa.RecordBatch]:
    exported = ctypes.create_string_buffer(_ARRAY_BYTES * count)
    first = ctypes.addressof(exported)
    addresses = range(first, first + len(exported), _ARRAY_BYTES)
    try:
        call("take", exported, object=statement, records=count)
        return [pa.RecordBatch._import_from_c(address, schema) for address in addresses]
    except BaseException:
        release_at = 64  # the place of the callback, which is null once the array has been moved
        for address in addresses:
            if ctypes.c_void_p.from_address(address + release_at).value:
                pa.RecordBatch._import_from_c(address, schema)
        raise


def nvrtc_path() -> str:
    """Lists where pip and conda put NVRTC for this interpreter, and last, as an empty entry, the usual places."""
    if os.environ.get("GSQL_NVRTC"):
        return ""
    folders = [Path(entry, "nvidia", package, "lib") for package in ("cu13", "cuda_nvrtc") for entry in sys.path]
    folders.append(Path(sys.prefix, "lib"))
    return "".join(f"{folder}:" for folder in folders if folder.is_absolute() and any(folder.glob("libnvrtc.so.*")))
