"""Times `kernels.sparse.read` beside SciPy's `mmread`, and measures the memory of both.

Run `python -m tools.reader_benchmark [ENTRIES ...]` on Linux, from the project's root.
"""

import argparse
import gzip
import multiprocessing
import os
import re
import shutil
import statistics
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

os.environ["KERNELS_DEVICE"] = "cpu"
from kernels.course import machine
from kernels.sparse import read

READERS = {"read": read, "mmread": lambda path: scipy.io.mmread(path, spmatrix=False).tocsr()}


def write_files(folder: Path, entries: int) -> dict[str, Path]:
    """One random matrix, with ten entries a row, as three files."""
    rng, rows = np.random.default_rng(0), max(entries // 10, 1)
    cells = tuple(rng.integers(rows, size=(2, entries)))
    matrix = scipy.sparse.coo_array((rng.standard_normal(entries), cells), shape=(rows, rows))
    clean, packed, commas = (folder / name for name in ("a.mtx", "a.mtx.gz", "commas.mtx"))
    scipy.io.mmwrite(clean, matrix, symmetry="general")
    with clean.open("rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
        shutil.copyfileobj(source, target)
    commas.write_bytes(clean.read_bytes().replace(b".", b","))
    return {"clean": clean, "gzipped": packed, "decimal commas": commas}


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def read_once(reader: str, path: Path) -> tuple[float, float, float, int]:
    """Wall seconds, CPU seconds, peak megabytes added, and a checksum of the matrix."""
    before, wall, cpu = megabytes("VmRSS"), time.perf_counter(), time.process_time()
    matrix = READERS[reader](path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    added = megabytes("VmHWM") - before
    return wall, cpu, added, zlib.crc32(matrix.data, zlib.crc32(matrix.indices))


def in_a_fresh_process(reader: str, path: Path) -> tuple[float, float, float, int]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(read_once, reader, path).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", type=int, nargs="*", default=[1_000_000, 10_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    processor = machine.describe()["processor"]
    print(processor, f"{len(os.sched_getaffinity(0))} cores, SciPy {scipy.__version__}\n")
    print("| Entries | File | Reader | Wall s | CPU s | Peak MB | Same matrix |")
    print("|--:|---|---|--:|--:|--:|---|")
    for entries in options.entries:
        with tempfile.TemporaryDirectory() as folder:
            files = write_files(Path(folder), entries)
            expected = in_a_fresh_process("mmread", files["clean"])[3]
            for spelling, path in files.items():
                for reader in READERS:
                    runs = [in_a_fresh_process(reader, path) for _ in range(options.repeats)]
                    wall, cpu, peak = (statistics.median(run[i] for run in runs) for i in range(3))
                    same = "yes" if all(run[3] == expected for run in runs) else "no"
                    figures = f"{wall:.2f} | {cpu:.2f} | {peak:.0f} | {same}"
                    print(f"| {entries:,} | {spelling} | `{reader}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
