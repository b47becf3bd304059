"""Time pqfs beside the parts of each job that it cannot avoid, and print a Markdown table in seconds.

"Kernel alone" is the same command when the text is in memory already: through pqfs's FUSE layer for a mount,
and with `cat` for a pipe. "Codec alone" only reads and decompresses the pages. Both need the same processors,
so a job can be little faster than the larger, and takes about their sum before any value is decoded or spelt.
"""

import re
import shlex
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from timing import LINES, inputs, parser_for, plain_copy, print_heading, print_row, run

SHAPES = ["trips", "events", "duckdb", "huge-pages", "one-column", "quoted-lz4", "sparse-brotli", "nested", "small-chunks", "small-pages"]


def seconds(command: str) -> float:
    if command.startswith("floor "):  # it times itself, to leave out its loading
        return float(subprocess.check_output(command, shell=True, text=True).split()[-1])
    timed = run(command)
    assert timed.answer is not None, command
    return timed.seconds


def through_mounts(path: Path, folder: Path, ours: str, theirs: str) -> tuple[str, str]:
    return f"pqfs run {path} -- {ours}{LINES}", f"floor mount {folder} {shlex.quote(theirs + LINES)}"


def jobs(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each job's name, its command, and that of the kernel alone."""
    with plain_copy(path, "rowgroups") as folder:
        yield "grep", *through_mounts(path, folder, "grep -r needle rowgroups", "grep -r needle rowgroups")
    with plain_copy(path, "rows/all.csv") as folder:
        yield "CSV, mount", *through_mounts(path, folder, "cat rows/all.csv", "cat all.csv")
        yield "CSV", f"pqfs cat {path} rows/all.csv{LINES}", f"cat {folder}/all.csv{LINES}"
    with plain_copy(path, "rows/all.jsonl") as folder:
        yield "JSONL", f"pqfs cat {path} rows/all.jsonl{LINES}", f"cat {folder}/all.jsonl{LINES}"


def main() -> None:
    args = parser_for(__doc__).parse_args()
    print_heading("Shape", "Job", "pqfs", "Kernel alone", "Codec alone")
    for name, path in inputs(args, args.shapes or SHAPES).items():
        for job, ours, kernel in jobs(path):
            if re.search(args.jobs, job):
                rounds = [[seconds(side) for side in (ours, kernel, f"floor expand {path}")] for _ in range(args.rounds)]
                print_row(name, job, *(f"{statistics.median(times):.3f}" for times in zip(*rounds, strict=True)))


if __name__ == "__main__":
    main()
