import gc
import weakref
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gsql

COLUMNS = {"n": [1, None, 3], "s": ["é", None, "longer than twelve bytes"]}
ROWS = list(zip(*COLUMNS.values(), strict=True))


@pytest.mark.parametrize(
    "make",
    [
        lambda: pd.DataFrame(COLUMNS),
        lambda: pd.DataFrame(COLUMNS).convert_dtypes(dtype_backend="pyarrow"),
        lambda: pd.DataFrame(COLUMNS, dtype=object),
        lambda: pl.DataFrame(COLUMNS),
        lambda: pl.LazyFrame(COLUMNS).with_columns(pl.col("s").cast(pl.Categorical)),
        lambda: pa.record_batch(COLUMNS),
        lambda: pa.concat_tables([pa.table(COLUMNS)] * 2).slice(3),
        lambda: pa.table(COLUMNS).to_reader(max_chunksize=1),
    ],
)
def test_a_registered_frame_can_be_queried_again(con: gsql.Connection, make: Any) -> None:
    con.register('a "frame"', make())
    for _ in range(2):
        assert con.sql('FROM "A ""frame"""').fetchall() == ROWS
    assert con.sql('SELECT count(*) FROM "a ""frame""" a JOIN "a ""frame""" b USING (s)').fetchall() == [(2,)]


def test_the_types_of_pandas(con: gsql.Connection) -> None:
    columns = [
        (pd.Series([1.5, np.nan]), 1.5),
        (pd.Series([1.5, np.nan], dtype="float32"), 1.5),
        (pd.Series([1, None], dtype="UInt8"), 1),
        (pd.Series([True, None], dtype="boolean"), True),
        (pd.Series(["a", None], dtype="category"), "a"),
        (pd.Series(["2020-01-02", None], dtype="datetime64[s]"), datetime(2020, 1, 2)),
        (pd.Series(["2020-01-02", None], dtype="datetime64[ns]"), datetime(2020, 1, 2)),
        (pd.Series(["2020-01-02 09:00", None], dtype="datetime64[us, Asia/Tokyo]"), datetime(2020, 1, 2, tzinfo=UTC)),
        (pd.Series([timedelta(days=1), None]), timedelta(days=1)),
        (pd.Series([date(2020, 1, 2), None]), date(2020, 1, 2)),
        (pd.Series([Decimal("1.25"), np.nan]), Decimal("1.25")),
        (pd.Series([[1, 2], None]), [1, 2]),
        (pd.Series(["2020-01", None], dtype="period[M]"), "2020-01"),
        (pd.cut(pd.Series([1, 5]), [0, 2]), "(0, 2]"),
        (pd.Series([None, None]), None),
    ]
    con.register("frame", pd.concat([series for series, _ in columns], axis=1))
    assert con.sql("FROM frame").fetchall() == [tuple(value for _, value in columns), (None,) * len(columns)]


def test_untidy_frames(con: gsql.Connection) -> None:
    con.register("mixed", pd.DataFrame([[1, 2, 3], ["x", 5, 6]], columns=["a", "A", "a"], index=[7, 8]))
    assert con.sql("SELECT a, a_1, a_2 FROM mixed").fetchall() == [("1", 2, 3), ("x", 5, 6)]
    con.register("strided", pd.DataFrame(np.arange(12.0).reshape(6, 2), copy=False)[::-3])
    assert con.sql("FROM strided").fetchall() == [(10, 11), (4, 5)]
    con.register("odd", pd.DataFrame({"sparse": pd.arrays.SparseArray([0, 1]), "swapped": np.array([1, 2], ">f8")}))
    assert con.sql("FROM odd").fetchall() == [(0, 1), (1, 2)]
    con.register("empty", pd.DataFrame({"x": np.array([], float)}))
    assert con.sql("SELECT count(*), sum(x) FROM empty").fetchall() == [(0, None)]
    for wrong in ([1], pd.DataFrame(), pa.chunked_array([[1]])):
        with pytest.raises(gsql.DatabaseError):
            con.register("wrong", wrong)


@pytest.mark.parametrize("offsets", [[0, 1, 2], [0, 2, 3]])
def test_text_that_is_not_utf8_is_refused(con: gsql.Connection, offsets: list[int]) -> None:
    buffers = [None, pa.py_buffer(np.array(offsets, np.int32)), pa.py_buffer("é".encode() + b"\xff")]
    con.register("bad", pa.table({"s": pa.Array.from_buffers(pa.string(), 2, buffers)}))
    with pytest.raises(gsql.DataError, match="UTF-8"):
        con.sql("FROM bad")


def test_a_large_frame_keeps_its_order_and_nulls(con: gsql.Connection) -> None:
    i = np.arange(200_001)
    frame = pd.DataFrame({"i": i, "x": np.where((i > 70_000) & (i % 9 == 0), np.nan, i), "s": i.astype(str)})
    pd.testing.assert_frame_equal(con.sql("FROM frame").df(), frame)
    assert con.sql("SELECT count(x) FROM frame").fetchall() == [(frame["x"].count(),)]


def test_python_strings_are_converted_only_if_they_are_read(con: gsql.Connection) -> None:
    texts: list[Any] = [f"{'é😀' * (i // 40_000)}{i}" for i in range(140_000)]
    texts[1:5], texts[70_000] = [None, np.nan, pd.NA, ""], 7
    con.register("f", pd.DataFrame({"i": range(len(texts)), "s": texts, "bad": ["\ud800"] * len(texts)}, dtype=object))
    expected = [(None if pd.isna(text) else str(text),) for text in texts]
    assert con.sql("SELECT s FROM f UNION ALL SELECT s FROM f").fetchall() == expected * 2
    assert con.sql("SELECT count(*) FROM f a JOIN f b USING (s)").fetchall() == [(len(texts) - 3 + 2,)]
    with pytest.raises(UnicodeEncodeError):
        con.sql("SELECT bad FROM f")
    assert con.sql("SELECT s FROM f LIMIT 1").fetchall() == [("0",)]


def test_a_variable_is_a_table_unless_one_has_its_name(con: gsql.Connection) -> None:
    t = pd.DataFrame({"x": [0.1, 0.2]})
    con.execute("CREATE TABLE t AS FROM t")
    t.loc[0, "x"] = 9
    assert con.sql("FROM t").fetchall() == [(0.1,), (0.2,)]
    con.execute("DROP TABLE t")
    assert con.sql("FROM t").fetchall() == [(9,), (0.2,)]
    for sql in ("DELETE FROM t", "FROM con", "FROM main.t"):
        with pytest.raises(gsql.CatalogError):
            con.sql(sql)


def test_a_registered_frame_is_a_temporary_view(con: gsql.Connection) -> None:
    frame = pd.DataFrame({"x": [1]})
    con.register("f", pa.table({"old": [0]})).register("F", frame)
    frame.loc[0, "x"] = 2
    assert con.sql("SELECT x FROM f").fetchall() == [(1,)]
    assert con.sql("SHOW TABLES").fetchall() == [("F",)]
    with pytest.raises(gsql.CatalogError):
        con.duplicate().sql("FROM f")
    with pytest.raises(gsql.ProgrammingError, match="view"):
        con.execute("INSERT INTO f VALUES (3)")


def test_unregistering_frees_the_frame(con: gsql.Connection) -> None:
    numbers = np.arange(1000)
    watch = weakref.ref(numbers)
    con.register("f", pa.table({"x": numbers}))
    result = con.sql("FROM f")
    con.unregister("f")
    del numbers
    gc.collect()
    assert watch() is None
    assert result.arrow()["x"].to_pylist() == list(range(1000))
    with pytest.raises(gsql.CatalogError):
        con.sql("FROM f")


def test_a_verified_query_on_the_simulator() -> None:
    with gsql.connect(device="sim", verify=True, fallback=False) as con:
        con.register("f", pd.DataFrame({"x": [1, 2, 3]}))
        result = con.sql("SELECT sum(x) FROM f")
        assert (result.fetchall(), result.stats.devices, result.stats.verified) == ([(6,)], "sim", True)


def test_a_named_index_is_kept(con: gsql.Connection) -> None:
    frame = pd.DataFrame({"k": ["a", "a", "b"], "j": [1, 1, 2], "n": [1, 2, 4]})
    totals = frame.groupby(["k", "j"]).sum()
    assert con.sql("FROM totals").fetchall() == [("a", 1, 3), ("b", 2, 4)]
    assert list(totals.columns) == ["n"]
    for indexed, columns in [
        (frame.groupby("k")["n"].sum(), ["k", "n"]),
        (frame.set_index("j", drop=False), ["k", "j", "n"]),
        (frame[frame["n"] > 1], ["k", "j", "n"]),
    ]:
        assert con.register("indexed", indexed).sql("FROM indexed").columns == columns
