"""What runs on the driver: check the query, learn its schema, and add it to Spark's plan."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, get_args

import pyarrow as pa
from pyspark.errors import PySparkTypeError
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_schema
from pyspark.sql.types import DataType, StructField, StructType

from gsql_spark._process import GsqlError, result_schema
from gsql_spark._task import Task, numbered_names
from gsql_spark._zones import gsql_zone

Device = Literal["auto", "cpu", "gpu", "sim"]


def sql(
    df: DataFrame,
    query: str,
    partition_by: Sequence[str] = (),
    device: Device = "auto",
    verify: bool = False,
    *,
    table: str = "df",
    partitions: int | None = None,
    settings: Mapping[str, str | int] | None = None,
    executable: str | os.PathLike[str] = "gsql",
) -> DataFrame:
    """Answer a query, in gsql's dialect, on each partition of a DataFrame.

    Args:
        df: The rows. Every column is sent to gsql, so select those that the query reads.
        query: One query, which reads `df` under the name `table`.
        partition_by: The columns by which Spark shuffles the rows first. With none there is no shuffle, and the
            query may only work row by row.
        device: "auto" and "gpu" use the GPU that Spark assigned to the task. With none assigned, "auto" uses the
            CPU and "gpu" fails.
        verify: Also run on the CPU whatever ran on the GPU, and fail the task if the answers differ.
        table: The name of `df` in the query.
        partitions: How many partitions to shuffle into. By default Spark chooses.
        settings: gsql's settings, such as `memory_limit`. They override those worked out for the task.
        executable: The gsql program, as the driver and the executors find it.

    Raises:
        GsqlError: The query is wrong, or cannot be answered partition by partition. The message then says which
            keys would work.
    """
    keys = [partition_by] if isinstance(partition_by, str) else list(partition_by)
    if device not in get_args(Device):
        raise ValueError(f"device is {device!r}, but must be one of {', '.join(get_args(Device))}")
    if partitions is not None and not keys:
        raise ValueError("partitions needs partition_by")
    if not table or "" in keys:
        raise ValueError("table and the names in partition_by cannot be empty")
    if repeated := [name for name, count in Counter(map(str.lower, df.columns)).items() if count > 1]:
        raise ValueError(f"gsql cannot tell apart the columns named {repeated[0]!r}: rename them")

    conf = df.sparkSession.conf
    chosen = {"timezone": gsql_zone(conf.get("spark.sql.session.timeZone") or "UTC"), **(settings or {})}
    arguments = (
        f"--stdin={table}",
        "--format=arrow",
        f"--verify={verify}",
        "--set=signed_zero=equal",  # as in Spark, whose shuffle keeps -0.0 with 0.0
        *(f"--set={name}={value}" for name, value in chosen.items()),
        *(f"--partition-by={key}" for key in keys or [""]),
        f"-c={query}",
    )
    program = os.fspath(executable)
    schema = result_schema([program, *arguments, "--set=device=cpu"], to_arrow_schema(df.schema))

    cores = conf.get("spark.executor.cores", None)
    gpu_share = min(1.0, float(conf.get("spark.task.resource.gpu.amount", None) or 1))
    task = Task(program, arguments, tuple(df.columns), device, gpu_share, int(cores) if cores else None)

    numbered = numbered_names(len(df.columns))
    rows = df.toDF(*numbered)
    if keys:
        by_name = dict(zip(map(str.lower, df.columns), numbered, strict=True))
        columns = [by_name[key.lower()] for key in keys]
        rows = rows.repartition(*columns) if partitions is None else rows.repartition(partitions, *columns)
    fields = map(StructField, numbered_names(len(schema)), map(_spark_type, schema))
    return rows.mapInArrow(task, StructType(list(fields))).toDF(*schema.names)


def _spark_type(field: pa.Field) -> DataType:
    try:
        return from_arrow_type(field.type, prefer_timestamp_ntz=True)
    except PySparkTypeError as error:
        raise GsqlError(f"Spark has no type for the column {field.name!r}, a {field.type}: add a CAST") from error
