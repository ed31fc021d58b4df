"""The pipes to and from gsql, with no Spark."""

import itertools
import subprocess
import sys
from collections.abc import Iterator

import pyarrow as pa
import pytest
from cluster import GSQL

from gsql_spark import GsqlError
from gsql_spark._process import stream

BATCH = pa.record_batch({"a": range(10_000)})


def command(query: str) -> list[str]:
    return [str(GSQL), "--device=cpu", "--stdin=df", "--format=arrow", "--partition-by=a", "-c", query]


def test_results_come_while_the_input_is_open() -> None:
    results = stream(command("SELECT a + 1 FROM df"), None, BATCH.schema, itertools.repeat(BATCH))
    assert next(results)[0][0].as_py() == 1
    results.close()


@pytest.mark.parametrize("failure", [ValueError, BrokenPipeError])
def test_a_failed_input_gives_no_answer(failure: type[Exception]) -> None:
    def batches() -> Iterator[pa.RecordBatch]:
        yield BATCH
        raise failure("the input was lost")

    with pytest.raises(failure, match="the input was lost"):
        next(stream(command("SELECT a, count(*) FROM df GROUP BY a"), None, BATCH.schema, batches()))


@pytest.mark.parametrize(("status", "message"), [(0, "not a whole Arrow stream"), (3, "status 3")])
def test_a_cut_result_is_an_error(status: int, message: str) -> None:
    cut = f"import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()[:-100]); sys.exit({status})"
    with pytest.raises(GsqlError, match=message):
        list(stream([sys.executable, "-c", cut], None, BATCH.schema, [BATCH, BATCH]))


def test_pyarrow_cannot_take_a_failed_result_for_a_whole_one() -> None:
    query = "SELECT 1 // i FROM range(-500000, 1) r(i)"
    failed = subprocess.run([GSQL, "--format=arrow", "--set=batch_rows=1000", "-c", query], capture_output=True)
    assert failed.returncode == 1
    reader = pa.ipc.open_stream(failed.stdout)
    assert reader.read_next_batch().num_rows > 0
    with pytest.raises((pa.ArrowInvalid, OSError)):
        reader.read_all()
