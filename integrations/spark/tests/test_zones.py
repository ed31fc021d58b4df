"""gsql reads the session's time zone as Spark SQL does."""

from collections.abc import Iterator

import pytest
from pyspark.sql import SparkSession

import gsql_spark
from gsql_spark._zones import ABBREVIATIONS

ZONE = "spark.sql.session.timeZone"
NAMES = ["America/New_York", "Etc/GMT+8", "EST", "PST", "UT", "Z", *ABBREVIATIONS]
OFFSETS = ["+8", "-3:30", "+08:3", "+0530", "+05:30:15", "GMT+8:00", "UTC-2", "UT+3"]


@pytest.fixture
def session(spark: SparkSession) -> Iterator[SparkSession]:
    yield spark
    spark.conf.set(ZONE, "UTC")


@pytest.mark.parametrize("zone", NAMES + OFFSETS)
def test_wall_clocks_equal_sparks(session: SparkSession, zone: str) -> None:
    session.conf.set(ZONE, zone)
    df = session.range(2, numPartitions=1).selectExpr("timestamp_seconds(1705000000 + id * 182 * 86400) AS t")
    result = gsql_spark.sql(df, "SELECT t::TIMESTAMP FROM df", device="cpu")
    assert result.collect() == df.selectExpr("CAST(t AS TIMESTAMP_NTZ)").collect()


def test_settings_override_the_sessions_zone(session: SparkSession) -> None:
    session.conf.set(ZONE, "SystemV/EST5")
    df = session.range(1, numPartitions=1).selectExpr("timestamp_seconds(id) AS t")
    result = gsql_spark.sql(df, "SELECT hour(t) FROM df", device="cpu", settings={"timezone": "UTC"})
    assert result.collect()[0][0] == 0
