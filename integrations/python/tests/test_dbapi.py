import gc
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import gsql


def count(con: gsql.Connection) -> int:
    return int(con.sql("SELECT count(*) FROM t").fetchall()[0][0])


def test_a_cursor_fetches_in_order(con: gsql.Connection) -> None:
    with con.cursor() as cursor:
        assert (cursor.description, cursor.rowcount) == (None, -1)
        with pytest.raises(gsql.ProgrammingError, match="no result"):
            cursor.fetchone()
        cursor.execute("SELECT i FROM range(300000) t(i)")
        assert cursor.fetchone() == (0,)
        assert cursor.fetchmany() == [(1,)]
        assert cursor.fetchmany(150_000) == [(i,) for i in range(2, 150_002)]
        assert next(cursor) == (150_002,)
        assert cursor.arrow()["i"].to_pylist() == list(range(150_003, 300_000))
        assert (cursor.fetchone(), cursor.fetchall(), cursor.rowcount) == (None, [], 300_000)
    with pytest.raises(gsql.InterfaceError):
        cursor.fetchone()


def test_description_and_rowcount(con: gsql.Connection) -> None:
    made = con.execute("CREATE TABLE t AS SELECT i, 1.50 price, 'a' s, now() seen, [1] l FROM range(5) t(i)")
    assert (made.description, made.fetchall()) == (None, [])
    assert con.execute("DELETE FROM t WHERE i < ?", [2]).rowcount == 2
    assert con.execute("UPDATE t SET i = 7 WHERE i = 4 RETURNING i").fetchall() == [(7,)]
    con.execute("FROM t")
    assert con.description
    assert con.description[1] == ("price", "DECIMAL(3,2)", None, None, 3, 2, None)
    codes = [column[1] for column in con.description]
    assert codes == [gsql.NUMBER, gsql.NUMBER, gsql.STRING, gsql.DATETIME, "INTEGER[]"]
    assert codes[4] != gsql.NUMBER
    assert len(con.fetchall()) == 3


def test_a_result_can_be_read_again(con: gsql.Connection) -> None:
    result = con.sql("SELECT i FROM range(3) t(i)")
    rows = [(0,), (1,), (2,)]
    assert result.fetchone() == rows[0]
    assert result.df()["i"].tolist() == [0, 1, 2]
    assert result.fetchall() == rows[1:]
    assert result.fetchall() == list(result) == rows
    assert (result.columns, result.types, result.shape) == (["i"], ["BIGINT"], (3, 1))
    assert con.sql("SELECT sum(i) FROM result").fetchall() == [(3,)]


def test_parameters_by_place_and_name(con: gsql.Connection) -> None:
    assert con.execute("SELECT $2, $1", (1, "'; --")).fetchall() == [("'; --", 1)]
    assert con.execute("SELECT $a + $B + $a", {"a": 1, "B": 10}).fetchall() == [(12,)]
    for wrong in ([], [1, 2], "1", {"other": 1}, [object()], [2**127]):
        with pytest.raises(gsql.ProgrammingError):
            con.execute("SELECT ?", wrong)


def test_executemany_is_all_or_nothing(con: gsql.Connection) -> None:
    con.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, s VARCHAR)")
    assert con.executemany("INSERT INTO t VALUES (?, ?)", ((i, None if i else "a") for i in range(3))).rowcount == 3
    assert con.executemany("INSERT INTO t VALUES (?, ?)", []).rowcount == 0
    with pytest.raises(gsql.IntegrityError):
        con.executemany("INSERT INTO t VALUES (?, ?)", [(8, "new"), (0, "taken")])
    assert (count(con), con.in_transaction) == (3, False)


def test_executemany_keeps_each_value_as_it_is(con: gsql.Connection) -> None:
    con.execute("CREATE TABLE t (i INTEGER, s VARCHAR)")
    values = [1] * 4096 + [1.0, True, 2**70, None, "x"]
    rows = [{"i": i, "s": value} for i, value in enumerate(values)]
    assert con.executemany("INSERT INTO t VALUES ($i, $s)", [*rows, {"s": 7, "i": -1}]).rowcount == len(rows) + 1
    spelled = ["1"] * 4096 + ["1.0", "true", str(2**70), None, "x"]
    assert con.sql("FROM t").fetchall() == [*enumerate(spelled), (-1, "7")]


def test_transactions(con: gsql.Connection) -> None:
    con.execute("CREATE TABLE t AS SELECT 1 i")
    other = con.duplicate()
    con.begin()
    con.cursor().execute("INSERT INTO t VALUES (2)")
    assert (count(con), count(other)) == (2, 1)
    con.rollback()
    with pytest.raises(gsql.DataError), con.transaction():
        con.execute("INSERT INTO t VALUES (2); INSERT INTO t VALUES ('x'::INTEGER)")
    with con.transaction():
        con.execute("INSERT INTO t VALUES (3)")
    assert other.sql("FROM t").fetchall() == [(1,), (3,)]

    other.autocommit = False
    other.execute("UPDATE t SET i = 10")
    con.execute("UPDATE t SET i = 20")
    with pytest.raises(gsql.ConflictError):
        other.commit()
    assert other.sql("FROM t").fetchall() == [(20,), (20,)]


def test_a_stored_database(tmp_path: Path) -> None:
    path = tmp_path / "shop.gsql"
    with gsql.connect(path, autocommit=False) as con:
        con.execute("CREATE TABLE t AS SELECT 1 i")
        con.commit()
        con.execute("INSERT INTO t VALUES (2)")
        with gsql.connect(str(path), threads=1) as again:  # as when a notebook's cell is run twice
            assert count(again) == 1
            assert again.sql("SELECT current_setting('threads')::INTEGER").fetchall() == [(1,)]
        with pytest.raises(gsql.ProgrammingError, match="read_only=False"):
            gsql.connect(path, read_only=True)
    with pytest.raises(gsql.InterfaceError):
        count(con)
    with gsql.connect(path, read_only=True) as con:
        assert count(con) == 1
        with pytest.raises(gsql.ProgrammingError, match="read-only"):
            con.execute("DELETE FROM t")


def test_dropping_a_connection_unlocks_its_database(tmp_path: Path) -> None:
    path = str(tmp_path / "shop.gsql")
    gc.disable()
    try:
        gsql.connect(path).execute("CREATE TABLE t AS FROM range(1000000); FROM t")
        subprocess.run([sys.executable, "-c", f"import gsql; gsql.connect({path!r}).sql('FROM t')"], check=True)
    finally:
        gc.enable()


def test_settings() -> None:
    with gsql.connect(config={"TimeZone": "Asia/Tokyo"}, file_cache=False) as con:
        assert con.sql("SELECT current_setting('TimeZone')").fetchall() == [("Asia/Tokyo",)]
    with pytest.raises(gsql.Error, match="no_such"):
        gsql.connect(no_such=1)


def test_a_setting_may_be_any_path(tmp_path: Path) -> None:
    (tmp_path / "spill").mkdir()
    (folder,) = os.scandir(tmp_path)
    with gsql.connect(temp_directory=folder) as con:
        assert con.sql("SELECT current_setting('temp_directory')").fetchall() == [(folder.path,)]


def test_the_default_connection() -> None:
    gsql.execute("CREATE TABLE t AS SELECT 7 i")
    assert gsql.sql("FROM t").fetchall() == [(7,)]
    gsql.default_connection().close()
    assert gsql.sql("SHOW TABLES").fetchall() == []


def test_an_error_has_a_type_a_caret_and_a_hint(con: gsql.Connection) -> None:
    with pytest.raises(gsql.CatalogError) as raised:
        con.sql("SELECT 1,\n\t'日本', fair\nFROM (SELECT 1 fare)")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.line, error.column) == ("name", 2, 8)
    assert str(error).split("\n") == [error.message, "LINE 2:  '日本', fair", " " * 17 + "^", error.hint]
    assert "fare" in error.hint


@pytest.mark.parametrize(
    ("sql", "kind"),
    [
        ("SELEC 1", gsql.ParserError),
        ("SELECT [1] + DATE '2020-01-01'", gsql.BinderError),
        ("SELECT 9223372036854775807 + 1", gsql.DataError),
        ("FROM 'missing.csv'", gsql.FileError),
        ("SAVEPOINT a", gsql.NotSupportedError),
    ],
)
def test_kinds_of_error(con: gsql.Connection, sql: str, kind: type[gsql.Error]) -> None:
    with pytest.raises(kind):
        con.sql(sql)
    assert con.sql("SELECT 1").fetchall() == [(1,)]


@pytest.mark.parametrize(
    "sql",
    ["CREATE SECRET (TYPE s3, KEY_ID 'id', SECRET 'hunter2' oops", "SELECT 1 1 FROM 'https://a:hunter2@host/a.csv'"],
)
def test_an_error_shows_no_credentials(con: gsql.Connection, sql: str) -> None:
    with pytest.raises(gsql.ParserError, match="LINE 1") as raised:
        con.sql(sql)
    assert "hunter2" not in str(raised.value)


def test_a_late_error_is_never_taken_for_the_end(con: gsql.Connection) -> None:
    cursor = con.execute("SELECT if(i = 9000000, 'x', '1')::INTEGER FROM range(9000001) t(i)")
    for _ in range(2):
        with pytest.raises(gsql.DataError):
            cursor.arrow()


@pytest.mark.filterwarnings("ignore:pandas only supports")
def test_pandas_reads_through_dbapi(con: gsql.Connection) -> None:
    assert pd.read_sql("SELECT ? AS a", con, params=[4]).to_dict("list") == {"a": [4]}


def test_rejected_rows_are_counted_in_a_warning(con: gsql.Connection, tmp_path: Path) -> None:
    feed = tmp_path / "feed.csv"
    feed.write_text("n\n1\nx\n3\n")
    with pytest.warns(gsql.Warning, match="1 bad row was") as warned:
        result = con.sql("FROM read_csv(?, types = {'n': 'INTEGER'}, ignore_errors = true)", [feed])
    assert (result.fetchall(), result.stats.rejected, warned[0].filename) == ([(1,), (3,)], 1, __file__)
