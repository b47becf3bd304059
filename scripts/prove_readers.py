"""Hold what a plan says of other readers against those readers.

The bytes that a reader is said to skip are overwritten, and it must still give the same rows. A row
group that it is said to read, though no row of it matches, is overwritten too, and it must fail.

Usage: prove_readers.py PQFS [READER...]
"""

import csv
import datetime
import decimal
import functools
import io
import json
import operator
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from peers import spark_session

GROUPS, GROUP_ROWS = 6, 2048
NULLS_GROUP, ALL_NULL_GROUP, CONSTANT_GROUP = 3, 4, 5
EPOCH = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)

# Each column grows with a number. Only even numbers are stored, so that odd ones test bloom filters.
COLUMNS: dict[str, tuple[pa.DataType, Callable[[int], Any]]] = {
    "long": (pa.int64(), int),
    "short": (pa.int32(), int),
    "natural": (pa.uint32(), int),
    "fare": (pa.float64(), lambda n: n / 4),
    "price": (pa.decimal128(9, 2), lambda n: decimal.Decimal(n).scaleb(-2)),
    "total": (pa.decimal128(38, 2), lambda n: decimal.Decimal(n).scaleb(-2)),
    "word": (pa.string(), lambda n: f"w{n:05}"),
    "url": (pa.string(), lambda n: f"shop.example-{n:05}"),
    "category": (pa.dictionary(pa.int32(), pa.string()), lambda n: f"c{n:05}"),
    "day": (pa.date32(), lambda n: EPOCH.date() + datetime.timedelta(days=n)),
    "instant": (pa.timestamp("us", "UTC"), lambda n: EPOCH + datetime.timedelta(seconds=n)),
    "local": (pa.timestamp("us"), lambda n: EPOCH.replace(tzinfo=None) + datetime.timedelta(seconds=n)),
    "flag": (pa.bool_(), lambda n: n > 6000),
    "point.x": (pa.int64(), int),
}
COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

# A filter is ("and" or "or", left, right), ("not", inner) or (operator, column, values).
Filter = tuple[Any, ...]


def sample_table() -> pa.Table:
    numbers: list[int | None] = []
    for row in range(GROUPS * GROUP_ROWS):
        group = row // GROUP_ROWS
        is_null = group == ALL_NULL_GROUP or (group == NULLS_GROUP and row % 7 == 0)
        numbers.append(None if is_null else 30_000 if group == CONSTANT_GROUP else 2 * row)
    columns = {name: pa.array([None if n is None else make(n) for n in numbers], kind) for name, (kind, make) in COLUMNS.items()}
    columns["point"] = pa.StructArray.from_arrays([columns.pop("point.x")], ["x"])
    return pa.table({"row": range(len(numbers))} | columns)


def write_files(folder: Path) -> list[Path]:
    data = sample_table()
    blooms = {name: {"ndv": GROUP_ROWS, "fpp": 0.001} for name in COLUMNS if name != "flag"}
    paths = [folder / f"{name}.parquet" for name in ("indexed", "duckdb", "polars")]
    pages = {"data_page_size": 1024, "write_batch_size": 256, "use_dictionary": False}
    pq.write_table(data, paths[0], row_group_size=GROUP_ROWS, write_page_index=True, bloom_filter_options=blooms, **pages)
    options = f"row_group_size {GROUP_ROWS}, dictionary_size_limit 10000"
    database().execute(f"copy (from '{paths[0]}') to '{paths[1]}' ({options})")
    pl.read_parquet(paths[0]).write_parquet(paths[2], row_group_size=GROUP_ROWS)
    return paths


def filters() -> Iterator[Filter]:
    def test(name: str, column: str, *numbers: int) -> Filter:
        return name, column, [COLUMNS[column][1](n) for n in numbers]

    for column in COLUMNS:
        yield from (test(name, column, 5000) for name in ("=", "<", ">="))
        yield from (test("=", column, 5001), test("!=", column, 30_000), test("is null", column), test("is not null", column))
        yield from (test("between", column, 5000, 5100), test("in", column, 100, 10_000), test("in", column, 5001, 5003))
    for column in ("long", "word", "fare"):
        yield from (test(">", column, 9000), test("<=", column, 100), ("not", test("<", column, 9000)))
        yield from (test("in", column, *range(length), 10_000) for length in (60, 120))
        yield "not", test("in", column, 30_000, 2)
        yield "or", test("<", column, 100), test("=", column, 10_000)
        yield "or", test("<", column, 100), test("=", "short", 10_000)
        yield "and", test(">", column, 100), test("<", "short", 5000)
        yield "not", ("or", test("<", column, 100), test(">", column, 5000))
    yield from patterns()


def patterns() -> Iterator[Filter]:
    """Only for a prefix does a plan claim to know what readers do."""
    for column in ("word", "url", "category"):
        # Some rows, a row group with nulls, the constant one, none within the bounds, and none past them.
        for number, digits_left_off in ((5000, 2), (13_000, 2), (30_000, 1), (5001, 0), (90_000, 3)):
            value = COLUMNS[column][1](number)
            yield "like", column, [value[: len(value) - digits_left_off] + "%"]
    yield "and", ("like", "word", ["w0%"]), ("<", "short", [5000])


def sql(f: Filter, literal: Callable[[Any], str], quote: str = "") -> str:
    if f[0] == "not":
        return f"not ({sql(f[1], literal, quote)})"
    if f[0] in ("and", "or"):
        return f"({sql(f[1], literal, quote)}) {f[0]} ({sql(f[2], literal, quote)})"
    column = ".".join(quote + part + quote for part in f[1].split("."))
    values = [literal(value) for value in f[2]]
    operand = f"({', '.join(values)})" if f[0] == "in" else " and ".join(values)
    return f"{column} {f[0]} {operand}".strip()


def plain_literal(value: object) -> str:
    return f"'{value}'" if isinstance(value, str | datetime.date) else str(value)


def spark_literal(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return f"{'timestamp' if value.tzinfo else 'timestamp_ntz'} '{value}'"
    return f"date '{value}'" if isinstance(value, datetime.date) else plain_literal(value)


def expression(f: Filter, field: Callable[[list[str]], Any], tests: dict[str, Callable[..., Any]]) -> Any:  # noqa: ANN401
    if f[0] == "not":
        return ~expression(f[1], field, tests)
    if f[0] in ("and", "or"):
        join = operator.and_ if f[0] == "and" else operator.or_
        return join(expression(f[1], field, tests), expression(f[2], field, tests))
    return (COMPARISONS | tests)[f[0]](field(f[1].split(".")), *f[2])


@functools.cache
def database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"autoinstall_known_extensions": False})


def read_duckdb(path: Path, f: Filter) -> list[int]:
    found = database().sql(f"""select "row" from '{path}' where {sql(f, plain_literal, '"')}""").fetchall()
    return [row for (row,) in found]


def read_pyarrow(path: Path, f: Filter) -> list[int]:
    tests: dict[str, Callable[..., Any]] = {
        "in": lambda column, *values: column.isin(values),
        "between": lambda column, low, high: (column >= low) & (column <= high),
        "like": lambda column, pattern: pc.match_like(column.cast(pa.string()), pattern),
        "is null": lambda column: column.is_null(),
        "is not null": lambda column: column.is_valid(),
    }
    return list(pq.read_table(path, columns=["row"], filters=expression(f, lambda names: pc.field(*names), tests))["row"].to_pylist())


def read_polars(path: Path, f: Filter) -> list[int]:
    def field(names: list[str]) -> pl.Expr:
        return pl.col(names[0]).struct.field(names[1]) if names[1:] else pl.col(names[0])

    def is_in(column: pl.Expr, *values: object) -> pl.Expr:
        kind = pl.scan_parquet(path).select(column).collect_schema().dtypes()[0]
        return column.is_in(pl.Series(values, dtype=kind).implode() if kind.is_decimal() else values)

    def like(column: pl.Expr, pattern: str) -> pl.Expr:
        kind = pl.scan_parquet(path).select(column).collect_schema().dtypes()[0]
        return (column if kind == pl.String else column.cast(pl.String)).str.starts_with(pattern.removesuffix("%"))

    tests: dict[str, Callable[..., Any]] = {
        "in": is_in,
        "like": like,
        "between": lambda column, low, high: column.is_between(pl.lit(low), pl.lit(high)),
        "is null": pl.Expr.is_null,
        "is not null": pl.Expr.is_not_null,
    }
    return pl.scan_parquet(path).filter(expression(f, field, tests)).select("row").collect()["row"].to_list()


def read_spark(path: Path, f: Filter) -> list[int]:
    frame = spark_session().read.schema(spark_schema(path.with_name(path.name.split("-")[0]))).parquet(str(path))
    return [found["row"] for found in frame.where(sql(f, spark_literal, "`")).select("row").collect()]


@functools.cache
def spark_schema(original: Path) -> object:
    return spark_session().read.parquet(str(original)).schema


READERS = {"duckdb": read_duckdb, "pyarrow": read_pyarrow, "polars": read_polars, "spark": read_spark}


class Prover:
    def __init__(self, pqfs: str, path: Path) -> None:
        self.pqfs, self.path, self.copies = pqfs, path, 0
        self.pages = list(csv.DictReader(io.StringIO(self.cat("reports/pages.csv"))))

    def cat(self, name: str) -> str:
        return subprocess.run([self.pqfs, "cat", str(self.path), name], check=True, capture_output=True, text=True).stdout

    def read_without(self, reader: str, f: Filter, lost: Callable[[dict[str, str]], bool]) -> list[int] | None:
        """The rows that a reader finds once some pages are overwritten, or None if it fails."""
        data = bytearray(self.path.read_bytes())
        for page in filter(lost, self.pages):
            start, size = int(page["offset"]), int(page["header_size"]) + int(page["compressed_page_size"])
            data[start : start + size] = b"\xff" * size
        self.copies += 1  # readers cache by name
        copy = self.path.with_name(f"{self.path.name}-{self.copies}.parquet")
        copy.write_bytes(data)
        try:
            return sorted(READERS[reader](copy, f))
        except (Exception, pl.exceptions.PanicException):  # each reader has errors of its own
            return None
        finally:
            copy.unlink()

    def problem(self, reader: str, f: Filter) -> str | None:
        plan = json.loads(self.cat(f"where/{sql(f, plain_literal)}/plan.json"))
        said = plan["readers"][reader]
        rows = sorted(READERS[reader](self.path, f))
        ranges = [span for group in plan["row_groups"] for span in group.get("row_ranges", [])]
        by_page = "page index" in said["skips_by"] and said["bytes"] == plan["funnel"][-1]["bytes"]

        def is_skipped(page: dict[str, str]) -> bool:
            if int(page["row_group"]) not in said["row_groups"]:
                return True
            if not by_page or not page["first_row"]:
                return False
            first = int(page["first_row"])
            return not any(low < first + int(page["num_rows"]) and first <= high for low, high in ranges)

        if self.read_without(reader, f, is_skipped) != rows:
            return f"it reads more than {said['row_groups']}"
        in_vain = sorted(set(said["row_groups"]) - {row // GROUP_ROWS for row in rows})
        has_dictionaries = any(page["type"] == "DICTIONARY_PAGE" for page in self.pages)
        if not in_vain or (reader == "spark" and has_dictionaries):
            return None
        for group in (str(in_vain[0]), str(in_vain[-1])):
            if self.read_without(reader, f, lambda page: page["row_group"] == group) is not None:  # noqa: B023
                return f"it skips row group {group} of {said['row_groups']}"
        return None


def sorting_problem(pqfs: str, folder: Path) -> str | None:
    """Follow the advice at the end of a plan, and count what is left then."""
    rng = random.Random(1)
    data = pa.table({"row": range(400_000), "fare": [rng.uniform(0, 100) for _ in range(400_000)]})
    path = folder / "advice.parquet"

    def plan() -> Any:  # noqa: ANN401
        return json.loads(Prover(pqfs, path).cat("where/fare between 88 and 100/plan.json"))

    pq.write_table(data, path)
    advice = re.fullmatch(r"Write row groups of ([\d,]+) rows, sorted by fare. That would leave about (\d+) of .*", plan()["fix"][0])
    if not advice:
        return f"the advice is {plan()['fix']}"
    pq.write_table(data.sort_by("fare"), path, row_group_size=int(advice[1].replace(",", "")))
    left = {name: len(said["row_groups"]) for name, said in plan()["readers"].items()}
    return None if set(left.values()) == {int(advice[2])} else f"{advice[0]} It leaves {left}"


def main() -> None:
    pqfs, readers = sys.argv[1], sys.argv[2:] or list(READERS)
    problems, trials = [], 0
    with tempfile.TemporaryDirectory() as work:
        for path in write_files(Path(work)):
            prover = Prover(pqfs, path)
            for reader in readers:
                for f in filters():
                    trials += 1
                    if problem := prover.problem(reader, f):
                        problems.append(f"{reader} on {path.name}, {sql(f, plain_literal)[:70]}: {problem}")
        if problem := sorting_problem(pqfs, Path(work)):
            problems.append(problem)
    print(*problems, f"{trials} trials, {len(problems)} problems", sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
