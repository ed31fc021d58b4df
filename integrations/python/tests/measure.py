"""Times moving rows between Python and gsql, and DuckDB likewise: python measure.py [ROWS]"""

import functools
import gc
import sys
import time
from collections.abc import Callable
from typing import Any

import duckdb
import numpy as np
import pandas as pd

import gsql

RUNS = 5

TASKS: dict[str, Callable[[Any, pd.DataFrame], object]] = {
    "to Arrow": lambda con, _: con.sql("FROM t").to_arrow_table(),
    "to pandas": lambda con, _: con.sql("FROM t").df(),
    "from pandas, into a table": lambda con, f: con.register("frame", f).execute(
        "CREATE OR REPLACE TABLE c AS FROM frame"
    ),
    "from pandas, aggregated": lambda con, f: (
        con.register("frame", f).sql("SELECT max(COLUMNS(*)) FROM frame").fetchall()
    ),
}


def best(task: Callable[[], object]) -> tuple[float, float]:
    """The least wall time and the least CPU time, in milliseconds."""
    walls, cpus = [], []
    for _ in range(RUNS):
        gc.collect()
        wall, cpu = time.perf_counter(), time.process_time()
        result = task()
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
        del result
    return min(walls), min(cpus)


def main(rows: int) -> None:
    random, ids = np.random.default_rng(1), np.arange(rows)
    seen = np.datetime64("2025-01-01", "us") + random.integers(0, 10**13, rows)
    numbers = pd.DataFrame(
        {"id": ids, "zone": random.integers(0, 300, rows), "fare": random.random(rows), "seen": seen}
    )
    cities = pd.Series([f"city {i}" for i in range(100)]).take(random.integers(0, 100, rows)).array
    mixed = numbers.assign(city=cities, note="trip " + pd.Series(ids).astype(str))
    objects = mixed.astype({"city": object, "note": object})  # as before pandas 3
    shapes = {"4 numbers": numbers, "and 2 texts": mixed, "as objects": objects}

    print(f"{rows:,} rows; DuckDB {duckdb.__version__}; milliseconds of wall (CPU) time, the least of {RUNS} runs")
    for shape, frame in shapes.items():
        engines: dict[str, Any] = {"gsql": gsql.connect(device="cpu", progress=False), "DuckDB": duckdb.connect()}
        for con in engines.values():
            con.register("frame", frame).execute("CREATE TABLE t AS FROM frame")
        for name, task in TASKS.items():
            times = {engine: best(functools.partial(task, con, frame)) for engine, con in engines.items()}
            cells = (f"{engine} {wall:5.0f} ({cpu:5.0f})" for engine, (wall, cpu) in times.items())
            print(f"{shape:12} {name:26}", *cells, sep="   ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
