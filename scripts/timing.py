"""What the benchmarks share: their inputs, the peers' commands, and timing a whole process."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

LINES = " | wc -l"
FIRST_FIELDS = " | cut -d, -f1 | cksum"
ANY = " | awk 'END {print (NR > 0)}'"
NEEDLES = " | grep -c needle"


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


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("work", type=Path, help="a folder for the inputs")
    parser.add_argument("--shapes", nargs="+", default=[], help="only these inputs")
    parser.add_argument("--jobs", default="", help="only the jobs whose name matches this pattern")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    return parser


def inputs(args: argparse.Namespace, names: list[str]) -> dict[str, Path]:
    """Write the shapes that are not there yet. No names means all of them."""
    work = args.work.resolve() / f"seed-{args.seed}"
    work.mkdir(parents=True, exist_ok=True)
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    # A child's peak memory starts at its parent's, so the inputs are written by another process.
    writer = [sys.executable, str(Path(__file__).with_name("shapes.py")), str(work), str(args.seed), *names]
    return {path.stem: path for path in map(Path, subprocess.check_output(writer, text=True).splitlines())}


@contextmanager
def plain_copy(path: Path, name: str) -> Iterator[Path]:
    """An ordinary folder that holds a copy of one name of the tree."""
    folder = path.with_name("copy")
    folder.mkdir()
    try:
        subprocess.run(["pqfs", "run", path, "--", "cp", "-r", "--no-preserve=mode", name, folder], check=True)
        os.sync()
        yield folder
    finally:
        shutil.rmtree(folder)


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")
