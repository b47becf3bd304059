"""Run the settings that findings.json gives, in the real writers.

Each trial writes a file that fires a rule. Then every writer for which the finding has a setting writes
it again with that code, as it is printed. The rows must stay, the finding must go, and no rule may fire
that did not before. A writer that made the file keeps its bad settings, unless the advice overrides them.

Usage: prove_advice.py PQFS [RULE...]
"""

import datetime
import functools
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
import fastparquet
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from peers import spark_session

ODD = 'it\'s a "b".c'  # a name that each language has to quote
MIB = 1 << 20
DATASET_RULES = {"small-files", "schema-drift", "unreadable-parts"}  # their advice has no setting to run

Settings = dict[str, Any]
Finding = dict[str, Any]


def write_pyarrow(source: Path, target: Path, settings: Settings, code: str) -> None:
    table = pq.ParquetFile(source).read()
    if code.startswith("table."):
        table = eval(code, {"table": table})
        code = ""
    eval(f"write({code})", {"write": functools.partial(pq.write_table, table, target, **settings)})


def write_polars(source: Path, target: Path, settings: Settings, code: str) -> None:
    df = pl.read_parquet(source)
    if code.startswith("df."):
        df = eval(code, {"df": df})
        code = ""
    eval(f"write({code})", {"write": functools.partial(df.write_parquet, target, **settings)})


def write_duckdb(source: Path, target: Path, settings: Settings, code: str) -> None:
    order = ""
    if code.startswith("ORDER BY"):
        order = code
        code = ""
    kept = [f"{name} {value}" for name, value in settings.items() if name not in code.split()]
    options = ", ".join(filter(None, ["FORMAT parquet", *kept, code]))
    duckdb.execute(f"COPY (FROM '{source}' {order}) TO '{target}' ({options})")


def write_spark(source: Path, target: Path, settings: Settings, code: str) -> None:
    spark = spark_session().newSession()  # so that no trial sees another's settings
    for name, value in settings.items():
        if name.startswith("spark."):
            spark.conf.set(name, value)
    df = spark.read.parquet(str(source))
    if code.startswith("spark."):
        exec(code, {"spark": spark})
    elif code.startswith("df."):
        df = eval(code, {"df": df})
    writer = df.coalesce(1).write.options(**settings)
    if code.startswith("option("):
        writer = eval("writer." + code, {"writer": writer})
    folder = target.with_suffix(".spark")
    writer.parquet(str(folder))
    (part,) = folder.glob("*.parquet")
    part.replace(target)
    shutil.rmtree(folder)


def write_fastparquet(source: Path, target: Path, settings: Settings, _: str) -> None:
    fastparquet.write(str(target), pq.read_table(source).to_pandas(), **settings)


def write_padded(source: Path, target: Path, settings: Settings, _: str) -> None:
    data = source.read_bytes()
    footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    target.write_bytes(data[:footer] + bytes(settings["bytes"]) + data[footer:])


WRITERS = {
    "pyarrow": write_pyarrow,
    "polars": write_polars,
    "duckdb": write_duckdb,
    "spark": write_spark,
    "fastparquet": write_fastparquet,
    "padded": write_padded,
}


def orders(rows: int = 30_000) -> pa.Table:
    """An id in order, a few kinds of string, and a list."""
    rng = random.Random(1)
    return pa.table(
        {
            "id": range(rows),
            ODD: [f"kind {rng.randrange(50)}" for _ in range(rows)],
            "tags": [[rng.randrange(9), rng.randrange(9)] for _ in range(rows)],
        }
    )


def texts(rows: int, length: int) -> pa.Table:
    """Long strings that are in order, beside a short column."""
    return pa.table({"kind": [row * 3 // rows for row in range(rows)], ODD: [f"{row:08}".ljust(length, "x") for row in range(rows)]})


def one_long_text() -> pa.Table:
    return pa.table({ODD: ["z" * 20_000] + [f"w{row % 50}" for row in range(999)]})


def one_large_bound() -> pa.Table:
    return pa.table({ODD: ["z" * 3000] + [f"w{row % 50}" for row in range(999)]})


def tokens(rows: int = 30_000) -> pa.Table:
    """Numbers that neither repeat nor compress."""
    rng = random.Random(1)
    return orders(rows).drop_columns("id").append_column("token", pa.array([rng.getrandbits(63) for _ in range(rows)]))


def readings(rows: int) -> pa.Table:
    """Mostly columns that have no value twice."""
    rng = random.Random(1)
    noise = {"noise": [rng.random() for _ in range(rows)], "key": [rng.randbytes(12).hex() for _ in range(rows)]}
    return pa.table({"id": range(rows), ODD: [f"kind {rng.randrange(50)}" for _ in range(rows)]} | noise)


def floats() -> pa.Table:
    return pa.table({ODD: [1.5, float("nan"), 2.5]})


def times(year: int) -> pa.Table:
    days = [datetime.date(year, 1, day) for day in range(1, 20)]
    return pa.table({"day": days, ODD: [datetime.datetime.combine(day, datetime.time(), datetime.UTC) for day in days]})


def wide() -> pa.Table:
    return pa.table({f"c{column}": [row % 7 for row in range(900)] for column in range(200)})


def many_rows() -> pa.Table:
    return pa.table({"flag": pa.repeat(True, 50_000_001)})


@dataclass
class Trial:
    """A table, and the settings with which each of some writers makes it fire a rule.

    A writer that is not among them rewrites the file of the first.
    """

    rule: str
    table: Callable[[], pa.Table]
    makers: dict[str, Settings]
    says: str = ""  # in the advice
    has_settings: bool = True
    skips: list[str] = field(default_factory=list)


NO_STATISTICS: dict[str, Settings] = {
    "pyarrow": {"write_statistics": False},
    "polars": {"statistics": False},
    "spark": {"parquet.column.statistics.enabled": "false"},
}
JULIAN = {"spark.sql.parquet.datetimeRebaseModeInWrite": "LEGACY", "spark.sql.parquet.int96RebaseModeInWrite": "LEGACY"}


def groups_of(rows: int) -> dict[str, Settings]:
    return {
        "pyarrow": {"row_group_size": rows},
        "polars": {"row_group_size": rows},
        "duckdb": {"ROW_GROUP_SIZE": rows},
        "spark": {"parquet.block.row.count.limit": rows},
    }


def codec(name: str) -> dict[str, Settings]:
    return {
        "pyarrow": {"compression": name.replace("uncompressed", "none")},
        "polars": {"compression": name},
        "duckdb": {"COMPRESSION": name},
        "spark": {"compression": name},
    }


TRIALS = [
    Trial("tiny-row-groups", orders, groups_of(2048)),
    Trial("tiny-row-groups", lambda: readings(20_000), {"pyarrow": {"row_group_size": 100}}),
    Trial("tiny-row-groups", lambda: readings(150_000), {"pyarrow": {"row_group_size": 2000}}),
    Trial("huge-row-group", many_rows, {"pyarrow": {"row_group_size": 1 << 26}}, skips=["spark"]),  # too slow there
    Trial("fat-footer", wide, {"pyarrow": {"row_group_size": 100}, "polars": {"row_group_size": 100}}),
    Trial("unclaimed-bytes", orders, {"padded": {"bytes": MIB}}, has_settings=False),
    Trial(
        "tiny-pages",
        orders,
        {
            "pyarrow": {"data_page_size": 500, "max_rows_per_page": 500},
            "polars": {"data_page_size": 500},
            "spark": {"parquet.page.size": 500, "parquet.page.row.count.limit": 500},
        },
    ),
    Trial(
        "huge-pages",
        lambda: texts(90_000, 200),
        {
            "pyarrow": {"data_page_size": 64 * MIB, "max_rows_per_page": MIB, "use_dictionary": ["kind"]},
            "polars": {"data_page_size": 64 * MIB},
            "duckdb": {},
            "spark": {"parquet.page.size": 64 * MIB, "parquet.page.row.count.limit": MIB},
        },
    ),
    Trial("huge-pages", lambda: texts(200, 100_000), {"pyarrow": {}}),  # one batch fills the dictionary
    Trial("huge-pages", lambda: texts(1, 17 * MIB), {"pyarrow": {}}, says="no setting helps", has_settings=False),
    Trial("huge-page-headers", lambda: texts(300, 1500), {"pyarrow": {}}),
    Trial("huge-page-headers", one_large_bound, {"pyarrow": {}}),
    Trial("dictionary-fallback", orders, {"pyarrow": {"dictionary_pagesize_limit": 10_000}}, says="tuning.txt", has_settings=False),
    Trial("distinct-dictionary", tokens, {"pyarrow": {}}),
    Trial("distinct-dictionary", orders, {"duckdb": {"DICTIONARY_SIZE_LIMIT": 50_000}}),
    Trial("uncompressed", orders, codec("uncompressed")),
    Trial("uncompressed", lambda: readings(100_000), {"duckdb": {"COMPRESSION": "uncompressed"}}),
    Trial("ineffective-compression", tokens, {"pyarrow": {"use_dictionary": False}}, says="tuning.txt", has_settings=False),
    Trial("costly-codec", orders, codec("gzip")),
    Trial("mixed-codecs", orders, {"pyarrow": {"compression": {"id": "zstd", ODD: "snappy", "tags.list.element": "snappy"}}}),
    Trial("deprecated-lz4", lambda: orders(900), {"spark": {"compression": "lz4"}}),
    Trial("missing-statistics", orders, NO_STATISTICS),
    Trial("missing-statistics", lambda: texts(300, 5000), NO_STATISTICS),
    Trial("missing-statistics", one_long_text, {"pyarrow": {}}, says="very long", has_settings=False),
    Trial("missing-statistics", floats, {"duckdb": {}, "polars": {}}, says="NaN", has_settings=False),
    Trial("missing-null-count", orders, NO_STATISTICS),
    Trial("truncated-bounds", lambda: texts(300, 1500), {"duckdb": {}}, has_settings=False),
    Trial("oversized-statistics", lambda: texts(300, 700), {"pyarrow": {}, "spark": {}}),
    Trial("oversized-statistics", one_large_bound, {"pyarrow": {}, "spark": {}}),
    Trial("deprecated-statistics", lambda: orders().select(["id"]), {"fastparquet": {}}, has_settings=False),
    Trial("overlapping-row-groups", orders, groups_of(10_240), says="more than on id"),
    Trial("no-page-index", orders, {"pyarrow": {}}, says="Spark"),
    Trial(
        "saturated-bloom-filter",
        lambda: texts(5000, 8),
        {
            "pyarrow": {"bloom_filter_options": {ODD: {"ndv": 10, "fpp": 0.5}, "kind": {"ndv": 10}}},
            "duckdb": {"BLOOM_FILTER_FALSE_POSITIVE_RATIO": 0.9, "DICTIONARY_SIZE_LIMIT": 50_000},
            "spark": {"parquet.bloom.filter.enabled": "true", "parquet.bloom.filter.max.bytes": 64},
        },
    ),
    Trial("int96-timestamps", lambda: times(2020), {"pyarrow": {"use_deprecated_int96_timestamps": True}, "spark": {}}),
    Trial("julian-dates", lambda: times(1500), {"spark": JULIAN}),
]


def pqfs(*arguments: str | Path) -> str:
    return subprocess.run([sys.argv[1], *arguments], check=True, capture_output=True, text=True).stdout


def findings(path: Path) -> list[Finding]:
    return json.loads(pqfs("cat", path, "reports/findings.json"))


def rule_names() -> set[str]:
    """Every rule, as the shell's completion gets them."""
    words = pqfs("__complete", "check", "--fail-on", "").split()
    return {word for word in words if word != "warning" and not word.startswith(":")}


def has_rows(path: Path, table: pa.Table, is_sorted_anew: bool) -> bool:
    written = pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read().cast(table.schema)
    return (written.sort_by("id") if is_sorted_anew else written).equals(table)


def judge(finding: Finding, before: list[Finding], after: list[Finding]) -> Iterator[str]:
    """What is wrong with the findings of a file that was written again."""
    advised = {f.get("column") for f in before if f["rule"] == finding["rule"] and f.get("settings") == finding["settings"]}
    for f in after:
        if f["rule"] == finding["rule"] and f.get("column") in advised:
            yield f"leaves it for {f.get('column', 'the file')}: {f['evidence']}"
        elif all(f["rule"] != old["rule"] for old in before):
            yield f"raises {f['rule']} for {f.get('column', 'the file')}: {f['evidence']}"


def follow(trial: Trial, table: pa.Table, bad: Path, writer: str, before: list[Finding]) -> Iterator[str]:
    """What goes wrong when a writer follows the advice on a file."""
    finding = next(f for f in before if f["rule"] == trial.rule)
    code = finding["settings"][writer]
    good = bad.with_name(f"{bad.stem}-{writer}.parquet")
    try:
        WRITERS[writer](bad, good, trial.makers.get(writer, {}), code)
    except Exception as error:  # each writer has its own
        yield f"{writer}: {code}: does not run: {error}"
        return
    if not has_rows(good, table, trial.rule == "overlapping-row-groups"):
        yield f"{writer}: {code}: changes the rows"
    for problem in judge(finding, before, findings(good)):
        yield f"{writer}: {code}: {problem}"


def run(trial: Trial, folder: Path) -> tuple[list[str], list[str]]:
    """Returns the writers that followed the advice, and what went wrong."""
    table = trial.table()
    source = folder / "source.parquet"
    pq.write_table(table, source)
    followers: list[str] = []
    problems: list[str] = []
    for place, (maker, settings) in enumerate(trial.makers.items()):
        bad = folder / f"{maker}.parquet"
        WRITERS[maker](source, bad, settings, "")
        before = findings(bad)
        finding = next((f for f in before if f["rule"] == trial.rule), None)
        if finding is None:
            problems.append(f"{maker}'s file does not fire it")
            continue
        if trial.says not in finding["advice"] or trial.has_settings != ("settings" in finding):
            problems.append(f"{maker}'s file has other advice than expected: {finding['advice']}")
        for writer in finding.get("settings", {}):
            is_its_turn = writer == maker or (place == 0 and writer not in trial.makers)
            if is_its_turn and writer not in trial.skips:
                followers.append(writer)
                problems += follow(trial, table, bad, writer, before)
    return followers, problems


def main() -> None:
    untried = (rule_names() - DATASET_RULES) ^ {trial.rule for trial in TRIALS}
    if untried:
        sys.exit(f"each rule needs a trial, and each trial a rule: {', '.join(sorted(untried))}")
    chosen = [trial for trial in TRIALS if trial.rule in sys.argv[2:] or not sys.argv[2:]]
    if not chosen:
        sys.exit("no such rule")
    failed = 0
    for trial in chosen:
        with tempfile.TemporaryDirectory() as folder:
            followers, problems = run(trial, Path(folder))
        print(f"{'FAIL' if problems else 'ok':4}  {trial.rule:24} {', '.join(followers) or 'no setting'}", flush=True)
        for problem in problems:
            print("      " + problem, flush=True)
        failed += bool(problems)
    sys.exit(f"{failed} of {len(chosen)} trials failed" if failed else 0)


if __name__ == "__main__":
    main()
