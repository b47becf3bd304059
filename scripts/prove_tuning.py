"""Paste the calls of reports/tuning.txt into the real writers, and give the results to the real readers.

Each call must run, keep the rows, and give about the size that was forecast. A reader must refuse
pyarrow's result exactly if tuning.json says that it lacks an encoding.

Usage: prove_tuning.py PQFS
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from forecasts import TOLERANCE
from peers import spark_session

ROWS = 150_000
SOURCE, RESULT = Path("in.parquet"), Path("out.parquet")
CALL_STARTS = {"pyarrow": r"pq\.write_table", "duckdb": "COPY", "polars": r"df\.write_parquet", "spark": r"spark\.conf"}
READERS: dict[str, Callable[[], pa.Table]] = {
    "DuckDB": lambda: duckdb.read_parquet(str(RESULT)).to_arrow_table(),
    "Polars": lambda: pl.read_parquet(RESULT).to_arrow(),
    "Spark": lambda: spark_session().read.parquet(str(RESULT.resolve())).toArrow(),
}


def fixed(numbers: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.binary(8), ROWS, [None, pa.py_buffer(numbers.astype(">i8"))])


def keys_with_prefixes(rng: np.random.Generator) -> pa.Array:
    """Each shares a start with the one before, too short for zstd to match."""
    keys = [rng.bytes(5)]
    for shared in rng.integers(0, 5, ROWS - 1):
        keys.append(keys[-1][:shared] + rng.bytes(5 - shared))
    return pa.array(keys, pa.binary(5))


def tables(rng: np.random.Generator) -> Iterator[tuple[str, pa.Table, str | None]]:
    """Each has a name, and the encoding with a lacking reader that it is made to need."""
    rising = np.cumsum(rng.integers(1, 9, ROWS))
    mixed = {
        'a"); import os; os.abort() #': rising,
        "it's \\ größe": pa.array(["red", "green", "blue"]).take(rng.integers(0, 3, ROWS)),
        "urls": [f"https://example.org/{n}" for n in rising],
        "lists": pa.ListArray.from_arrays(np.arange(0, ROWS + 1), rising),
        "price": pa.array(rng.integers(0, 10**6, ROWS)).cast(pa.decimal128(19, 0)).cast(pa.decimal128(12, 2)),
    }
    yield "odd names", pa.table(mixed), None
    yield "floats", pa.table({"x": rng.normal(100, 1, ROWS).astype("f4")}), "BYTE_STREAM_SPLIT"
    yield "integers", pa.table({"x": rng.integers(0, 1 << 24, ROWS) << 20}), "BYTE_STREAM_SPLIT"
    yield "fixed, at random", pa.table({"x": fixed(rng.integers(0, 1 << 24, ROWS))}), "BYTE_STREAM_SPLIT"
    yield "fixed, with prefixes", pa.table({"x": keys_with_prefixes(rng)}), "DELTA_BYTE_ARRAY"


def paste(writer: str, report: str) -> None:
    found = re.search(rf"^    {CALL_STARTS[writer]}.*\n(    .*\n)*", report, re.MULTILINE)
    assert found, f"there is no call for {writer}"
    call = textwrap.dedent(found[0])
    if writer == "duckdb":
        duckdb.execute(f"create or replace view tbl as from '{SOURCE}'; {call}")
    elif writer == "spark":
        shutil.rmtree("out", ignore_errors=True)
        spark = spark_session()
        exec(call, {"spark": spark, "df": spark.read.parquet(str(SOURCE.resolve()))})
        next(Path("out").glob("part-*.parquet")).rename(RESULT)
    else:
        exec(call, {"pq": pq, "table": pq.read_table(SOURCE), "df": pl.read_parquet(SOURCE)})


def reads(reader: str, table: pa.Table) -> bool:
    try:
        return bool(READERS[reader]().cast(table.schema).equals(table))
    except (Exception, pl.exceptions.PanicException):
        return False


def mistakes(pqfs: Path, table: pa.Table, needed: str | None) -> Iterator[str]:
    pq.write_table(table, SOURCE)
    report = subprocess.check_output([pqfs, "cat", SOURCE, "reports/tuning.txt"], text=True)
    tuning = json.loads(subprocess.check_output([pqfs, "cat", SOURCE, "reports/tuning.json"]))
    if needed not in (None, tuning["columns"][0]["encoding"]):
        yield f"it no longer needs {needed}"
    for writer in reversed(CALL_STARTS):  # so that pyarrow's result stays
        paste(writer, report)
        if not pq.read_table(RESULT).cast(table.schema).equals(table):
            yield f"{writer} changed the rows"
        size, forecast = RESULT.stat().st_size, tuning["writers"][writer]["predicted_bytes"]
        if abs(forecast / size - 1) > TOLERANCE[writer]:
            yield f"{writer} wrote {size} bytes, and the forecast was {forecast}"
    lacking = {reader for column in tuning["columns"] for reader in column.get("unreadable_by", [])}
    for reader in READERS:
        if reads(reader, table) == (reader in lacking):
            yield f"{reader} does not do what is said of it; the readers said to fail are {lacking}"


def main() -> None:
    pqfs = Path(sys.argv[1]).resolve()
    failed = False
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        for name, table, needed in tables(np.random.default_rng(1)):
            found = list(mistakes(pqfs, table, needed))
            print(f"{name}: {'; '.join(found) or 'ok'}", flush=True)
            failed = failed or bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
