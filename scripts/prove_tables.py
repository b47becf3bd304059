"""Hold pqfs's view of tables against the libraries that wrote them.

Each library writes tables through many commits. At every snapshot, pqfs must find the files that the library plans
to read, and give the rows of the library's own scan, whole and filtered. The tables are then moved, and must still
read the same.

Usage: prove_tables.py PQFS deltalake|pyiceberg
"""

import csv
import datetime
import decimal
import io
import json
import subprocess
import sys
import tempfile
import urllib.parse
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

if TYPE_CHECKING:  # each library is imported where it is used, as no environment has both
    from pyiceberg.table import Table

Row = dict[str, Any]

NAMES = ["eu", "a b", "50%", "a%20b", "x/y=z", "é+ü", "q?#:", None]
EPOCH = datetime.datetime(2024, 2, 28, 22, 30, tzinfo=datetime.UTC)
POINT = pa.struct([("x", pa.int64()), ("y", pa.string())])
COLUMNS: dict[str, tuple[pa.DataType, Callable[[int], Any]]] = {
    "id": (pa.int64(), int),
    "region": (pa.string(), lambda n: NAMES[n % len(NAMES)]),
    "small": (pa.int32(), lambda n: [-1, 7, None][n % 3]),
    "day": (pa.date32(), lambda n: EPOCH.date() + datetime.timedelta(days=n % 3)),
    "at": (pa.timestamp("us", "UTC"), lambda n: EPOCH + datetime.timedelta(hours=n % 2, microseconds=n % 2)),
    "price": (pa.decimal128(9, 2), lambda n: decimal.Decimal(n % 2 * 1234 + 5) / 100),
    "flag": (pa.bool_(), lambda n: n % 2 == 0),
    "point": (POINT, lambda n: {"x": n, "y": f"y{n}"} if n % 5 else None),
    "path": (pa.list_(POINT), lambda n: [{"x": i, "y": "p"} for i in range(n % 3)]),
}

# A filter is tried wherever the table has its column. A null matches none but the last.
FILTERS: list[tuple[str, str, Callable[[Any], bool]]] = [
    ("id", "id>=25", lambda v: v is not None and int(v) >= 25),
    ("key", "key<12", lambda v: v is not None and v < 12),
    ("region", "region='a b'", lambda v: v == "a b"),
    ("area", "area='eu'", lambda v: v == "eu"),
    ("small", "small<0", lambda v: v is not None and v < 0),
    ("day", "day='2024-02-29'", lambda v: v == "2024-02-29"),
    ("price", "price>1", lambda v: v is not None and float(v) > 1),
    ("extra", "extra is null", lambda v: v is None),
]


def batch(first: int, count: int) -> pa.Table:
    numbers = range(first, first + count)
    return pa.table({name: pa.array(map(make, numbers), kind) for name, (kind, make) in COLUMNS.items()})


@dataclass
class Snapshot:
    """What a library says of a table. The last of a table's snapshots has no id, and is its current one."""

    id: int | None
    files: list[str]  # from the table's folder
    rows: pa.Table


def plain(value: object) -> object:
    """Spell a value of either side in one way."""
    if isinstance(value, dict):
        return plain_row(value)
    if isinstance(value, list):
        return [plain(element) for element in value]
    if isinstance(value, decimal.Decimal):
        return str(value)
    if isinstance(value, str) and value.endswith("Z") and value[:2] == "20":
        return plain(datetime.datetime.fromisoformat(value))
    if isinstance(value, datetime.datetime):
        return value.astimezone(datetime.UTC).isoformat()
    if isinstance(value, datetime.date):
        return value.isoformat()
    return value


def plain_row(row: Row) -> Row:
    return {name: plain(value) for name, value in row.items()}


def lines_of(rows: list[Row]) -> list[str]:
    """The order of the fields counts, and that of the rows does not."""
    return sorted(json.dumps(row) for row in rows)


class Judge:
    def __init__(self, pqfs: str) -> None:
        self.pqfs = pqfs
        self.trials = 0
        self.failures = 0

    def cat(self, folder: Path, snapshot: Snapshot, path: str) -> str:
        flags = [] if snapshot.id is None else [f"--snapshot={snapshot.id}"]
        done = subprocess.run([self.pqfs, "cat", *flags, folder, path], capture_output=True, text=True, check=False)
        print(done.stderr, end="")
        return done.stdout if done.returncode == 0 else '{"failed": true}'

    def rows(self, folder: Path, snapshot: Snapshot, path: str) -> list[str]:
        return lines_of([plain_row(json.loads(line)) for line in self.cat(folder, snapshot, path).splitlines()])

    def expect(self, what: str, got: list[str], want: list[str]) -> None:
        self.trials += 1
        if got != want:
            self.failures += 1
            print(f"FAIL {what}: {len(got)} for {len(want)}")
            print("  only pqfs:", sorted(set(got) - set(want))[:2])
            print("  only the library:", sorted(set(want) - set(got))[:2])

    def hold(self, folder: Path, snapshot: Snapshot) -> None:
        where = f"{folder.name} at {snapshot.id}"
        records = list(csv.reader(io.StringIO(self.cat(folder, snapshot, "files.csv"))))
        self.expect(f"{where}, files", sorted(record[0] for record in records[1:]), sorted(snapshot.files))
        rows = [plain_row(row) for row in snapshot.rows.to_pylist()]
        self.expect(f"{where}, rows", self.rows(folder, snapshot, "rows/all.jsonl"), lines_of(rows))
        for column, text, matches in FILTERS:
            if column in snapshot.rows.column_names:
                got = self.rows(folder, snapshot, f"where/{text}/rows.jsonl")
                self.expect(f"{where}, {text}", got, lines_of([row for row in rows if matches(row[column])]))


def delta_snapshot(folder: Path, version: int | None) -> Snapshot:
    from deltalake import DeltaTable, QueryBuilder

    table = DeltaTable(folder, version=version)
    paths = pa.table(table.get_add_actions())["path"].to_pylist() if table.file_uris() else []
    rows = pa.table(QueryBuilder().register("t", table).execute("select * from t").read_all())
    names = [field.name for field in table.schema().fields]
    return Snapshot(version, [urllib.parse.unquote(path) for path in paths], rows.select(names))


def delta_history(folder: Path, keys: list[str]) -> None:
    from deltalake import DeltaTable, write_deltalake

    write_deltalake(folder, batch(0, 24), partition_by=keys, configuration={"delta.enableChangeDataFeed": "true"})
    write_deltalake(folder, batch(24, 16), mode="append")
    DeltaTable(folder).delete("id < 4 or id = 30")
    DeltaTable(folder).create_checkpoint()
    DeltaTable(folder).update({"id": "id + 100"}, predicate="id = 9")
    wider = batch(40, 8).append_column("extra", pa.array(range(8), pa.int64()))
    points = pa.array([{"x": n, "y": "new", "z": n} for n in range(8)])
    wider = wider.set_column(wider.schema.get_field_index("point"), "point", points)
    write_deltalake(folder, wider, mode="append", schema_mode="merge")
    DeltaTable(folder).optimize.compact()
    DeltaTable(folder).create_checkpoint()
    write_deltalake(folder, wider.slice(2), mode="overwrite")
    DeltaTable(folder).restore(4)


def delta_tables(root: Path) -> Iterator[tuple[Path, list[Snapshot]]]:
    from deltalake import DeltaTable

    for keys in [[], ["region"], ["small", "day"], ["at", "price", "flag"]]:
        folder = root / "-".join(["delta", *keys])
        delta_history(folder, keys)
        versions = [*range(DeltaTable(folder).version()), None]
        yield folder, [delta_snapshot(folder, version) for version in versions]

    folder = root / "delta-cleaned"
    delta_history(folder, ["region"])
    current = delta_snapshot(folder, None)
    for commit in sorted(folder.glob("_delta_log/*.json"))[:5]:
        commit.unlink()
    (folder / "_delta_log" / "_last_checkpoint").unlink()
    yield folder, [current]

    folder = root / "delta-emptied"
    delta_history(folder, [])
    DeltaTable(folder).delete()
    yield folder, [delta_snapshot(folder, None)]


def iceberg_snapshots(table: "Table", folder: Path) -> list[Snapshot]:
    found = []
    for snapshot_id in [*(snapshot.snapshot_id for snapshot in table.snapshots()), None]:
        scan = table.scan(snapshot_id=snapshot_id)
        files = [task.file.file_path.removeprefix(f"file://{folder}/") for task in scan.plan_files()]
        found.append(Snapshot(snapshot_id, files, scan.to_arrow()))
    return found


def iceberg_history(table: "Table", keys: list[str]) -> None:
    from pyiceberg.transforms import DayTransform
    from pyiceberg.types import LongType, StringType

    table.append(batch(0, 8))  # before there are partitions
    with table.update_spec() as spec:
        for key in keys:
            spec.add_identity(key)
    table.append(batch(8, 24))
    table.delete("id < 3 or id = 30")
    table.overwrite(batch(32, 8), overwrite_filter="id >= 28")
    with table.update_schema() as schema:
        schema.rename_column("id", "key")
        schema.rename_column("point.x", "east")
        schema.rename_column("path.y", "label")
        schema.add_column("extra", LongType())
        schema.add_column(("point", "z"), LongType())
        schema.delete_column("point.y")
        schema.update_column("small", LongType())
    with table.update_schema() as schema:
        schema.add_column("id", StringType())  # a new column under an old name
        schema.move_first("extra")
        schema.move_first("point.z")
    if "region" not in keys:
        with table.update_schema() as schema:
            schema.delete_column("region")
        with table.update_schema() as schema:
            schema.add_column("region", StringType())
    row = {"key": 50, "id": "77", "extra": 1, "small": 1 << 40, "region": "eu", "point": {"east": 1, "z": 2}}
    table.append(pa.Table.from_pylist([row], table.schema().as_arrow()))
    with table.update_schema() as schema:
        schema.rename_column("region", "area")
    with table.update_spec() as spec:
        spec.add_field("day", DayTransform(), "day_day")


def iceberg_tables(root: Path) -> Iterator[tuple[Path, list[Snapshot]]]:
    from pyiceberg.catalog.sql import SqlCatalog

    warnings.simplefilter("ignore")
    catalog = SqlCatalog("proof", uri="sqlite:///:memory:", warehouse=f"file://{root}")
    catalog.create_namespace("db")

    def create(name: str, properties: dict[str, str]) -> tuple["Table", Path]:
        location = f"file://{root / name}"
        return catalog.create_table(("db", name), batch(0, 0).schema, location, properties=properties), root / name

    cases = [
        ([], {}),
        (["region"], {"format-version": "1"}),
        (["region"], {"commit.manifest-merge.enabled": "true", "commit.manifest.min-count-to-merge": "2"}),
        (["small", "day"], {"write.object-storage.enabled": "true", "write.avro.compression-codec": "zstd"}),
        (["at", "price", "flag"], {}),
    ]
    for number, (keys, properties) in enumerate(cases):
        table, folder = create("-".join([f"iceberg{number}", *keys]), properties)
        iceberg_history(table, keys)
        yield folder, iceberg_snapshots(table, folder)

    table, folder = create("iceberg-imported", {})
    pq.write_table(batch(0, 30), folder / "imported.parquet")  # without field ids
    table.add_files([f"file://{folder}/imported.parquet"])
    with table.update_schema() as schema:
        schema.rename_column("id", "key")
        schema.rename_column("point.x", "east")
    yield folder, iceberg_snapshots(table, folder)

    table, folder = create("iceberg-new", {})
    yield folder, iceberg_snapshots(table, folder)


def main() -> int:
    judge = Judge(sys.argv[1])
    tables = {"deltalake": delta_tables, "pyiceberg": iceberg_tables}[sys.argv[2]]
    with tempfile.TemporaryDirectory() as temporary:
        for folder, snapshots in tables(Path(temporary).resolve()):
            for snapshot in snapshots:
                judge.hold(folder, snapshot)
            judge.hold(folder.rename(f"{folder} moved"), snapshots[-1])
    print(f"{sys.argv[2]}: {judge.trials} trials, {judge.failures} failed")
    return 1 if judge.failures else 0


if __name__ == "__main__":
    sys.exit(main())
