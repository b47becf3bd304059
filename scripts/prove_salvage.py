"""Cut real writers' files, and give salvaged.parquet to the real readers.

It must hold the original's first rows, with their types, and pass `pqfs check`. It must have every whole row
group that the cut left, unless the pages are truly ambiguous. A --like file from another writer may recover
less, but never a false row.

Usage: prove_salvage.py PQFS
"""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import duckdb
import fastparquet
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from peers import spark_session

PQFS = str(Path(sys.argv[1]).resolve())
ROWS = 500_000
CUT, FIXED = Path("cut.parquet"), Path("fixed.parquet")
Writer = Callable[[pa.Table, Path], object]


def with_duckdb(options: str = "") -> Writer:
    return lambda table, path: duckdb.from_arrow(table).query("t", f"copy t to '{path}' (format parquet {options})")


def with_pyarrow(group_rows: int, **options: object) -> Writer:
    return lambda table, path: pq.write_table(table, path, group_rows, **options)


def in_uneven_batches(table: pa.Table, path: Path) -> None:
    """Each batch is a page, so a short page is followed by more of its chunk."""
    batches = [part for batch in table.to_batches(50_000) for part in (batch.slice(0, 30_000), batch.slice(30_000))]
    limits = {"data_page_size": 1024, "write_batch_size": 1 << 20, "max_rows_per_page": 1 << 20}
    pq.write_table(pa.Table.from_batches(batches), path, 150_000, use_dictionary=False, **limits)


def with_spark(table: pa.Table, path: Path) -> None:
    options = {"parquet.enable.dictionary": "false", "parquet.block.row.count.limit": "130000"}
    spark_session().createDataFrame(table).coalesce(1).write.options(**options).mode("overwrite").parquet("spark")
    shutil.move(next(Path("spark").glob("part-*.parquet")), path)


WRITERS: dict[str, Writer] = {
    "duckdb": with_duckdb(),
    "duckdb-small-groups": with_duckdb(", row_group_size 50000"),
    "duckdb-v2": with_duckdb(", parquet_version v2, compression zstd"),
    "fastparquet": lambda table, path: fastparquet.write(str(path), table.to_pandas(), 100_000, write_index=False),
    "polars": lambda table, path: pl.DataFrame(table).write_parquet(path, row_group_size=130_000),
    "pyarrow": with_pyarrow(100_000),
    "pyarrow-plain": with_pyarrow(130_000, use_dictionary=False),
    "pyarrow-indexed": with_pyarrow(130_000, use_dictionary=False, write_page_index=True),
    "pyarrow-full-pages": with_pyarrow(100_000, use_dictionary=False),
    "pyarrow-bare-full-pages": with_pyarrow(100_000, use_dictionary=False, write_page_index=True),
    "pyarrow-uneven": in_uneven_batches,
    "spark": with_spark,
}
# Nothing in these files' pages says where a chunk ends, unless their bounds tell the floats from the integers.
AMBIGUOUS = {
    "integers": {"pyarrow-full-pages", "pyarrow-bare-full-pages", "pyarrow-uneven"},
    "numbers": {"pyarrow-bare-full-pages"},
}
READERS: dict[str, Callable[[Path], pa.Table]] = {
    "pyarrow": pq.read_table,
    "DuckDB": lambda path: duckdb.execute(f"from '{path}'").to_arrow_table(),
    "Polars": lambda path: pl.read_parquet(path).to_arrow(),
}


def salvage(original: Path, like: Path, share: float, readers: Iterable[str] = READERS) -> int:
    """Write FIXED, compare it with the original in each reader, and return its rows."""
    CUT.write_bytes(original.read_bytes()[: int(original.stat().st_size * share)])
    done = subprocess.run([PQFS, "cat", "--like", like, CUT, "salvaged.parquet"], capture_output=True)
    if done.returncode != 0:
        assert b"no whole row was recovered" in done.stderr and not done.stdout, done.stderr
        return 0
    FIXED.write_bytes(done.stdout)
    subprocess.run([PQFS, "check", FIXED], check=True, capture_output=True)
    rows: int = pq.read_metadata(FIXED).num_rows
    for name in readers:
        read = READERS[name]
        assert read(FIXED).equals(read(original).slice(0, rows)), f"{name} reads other rows from {original}, like {like}"
    return rows


def rows_left(original: Path) -> int:
    """The rows of the row groups that end within CUT."""
    footer = pq.read_metadata(original)
    rows = 0
    for group in map(footer.row_group, range(footer.num_row_groups)):
        last = group.column(group.num_columns - 1)
        if (last.dictionary_page_offset or last.data_page_offset) + last.total_compressed_size <= CUT.stat().st_size:
            rows += group.num_rows
    return rows


def prove_recovery(name: str, table: pa.Table) -> None:
    paths = {writer: Path(f"{name}-{writer}.parquet") for writer in WRITERS}
    for writer, path in paths.items():
        WRITERS[writer](table, path)
        for share in (0.45, 0.9):
            rows = salvage(path, path, share)
            assert rows == rows_left(path) > 0 or writer in AMBIGUOUS[name], f"{path}, cut at {share}: {rows} of {rows_left(path)} rows"
    for writer, like in itertools.product(WRITERS, ("duckdb", "duckdb-small-groups", "fastparquet")):
        salvage(paths[writer], paths[like], 0.9, ["pyarrow"])
    print(f"{name}: {len(WRITERS)} writers")


def prove_padding(rng: np.random.Generator) -> None:
    """fastparquet pads booleans and categories in its own way, which depends on the count."""
    original = Path("padded.parquet")
    for rows in (40, 58, 1001):
        kinds = pd.Categorical(rng.integers(1, 4, 4 * rows))
        frame = pd.DataFrame({"id": np.arange(4 * rows), "paid": rng.random(4 * rows) < 0.5, "kind": kinds})
        fastparquet.write(str(original), frame, rows)
        assert salvage(original, original, 0.5, ["DuckDB"]) == rows_left(original) > 0


def prove_types(rng: np.random.Generator) -> None:
    """pandas and Arrow restore these types from the key-values, and Spark reads the file too."""
    frame = pd.DataFrame(
        {
            "kind": pd.Categorical(rng.choice(["a", "b", "c"], 3000)),
            "at": pd.date_range("2024-01-01", periods=3000, freq="min", tz="Europe/Paris", unit="us"),
            "count": pd.array([None if n % 7 == 0 else n for n in range(3000)], "Int32"),
            "tags": [[str(n)] * (n % 3) for n in range(3000)],
        }
    )
    original, like = Path("frame.parquet"), Path("frame-like.parquet")
    frame.to_parquet(original, row_group_size=1000)
    frame.iloc[500:2500].to_parquet(like, row_group_size=1000)  # its index is a range of the same length as the result
    assert salvage(original, original, 0.8) == salvage(original, like, 0.8) == 2000
    pd.testing.assert_frame_equal(pd.read_parquet(FIXED), pd.read_parquet(original).iloc[:2000])
    spark = spark_session()
    assert spark.read.parquet(str(FIXED.resolve())).collect() == spark.read.parquet(str(original.resolve())).collect()[:2000]


def prove_geometries() -> None:
    """DuckDB still takes the column for geometries, and the other file's bounding box is gone."""
    original = Path("points.parquet")
    points = "select range as id, ('POINT(' || range || ' 1)')::geometry as place from range(8192)"
    duckdb.sql(f"copy ({points}) to '{original}' (row_group_size 2048)")
    assert salvage(original, original, 0.7, ["pyarrow"]) > 0
    assert duckdb.read_parquet(str(FIXED)).types == duckdb.read_parquet(str(original)).types
    before, after = (json.loads(pq.read_metadata(path).metadata[b"geo"])["columns"]["place"] for path in (original, FIXED))
    assert "bbox" in before and "bbox" not in after


def main() -> None:
    rng = np.random.default_rng(1)
    numbers = pa.table({"id": np.arange(ROWS), "count": rng.integers(0, 10**12, ROWS), "score": rng.normal(size=ROWS)})
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        duckdb.sql("set autoinstall_known_extensions = false")
        prove_recovery("numbers", numbers)
        prove_recovery("integers", numbers.set_column(2, "score", pa.array(rng.integers(0, 10**12, ROWS))))
        prove_padding(rng)
        prove_types(rng)
        prove_geometries()


if __name__ == "__main__":
    main()
