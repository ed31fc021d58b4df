"""Writes this folder's Parquet and Arrow files with pyarrow and DuckDB, and expected.tsv beside them.

    pip install pyarrow duckdb && python make.py

Each file holds some columns of one table, which is made here from seeded random values. What is expected of
a file comes from those values in memory, as DuckDB prints them, and so from no reader of either format.
"""

import hashlib
import math
import os
import random
import uuid
from decimal import Decimal
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 1500
EPOCH_MICROS = 1_700_000_000_000_000


class Column(NamedTuple):
    values: pa.Array
    reads_as: str  # gsql's type
    printed: pa.Array  # the same values, in a type that DuckDB prints as gsql does


COLUMNS: dict[str, Column] = {}


def add(name, arrow_type, reads_as, draw, edges=(), nulls=True, printed=None):
    """Adds a column. Its values come one by one and in runs, and so do its NULLs, which fill some small pages."""
    rng = random.Random(name)
    values = list(edges)
    while len(values) < ROWS:
        values += [draw(rng, len(values))] * (20 if nulls and rng.random() < 0.02 else 1)
    values = values[:ROWS]
    if nulls:
        for row in range(len(edges), ROWS):
            if 60 <= row < 100 or 600 <= row < 900 or row < 1200 and rng.random() < 0.15:
                values[row] = None
    array = pa.array(values, arrow_type)
    COLUMNS[name] = Column(array, reads_as, printed(values) if printed else array)


def add_integers():
    for bits, signed in [(8, "TINYINT"), (16, "SMALLINT"), (32, "INTEGER"), (64, "BIGINT")]:
        half = 1 << bits - 1
        add(f"i{bits}", f"int{bits}", signed, lambda r, _: r.randrange(-half, half) >> r.randrange(bits), [-half, half - 1, -half, 0, -1])
        add(f"u{bits}", f"uint{bits}", "U" + signed, lambda r, _: r.getrandbits(bits) >> r.randrange(bits), [0, 2 * half - 1, half])
    add("id", pa.int64(), "BIGINT", lambda _, row: row, nulls=False)
    add("climbing", pa.int32(), "INTEGER", lambda r, row: 50 * row + r.randrange(1 << row // 128), nulls=False)
    add("constant", pa.int32(), "INTEGER", lambda *_: 7, nulls=False)
    add("absent", pa.int64(), "BIGINT", lambda *_: None)
    add("flag", pa.bool_(), "BOOLEAN", lambda r, _: r.random() < 0.5)


def add_fractions():
    special = [0.0, -0.0, math.inf, -math.inf, math.nan]
    add("f16", pa.float16(), "FLOAT", lambda r, _: r.randrange(-999, 999) / 8, special + [2.0**-24, 65504.0], printed=lambda v: pa.array(v, pa.float32()))
    add("f32", pa.float32(), "FLOAT", lambda r, _: r.uniform(-1000, 1000), special + [1e-45, 3.4e38])
    add("f64", pa.float64(), "DOUBLE", lambda r, _: r.uniform(-1e6, 1e6), special + [5e-324, 1.7e308])
    for digits, scale in [(4, 1), (9, 2), (18, 3), (25, 0), (38, 10)]:
        most = 10**digits - 1
        edges = [Decimal(f"{units}e-{scale}") for units in (most, -most, 0, -1)]
        add(f"d{digits}", pa.decimal128(digits, scale), f"DECIMAL({digits},{scale})",
            lambda r, _: Decimal(f"{r.randint(-most, most) // 10 ** r.randrange(digits)}e-{scale}"), edges)


def add_times():
    add("day", pa.date32(), "DATE", lambda r, _: r.randrange(19000, 20000), [0, -1, -719162, 2932896])
    for unit, micros in [("ms", 1000), ("us", 1), ("ns", 0.001)]:
        def in_micros(arrow_type):
            return None if unit == "ns" else lambda values: pa.array([v and v * micros for v in values], arrow_type)

        suffix = "_NS" if unit == "ns" else ""
        day, now = round(86_400_000_000 / micros), round(EPOCH_MICROS / micros)
        add(f"time_{unit}", (pa.time32 if unit == "ms" else pa.time64)(unit), "TIME" + suffix, lambda r, _: r.randrange(day), [0, day - 1], printed=in_micros(pa.time64("us")))
        add(f"stamp_{unit}", pa.timestamp(unit), "TIMESTAMP" + suffix, lambda r, _: now + r.randrange(day), [0, -1, -now], printed=in_micros(pa.timestamp("us")))
    add("instant", pa.timestamp("us", "UTC"), "TIMESTAMP WITH TIME ZONE", lambda r, _: EPOCH_MICROS + r.getrandbits(32), [0, -1])
    add("span", pa.month_day_nano_interval(), "INTERVAL", lambda r, _: (r.randrange(30), r.randrange(40), r.randrange(10**6) * 10**6))


def add_text():
    words = ["", "fig", "pear", "naïve", "東京", "🙂", "a word of more than twelve bytes"]
    add("word", pa.string(), "VARCHAR", lambda r, _: r.choice(words))
    add("path", pa.string(), "VARCHAR", lambda r, row: f"/é/{row // 40}/{r.getrandbits(r.randrange(1, 24)):x}", ["", "é" * 300, "è"])
    add("bytes", pa.binary(), "BLOB", lambda r, _: r.randbytes(r.randrange(6)), [b"\0", b"\xff\xfe"])
    add("triple", pa.binary(3), "BLOB", lambda r, row: bytes([row // 100]) + r.randbytes(2))
    add("uuid", pa.uuid(), "UUID", lambda r, _: r.randbytes(16), printed=lambda values: pa.array([v and str(uuid.UUID(bytes=v)) for v in values]))
    add("json", pa.json_(), "JSON", lambda r, _: f'{{"n": {r.randrange(9)}}}', printed=pa.array)
    # A page of these passes 64 KiB, which is as far as most compressors look back.
    add("essay", pa.string(), "VARCHAR", lambda r, row: f"{row % 7} {r.choice(words)}, " * r.choice([1, 3, 40]), ["x" * 70_000])


def add_nested():
    def some(r, draw):
        return [r.choice([None, draw(), draw()]) for _ in range(r.randrange(4))]

    point = pa.struct([("x", pa.int32()), ("label", pa.string())])
    def draw_point(r, _=None):
        return {"x": r.choice([None, 1, -2]), "label": r.choice([None, "a", "bc"])}

    add("list", pa.list_(pa.int64()), "BIGINT[]", lambda r, _: some(r, lambda: r.randrange(99)), [list(range(500))])
    add("grid", pa.list_(pa.list_(pa.string())), "VARCHAR[][]", lambda r, _: some(r, lambda: some(r, lambda: r.choice("abc"))))
    add("point", point, "STRUCT(x INTEGER, label VARCHAR)", draw_point)
    add("points", pa.list_(point), "STRUCT(x INTEGER, label VARCHAR)[]", lambda r, _: some(r, lambda: draw_point(r)))
    add("map", pa.map_(pa.string(), pa.int32()), "MAP(VARCHAR, INTEGER)",
        lambda r, _: [(key, r.choice([None, 1, 2])) for key in "abc"[: r.randrange(4)]])


DUCKDB = duckdb.connect()
EXPECTED = [f"# File, column, type, rows and a SHA-256 prefix of the values, one a line. By make.py, with pyarrow {pa.__version__} and DuckDB {duckdb.__version__}."]


def table_for(path, names, rows):
    """Gives the table that a file is to hold, and notes what is expected of it."""
    for name in names:
        column = COLUMNS[name]
        shown = DUCKDB.from_arrow(pa.table({"v": column.printed[:rows]})).project("coalesce(v::VARCHAR, 'NULL')").fetchall()
        digest = hashlib.sha256("".join(line + "\n" for (line,) in shown).encode()).hexdigest()[:16]
        EXPECTED.append(f"{path}\t{name}\t{column.reads_as}\t{rows}\t{digest}")
    arrays = [COLUMNS[name].values[:rows] for name in names]
    fields = [pa.field(name, array.type, nullable=COLUMNS[name].values.null_count > 0) for name, array in zip(names, arrays)]
    return pa.table(arrays, schema=pa.schema(fields))


def by_pyarrow(name, names, rows, encoding=None, **options):
    path = f"pyarrow-{name}.parquet"
    small_pages = {"data_page_size": 1, "write_batch_size": 300 if rows > 1000 else 40}  # a page for each batch
    options = small_pages | {"use_dictionary": False, "column_encoding": encoding, "store_schema": False} | options
    pq.write_table(table_for(path, names, rows), path, **options)
    group = pq.read_metadata(path).row_group(0)
    assert all(encoding in group.column(i).encodings for i in range(group.num_columns)) or not encoding, path


def by_duckdb(name, names, rows, options):
    path = f"duckdb-{name}.parquet"
    DUCKDB.register("chosen", table_for(path, names, rows))
    DUCKDB.execute(f"COPY chosen TO '{path}' ({options})")


def as_arrow(path, names, rows, compression):
    table = table_for(path, names, rows)
    for name, recode in [("word", lambda column: column.dictionary_encode()), ("path", lambda column: column.cast(pa.string_view()))]:
        table = table.set_column(names.index(name), name, recode(table[name]))
    start = pa.ipc.new_stream if path.endswith(".arrows") else pa.ipc.new_file
    with start(path, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table, max_chunksize=rows * 2 // 3)


def write_files():
    nested = "list grid point points map".split()
    flat = [name for name in COLUMNS if name not in nested + ["span", "essay"]]  # pyarrow writes no intervals to Parquet
    by_pyarrow("types-plain", flat, 130, "PLAIN", compression="none", write_statistics=False)
    by_pyarrow("types-dictionary", flat, 130, use_dictionary=True, data_page_version="2.0", store_decimal_as_integer=True, write_statistics=False)
    by_pyarrow("int96", ["stamp_us", "stamp_ns"], 130, use_deprecated_int96_timestamps=True)
    by_pyarrow("nested", ["id"] + nested, 300, use_dictionary=True, row_group_size=200)
    by_pyarrow("nested-v2", ["id"] + nested, 130, data_page_version="2.0", compression="zstd")
    by_pyarrow("empty", ["id", "word"], 0)
    for version in "12":
        def encoded(name, names, encoding, rows=ROWS, **options):
            by_pyarrow(f"{name}-v{version}", names.split(), rows, encoding, data_page_version=f"{version}.0", row_group_size=1300, **options)

        encoded("rle", "flag", "RLE")
        encoded("delta-integers", "id climbing constant absent i8 i32 i64 day", "DELTA_BINARY_PACKED")
        encoded("delta-lengths", "word bytes", "DELTA_LENGTH_BYTE_ARRAY")
        encoded("delta-prefixes", "path triple", "DELTA_BYTE_ARRAY")
        encoded("byte-stream-split", "f16 f32 f64 i32 i64 d25 triple", "BYTE_STREAM_SPLIT", rows=200)
        # Each dictionary but that of word overflows after a few pages, and the rest of its chunk is PLAIN.
        encoded("dictionary-then-plain", "climbing word path", None, use_dictionary=True, dictionary_pagesize_limit=1500, write_batch_size=100,
                write_page_index=True, write_page_checksum=True)
    for codec in ["snappy", "lz4", "gzip", "zstd", "brotli"]:
        by_pyarrow(codec, ["constant", "i8", "essay"], 580, compression=codec, data_page_size=1 << 20)

    flat = [name for name in flat if name not in ["f16", "time_ns"]]  # DuckDB cannot write these as they are
    by_duckdb("types-v1", flat + ["span"] + nested, 130, "PARQUET_VERSION v1")
    by_duckdb("types-v2", flat + ["span"] + nested, 130, "PARQUET_VERSION v2, COMPRESSION zstd, DICTIONARY_SIZE_LIMIT 8")
    by_duckdb("long-pages", ["climbing", "flag", "word", "essay"], ROWS, "DICTIONARY_SIZE_LIMIT 16")

    every = [name for name in COLUMNS if name not in ["essay", "uuid"]]
    as_arrow("pyarrow-types.arrow", every, 50, None)
    as_arrow("pyarrow-lz4.arrow", ["id", "word", "path", "list"], 300, "lz4")
    as_arrow("pyarrow-zstd.arrows", every, 50, "zstd")


if __name__ == "__main__":
    os.chdir(os.path.dirname(os.path.abspath(__file__)))
    DUCKDB.execute("SET TimeZone = 'UTC'; SET threads = 1")
    for add_columns in [add_integers, add_fractions, add_times, add_text, add_nested]:
        add_columns()
    write_files()
    with open("expected.tsv", "w", encoding="utf-8") as expected:
        expected.write("\n".join(EXPECTED) + "\n")
