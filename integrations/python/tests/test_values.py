from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import gsql

ID = UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")

VALUES = [
    ("true", True),
    ("-5::BIGINT", -5),
    ("18446744073709551615::UBIGINT", 2**64 - 1),
    ("170141183460469231731687303715884105727", 2**127 - 1),
    ("0.1::DOUBLE", 0.1),
    ("-12.350", Decimal("-12.350")),
    ("'é' || chr(0)", "é\0"),
    ("''", ""),
    ("'\\xFF\\x00'::BLOB", b"\xff\0"),
    ("DATE '0001-02-03'", date(1, 2, 3)),
    ("TIME '01:02:03.000004'", time(1, 2, 3, 4)),
    ("TIMESTAMP '1969-12-31 23:59:59.5'", datetime(1969, 12, 31, 23, 59, 59, 500000)),
    ("TIMESTAMP_NS '2020-01-01 00:00:00.000000001'", pd.Timestamp("2020-01-01 00:00:00.000000001")),
    ("TIMESTAMPTZ '2020-01-01 00:00:00+09'", datetime(2020, 1, 1, tzinfo=ZoneInfo("Asia/Tokyo"))),
    ("INTERVAL '-2 days 1 microsecond'", timedelta(days=-2, microseconds=1)),
    (f"UUID '{ID}'", ID),
    (f"[UUID '{ID}', NULL]", [ID, None]),
    ("[[1, NULL], [], NULL]", [[1, None], [], None]),
    ("{'a': [1.5], 'b': {'c': DATE '2020-01-01'}}", {"a": [Decimal("1.5")], "b": {"c": date(2020, 1, 1)}}),
    ("MAP {1: 'a', 2: NULL}", {1: "a", 2: None}),
]


@pytest.mark.parametrize(("sql", "value"), VALUES, ids=[sql for sql, _ in VALUES])
def test_values_go_both_ways(con: gsql.Connection, sql: str, value: Any) -> None:
    result = con.sql(f"SELECT x FROM (VALUES (NULL), ({sql})) t(x)")
    assert result.fetchall() == [(None,), (value,)]
    assert type(result.fetchall()[1][0]) is type(value)
    assert con.sql(f"SELECT $1, $1 IS NOT DISTINCT FROM ({sql})", [value]).fetchall() == [(value, True)]
    assert con.sql("FROM result").fetchall() == [(None,), (value,)]
    assert result.df()["x"].isna().tolist() == [True, False]
    assert "NULL" in repr(result)


@pytest.mark.parametrize("sql", [sql for sql, _ in VALUES])
def test_an_empty_result_keeps_its_types(con: gsql.Connection, sql: str) -> None:
    empty, full = con.sql(f"SELECT {sql} AS x WHERE false"), con.sql(f"SELECT {sql} AS x")
    assert (empty.fetchall(), empty.arrow().schema) == ([], full.arrow().schema)
    if full.types != ["HUGEINT"]:
        assert empty.df().dtypes.tolist() == full.df().dtypes.tolist()
    assert (empty.df().shape, empty.pl().shape, full.pl().shape) == ((0, 1), (0, 1), (1, 1))


def test_values_that_only_come_out(con: gsql.Connection) -> None:
    row = con.sql("SELECT (1, 'a'), [1::HUGEINT], INTERVAL 1 MONTH, 'b'::ENUM('a', 'b'), '[1]'::JSON, MAP {[1]: 2}")
    assert row.fetchall() == [((1, "a"), [1], timedelta(days=30), "b", "[1]", {"key": [[1]], "value": [2]})]
    far = con.sql("SELECT DATE '12345-01-01'")
    assert "12345-01-01" in repr(far).split("\n")[4]
    with pytest.raises(gsql.DataError, match="VARCHAR"):
        far.fetchall()


def test_many_values_come_out_as_few_do(con: gsql.Connection) -> None:
    columns = ", ".join(f"({sql}), if(i = 1, NULL, {sql})" for sql, _ in VALUES)
    many = con.sql(f"SELECT {columns} FROM range(200) t(i)").fetchall()
    assert repr(many[:2]) == repr(con.sql(f"SELECT {columns} FROM range(2) t(i)").fetchall())
    with pytest.raises(gsql.DataError):
        con.sql("SELECT DATE '9999-12-01' + i::INTEGER FROM range(200) t(i)").fetchall()


def test_nothing_is_lost_on_the_way(con: gsql.Connection) -> None:
    mixed = [date(2020, 1, 1), datetime(2020, 1, 1, 5)]
    con.register("frame", pd.DataFrame({"x": mixed}))
    expected = [datetime(2020, 1, 1), datetime(2020, 1, 1, 5)]
    assert con.sql("SELECT ?, list(x) FROM frame", [mixed]).fetchall() == [(expected, expected)]
    for wrong in time(1, tzinfo=UTC), Decimal("0." + "1" * 39):
        with pytest.raises(gsql.ProgrammingError):
            con.sql("SELECT ?", [wrong])
    with pytest.raises(gsql.NotSupportedError):
        con.sql("SELECT [INTERVAL 1 DAY]").pl()


def test_numpy_and_pandas_parameters(con: gsql.Connection) -> None:
    given = [np.int32(3), np.float32(0.5), np.bool_(True), np.datetime64("2020-01-02"), np.arange(2), pd.NA, pd.NaT, []]
    assert con.sql("SELECT ?, ?, ?, ?, ?, ?, ?, ?", given).fetchall() == [
        (3, 0.5, True, date(2020, 1, 2), [0, 1], None, None, [])
    ]


def test_a_naive_datetime_is_not_moved_by_the_time_zone(con: gsql.Connection) -> None:
    con.execute("SET TimeZone = 'Asia/Tokyo'; CREATE TABLE t (clock TIMESTAMP, instant TIMESTAMPTZ)")
    noon = datetime(2020, 1, 1, 12)
    con.execute("INSERT INTO t VALUES ($1, $1)", [noon])
    assert con.sql("FROM t").fetchall() == [(noon, datetime(2020, 1, 1, 3, tzinfo=UTC))]
    assert con.sql("FROM t").df()["instant"][0].isoformat() == "2020-01-01T12:00:00+09:00"


def test_the_types_of_a_pandas_result(con: gsql.Connection) -> None:
    frame = con.sql("""
        SELECT sum(i) total, sum(i) * 100000000000000000000 huge, 12.35 price, nullif(i, 1) gap, nullif(i, 1) = 2 flag,
            DATE '2020-01-02' AS day, INTERVAL 1 MONTH span, 'b'::ENUM('a', 'b') label, i, i
        FROM range(1, 3) t(i) GROUP BY i ORDER BY i
    """).df()
    expected = pd.DataFrame(
        {
            "total": [1, 2],
            "huge": [1e20, 2e20],
            "price": 12.35,
            "gap": pd.array([None, 2], "Int64"),
            "flag": pd.array([None, True], "boolean"),
            "day": np.array(["2020-01-02"] * 2, "datetime64[us]"),
            "span": np.array([30, 30], "timedelta64[D]").astype("timedelta64[us]"),
            "label": pd.Categorical(["b", "b"], ["a", "b"], ordered=True),
            "i": [1, 2],
            "i_1": [1, 2],
        }
    )
    pd.testing.assert_frame_equal(frame, expected, check_exact=True)
    assert (frame["total"] * 1.5).tolist() == [1.5, 3]


def test_changing_a_frame_changes_no_table(con: gsql.Connection) -> None:
    con.execute("CREATE TABLE t AS SELECT i / 7 x, 'b'::ENUM('a', 'b') label FROM range(3) t(i)")
    frame = con.sql("FROM t").df()
    frame.loc[0] = [9.0, "a"]
    assert con.sql("FROM t").fetchone() == (0, "b")


def test_a_large_result_in_each_form(con: gsql.Connection) -> None:
    rows = 600_000
    result = con.sql("SELECT i, nullif(i % 7, 0) gap, 's' || i % 3 s, i * 0.25 d FROM range(?) t(i)", [rows])
    i = np.arange(rows)
    frame = result.df()
    assert (frame["i"] == i).all()
    assert (frame["d"] == i / 4).all()
    assert (frame["gap"].isna() == (i % 7 == 0)).all()
    assert (frame["s"] == np.array(["s0", "s1", "s2"])[i % 3]).all()
    assert result.pl()["gap"].sum() == (i % 7).sum()
    pa.table(result).validate(full=True)
    assert {batch.num_rows <= 50_000 for batch in result.to_arrow_reader(50_000)} == {True}


def test_arrow_results_share_the_tables_memory(con: gsql.Connection) -> None:
    con.execute("CREATE TABLE t AS SELECT i / 7 x FROM range(100000) t(i)")
    first, second = (con.sql("FROM t").arrow() for _ in range(2))
    assert first["x"].chunk(0).buffers()[1].address == second["x"].chunk(0).buffers()[1].address


def test_the_end_of_a_day_is_not_taken_for_its_start(con: gsql.Connection) -> None:
    result = con.sql("SELECT unnest([NULL, TIME '24:00:00']) AS t")
    for fetch in result.fetchall, result.df:
        with pytest.raises(gsql.DataError, match="24:00:00"):
            fetch()
    assert "24:00:00" in repr(result)
    assert con.sql("SELECT NULL::TIME").fetchall() == [(None,)]
