"""gsql's answers on the cluster against Spark SQL's own."""

from collections import Counter
from typing import Literal

import pytest
from pyspark.sql import DataFrame, SparkSession

import gsql_spark

Device = Literal["cpu", "sim"]

# Each makes a value from n, which runs from 0 to 99.
TYPES = {
    "boolean": "n < 50",
    "tinyint": "CAST(n * 2 - 128 AS TINYINT)",
    "smallint": "CAST(n * 661 - 32768 AS SMALLINT)",
    "decimal": "CAST((n - 50) / 8 AS DECIMAL(7,3))",
    "date": "DATE '1969-11-01' + n",
    "timestamp": "timestamp_micros((n - 50) * 86400000001)",
    "timestamp_ntz": "CAST(timestamp_micros((n - 50) * 86400000001) AS TIMESTAMP_NTZ)",
    "string": "CASE WHEN n = 0 THEN '' ELSE concat('ké', n) END",
}

# gsql sums integers in 128 bits, and Spark in 64.
WINDOW = """
    SELECT b, a, row_number() OVER w, rank() OVER w, dense_rank() OVER w,
        count(c) OVER w, min(c) OVER w, max(c) OVER w, CAST(sum(c) OVER w AS BIGINT),
        count(v) OVER w, min(v) OVER w, max(v) OVER w
    FROM df WINDOW w AS (PARTITION BY b ORDER BY a ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)
"""
GROUPED = """
    SELECT b, count(*), count(c), CAST(sum(c) AS BIGINT), min(c), max(c), count(DISTINCT v), min(v), max(v)
    FROM df GROUP BY b
"""


def typed_rows(spark: SparkSession, kind: str, count: int = 14336) -> DataFrame:
    """The key b and the value v have the type. They and c have NULLs."""
    return (
        spark.range(count, numPartitions=2)
        .selectExpr("id", "CAST(id * 37 % 100 AS INT) AS n")
        .selectExpr("id", f"IF(id % 100 <> 7, {TYPES[kind]}, NULL) AS b", "CAST(id * 7919 % 251 % 100 AS INT) AS n")
        .selectExpr(
            "id AS a",
            "b",
            "IF(id % 13 <> 0, (id * 2654435761 % 4294967296 - 2147483648) * 65535, NULL) AS c",
            f"IF(id % 13 > 1, {TYPES[kind]}, NULL) AS v",
        )
    )


def bag(df: DataFrame) -> Counter[str]:
    return Counter(repr(tuple(row)) for row in df.collect())


def on(device: Device, df: DataFrame, query: str, partitions: int = 3, verify: bool = False) -> DataFrame:
    # On the simulator, an operator that falls back to the CPU is an error.
    settings = {"fallback": str(device == "cpu")}
    return gsql_spark.sql(df, query, ["b"], device, verify, partitions=partitions, settings=settings)


def sparks(df: DataFrame, query: str) -> DataFrame:
    df.createOrReplaceTempView("df")
    return df.sparkSession.sql(query)


@pytest.mark.parametrize("query", [WINDOW, GROUPED], ids=["window", "grouped"])
@pytest.mark.parametrize("kind", TYPES)
def test_answers_equal_sparks(spark: SparkSession, kind: str, query: str) -> None:
    df = typed_rows(spark, kind)
    expected = bag(sparks(df, query))
    assert len(expected) >= 3
    assert bag(on("cpu", df, query)) == expected
    assert bag(on("sim", df, query)) == expected


@pytest.mark.parametrize("device", ["cpu", "sim"])
@pytest.mark.parametrize("query", [WINDOW, GROUPED], ids=["window", "grouped"])
def test_empty_partitions(spark: SparkSession, query: str, device: Device) -> None:
    df = typed_rows(spark, "boolean", 500)  # three keys for eight partitions
    assert bag(on(device, df, query, partitions=8)) == bag(sparks(df, query))
    assert on(device, df.where("a % 2 = 2"), query).collect() == []


def test_verified_on_the_simulator(spark: SparkSession) -> None:
    df = typed_rows(spark, "decimal", 2000)
    assert bag(on("sim", df, WINDOW, verify=True)) == bag(sparks(df, WINDOW))


def test_join_and_subquery_on_two_keys(spark: SparkSession) -> None:
    df = typed_rows(spark, "boolean", 300)
    query = """
        SELECT x.a, count(y.a) FROM df x LEFT JOIN df y ON x.b = y.b AND x.v = y.v AND x.c < y.c
        WHERE NOT EXISTS (SELECT 1 FROM df z WHERE z.b = x.b AND z.v = x.v AND z.a = x.a + 3)
        GROUP BY x.b, x.v, x.a
    """
    assert bag(gsql_spark.sql(df, query, ["b", "v"], "cpu", partitions=3)) == bag(sparks(df, query))


def test_float_keys_group_as_in_spark(spark: SparkSession) -> None:
    values = [0.0, -0.0, -0.0, float("nan"), -float("nan"), None, 1.5]
    df = spark.createDataFrame([(value,) for value in values], "b double")
    query = "SELECT b, count(*) FROM df GROUP BY b"
    assert bag(on("cpu", df, query, partitions=8)) == bag(sparks(df, query))


def test_types_come_back_as_they_went(spark: SparkSession) -> None:
    columns = [*TYPES.values(), "n / 3", "CAST(n AS FLOAT)", "X'00ff'", "array(n, NULL)", "named_struct('x', n)"]
    df = spark.range(100, numPartitions=2).selectExpr("CAST(id AS INT) AS n")
    df = df.selectExpr(*(f"IF(n % 9 > 0, {column}, NULL) AS c{i}" for i, column in enumerate(columns)))
    result = gsql_spark.sql(df, "FROM df", device="cpu")
    assert result.dtypes == df.dtypes
    assert bag(result) == bag(df)


def test_names_and_sql_are_data(spark: SparkSession) -> None:
    key, text = "-a.b, `c` $(d)", '$HOME; \\ "*"\n.tables'
    df = spark.range(6, numPartitions=2).selectExpr("id % 2").toDF(key)
    query = f"""-- a comment\nSELECT '{text}' AS "x.y", count(*) AS "x.y" FROM "my 'rows'" GROUP BY "{key}";"""
    result = gsql_spark.sql(df, query, [key.upper()], "cpu", table="my 'rows'")
    assert result.columns == ["x.y", "x.y"]
    assert [tuple(row) for row in result.collect()] == [(text, 3)] * 2
