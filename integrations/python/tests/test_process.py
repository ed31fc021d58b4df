"""How the engine behaves as a guest in Python's process."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

import pytest

import gsql
from gsql import _library

ENDLESS = "SELECT max(hash(i)) FROM range(100000000000000) t(i)"


@pytest.fixture(autouse=True)
def ctrl_c_raises() -> Iterator[None]:
    """A process that a script starts in the background ignores SIGINT, and the endless queries would never stop."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def python(program: str) -> str:
    return subprocess.run(
        [sys.executable, "-c", program], stdout=subprocess.PIPE, text=True, check=True, timeout=60
    ).stdout


def test_ctrl_c_leaves_the_connection_and_its_transaction_usable(con: gsql.Connection) -> None:
    con.execute("BEGIN; CREATE TABLE t AS SELECT 1")
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()  # which also shows that other threads run
    with pytest.raises(KeyboardInterrupt):
        con.sql(ENDLESS)
    con.commit()
    assert con.sql("FROM t").fetchall() == [(1,)]


def test_an_interrupted_result_stays_an_error(con: gsql.Connection) -> None:
    result = con.sql("FROM range(100000000000000) t(i) WHERE i < 2000000 OR hash(i) % 1000 = 0")
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        result.arrow()
    with pytest.raises(gsql.InterruptError):
        result.arrow()


@pytest.mark.parametrize("stop", [gsql.Connection.interrupt, gsql.Connection.close])
def test_another_thread_follows_progress_and_stops_a_query(stop: Callable[[gsql.Connection], None]) -> None:
    advanced = threading.Event()

    def progress(read: int, total: int) -> None:
        if 0 < read < total:
            advanced.set()

    with ThreadPoolExecutor() as threads, gsql.connect(device="cpu", progress=progress) as con:
        running = threads.submit(con.sql, ENDLESS)
        assert advanced.wait(30)
        assert con.sql("SELECT 1").fetchall() == [(1,)]
        stop(con)
        assert isinstance(running.exception(30), gsql.InterruptError | gsql.InterfaceError)


def test_threads_share_a_connection(con: gsql.Connection) -> None:
    con.execute("CREATE TABLE t (i INTEGER PRIMARY KEY)")

    def work(i: int) -> object:
        con.execute("INSERT INTO t VALUES (?)", [i])
        with pytest.raises(gsql.IntegrityError):
            con.executemany("INSERT INTO t VALUES (?)", [[-1], [i]])
        con.execute("SELECT ?", [i])
        return con.fetchone()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(40))) == [(i,) for i in range(40)]
    assert con.sql("FROM t ORDER BY i").fetchall() == [(i,) for i in range(40)]


def test_a_stream_that_is_being_read_may_use_the_connection() -> None:
    program = """
import gsql, pyarrow as pa
con = gsql.connect(autocommit=False)
def batches():
    yield from con.sql("SELECT 7 a").arrow().to_batches()
stream = pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int32()}), batches())
print(con.sql("FROM stream").fetchall())
"""
    assert python(program) == "[(7,)]\n"


def test_a_forked_child_gets_errors_and_keeps_its_data() -> None:
    program = """
import os, sys, warnings, gsql
warnings.simplefilter("ignore")
if os.fork() == 0:
    print("early", gsql.sql("SELECT 1").fetchall())
    sys.exit()
os.wait()
con = gsql.connect()
table = con.sql("SELECT i::VARCHAR s FROM range(300000) t(i)").arrow()
unread = con.sql("FROM range(50000000)")
if os.fork() == 0:
    for use in (lambda: con.sql("SELECT 1"), gsql.connect, lambda: gsql.sql("SELECT 1"), unread.arrow, con.commit):
        try:
            use()
        except gsql.InterfaceError as error:
            print("spawn" in str(error), end=" ")
    print(table["s"][-1])
    del table
    con.close()
    sys.exit()
print(os.wait()[1], con.sql("SELECT 2").fetchall())
"""
    assert python(program) == "early [(1,)]\nTrue True True True True 299999\n0 [(2,)]\n"


def test_python_exits_during_a_query() -> None:
    start = f"threading.Thread(target=gsql.connect().sql, args=[{ENDLESS!r}], daemon=True).start()"
    assert python(f"import gsql, threading, time; {start}; time.sleep(0.2); print('done')") == "done\n"


def test_data_outlives_its_connection() -> None:
    with gsql.connect() as con:
        con.execute("CREATE TABLE t AS SELECT i / 2 x, 'row ' || i s FROM range(300000) t(i)")
        table, small, unread = con.sql("FROM t").arrow(), con.sql("SELECT 1"), con.sql("FROM range(50000000)")
    assert gsql.connect().sql("SELECT 'other ' || i FROM range(300000) t(i)").shape == (300_000, 1)
    assert table["s"].to_pylist() == [f"row {i}" for i in range(300_000)]
    assert small.fetchall() == [(1,)]
    with pytest.raises(gsql.InterfaceError, match="closed"):
        unread.arrow()


def test_memory_comes_back() -> None:
    with gsql.connect(device="cpu", memory_limit="32MB") as con:
        query = "SELECT i, 'text' || i s FROM range(?) t(i)"
        for _ in range(12):  # each holds a quarter of the limit
            frame = con.sql(query, [300_000]).arrow()
            assert con.sql("SELECT count(s) FROM frame").fetchall() == [(frame.num_rows,)]
            con.sql(query, [10**9])
        assert sum(batch.num_rows for batch in con.execute(query, [3_000_000]).to_arrow_reader()) == 3_000_000
        with pytest.raises(gsql.ResourceError):
            con.sql(query, [3_000_000]).arrow()


def test_the_gpu_extra_is_found(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    assert 'nvidia-cuda-nvrtc>=13,<14; extra == "gpu"' in (metadata.requires("gsql") or [])
    folder = tmp_path / "nvidia/cu13/lib"
    folder.mkdir(parents=True)
    (folder / "libnvrtc.so.13").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("GSQL_NVRTC", raising=False)
    places = _library.nvrtc_path().split(":")
    assert (places[0], places[-1]) == (str(folder), "")
