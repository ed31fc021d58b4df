"""Run gsql inside Spark's executors.

Spark shuffles, schedules and retries. gsql answers the query on each partition, on the GPU that Spark gave the task::

    totals = gsql_spark.sql(trips, "SELECT city, sum(fare) AS fares FROM df GROUP BY city", partition_by=["city"])
"""

from gsql_spark._dataframe import sql
from gsql_spark._process import GsqlError

__all__ = ["GsqlError", "sql"]
