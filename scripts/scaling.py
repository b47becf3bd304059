"""Time each main job on an input and on one ten times its size, and print how many times as long the second took.

Each dimension grows alone: rows within a row group, row groups, columns, pages within a chunk, and files.
"""

import re
import statistics
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from numpy.random import Generator as Rng
from shapes import events, numbers, trips
from timing import parser_for, print_heading, print_row, run

DIMENSIONS = ["rows", "groups", "columns", "pages", "files"]

# FILE is the input, KEY its first column, and CUT its first nine tenths.
JOBS = {
    "grep -r": "pqfs run FILE -- grep -rc needle rowgroups",
    "pqfs grep": "pqfs grep 12345 FILE",
    "CSV": "pqfs cat FILE rows/all.csv",
    "CSV, mount": "pqfs run FILE -- cat rows/all.csv",
    "filter": "pqfs cat FILE 'where/KEY!=7/rows.csv'",
    "check": "pqfs check FILE",
    "diff --data": "pqfs diff --data FILE FILE",
    "profile": "pqfs cat FILE reports/profile.txt",
    "findings": "pqfs cat FILE reports/findings.txt",
    "map": "pqfs cat FILE reports/map.html",
    "salvage": "pqfs cat --like FILE CUT salvage.txt",
}
ONLY_FOR_A_FILE = {"grep -r", "diff --data", "map", "salvage"}


def write(rng: Rng, dimension: str, times: int, path: Path) -> None:
    if dimension == "rows":
        pq.write_table(events(rng, 300_000 * times), path, 300_000 * times)
    elif dimension == "groups":
        pq.write_table(trips(rng, 30_000 * times), path, 1000)
    elif dimension == "columns":
        pq.write_table(numbers(rng, 300 * times, 4000), path, 2000)
    elif dimension == "pages":
        pq.write_table(trips(rng, 50_000 * times), path, 25_000 * times, max_rows_per_page=200)
    else:
        path.mkdir()
        for n in range(200 * times):
            pq.write_table(trips(rng, 1000), path / f"{n}.parquet")


def command_for(job: str, path: Path) -> str:
    key = "c0" if path.name.startswith("columns") else "id"
    command = JOBS[job].replace("FILE", str(path)).replace("CUT", str(path.with_suffix(".cut"))).replace("KEY", key)
    return command + " | wc -c"


def prepare(rng: Rng, dimension: str, times: int, work: Path) -> Path:
    path = work / f"{dimension}-{times}.parquet"
    if not path.exists():
        write(rng, dimension, times, path)
        if path.is_file():
            path.with_suffix(".cut").write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])
    return path


def growth(job: str, small: Path, large: Path, rounds: int) -> str:
    if small.is_dir() and job in ONLY_FOR_A_FILE:
        return "-"
    pairs = [(run(command_for(job, small)), run(command_for(job, large))) for _ in range(rounds)]
    assert all(r.answer is not None for pair in pairs for r in pair), command_for(job, large)
    times = statistics.median(second.seconds / first.seconds for first, second in pairs)
    return f"{times:.1f} ({statistics.median(second.seconds for _, second in pairs):.2f} s)"


def main() -> None:
    args = parser_for(__doc__).parse_args()
    work = args.work.resolve() / f"scaling-{args.seed}"
    work.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(args.seed)
    dimensions = args.shapes or DIMENSIONS
    pairs = [(prepare(rng, dimension, 1, work), prepare(rng, dimension, 10, work)) for dimension in dimensions]
    print_heading("Job", *dimensions)
    for job in JOBS:
        if re.search(args.jobs, job):
            print_row(job, *(growth(job, small, large, args.rounds) for small, large in pairs))


if __name__ == "__main__":
    main()
