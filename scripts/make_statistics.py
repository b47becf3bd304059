"""Write seeded files that tempt real writers into false statistics. decode/query/trust's test reads them.

Usage: make_statistics.py FOLDER SEED [WRITER...]
"""

import decimal
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 9000
GROUP_ROWS = 4096
NAN, INFINITY = float("nan"), float("inf")
PREFIXES = ["", "a", "shop/aisle/seven/", "é" * 40, "\U0010ffff" * 20, "x" * 63 + "\x7f", "y" * 300]


def drifting(rng: random.Random, longest: int, make: Callable[[float], object], awkward: list[Any]) -> list[Any]:
    """Runs of nulls, of one value and of a narrow range within -1 to 1, some with awkward values among them."""
    values: list[Any] = []
    while len(values) < ROWS:
        length = rng.choice([1, longest // 10, longest // 3, longest])
        middle, width = rng.choice([0, 1, 1]) * rng.uniform(-0.9, 0.9), rng.choice([0, 0.001, 0.1])
        nulls, odd = rng.choice([0, 0, 0.01, 0.5, 0.5, 1]), rng.choice([0, 0, 0.002, 0.3, 1])
        for _ in range(length):
            if rng.random() < nulls:
                values.append(None)
            elif awkward and rng.random() < odd:
                values.append(rng.choice(awkward))
            else:
                values.append(make(middle + rng.uniform(-width, width)))
    return values[:ROWS]


def flat_columns(rng: random.Random, longest: int) -> dict[str, pa.Array]:
    def column(kind: pa.DataType, make: Callable[[float], object], *awkward: object) -> pa.Array:
        return pa.array(drifting(rng, longest, make, list(awkward)), kind)

    def signed(bits: int) -> pa.Array:
        half = 2 ** (bits - 1)
        return column(pa.type_for_alias(f"int{bits}"), lambda x: int(x * half), -half, half - 1)

    def unsigned(bits: int) -> pa.Array:
        return column(pa.type_for_alias(f"uint{bits}"), lambda x: int((x + 1) * 2 ** (bits - 1)), 0, 2**bits - 1)

    def decimals(digits: int) -> pa.Array:
        return column(pa.decimal128(digits, 2), lambda x: decimal.Decimal(f"{int(x * 10**digits)}e-2"))

    def words() -> pa.Array:
        return column(pa.string(), lambda x: PREFIXES[int(x * 7) % 7] + f"{x:.4f}", "", "\0", "z" * 5000)

    def raw(x: float, size: int) -> bytes:
        return int((x + 1) * 2 ** (8 * size - 1)).to_bytes(size, "big")

    columns = {f"int{bits}": signed(bits) for bits in (8, 16, 32, 64)}
    columns |= {f"uint{bits}": unsigned(bits) for bits in (8, 16, 32, 64)}
    columns |= {f"decimal{digits}": decimals(digits) for digits in (4, 9, 18, 20, 38)}
    for name in ("float32", "float64"):
        columns[name] = column(pa.type_for_alias(name), lambda x: x * 1000, -0.0, 0.0, INFINITY, -INFINITY)
        columns[name + "_nan"] = column(pa.type_for_alias(name), lambda x: x * 1000, NAN, -NAN)
    if hasattr(pa, "uuid"):
        columns["float16"] = columns["float32"].cast(pa.float16())
        columns["float16_nan"] = columns["float32_nan"].cast(pa.float16())
        columns["uuid"] = column(pa.uuid(), lambda x: raw(x, 16))
    return columns | {
        "flag": column(pa.bool_(), lambda x: x > 0),
        "day": column(pa.date32(), lambda x: int(x * 40_000)),
        "clock": column(pa.time64("us"), lambda x: int((x + 1) * 43e9)),
        "seconds": column(pa.timestamp("s"), lambda x: int(x * 2e9)),
        "stamp": column(pa.timestamp("us", "UTC"), lambda x: int(x * 2e15)),
        "nanos": column(pa.timestamp("ns"), lambda x: int(x * 2e18)),
        "word": words(),
        "category": words().dictionary_encode(),
        "blob": column(pa.binary(), lambda x: raw(x, 2) * 50, b"", b"\xff" * 300),
        "fixed": column(pa.binary(70), lambda x: raw(x, 2) * 35, b"\xff" * 70),
    }


def all_columns(rng: random.Random, longest: int) -> dict[str, pa.Array]:
    columns = flat_columns(rng, longest)
    for name in ("int32", "word", "float64_nan"):
        kind, values = columns[name].type, columns[name].to_pylist()
        sizes = drifting(rng, longest, lambda x: int(abs(x) * 3), [0, 2])
        lists = [None if size is None else [values[row], None, values[row - 1]][:size] for row, size in enumerate(sizes)]
        columns[f"list_{name}"] = pa.array(lists, pa.list_(kind))
        structs = [None if size is None else {"a": values[row]} for row, size in enumerate(sizes)]
        columns[f"struct_{name}"] = pa.array(structs, pa.struct({"a": kind}))
        columns[f"structs_{name}"] = pa.array([[s, None] for s in structs], pa.list_(pa.struct({"a": kind})))
    return columns


def table(rng: random.Random) -> pa.Table:
    """Short runs make the pages of a chunk differ, and long ones the chunks."""
    whole = pa.table({f"{name}_{longest}": column for longest in (400, 5000) for name, column in all_columns(rng, longest).items()})
    return pa.Table.from_batches(whole.to_batches(max_chunksize=700))


def without(data: pa.Table, *names: str) -> pa.Table:
    return data.select([name for name in data.column_names if not name.startswith(names)])


def write_pyarrow(data: pa.Table, stem: Path) -> None:
    pages = {"row_group_size": GROUP_ROWS, "data_page_size": 512, "write_batch_size": 128}
    pq.write_table(data, f"{stem}-dictionary.parquet", **pages)
    pq.write_table(data, f"{stem}-v2.parquet", use_dictionary=False, data_page_version="2.0", **pages)
    if hasattr(pa, "uuid"):
        flat = [field.name for field in data.schema if not pa.types.is_nested(field.type) and field.type != pa.bool_()]
        blooms = {name: {"ndv": GROUP_ROWS} for name in flat}
        for dictionary in (True, False):
            options = {"use_dictionary": dictionary, "store_decimal_as_integer": dictionary, "dictionary_pagesize_limit": 4096}
            pq.write_table(data, f"{stem}-{dictionary}.parquet", write_page_index=True, bloom_filter_options=blooms, **options, **pages)


def write_polars(data: pa.Table, stem: Path) -> None:
    import polars as pl

    frame = pl.DataFrame(without(data, "uuid"))
    levels = frame["word_400"].drop_nulls().unique(maintain_order=True)
    frame = frame.with_columns(enum=pl.col("word_400").cast(pl.Enum(levels)))
    frame.write_parquet(f"{stem}-default.parquet")
    frame.write_parquet(f"{stem}-pages.parquet", row_group_size=GROUP_ROWS, data_page_size=512, statistics=True)
    frame.lazy().sink_parquet(f"{stem}-sink.parquet", row_group_size=1000, statistics=True)
    counts = {"min": False, "max": False, "distinct_count": False, "null_count": True}
    frame.write_parquet(f"{stem}-counts.parquet", row_group_size=GROUP_ROWS, data_page_size=512, statistics=counts)


def write_duckdb(data: pa.Table, stem: Path) -> None:
    import duckdb

    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.register("arrow", without(data, "float16"))
        db.execute("create type words as enum (select distinct word_400 from arrow where word_400 is not null)")
        db.execute("""create table source as select *, word_400::words as enum, int64_400::hugeint * 1000 as huge,
            (clock_400::text || '+0' || abs(int8_400::int % 9))::timetz as zoned from arrow""")
        for name, options in {"default": "", "v2": ", parquet_version V2", "bloom": ", dictionary_size_limit 5000"}.items():
            db.execute(f"copy source to '{stem}-{name}.parquet' (format parquet, row_group_size 2048 {options})")


def write_spark(data: pa.Table, stem: Path) -> None:
    from peers import spark_session

    options = {"parquet.block.row.count.limit": GROUP_ROWS, "parquet.page.row.count.limit": 128, "parquet.bloom.filter.enabled": True}
    options |= {"parquet.bloom.filter.max.bytes": 8192}
    with tempfile.TemporaryDirectory() as work, spark_session() as session:
        pq.write_table(without(data, "float16", "uuid", "clock", "nanos"), f"{work}/in.parquet")
        frame = session.read.parquet(f"{work}/in.parquet").coalesce(1)
        for version, legacy in (("v1", False), ("v2", True)):
            session.conf.set("spark.sql.parquet.writeLegacyFormat", legacy)
            frame.write.options(**options).option("parquet.writer.version", version).parquet(f"{work}/{version}")
            Path(f"{stem}-{version}.parquet").write_bytes(next(Path(work, version).glob("part-*.parquet")).read_bytes())


def write_datafusion(data: pa.Table, stem: Path) -> None:
    """It writes through parquet-rs."""
    import datafusion

    context = datafusion.SessionContext()
    context.register_record_batches("source", [data.to_batches()])
    options = f"max_row_group_size {GROUP_ROWS}, data_page_row_count_limit 128, write_batch_size 128, bloom_filter_on_write true, bloom_filter_ndv 4096"
    for dictionary in ("true", "false"):
        context.sql(f"copy source to '{stem}-{dictionary}.parquet' options ({options}, dictionary_enabled {dictionary})").collect()


WRITERS = {"pyarrow": write_pyarrow, "polars": write_polars, "duckdb": write_duckdb, "spark": write_spark, "datafusion": write_datafusion}


def main() -> None:
    folder, seed = Path(sys.argv[1]), int(sys.argv[2])
    data = table(random.Random(seed))
    for name in sys.argv[3:] or WRITERS:
        WRITERS[name](data, folder / f"{name}-{seed}")


if __name__ == "__main__":
    main()
