"""Hold pqfs's peak memory against its promise: the cache, 256 MiB, and three times the largest page.

Usage: memory.py FOLDER [JOB...]      (FOLDER is for the inputs; pqfs must be on PATH)
"""

import csv
import io
import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

MIB = 1 << 20
BEYOND_CACHE = 256


def letters(rng: np.random.Generator, count: int, size: int) -> pa.Array:
    data = rng.integers(ord("a"), ord("z"), count * size, dtype=np.uint8)
    offsets = np.arange(count + 1, dtype=np.int32) * size
    return pa.Array.from_buffers(pa.string(), count, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def huge_values(rng: np.random.Generator, path: Path) -> None:
    table = pa.table({"id": range(20), "body": letters(rng, 20, 50_000_000)})
    pq.write_table(table, path, use_dictionary=False, write_batch_size=1, write_statistics=False)


def huge_dictionaries(rng: np.random.Generator, path: Path) -> None:
    table = pa.table({"body": letters(rng, 50_000, 1000)})
    with pq.ParquetWriter(path, table.schema, dictionary_pagesize_limit=1 << 30) as writer:
        for _ in range(24):
            writer.write_table(table)


def many_groups(rng: np.random.Generator, path: Path) -> None:
    pq.write_table(pa.table({"id": range(200_000), "x": rng.random(200_000)}), path, 100)


def many_files(rng: np.random.Generator, path: Path) -> None:
    path.mkdir()
    columns = {f"c{n}": rng.integers(0, 1 << 40, 200_000) for n in range(8)}
    pq.write_table(pa.table(columns), path / "0.parquet", use_dictionary=False, max_rows_per_page=1 << 20)
    for n in range(1, 60):
        (path / f"{n}.parquet").hardlink_to(path / "0.parquet")


def long_list(rng: np.random.Generator, path: Path) -> None:
    count = 10_000_000
    pq.write_table(pa.table({"list": pa.ListArray.from_arrays([0, count], rng.integers(0, 1 << 60, count))}), path)


@dataclass
class Job:
    write: Callable[[np.random.Generator, Path], None]
    cache: int  # MiB
    paths: list[str]


JOBS = {
    "huge-values": Job(huge_values, 32, ["rows/all.csv", "columns/body/values.csv"]),
    "huge-dictionaries": Job(huge_dictionaries, 32, [f"rows/{group * 50_000 + 7}.csv" for group in range(24)]),
    "lookups": Job(many_groups, 32, [f"where/id={80 * n}/rows.csv" for n in range(2500)]),
    "many-files": Job(many_files, 16, [f"{n}.parquet/rows/100000-160000.csv" for n in range(60)]),
    "long-list": Job(long_list, 32, ["rows/all.csv", "rows/all.jsonl"]),
}


def largest_page(source: Path) -> int:
    """In MiB, after decompression."""
    file = source / "0.parquet" if source.is_dir() else source
    pages = csv.DictReader(io.StringIO(subprocess.check_output(["pqfs", "cat", file, "reports/pages.csv"], text=True)))
    return max(int(page["uncompressed_page_size"]) for page in pages) // MIB


def through_cat(job: Job, source: Path) -> int:
    # GNU time stands between, as a child's peak would start at this process's.
    command = ["/usr/bin/time", "-f", "%M", "pqfs", "cat", f"--cache={job.cache}MiB", str(source), *job.paths]
    return int(subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).stderr) >> 10


def through_mount(job: Job, source: Path) -> int:
    point = source.with_name("mnt")
    subprocess.run(["pqfs", "mount", f"--cache={job.cache}MiB", source, point], check=True)
    try:
        subprocess.run(["cat", *job.paths], cwd=point, check=True, stdout=subprocess.DEVNULL)
        server = json.loads((point / ".pqfs/stats.json").read_text())["pid"]
        status = Path(f"/proc/{server}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) >> 10
    finally:
        subprocess.run(["pqfs", "unmount", point], check=True)


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print("| Job | Through | Cache, MiB | Largest page, MiB | Promise, MiB | Peak, MiB | s |\n" + "|---" * 7 + "|")
    kept = True
    for name in sys.argv[2:] or JOBS:
        job, source = JOBS[name], folder / f"{name}.parquet"
        if not source.exists():
            job.write(np.random.default_rng(1), source.with_suffix(".part"))
            source.with_suffix(".part").rename(source)
        page = largest_page(source)
        promise = job.cache + BEYOND_CACHE + 3 * page
        for interface, measure in (("pqfs cat", through_cat), ("mount", through_mount)):
            start = time.perf_counter()
            peak = measure(job, source)
            kept = kept and peak <= promise
            cells = [name, interface, job.cache, page, promise, f"{peak}{' MISS' * (peak > promise)}", f"{time.perf_counter() - start:.1f}"]
            print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    sys.exit(not kept)


if __name__ == "__main__":
    main()
