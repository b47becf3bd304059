"""Run `pqfs check` on seeded mutations of Parquet files, under caps on memory and time."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MOST_KIB, MOST_SECONDS = 1_500_000_000 >> 10, 10


def mutated(data: bytes, rng: random.Random) -> bytes:
    out = bytearray(data)
    footer = max(0, len(out) - 8 - int.from_bytes(out[-8:-4], "little"))
    for _ in range(rng.choice([1, 1, 2, 4, 16])):
        at = rng.randrange(rng.choice([0, footer]), len(out))
        new = rng.choice([bytes([out[at] ^ 1 << rng.randrange(8)]), rng.randbytes(1), rng.randbytes(8), bytes(4), b"\xfe\xff\xff\xff\x07"])
        out[at : at + len(new)] = new
    return bytes(out)


def problem(pqfs: str, sources: list[Path], seed: int) -> str | None:
    rng = random.Random(seed)
    source = rng.choice(sources)
    with tempfile.NamedTemporaryFile(suffix=".parquet") as copy:
        Path(copy.name).write_bytes(mutated(source.read_bytes(), rng))
        with subprocess.Popen([pqfs, "check", copy.name], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            assert child.stdout
            timer = threading.Timer(MOST_SECONDS, child.kill)
            timer.start()
            output = child.stdout.read()
            timer.cancel()
            _, status, usage = os.wait4(child.pid, 0)
    code = os.waitstatus_to_exitcode(status)
    if code not in (0, 1, 3) or b"internal error" in output or usage.ru_maxrss > MOST_KIB:
        return f"seed {seed}, {source}: status {code}, {usage.ru_maxrss >> 10} MiB, {output[-300:]!r}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pqfs")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    args = parser.parse_args()
    sources = sorted(path for folder in args.folders for path in folder.rglob("*.parquet") if path.is_file())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        problems = [found for found in pool.map(lambda seed: problem(args.pqfs, sources, seed), range(args.count)) if found]
    print(*problems, f"{args.count - len(problems)} passed, {len(problems)} failed", sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
