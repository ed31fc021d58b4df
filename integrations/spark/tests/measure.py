"""Times gsql_spark beside plain Spark SQL on the tests' cluster: python tests/measure.py [ROWS]."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from cluster import GSQL, local_cluster
from pyspark.sql import DataFrame

import gsql_spark

RUNS = 3
QUERIES = {
    "running window": """
        SELECT b, a, rank() OVER w AS r, count(c) OVER w AS n, min(c) OVER w AS low, max(c) OVER w AS high,
            sum(c) OVER w AS total
        FROM df WINDOW w AS (PARTITION BY b ORDER BY a ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)""",
    "grouped sum": "SELECT b, count(*) AS n, sum(c) AS total FROM df GROUP BY b",
    "grouped median": "SELECT b, median(c) AS middle, count(DISTINCT c) AS n FROM df GROUP BY b",
}


def timed(result: DataFrame) -> tuple[float, object]:
    """Every value goes into a checksum, so that Spark can skip no work and the answers can be compared."""
    values = ", ".join(f"CAST({name} AS DOUBLE)" for name in result.columns)
    started = time.perf_counter()
    checksum = result.selectExpr("count(*)", f"bit_xor(xxhash64({values}))").collect()
    return time.perf_counter() - started, tuple(checksum[0])


def main(rows: int) -> None:
    settings = {"spark.sql.shuffle.partitions": "2", "spark.sql.adaptive.enabled": "false"}
    with tempfile.TemporaryDirectory() as folder, local_cluster(Path(folder), settings) as spark:
        df = spark.range(rows, numPartitions=2).selectExpr(
            "id AS a", "id * 37 % 1000 AS b", "IF(id % 13 <> 0, id * 2654435761 % 4294967296, NULL) AS c"
        )
        df.createOrReplaceTempView("df")
        for name, query in QUERIES.items():
            plain, ours = [], []
            for _ in range(1 + RUNS):  # the first warms up
                plain.append(timed(spark.sql(query)))
                ours.append(timed(gsql_spark.sql(df, query, ["b"], "cpu", executable=GSQL.resolve())))
            if len({answer for _, answer in plain + ours}) != 1:
                sys.exit(f"{name}: the answers differ")
            spark_time, gsql_time = (statistics.median(taken for taken, _ in runs[1:]) for runs in (plain, ours))
            print(f"{name}: Spark SQL {spark_time:.2f} s, gsql_spark {gsql_time:.2f} s, load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
