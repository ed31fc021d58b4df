import io
import re
import sys

import pytest

import gsql
from gsql import _progress


def test_a_table_in_a_terminal(con: gsql.Connection) -> None:
    result = con.sql("FROM (VALUES (1.50, '日本'), (NULL, 'a' || chr(10) || chr(27) || '[2J')) t(price, note)")
    assert repr(result).split("\n") == [
        "┌──────────────┬────────────┐",
        "│        price │ note       │",
        "│ decimal(3,2) │ varchar    │",
        "├──────────────┼────────────┤",
        "│         1.50 │ 日本       │",
        "│         NULL │ a\\n\\x1b[2J │",
        "└──────────────┴────────────┘",
        "2 rows",
    ]


def test_html_is_escaped(con: gsql.Connection) -> None:
    page = con.sql("""SELECT '<script>&' AS "<img>", {'<b>': 1} s""")._repr_html_()
    assert "&lt;script&gt;&amp;" in page
    assert not any(tag in page for tag in ("<script", "<img", "<b>"))
    assert "<img" not in con.sql("EXPLAIN SELECT i::VARCHAR = '<img>' FROM range(2) t(i)")._repr_html_()


def test_html_keeps_spaces(con: gsql.Connection) -> None:
    assert re.search('<td style="[^"]*white-space:pre[^"]*"> a  b </td>', con.sql("SELECT ' a  b '")._repr_html_())


@pytest.mark.parametrize(
    ("sql", "shown"),
    [
        ("[INTERVAL 1 MONTH, NULL]", "[1 month, NULL]"),
        ("{'a': INTERVAL '-1 second'}", "{a: -00:00:01}"),
        ("[0.1::FLOAT]", "[0.1]"),
        ("[[1], [], [2, 3]][2:]", "[[], [2, 3]]"),
        ("[''::BLOB, 'a'::BLOB]", "['', a]"),
        (
            "[{'m': MAP {1: [2]}}, NULL, {'m': MAP {3: [4, 5], 6: []}}]",
            "[{m: {1: [2]}}, NULL, {m: {3: [4, 5], 6: []}}]",
        ),
        ("{'a': DATE '12000-01-01', 'b': 'x'}", "{a: 12000-01-01, b: x}"),
        ("[TIME '24:00:00', TIME '01:02:03.5']", "[24:00:00, 01:02:03.5]"),
        ("'01:02:03.123456789'::TIME_NS", "01:02:03.123456789"),
        ("MAP {[1]: 2, [3]: NULL}", "{[1]: 2, [3]: NULL}"),
        ("(true, 0.0000001, 2::HUGEINT)", "(true, 0.0000001, 2)"),
        ("['', 'a, b', 'NULL', NULL, ' a', 'it''s', 'a b']", r"['', 'a, b', 'NULL', NULL, ' a', 'it\'s', a b]"),
    ],
)
def test_a_value_is_shown_as_it_is(con: gsql.Connection, sql: str, shown: str) -> None:
    assert repr(con.sql(f"SELECT {sql} AS v")).split("\n")[4].strip("│ ") == shown


@pytest.mark.parametrize("sql", ["repeat('a', 201)::BLOB", "'a' || repeat(chr(769), 900) || 'z'", "range(100000)"])
def test_a_cut_value_is_marked(con: gsql.Connection, sql: str) -> None:
    assert "…</td>" in con.sql(f"SELECT {sql} AS v")._repr_html_()


def test_large_results_are_cut(con: gsql.Connection, capsys: pytest.CaptureFixture[str]) -> None:
    assert repr(con.sql("FROM range(100000000000)")).split("\n")[-1].startswith("at least ")
    con.sql("SELECT i, repeat('x', 500) a, repeat('y', 500) b, 1 c FROM range(1000) t(i)").show(4, 50)
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[1] for line in lines[4:-2]] == ["0", "1", "…", "998", "999"]
    assert max(map(len, lines)) <= 50
    assert lines[-1] == "1,000 rows (4 shown), 4 columns (2 shown)"


def test_statements_without_a_table(con: gsql.Connection) -> None:
    assert repr(con.sql("CREATE TABLE t AS FROM range(3)")) == "CREATE: 3 rows"
    assert "Scan" in repr(con.sql("EXPLAIN FROM t"))


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_drawn_only_on_a_terminal(monkeypatch: pytest.MonkeyPatch, terminal: bool) -> None:
    screen = io.StringIO()
    monkeypatch.setattr(screen, "isatty", lambda: terminal)
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(_progress, "_DELAY", 0)
    with _progress.Meter(True) as meter:
        meter.update(1, 2)
    assert screen.getvalue() == (f"\r[{'#' * 15:30}] 50% (0 s)\x1b[K\r\x1b[K" if terminal else "")
