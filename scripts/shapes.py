"""The benchmark's inputs. All data is invented, and `needle` is in three rows of most."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.random import Generator as Rng

START = 1_700_000_000_000_000  # microseconds since 1970
GROUP_ROWS = 1 << 20


def pick(rng: Rng, words: list[str], count: int) -> pa.Array:
    """Words drawn with a long tail, as real categories are."""
    return pa.array(words).take(rng.zipf(1.3, count) % len(words))


def text(numbers: np.ndarray) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def with_needles(rng: Rng, column: pa.Array) -> pa.Array:
    mask = np.zeros(len(column), bool)
    mask[rng.choice(len(column), 3, replace=False)] = True
    return pc.if_else(mask, "needle", column)


def trips(rng: Rng, count: int) -> pa.Table:
    pickup = START + np.sort(rng.integers(0, 31 * 86400, count)) * 10**6
    miles = rng.gamma(1.5, 2, count).round(2)
    fare = (3 + miles * 2.5).round(1)
    tip = (fare * rng.choice([0, 0.15, 0.2], count)).round(2)
    zones = [f"Zone {n} {side}" for n in range(66) for side in ("North", "East", "South", "West")]
    return pa.table(
        {
            "id": np.arange(count),
            "vendor": rng.integers(1, 4, count, dtype=np.int32),
            "pickup": pa.array(pickup, pa.timestamp("us")),
            "dropoff": pa.array(pickup + rng.integers(60, 3600, count) * 10**6, pa.timestamp("us")),
            "passengers": pa.array(rng.integers(1, 7, count), mask=rng.random(count) < 0.03),
            "miles": miles,
            "from_zone": with_needles(rng, pick(rng, zones, count)),
            "to_zone": rng.integers(1, 265, count, dtype=np.int32),
            "payment": pick(rng, ["card", "cash", "free", "dispute"], count),
            "fare": fare,
            "tip": tip,
            "total": (fare + tip).round(2),
            "stored": rng.random(count) < 0.01,
        }
    )


def events(rng: Rng, count: int) -> pa.Table:
    def digits(width: int) -> pa.Array:
        return text(rng.integers(10 ** (width - 1), 10**width, count))

    paths = [f"/{a}/{b}/" for a in ("shop", "help", "api", "blog") for b in ("item", "list", "find")]
    phrases = ["request served", "cache miss, retrying", 'field "id" is missing', "slow upstream"]
    return pa.table(
        {
            "id": np.arange(count),
            "at": pa.array(START + rng.integers(0, 50_000, count).cumsum(), pa.timestamp("us", "UTC")),
            "user": join("user-", digits(6)),
            "request": join(digits(12), "-", digits(12)),
            "url": join("https://example.com", pick(rng, paths, count), digits(7)),
            "status": pa.array(rng.choice([200, 200, 200, 302, 404, 500], count), pa.int16()),
            "seconds": rng.exponential(0.2, count),
            "message": with_needles(rng, join(pick(rng, phrases, count), " after ", digits(3), " ms")),
        }
    )


def tagged(rng: Rng, columns: dict[str, pa.Array | np.ndarray]) -> pa.Table:
    count = len(next(iter(columns.values())))
    tags = with_needles(rng, pick(rng, ["red", "green", "blue"], count))
    return pa.table({"id": np.arange(count), "tag": tags} | columns)


def nested(rng: Rng, count: int) -> pa.Table:
    offsets = np.concatenate([[0], rng.integers(0, 6, count).cumsum()]).astype(np.int32)
    size = int(offsets[-1])
    words = pick(rng, ["alpha", "beta", "gamma", "delta"], size)
    items = pa.StructArray.from_arrays([words, pa.array(rng.integers(1, 99, size))], ["sku", "count"])
    point = pa.StructArray.from_arrays([pa.array(rng.random(count).round(4)) for _ in "xy"], ["x", "y"])
    scores = pa.ListArray.from_arrays(offsets, rng.integers(0, 10**6, size))
    return tagged(rng, {"items": pa.ListArray.from_arrays(offsets, items), "point": point, "scores": scores})


def quoted(rng: Rng, count: int) -> pa.Table:
    clauses = [f'clause {n} says "so", and goes on' + " and on" * n for n in range(40)]
    parts = [part for _ in range(3) for part in (pick(rng, clauses, count), text(rng.integers(0, 10**9, count)))]
    return tagged(rng, {"body": join(*parts)})


def sparse(rng: Rng, count: int) -> pa.Table:
    return tagged(rng, {f"c{n}": pa.array(rng.integers(0, 10**6, count), mask=rng.random(count) < 0.97) for n in range(20)})


def numbers(rng: Rng, columns: int, count: int) -> pa.Table:
    return pa.table({f"c{n}": rng.integers(0, 10**6, count) for n in range(columns)})


def with_duckdb(table: pa.Table, path: Path, select: str = "*", options: str = "") -> None:
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.register("source", table)
        db.execute(f"copy (select {select} from source) to '{path}' (format parquet {options})")


SPARK_JOB = """
import sys
from pyspark.sql import SparkSession
session = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
session = session.config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1")
writer = session.getOrCreate().read.parquet(sys.argv[1]).coalesce(1).write
writer.options(**dict(option.split("=") for option in sys.argv[3:])).parquet(sys.argv[2])
"""


def with_spark(table: pa.Table, path: Path, *options: str) -> None:
    with tempfile.TemporaryDirectory() as work:
        pq.write_table(table, f"{work}/in.parquet")
        command = [sys.executable, "-c", SPARK_JOB, f"{work}/in.parquet", f"{work}/out", *options]
        subprocess.run(command, check=True, capture_output=True, cwd=work)
        shutil.move(next(Path(work, "out").glob("part-*.parquet")), path)


def in_batches(rng: Rng, path: Path, batches: int) -> None:
    with pq.ParquetWriter(path, events(rng, 10).schema) as writer:
        for batch in range(batches):
            table = events(rng, GROUP_ROWS)
            writer.write_table(table.set_column(0, "id", pc.add(table["id"], batch * GROUP_ROWS)))


def lake(rng: Rng, folder: Path) -> None:
    """2,000 parts in 100 Hive partitions."""
    table = trips(rng, 4_000_000)
    for n in range(2000):
        partition = folder / f"day={n // 20}"
        partition.mkdir(parents=True, exist_ok=True)
        pq.write_table(table.slice(n * 2000, 2000), partition / f"part-{n:04}.parquet")


def bucket(rng: Rng, folder: Path) -> None:
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    SHAPES["events"](rng, folder / "events.parquet")
    lake(rng, folder / "lake")
    for n in range(1000):
        pq.write_table(events(rng, 100), folder / f"parts/{n}.parquet")


DELTAS = dict.fromkeys(["id", "at", "status"], "DELTA_BINARY_PACKED") | {"seconds": "BYTE_STREAM_SPLIT"}
DELTAS |= dict.fromkeys(["user", "url", "message"], "DELTA_BYTE_ARRAY") | {"request": "DELTA_LENGTH_BYTE_ARRAY"}
TYPES = """id, from_zone, (miles / 7)::float as ratio, fare::decimal(9, 2) as fare, (total * 1e18)::decimal(38, 6) as wei,
    pickup::date as day, md5(id::varchar)::uuid as uuid"""
VARIANT = "id, tag, {'items': items, 'point': point}::variant as document"

SHAPES: dict[str, Callable[[Rng, Path], object]] = {
    "trips": lambda r, p: pq.write_table(trips(r, 5_000_000), p, GROUP_ROWS),
    "events": lambda r, p: pq.write_table(events(r, 3_000_000), p, GROUP_ROWS, compression="zstd", write_page_index=True),
    "wide": lambda r, p: pq.write_table(numbers(r, 1000, 1000), p, 10),
    "small-pages": lambda r, p: pq.write_table(trips(r, 1_000_000), p, data_page_size=4096, write_batch_size=256),
    "small-chunks": lambda r, p: pq.write_table(trips(r, 385_000), p, 1000),
    "huge-pages": lambda r, p: pq.write_table(
        events(r, 2_000_000), p, 500_000, use_dictionary=False, data_page_size=1 << 30, max_rows_per_page=1 << 30
    ),
    "many-groups": lambda r, p: pq.write_table(tagged(r, {"x": r.random(1_000_000)}), p, 100),
    "deltas-gzip": lambda r, p: pq.write_table(
        events(r, 1_500_000), p, use_dictionary=False, column_encoding=DELTAS, compression="gzip", compression_level=3, data_page_version="2.0"
    ),
    "nested": lambda r, p: pq.write_table(nested(r, 2_000_000), p),
    "one-column": lambda r, p: pl.DataFrame({"x": r.normal(size=15_000_000)}).write_parquet(p),
    "many-columns": lambda r, p: pl.DataFrame(numbers(r, 10_000, 2000)).write_parquet(p),
    "quoted-lz4": lambda r, p: pl.DataFrame(quoted(r, 1_000_000)).write_parquet(p, compression="lz4"),
    "duckdb": lambda r, p: with_duckdb(events(r, 3_000_000), p),
    "types": lambda r, p: with_duckdb(trips(r, 3_000_000), p, TYPES),
    "sparse-brotli": lambda r, p: with_duckdb(sparse(r, 2_000_000), p, options=", compression brotli"),
    "variant": lambda r, p: with_duckdb(nested(r, 300_000), p, VARIANT),
    "spark-int96": lambda r, p: with_spark(events(r, 2_000_000), p),
    "tiny": lambda r, p: pq.write_table(trips(r, 100), p),
    "gigabyte": lambda r, p: in_batches(r, p, 17),
    "lake": lake,
    "s3": bucket,
}


def main() -> None:
    """shapes.py FOLDER SEED [NAME...] writes the shapes that are not there yet, and prints all their paths."""
    for name in sys.argv[3:] or SHAPES:
        path = Path(sys.argv[1], f"{name}.parquet")
        if not path.exists():
            SHAPES[name](np.random.default_rng(int(sys.argv[2])), path.with_suffix(".part"))
            path.with_suffix(".part").rename(path)
        print(path)


if __name__ == "__main__":
    main()
