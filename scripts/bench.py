"""Time pqfs beside DuckDB, Polars and pyarrow, as whole processes, and print a Markdown table.

Each round runs every side of a job once, in turn. A ratio is the best peer's time over pqfs's:
its median over the rounds, then its range. All sides must give the same answer.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from timing import ANY, FIRST_FIELDS, LINES, NEEDLES, Run, both, copy, duckdb, inputs, parser_for, plain_copy, print_heading, print_row, python, run, sink

# A walk of these is bound by the kernel's work for each folder, so it is held against a plain copy and not the peers.
TINY_CHUNKS = {"small-chunks", "small-pages"}
# These have so many folders that one walk takes minutes.
NOT_WALKED = {"wide", "many-groups", "many-columns"}
# The exports of all other shapes should be 2.5 times as fast as the peers'.
HARD_TO_EXPORT = {"one-column", "nested", "variant", "wide", "many-columns"}
# The peers take long to rewrite and to join, so only these are tuned, profiled and compared.
ANALYSED = {"trips", "events", "nested", "wide", "tiny"}
# A peer that takes so many times as long as the best in the first round is left out of the others.
OUT_OF_REACH = 2


@dataclass
class Job:
    """Commands for pqfs, each with the ratio it should reach against the best of the peers."""

    ours: dict[str, str]
    peers: dict[str, str]
    targets: dict[str, float]


def against(name: str, ours: str, peers: dict[str, str], target: float = 2) -> Job:
    return Job({name: ours}, peers, {name: target})


def cold_greps(path: Path) -> Iterator[Job]:
    ours = {tool.split()[0]: f"pqfs run {path} -- {tool} needle rowgroups | grep -c values.csv" for tool in ("grep -r", "rg")}
    yield Job(ours, both(path, "from FILE", "", NEEDLES), {"grep": 2, "rg": 2})


def greps_beside_a_copy(path: Path) -> Iterator[Job]:
    point = path.with_name("mnt")
    with plain_copy(path, "rowgroups") as folder:
        peers = {"a copy": f"grep -r needle {folder}{LINES}"}
        yield against("grep, against a copy", f"pqfs run {path} -- grep -r needle rowgroups{LINES}", peers, 1 / 4)
        subprocess.run(["pqfs", "mount", path, point], check=True)
        try:
            again = f"grep -r needle {point}/rowgroups{LINES}"
            run(again)
            yield against("second grep", again, peers, 1 / 1.2)
        finally:
            subprocess.run(["pqfs", "unmount", point], check=True)


def scans(path: Path, cat: str) -> Iterator[Job]:
    target = 2 if path.stem in HARD_TO_EXPORT else 2.5
    ours = {"CSV": f"{cat} rows/all.csv{LINES}", "CSV, mount": f"pqfs run {path} -- cat rows/all.csv{LINES}"}
    yield Job(ours, both(path, "from FILE", "", LINES), {"CSV": target, "CSV, mount": 1})
    peers = {"DuckDB": copy(f"from '{path}'", "json") + LINES, "Polars": sink(path, kind="ndjson") + LINES}
    yield against("JSONL", f"{cat} rows/all.jsonl{LINES}", peers, target)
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
    yield Job(ours, {"DuckDB": f"diff {footers}{ANY}"}, dict.fromkeys(ours, 2))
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


def local(path: Path) -> Iterator[Job]:
    cat = f"pqfs cat {path}"
    if path.stem in TINY_CHUNKS:
        yield from greps_beside_a_copy(path)
    elif path.stem not in NOT_WALKED:
        yield from cold_greps(path)
    yield from scans(path, cat)
    yield from searches(path)
    yield from peeks(path, cat)
    yield from particular(path.stem, path, cat, path.parent)
    if path.stem in ANALYSED:
        yield from analyses(path, cat, path.parent)
        yield from comparisons(path, path.parent)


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


def measure(name: str, job: Job, rounds: int) -> None:
    runs: dict[str, list[Run]] = {side: [] for side in job.ours | job.peers}

    def seconds(side: str) -> float:
        return statistics.median(r.seconds for r in runs[side])

    def one_round(peers: list[str]) -> list[str]:
        """Returns the peers that can do the job."""
        for side in (*job.ours, *peers):
            runs[side].append(run((job.ours | job.peers)[side]))
        return [peer for peer in peers if runs[peer][-1].answer is not None]

    def mebibytes(side: str) -> str:
        return str(max(r.mebibytes for r in runs[side]))

    able = one_round(list(job.peers))
    able = [peer for peer in able if seconds(peer) < OUT_OF_REACH * min(map(seconds, able))]
    for _ in range(rounds - 1):
        able = one_round(able)
    for label in job.ours:
        answers = {r.answer for side in (label, *able) for r in runs[side]}
        if len(answers) > 1 or None in answers:
            sys.exit(f"{name}, {label}: the answers differ: {answers}")
        if not able:  # no peer can do this with this file
            continue
        best = min(able, key=seconds)
        ratios = [theirs.seconds / mine.seconds for theirs, mine in zip(runs[best], runs[label], strict=True)]
        ratio = statistics.median(ratios)
        target = job.targets[label]
        print_row(
            name, label, f"{seconds(label):.3f}", best, f"{seconds(best):.3f}",
            f"{ratio:.2f} ({min(ratios):.2f}-{max(ratios):.2f})", f"{target:.2f}" + " MISS" * (ratio < target),
            mebibytes(label), mebibytes(best),
        )  # fmt: skip


def print_requests(job: Job, endpoint: str) -> None:
    for side, command in (job.ours | job.peers).items():
        urllib.request.urlopen(endpoint + "/counts").close()
        run(command)
        print(f"requests and bytes, {side}:", urllib.request.urlopen(endpoint + "/counts").read().decode(), file=sys.stderr)


def main() -> None:
    args = parser_for(__doc__).parse_args()
    paths = inputs(args, args.shapes)
    bucket = paths.pop("s3", None)

    def chosen(jobs: Iterator[Job]) -> Iterator[Job]:
        return (job for job in jobs if any(re.search(args.jobs, label) for label in job.ours))

    print_heading("Shape", "Job", "pqfs, s", "Best peer", "Its s", "Ratio", "Target", "pqfs, MiB", "Its MiB")
    for name, path in paths.items():
        for job in chosen(lake(path) if path.is_dir() else local(path)):
            measure(name, job, args.rounds)
    if bucket:
        with slow_store(bucket) as endpoint:
            for job in chosen(remote()):
                measure("s3", job, args.rounds)
                print_requests(job, endpoint)


if __name__ == "__main__":
    main()
