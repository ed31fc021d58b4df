"""A real Spark cluster of two executors that listens on loopback alone."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

REPOSITORY = Path(__file__).resolve().parents[3]
GSQL = Path(os.environ.get("GSQL", REPOSITORY / "gsql"))


def write_program(path: Path, text: str) -> Path:
    path.write_text(text)
    path.chmod(0o755)
    return path


@contextlib.contextmanager
def local_cluster(folder: Path, settings: Mapping[str, str]) -> Iterator[SparkSession]:
    # Workers write under Spark's home, so they get one of their own.
    home = folder / "home"
    home.mkdir()
    (home / "RELEASE").touch()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    os.environ.update(
        SPARK_HOME=str(home),
        SPARK_SCALA_VERSION="2.13",
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="127.0.0.1",
        SPARK_LOCAL_DIRS=str(folder / "local"),
        PYSPARK_PYTHON=sys.executable,
        PYTHONPATH=str(REPOSITORY / "integrations/spark/src"),
    )
    defaults: dict[str, str] = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "768m",
        "spark.executor.memory": "1g",
        "spark.executor.cores": "1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }
    spark = SparkSession.builder.config(map={**defaults, **settings}).getOrCreate()
    gateway = spark.sparkContext._gateway
    assert gateway is not None
    try:
        _await_executors(spark)
        yield spark
    finally:
        spark.stop()
        gateway.shutdown()
        gateway.proc.stdin.close()  # which ends the JVM
        gateway.proc.wait()


def _await_executors(spark: SparkSession) -> None:
    tracker = spark.sparkContext._jsc.sc().statusTracker()
    deadline = time.monotonic() + 300
    while len(tracker.getExecutorInfos()) < 3:  # the driver counts as one
        if time.monotonic() > deadline:
            raise TimeoutError("the two executors did not start")
        time.sleep(0.5)
