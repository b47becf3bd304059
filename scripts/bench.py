"""Time pqfs beside DuckDB, Polars and pyarrow, as whole processes, and print a Markdown table.

Each round runs every side of a job once, in turn. A ratio is the best peer's time over pqfs's:
its median over the rounds, then its range. All sides must give the same answer.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

LINES = " | wc -l"
FIRST_FIELDS = " | cut -d, -f1 | cksum"
ANY = " | awk 'END {print (NR > 0)}'"
NEEDLES = " | grep -c needle"


@dataclass
class Job:
    """Commands for pqfs, each with the ratio it should reach against each group of peers."""

    ours: dict[str, str]
    peers: dict[str, dict[str, str]]
    targets: dict[str, float]


@dataclass
class Run:
    seconds: float
    mebibytes: int
    answer: str | None  # None if the command failed


def run(command: str) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        assert child.stdout and child.stderr
        answer, complaint = child.stdout.read().strip(), child.stderr.read()
        usage = os.wait4(child.pid, 0)[2]
    return Run(time.perf_counter() - start, usage.ru_maxrss >> 10, None if complaint else answer)


def duckdb(sql: str) -> str:
    return "duckdb -csv -noheader -c " + shlex.quote("set autoinstall_known_extensions=false;" + sql)


def copy(query: str, kind: str = "csv") -> str:
    return duckdb(f"copy ({query}) to '/dev/stdout' (format {kind})")


def python(code: str) -> str:
    return shlex.join([sys.executable, "-c", "import sys;" + code])


def sink(path: object, steps: str = "", kind: str = "csv") -> str:
    return python(f"import polars as pl; pl.scan_parquet('{path}'){steps}.sink_{kind}(sys.stdout.buffer)")


def both(path: Path, query: str, steps: str, end: str) -> dict[str, str]:
    return {"DuckDB": copy(query.replace("FILE", f"'{path}'")) + end, "Polars": sink(path, steps) + end}


def against(name: str, ours: str, peers: dict[str, str], target: float = 2) -> Job:
    return Job({name: ours}, {"": peers}, {name: target})


def scans(path: Path, cat: str, searchers: list[str]) -> Iterator[Job]:
    inside = f"pqfs run {path} --"
    search = duckdb(f"select count(*) from '{path}' where concat_ws(' ', *columns(*)) like '%needle%'")
    yield Job(
        {tool.split()[0]: f"{inside} {tool} needle rowgroups | grep -c values.csv" for tool in searchers},
        {"": both(path, "from FILE", "", NEEDLES), " (SQL)": {"DuckDB": search}},
        {"grep": 2, "rg": 2, "grep (SQL)": 1, "rg (SQL)": 1},
    )
    ours = {"CSV": f"{cat} rows/all.csv{LINES}", "CSV, mount": f"{inside} cat rows/all.csv{LINES}"}
    yield Job(ours, {"": both(path, "from FILE", "", LINES)}, {"CSV": 2, "CSV, mount": 1})
    peers = {"DuckDB": copy(f"from '{path}'", "json") + LINES, "Polars": sink(path, kind="ndjson") + LINES}
    yield against("JSONL", f"{cat} rows/all.jsonl{LINES}", peers)
    peers = {
        "DuckDB": duckdb(f"create table t as from '{path}'"),
        "Polars": python(f"import polars as pl; pl.read_parquet('{path}')"),
        "pyarrow": python(f"import pyarrow.parquet as pq; pq.read_table('{path}')"),
    }
    yield against("check", f"pqfs check {path} >/dev/null", peers, 1)


def columns_of(path: Path, test: str) -> list[str]:
    query = f"select '\"' || column_name || '\"' from (describe from '{path}') where {test}"
    return subprocess.check_output(["duckdb", "-list", "-noheader", "-c", query], text=True).split()


def searches(path: Path) -> Iterator[Job]:
    # The exports' lines are rows, and pqfs's are values, so it is only whether any is found that must agree.
    for name, pattern, target in (("a word", "needle", 5), ("digits", "12345", 2 if path.stem == "wide" else 3)):
        peers = both(path, "from FILE", "", f" | grep {pattern}{ANY}")
        yield against(f"pqfs grep, {name}", f"pqfs grep {pattern} {path}{ANY}", peers, target)
    if strings := columns_of(path, "column_type = 'VARCHAR'"):
        test = " or ".join(f"contains({name}, 'needle')" for name in strings)
        search = duckdb(f"select count(*) from '{path}' where {test}")
        yield against("pqfs grep (SQL)", f"pqfs grep needle {path}{LINES}", {"DuckDB": search}, 2 if path.stem == "trips" else 1.2)


def comparisons(path: Path, work: Path) -> Iterator[Job]:
    other = work / "other" / path.name  # from another writer, as chunks of the same bytes are not decoded
    other.parent.mkdir(exist_ok=True)
    if not other.exists():
        subprocess.run(duckdb(f"copy (from '{path}') to '{other}' (row_group_size 200000)"), shell=True, check=True)
    footers = " ".join("<(" + copy(f"from parquet_metadata('{side}')") + ")" for side in (path, other))
    ours = {
        "summary diff": f"diff <(pqfs cat {path} reports/summary.txt) <(pqfs cat {other} reports/summary.txt){ANY}",
        "pqfs diff": f"pqfs diff {path} {other}{ANY}",
    }
    yield Job(ours, {"": {"DuckDB": f"diff {footers}{ANY}"}}, dict.fromkeys(ours, 2))
    differs = " or ".join(f"a.{name} is distinct from b.{name}" for name in columns_of(path, "true"))
    script = other.with_suffix(".sql")  # too long for a command line
    script.write_text(f"set max_expression_depth=20000; select count(*) from '{path}' a positional join '{other}' b where {differs}")
    yield against("diff --data", f"pqfs diff --data {path} {other} >/dev/null; echo $?", {"DuckDB": f"duckdb -csv -noheader <{script}"})


def analyses(path: Path, cat: str, work: Path) -> Iterator[Job]:
    rewrite = duckdb(f"copy (from '{path}') to '{work}/rewritten' (format parquet, compression zstd)")
    yield against("tuning", f"{cat} reports/tuning.txt >/dev/null", {"DuckDB": rewrite})
    facts = "a.min().name.suffix('<'), a.max().name.suffix('>'), a.null_count().name.suffix('?'), a.to_physical().approx_n_unique()"
    peers = {
        "DuckDB": duckdb(f"summarize from '{path}'") + " >/dev/null",
        "Polars": python(f"import polars as pl; a = pl.all(); pl.scan_parquet('{path}').select({facts}).collect(engine='streaming')"),
    }
    yield against("profile", f"{cat} reports/profile.txt >/dev/null", peers)


def peeks(path: Path, cat: str) -> Iterator[Job]:
    described = json.loads(subprocess.check_output(["pqfs", "cat", path, "metadata.json"]))
    middle = described["num_rows"] // 2
    key = subprocess.check_output(["pqfs", "ls", path, "columns"], text=True).split()[0]
    value = subprocess.check_output(["pqfs", "cat", path, f"rows/{middle}.csv"], text=True).split("\n")[1].split(",")[0]
    yield against("schema", f"{cat} schema.txt >/dev/null", {"DuckDB": duckdb(f"describe from '{path}'") + " >/dev/null"})
    yield against("head", f"{cat} rows/head.csv{LINES}", both(path, "from FILE limit 10", ".head(10)", LINES))
    peers = both(path, f"from FILE limit 1 offset {middle}", f".slice({middle}, 1)", FIRST_FIELDS)
    yield against("one row", f"{cat} rows/{middle}.csv{FIRST_FIELDS}", peers)
    peers = both(path, f"from FILE where {key} = {value}", f".filter(pl.col('{key}') == {value})", FIRST_FIELDS)
    yield against("lookup", f"{cat} where/{key}={value}/rows.csv{FIRST_FIELDS}", peers)
    yield against("chunk table", f"{cat} reports/chunks.csv{LINES}", {"DuckDB": copy(f"from parquet_metadata('{path}')") + LINES})
    chosen = subprocess.check_output(["pqfs", "cat", path, "rows/head.csv"], text=True).split("\n")[0].split(",")[:3]
    peers = both(path, f"select {', '.join(map(json.dumps, chosen))} from FILE", f".select({chosen})", LINES)
    yield against("select", f"{cat} select/{','.join(chosen)}/rows/all.csv{LINES}", peers)


def walks(path: Path, work: Path) -> Iterator[Job]:
    listing, point = work / "listing", work / "mnt"
    listing.write_bytes(subprocess.check_output(["pqfs", "ls", "-R", path]))
    for name, walk in (("find", "find ."), ("ls -R", "ls -R")):
        yield against(name, f"pqfs run {path} -- {walk}{LINES}", {"FUSE floor": f"floor {listing} {walk}{LINES}"}, 1 / 1.5)
    subprocess.run(["pqfs", "mount", path, point], check=True)
    try:
        subprocess.run(["cp", "-r", point / "rowgroups", work / "copy"], check=True)
        os.sync()
        yield against("second grep", f"grep -r needle {point}/rowgroups{LINES}", {"a copy": f"grep -r needle {work}/copy{LINES}"}, 1 / 1.2)
    finally:
        subprocess.run(["pqfs", "unmount", point], check=True)
        subprocess.run(["chmod", "-R", "u+w", work / "copy"], check=True)
        shutil.rmtree(work / "copy")


def particular(name: str, path: Path, cat: str, work: Path) -> Iterator[Job]:
    if name in ("trips", "events"):
        column, point = {"trips": "fare", "events": "url"}[name], work / "mnt"
        page = f"pqfs mount {path} {point}; cat {point}/rowgroups/0/columns/{column}/pages/3/values.csv | cksum; pqfs unmount {point}"
        facts = json.loads(subprocess.check_output(["pqfs", "cat", path, f"rowgroups/0/columns/{column}/pages/3/metadata.json"]))
        query = f"select {column} from '{path}' limit {facts['num_rows']} offset {facts['first_row']}"
        yield against("one page, mount", page, {"DuckDB": copy(query) + " | cksum"})
        yield against("one column", f"{cat} columns/{column}/values.csv{LINES}", both(path, f"select {column} from FILE", f".select('{column}')", LINES))
    if name == "events":
        peers = both(path, "from FILE where id between 2000000 and 2001000", ".filter(pl.col('id').is_between(2000000, 2001000))", FIRST_FIELDS)
        yield against("range", f"{cat} 'where/id between 2000000 and 2001000/rows.csv'{FIRST_FIELDS}", peers)
    if name == "trips":
        peers = both(path, "from FILE where fare > 30", ".filter(pl.col('fare') > 30)", FIRST_FIELDS)
        yield against("filter, no skipping", f"{cat} 'where/fare>30/rows.csv'{FIRST_FIELDS}", peers)


def local(name: str, path: Path, work: Path) -> Iterator[Job]:
    cat = f"pqfs cat {path}"
    tiny_chunks = name in ("wide", "many-groups", "many-columns")  # each walk takes up to a minute
    yield from scans(path, cat, ["grep -r"] if tiny_chunks else ["grep -r", "rg"])
    yield from searches(path)
    yield from analyses(path, cat, work)
    yield from comparisons(path, work)
    yield from peeks(path, cat)
    yield from particular(name, path, cat, work)
    if name != "gigabyte" and not tiny_chunks:
        yield from walks(path, work)


def lake(path: Path) -> Iterator[Job]:
    parts = f"{path}/*/*.parquet"
    peers = {
        "DuckDB": copy(f"from '{parts}' where id = 1234567") + FIRST_FIELDS,
        "Polars": sink(f"{path}/", ".filter(pl.col('id') == 1234567)") + FIRST_FIELDS,
    }
    yield against("lookup", f"pqfs cat {path} where/id=1234567/rows.csv{FIRST_FIELDS}", peers)
    sizes = duckdb(f"select path_in_schema, sum(total_compressed_size) from parquet_metadata('{parts}') group by 1")
    yield against("columns.txt", f"pqfs cat {path} reports/columns.txt{ANY}", {"DuckDB": sizes + ANY})
    peers = {"DuckDB": copy(f"from '{parts}'") + LINES, "Polars": sink(f"{path}/") + LINES}
    yield against("CSV", f"pqfs cat {path} rows/all.csv{LINES}", peers)


@contextmanager
def slow_store(bucket: Path) -> Iterator[str]:
    """An S3 server on loopback that waits 20 ms before each answer."""
    with subprocess.Popen(["slowstore", bucket], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        endpoint = server.stdout.readline().strip()
        os.environ.update(AWS_ENDPOINT_URL=endpoint, AWS_ALLOW_HTTP="true", AWS_REGION="us-east-1")
        os.environ.update(AWS_ACCESS_KEY_ID="bench", AWS_SECRET_ACCESS_KEY="bench")
        try:
            yield endpoint
        finally:
            server.terminate()


def remote() -> Iterator[Job]:
    url, parts = "s3://bucket/events.parquet", "s3://bucket/parts/"
    arrow = "import pyarrow.parquet as pq, pyarrow.csv as csv, pyarrow.dataset as ds;"
    peers = {"pyarrow": python(f"{arrow} pq.read_schema('{url}')"), "Polars": python(f"import polars as pl; pl.scan_parquet('{url}').collect_schema()")}
    yield against("schema", f"pqfs cat {url} schema.txt >/dev/null", peers)
    peers = {
        "pyarrow": python(f"{arrow} csv.write_csv(pq.ParquetFile('{url}').read_row_group(1).slice(451424, 1), sys.stdout.buffer)") + LINES,
        "Polars": sink(url, ".slice(1500000, 1)") + LINES,
    }
    yield against("one row", f"pqfs cat {url} rows/1500000.csv{LINES}", peers)
    peers = {
        "pyarrow": python(f"{arrow} print(ds.dataset('{parts}').count_rows())"),
        "Polars": python(f"import polars as pl; print(pl.scan_parquet('{parts}').select(pl.len()).collect().item())"),
    }
    yield against("files.csv", f"pqfs cat {parts} files.csv | awk -F, '{{n += $2}} END {{print n}}'", peers)
    peers = {"pyarrow": python(f"{arrow} csv.write_csv(pq.read_table('{url}'), sys.stdout.buffer)") + LINES, "Polars": sink(url) + LINES}
    yield against("CSV", f"pqfs cat {url} rows/all.csv{LINES}", peers, 1)
    folder = "s3://bucket/lake/"
    lookup = sink(folder, ".filter(pl.col('id') == 1234567)") + FIRST_FIELDS
    yield against("lake lookup", f"pqfs cat {folder} where/id=1234567/rows.csv{FIRST_FIELDS}", {"Polars": lookup})
    yield against("lake CSV", f"pqfs cat {folder} rows/all.csv{LINES}", {"Polars": sink(folder) + LINES}, 1.5)


def measure(name: str, job: Job, rounds: int) -> Iterator[list[str]]:
    commands = [*job.ours.values(), *(command for group in job.peers.values() for command in group.values())]
    runs: dict[str, list[Run]] = {command: [] for command in commands}
    for _ in range(rounds):
        for command in commands:
            runs[command].append(run(command))

    def seconds(command: str) -> float:
        return statistics.median(r.seconds for r in runs[command])

    for label, ours in job.ours.items():
        for suffix, group in job.peers.items():
            able = {peer: command for peer, command in group.items() if all(r.answer is not None for r in runs[command])}
            answers = {r.answer for command in (ours, *able.values()) for r in runs[command]}
            if len(answers) > 1 or None in answers:
                sys.exit(f"{name}, {label}: the answers differ: {answers}")
            if not able:  # no peer can do this with this file
                continue
            best = min(able, key=lambda peer: seconds(able[peer]))
            ratios = [theirs.seconds / mine.seconds for theirs, mine in zip(runs[able[best]], runs[ours], strict=True)]
            ratio, target = statistics.median(ratios), job.targets[label + suffix]
            yield [
                name, label + suffix, f"{seconds(ours):.3f}", best, f"{seconds(able[best]):.3f}",
                f"{ratio:.2f} ({min(ratios):.2f}-{max(ratios):.2f})", f"{target:.2f}" + " MISS" * (ratio < target),
                str(max(r.mebibytes for r in runs[ours])), str(max(r.mebibytes for r in runs[able[best]])),
            ]  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the inputs")
    parser.add_argument("--shapes", nargs="+", default=[], help="default: all of shapes.py")
    parser.add_argument("--jobs", default="", help="only the jobs whose name matches this pattern")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    work = args.work.resolve() / f"seed-{args.seed}"
    work.mkdir(parents=True, exist_ok=True)
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    # A child's peak memory starts at its parent's, so the inputs are written by another process.
    writer = [sys.executable, str(Path(__file__).with_name("shapes.py")), str(work), str(args.seed), *args.shapes]
    paths = {path.stem: path for path in map(Path, subprocess.check_output(writer, text=True).splitlines())}
    bucket = paths.pop("s3", None)

    def report(name: str, jobs: Iterator[Job]) -> Iterator[Job]:
        for job in jobs:
            if any(re.search(args.jobs, label) for label in job.ours):
                for cells in measure(name, job, args.rounds):
                    print("| " + " | ".join(cells) + " |", flush=True)
                yield job

    print("| Shape | Job | pqfs, s | Best peer | Its s | Ratio | Target | pqfs, MiB | Its MiB |\n" + "|---" * 9 + "|")
    for name, path in paths.items():
        list(report(name, lake(path) if path.is_dir() else local(name, path, work)))
    if bucket:
        with slow_store(bucket) as endpoint:
            for job in list(report("s3", remote())):
                for side, command in (job.ours | job.peers[""]).items():
                    urllib.request.urlopen(endpoint + "/counts").close()
                    run(command)
                    print(f"s3, {next(iter(job.ours))}, {'pqfs' if side in job.ours else side}:", urllib.request.urlopen(endpoint + "/counts").read().decode())


if __name__ == "__main__":
    main()
