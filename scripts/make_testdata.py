"""Write testdata/: invented rows as five writers store them, and what they should read back as.

Usage: make_testdata.py FOLDER      (needs pyarrow, numpy, duckdb, polars, fastparquet and pyspark)
"""

import base64
import datetime
import decimal
import gzip
import json
import random
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import fastparquet
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as encryption
from peers import spark_session
from shapes import with_duckdb, with_spark

GROUP_ROWS = 2048  # DuckDB's smallest
CITIES = ["Alder", "Birchby", "Cedar, Upper", "Dunmoor", "Færøy"]
FILTERS = [
    "id = 300", "id between 90 and 210", "id not between 10 and 590", "id in (1, 599, 1000)", "id > 2.5 and id < 7",
    "small < 300", "small > -1", "small not in (3, null)", "big >= 9223372036854775808", "real > 0", "real = 0", "real = 'NaN'",
    "real < 'inf'", "not (real <= 10)", "price > 1.005", "wide <= -0.5", "word = 'w17'", "word >= 'w5'", "word is null",
    "word != 'w17' or flag = true", "not (word = 'w17' or small > 100)", "day >= '1970-06-01'", "stamp < '1970-01-03 12:00:00+02'",
    "clock between '01:00' and '12:30:00.5'", "flag = true and word is not null",
    "word like 'w1%'", "word like 'w17'", "word like 'w_'", "word like '%7'", "word like '%20%'", "word like 'w%1_'", "word like ''",
    "word like '%'", "word like '_ and _'", "word like '%_a_d%'", "word like 'W1%'", "word ilike 'W1%'", "word ilike '%É AND Ü%'",
    "word not like 'w1%'", "word not like 'w%7'", "word not ilike '%W%'", "not (word like 'w2%' or word like '%3')",
    "word like '%!%' escape '!'", "word like 'a' || chr(47) || '%'", "word like '%' || '25%'", "word like 'it''s%'",
]  # fmt: skip


def orders(rng: random.Random) -> list[dict[str, Any]]:
    def maybe(value: object) -> object:
        return None if rng.random() < 0.1 else value

    return [
        {
            "id": n,
            "city": rng.choice(CITIES),
            "fare": maybe(rng.randrange(30, 90) / 2),
            "note": {700: "needle", 701: "two\nlines", 702: ""}.get(n),
            "tags": maybe([maybe(rng.randrange(9)) for _ in range(rng.randrange(3))]),
        }
        for n in range(3 * GROUP_ROWS)
    ]


def write_orders(out: Path, rows: list[dict[str, Any]]) -> None:
    table = pa.Table.from_pylist(rows)
    lines = (json.dumps(row, separators=(",", ":"), ensure_ascii=False) + "\n" for row in rows)
    (out / "orders.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    pq.write_table(table, out / "pyarrow.parquet", GROUP_ROWS, max_rows_per_page=512, write_batch_size=64, compression="zstd")
    with_duckdb(table, out / "duckdb.parquet", options=f", row_group_size {GROUP_ROWS}")
    pl.DataFrame(table).write_parquet(out / "polars.parquet", row_group_size=GROUP_ROWS)
    with_spark(table, out / "spark.parquet", f"parquet.block.row.count.limit={GROUP_ROWS}", "parquet.page.row.count.limit=512")
    fastparquet.write(str(out / "fastparquet.parquet"), table.drop("tags").to_pandas().astype({"city": object, "note": object}), GROUP_ROWS, "GZIP")


def types(rng: random.Random) -> pa.Table:
    """Values that drift upward, so that statistics can skip, among nulls and awkward ones."""

    def column(kind: pa.DataType, make: Callable[[int], object], *awkward: object) -> pa.Array:
        def value(n: int) -> object:
            if rng.random() < 0.08 or 400 <= n < 450:
                return None
            return rng.choice(awkward) if awkward and rng.random() < 0.02 else make(n + rng.randrange(40))

        return pa.array([value(n) for n in range(600)], kind)

    nan, inf = float("nan"), float("inf")
    return pa.table(
        {
            "id": pa.array(range(600), pa.int32()),
            "flag": column(pa.bool_(), lambda n: n > 300),
            "small": column(pa.uint8(), lambda n: n // 3, 255),
            "big": column(pa.uint64(), lambda n: n << 54),
            "real": column(pa.float64(), lambda n: (n - 300) / 7, nan, -0.0, 0.0, inf),
            "single": column(pa.float32(), lambda n: (n - 300) / 10, nan, -inf),
            "half": column(pa.float32(), lambda n: (n - 300) / 10, nan, -0.0).cast(pa.float16()),
            "price": column(pa.decimal128(9, 2), lambda n: decimal.Decimal(n - 300) / 100),
            "wide": column(pa.decimal128(38, 3), lambda n: decimal.Decimal((n - 300) * 10**20) / 1000),
            "word": column(pa.string(), lambda n: f"w{n // 9}", "", "it's", 'a,"b"', "é and ü", "nul\0", "a/b%"),
            "blob": column(pa.binary(), lambda n: bytes([n // 3, 0x5C])),
            "uuid": column(pa.uuid(), lambda n: uuid.UUID(int=n << 118).bytes),
            "day": column(pa.date32(), lambda n: datetime.date(1969, 6, 1) + datetime.timedelta(n)),
            "clock": column(pa.time64("us"), lambda n: n * 123_456_789),
            "stamp": column(pa.timestamp("ms", "UTC"), lambda n: (n - 100) * 1_000_001),
            "list": column(pa.list_(pa.int32()), lambda n: [n, None, n + 1][: n % 4]),
        }
    )


def write_types(out: Path, table: pa.Table) -> None:
    pages = {"row_group_size": 200, "max_rows_per_page": 50, "write_batch_size": 50, "store_schema": False}
    blooms = {name: {"ndv": 200, "fpp": 0.01} for name in table.column_names if name not in ("flag", "list")}
    indexes = {"write_page_index": True, "bloom_filter_options": blooms, "sorting_columns": [pq.SortingColumn(0)]}
    pq.write_table(table, out / "indexed.parquet", write_page_checksum=True, **indexes, **pages)
    legacy = {"use_deprecated_int96_timestamps": True, "use_dictionary": False, "compression": "none", "data_page_version": "2.0"}
    pq.write_table(table, out / "plain.parquet", **legacy, **pages)
    pl.DataFrame(table.drop(["half", "uuid"])).write_parquet(out / "polars-types.parquet", row_group_size=200, data_page_size=256)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        # A table of DuckDB's own, so that no statistics of the file are involved.
        db.execute(f"create table t as from '{out}/indexed.parquet'")
        answers = {f: [n for (n,) in db.execute(f"select id from t where {f} order by id").fetchall()] for f in FILTERS}
    (out / "filters.json").write_text(json.dumps(answers, separators=(",", ":")).replace("],", "],\n") + "\n")
    special = """id, ('POINT (' || id || ' 2)')::geometry as place, to_days(id % 3) as span,
        case when id % 2 = 0 then {'a': id, 'b': [1, 2]}::variant else 'text'::variant end as document"""
    with_duckdb(table.select(["id"])[:6], out / "special.parquet", special, ", geoparquet_version 'V2'")


def write_arrow_schema(out: Path) -> None:
    """A schema with every type, as ARROW:schema holds it and as pyarrow prints it."""
    members = [pa.field("a", pa.int8(), nullable=False), pa.field("b", pa.list_(pa.duration("s")))]
    kinds = [
        pa.null(), pa.bool_(), pa.int16(), pa.uint64(), pa.float16(), pa.float32(), pa.float64(), pa.binary(), pa.binary(3), pa.string(),
        pa.large_binary(), pa.large_string(), pa.binary_view(), pa.string_view(), pa.decimal32(5, -1), pa.decimal128(9, 2),
        pa.decimal256(50, 0), pa.date32(), pa.date64(), pa.time32("s"), pa.time32("ms"), pa.time64("ns"), pa.timestamp("s"),
        pa.timestamp("us", "Asia/Tokyo"), pa.duration("ms"), pa.duration("ns"), pa.month_day_nano_interval(), pa.large_list(pa.int8()),
        pa.list_(pa.float32(), 3), pa.list_view(pa.int8()), pa.large_list_view(pa.int8()), pa.struct(members),
        pa.map_(pa.string(), pa.int32()), pa.map_(pa.int8(), pa.struct(members), keys_sorted=True), pa.dictionary(pa.int32(), pa.string()),
        pa.list_(pa.dictionary(pa.uint8(), pa.large_string(), ordered=True)), pa.uuid(), pa.fixed_shape_tensor(pa.int8(), [2, 2]),
    ]  # fmt: skip
    fields = [pa.field(f"f{n}", kind, nullable=n != 1) for n, kind in enumerate(kinds)]

    def line(field: pa.Field) -> str:
        if isinstance(field.type, pa.BaseExtensionType):
            return f"{field.name}: extension<{field.type.extension_name}, storage={field.type.storage_type}"
        return f"{field.name}: {field.type}{'' if field.nullable else ' not null'}"

    stored = {"schema": base64.b64encode(pa.schema(fields).serialize()).decode(), "lines": [line(field) for field in fields]}
    (out / "arrow-schema.json").write_text(json.dumps(stored, indent=0) + "\n")


def write_encrypted(out: Path, table: pa.Table) -> None:
    """The keys are random, and protect nothing: they are written beside the files."""
    keys: dict[str, str] = {}

    class Recorder(encryption.KmsClient):
        def wrap_key(self, key: bytes, name: str) -> bytes:
            keys[name] = key.hex()
            return base64.b64encode(name.encode())

    modes: dict[str, dict[str, object]] = {
        "sealed": {"encryption_algorithm": "AES_GCM_CTR_V1"},
        "signed": {"plaintext_footer": True, "data_key_length_bits": 192},
    }
    for name, options in modes.items():
        settings = encryption.EncryptionConfiguration("footer", column_keys={"word": ["word"]}, double_wrapping=False, **options)
        properties = encryption.CryptoFactory(lambda _: Recorder()).file_encryption_properties(encryption.KmsConnectionConfig(), settings)
        pq.write_table(table.select(["id", "word"]), out / f"{name}.parquet", encryption_properties=properties, write_page_index=True)
        (out / f"{name}-keys.json").write_text(json.dumps({"footer": keys["footer"], "columns": {"word": keys["word"]}}, indent=2) + "\n")


def write_java_encrypted(out: Path) -> None:
    """Version 2 pages from parquet-java, which Spark brings along, in both ciphers."""
    java = spark_session()._jvm
    parquet = java.org.apache.parquet
    fields = "required int64 id; optional binary s (STRING); repeated int32 l;"
    schema = parquet.schema.MessageTypeParser.parseMessageType(f"message m {{ {fields} }}")
    key = b"0123456789012345"
    (out / "java-keys.json").write_text(json.dumps({"footer": key.hex()}) + "\n")
    for name, cipher in (("gcm", "AES_GCM_V1"), ("ctr", "AES_GCM_CTR_V1")):
        path = out / f"java-{name}.parquet"
        path.unlink(missing_ok=True)
        encryption = parquet.crypto.FileEncryptionProperties.builder(key).withAlgorithm(parquet.crypto.ParquetCipher.valueOf(cipher))
        builder = parquet.hadoop.example.ExampleParquetWriter.builder(parquet.io.LocalOutputFile(java.java.io.File(str(path)).toPath()))
        builder.withType(schema).withEncryption(encryption.build()).withPageRowCountLimit(100)
        builder.withWriterVersion(parquet.column.ParquetProperties.WriterVersion.PARQUET_2_0)
        writer = builder.withCompressionCodec(parquet.hadoop.metadata.CompressionCodecName.SNAPPY).build()
        for row in range(300):
            record = parquet.example.data.simple.SimpleGroup(schema)
            record.add(0, parquet.example.data.simple.LongValue(row))
            if row % 3:
                record.add("s", f"v{row % 7}")
            for element in range(row % 3):
                record.add("l", element)
            writer.write(record)
        writer.close()


def write_kinds(out: Path) -> None:
    """A row of each type that pyarrow, DuckDB and Polars all have, and a row of nulls, as each of them spells it."""
    instant = datetime.datetime(2020, 2, 29, 12, tzinfo=datetime.UTC)
    kinds: dict[str, tuple[pa.DataType, object]] = {
        **{f"{sign}int{bits}": (pa.type_for_alias(f"{sign}int{bits}"), 7) for sign in ("", "u") for bits in (8, 16, 32, 64)},
        **{f"decimal{digits}": (pa.decimal128(digits, 2), decimal.Decimal("-1.25")) for digits in (4, 12, 30)},
        "flag": (pa.bool_(), True),
        "float": (pa.float32(), 1.5),
        "double": (pa.float64(), float("nan")),
        "string": (pa.string(), ""),
        "binary": (pa.binary(), b"\xff"),
        "date": (pa.date32(), instant.date()),
        "local": (pa.timestamp("us"), instant),
        "nanos": (pa.timestamp("ns"), instant),
        "utc": (pa.timestamp("us", "UTC"), instant),
        "grid": (pa.list_(pa.list_(pa.int16())), [[1, None], [], None]),
        "point": (pa.struct([("x", pa.int32()), ("names", pa.list_(pa.string()))]), {"x": None, "names": ["a"]}),
    }
    table = pa.table({name: pa.array([value, None], kind) for name, (kind, value) in kinds.items()})
    pq.write_table(table, out / "kinds-pyarrow.parquet", store_schema=False, use_compliant_nested_type=False)
    with_duckdb(table, out / "kinds-duckdb.parquet")
    pl.DataFrame(table).write_parquet(out / "kinds-polars.parquet")


def main() -> None:
    out, rng = Path(sys.argv[1]).resolve(), random.Random(1)
    write_orders(out, orders(rng))
    table = types(rng)
    write_types(out, table)
    write_arrow_schema(out)
    write_encrypted(out, table)
    write_java_encrypted(out)
    write_kinds(out)


if __name__ == "__main__":
    main()
