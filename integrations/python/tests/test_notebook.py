import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gsql

ROOT = Path(__file__).parents[3]

# It runs after the example's own cells.
LATE_CREDENTIALS = """
key = os.environ.pop("AWS_SECRET_ACCESS_KEY")
os.environ["AWS_SECRET_ACCESS_KEY"] = "wrong"
try:
    gsql.sql("FROM read_parquet(?)", [f"{TRIPS}/*/*.parquet"])
except gsql.FileError:
    os.environ["AWS_SECRET_ACCESS_KEY"] = key
    print(gsql.sql("SELECT count(*) FROM read_parquet(?)", [f"{TRIPS}/*/*.parquet"]).fetchall())
"""


def expected_earnings() -> pd.DataFrame:
    i = np.arange(1_000_000)
    city = i % 5 % 4
    started = np.datetime64("2025-01-01", "s") + np.floor(np.sqrt(i / 1e6) * 181 * 86400).astype(int)
    fare = 5 + city + i * 7919 % 2000 / 100
    commission = np.array([0.10, 0.25, 0.15, 0.20])[city]
    trips = pd.DataFrame({"trips": 1, "fares": fare, "earned": fare * commission})
    totals = trips.groupby([started.astype("datetime64[M]").astype(int), city]).sum()
    names = ["Pune", "Oslo", "Accra", "Lima"]
    totals.index = pd.MultiIndex.from_tuples((str(np.datetime64(m, "M")), names[c]) for m, c in totals.index)
    return totals.drop("2025-01").sort_index().reset_index(names=["month", "city"])


@pytest.mark.skipif(not shutil.which(os.environ.get("GSQL_WEED", "weed")), reason="needs SeaweedFS: set GSQL_WEED")
def test_the_example_runs_against_s3(tmp_path: Path) -> None:
    notebook, path = json.loads((ROOT / "examples/trips.ipynb").read_text()), tmp_path / "trips.ipynb"
    notebook["cells"].append(notebook["cells"][-1] | {"id": "credentials", "source": LATE_CREDENTIALS})
    path.write_text(json.dumps(notebook))
    command = [str(ROOT / "scripts/with-s3"), sys.executable, "-m", "jupyter", "execute", "--inplace", str(path)]
    subprocess.run(command, env=os.environ | {"GSQL_EXAMPLE_BUCKET": "s3://test"}, check=True, timeout=300)

    outputs = [output for cell in json.loads(path.read_text())["cells"] for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    assert shown[0]["text/plain"] == ["'s3://test/gsql-example'"]
    assert any(">Accra</td>" in "".join(each.get("text/html", [])) for each in shown)
    assert any("image/png" in each for each in shown)
    assert outputs[-1]["text"] == ["[(1000000,)]\n"]
    with gsql.connect(tmp_path / "taxis.gsql", read_only=True) as con:
        for saved in con.sql("FROM earnings").df(), pd.read_excel(tmp_path / "earnings.xlsx", "Earnings"):
            pd.testing.assert_frame_equal(saved, expected_earnings(), rtol=0, atol=0.006)
