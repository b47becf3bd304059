"""Hold reports/tuning.json against real rewrites, and print a Markdown table.

forecasts.py [--spark] FILE... rewrites each file with every writer's options. It also searches, column by
column, for the smallest file that pyarrow can write in zstd.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from peers import spark_session

Options = dict[str, Any]

TOLERANCE = {"pyarrow": 0.10, "duckdb": 0.15, "polars": 0.15, "spark": 0.15}
OVER_BEST = 0.05
LARGEST = 500 << 20  # the search holds the table in memory, and writes it a dozen times
ENCODINGS = ["PLAIN", "RLE", "DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"]


def with_pyarrow(source: Path, out: Path, options: Options) -> None:
    pq.write_table(pq.read_table(source), out, **options)


def with_polars(source: Path, out: Path, options: Options) -> None:
    pl.read_parquet(source).write_parquet(out, **options)


def with_duckdb(source: Path, out: Path, options: str) -> None:
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.execute(f"copy (from '{source}') to '{out}' ({options})")


def with_spark(source: Path, out: Path, options: Options) -> None:
    session = spark_session()
    session.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
    folder = out.with_suffix(".parts")
    session.read.parquet(str(source)).coalesce(1).write.mode("overwrite").options(**options).parquet(str(folder))
    next(folder.glob("part-*.parquet")).rename(out)


WRITERS: dict[str, Callable[[Path, Path, Any], None]] = {
    "pyarrow": with_pyarrow,
    "duckdb": with_duckdb,
    "polars": with_polars,
    "spark": with_spark,
}


def written(table: pa.Table, options: Options) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", **options)
    return sink.getvalue()


def leaf_sizes(file: pa.Buffer) -> dict[str, int]:
    footer = pq.read_metadata(pa.BufferReader(file))
    groups = [footer.row_group(n) for n in range(footer.num_row_groups)]
    return {
        footer.schema.column(n).path: sum(group.column(n).total_compressed_size for group in groups)
        for n in range(footer.num_columns)
    }


def trials(leaves: list[str]) -> Iterator[Options]:
    for as_integers in (False, True):
        common = {"store_decimal_as_integer": as_integers}
        yield common
        yield common | {"dictionary_pagesize_limit": 1 << 30}
        for leaf in leaves:
            for encoding in ENCODINGS:
                yield common | {"use_dictionary": False, "column_encoding": {leaf: encoding}}


def exhaustive(table: pa.Table) -> int:
    """The size of the file if each leaf column has the best of all its encodings."""
    usual = written(table, {})
    sizes = leaf_sizes(usual)
    frame = usual.size - sum(sizes.values())
    for name in table.column_names:
        field = table.select([name])
        has_decimals = "decimal" in str(field.schema)
        for options in trials(list(leaf_sizes(written(field.slice(0, 1), {})))):
            if options["store_decimal_as_integer"] and not has_decimals:
                continue
            try:
                found = leaf_sizes(written(field, options))
            except (OSError, pa.ArrowException):  # the encoding does not fit the type
                continue
            sizes |= {leaf: min(sizes[leaf], size) for leaf, size in found.items()}
    return frame + sum(sizes.values())


def cell(size: int, expected: int, is_miss: bool) -> str:
    return f"{size / expected - 1:+.1%}" + " MISS" * is_miss


def measure(source: Path, writers: list[str], out: Path) -> list[str]:
    tuning = json.loads(subprocess.check_output(["pqfs", "cat", source, "reports/tuning.json"]))
    forecasts = []
    sizes = {}
    for name in writers:
        advice = tuning["writers"][name]
        try:
            WRITERS[name](source, out, advice["options"])
        except Exception as error:  # not every writer can read every file
            print(f"{source.name}, {name}: {str(error).splitlines()[0]}", file=sys.stderr)
            forecasts.append("-")
            continue
        sizes[name] = out.stat().st_size
        is_miss = abs(advice["predicted_bytes"] / sizes[name] - 1) > TOLERANCE[name]
        forecasts.append(cell(advice["predicted_bytes"], sizes[name], is_miss))
    if "pyarrow" not in sizes:
        return [source.stem, "-", "-", *forecasts]
    tuned = sizes["pyarrow"]
    best = exhaustive(pq.read_table(source))
    today = cell(tuned, tuning["bytes"], tuned > tuning["bytes"])
    return [source.stem, today, cell(tuned, best, tuned > (1 + OVER_BEST) * best), *forecasts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--spark", action="store_true")
    args = parser.parse_args()
    writers = [name for name in WRITERS if args.spark or name != "spark"]
    heads = ["File", "Tuned against today", "Against the search", *(f"Forecast, {name}" for name in writers)]
    print("| " + " | ".join(heads) + " |\n" + "|---" * len(heads) + "|")
    with tempfile.TemporaryDirectory() as work:
        for source in args.files:
            if source.is_dir() or source.stat().st_size > LARGEST:
                continue
            print("| " + " | ".join(measure(source, writers, Path(work, "out.parquet"))) + " |", flush=True)


if __name__ == "__main__":
    main()
