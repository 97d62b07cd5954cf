import json

import numpy as np
import pytest
from numba import float32

from kernels.emulator import check, cuda
from tests.emulator.nsight import record
from tests.emulator.nsight.launches import launches


@cuda.jit
def axpy(a, x, y):
    i = cuda.grid(1)
    if i < x.size:
        scaled = a * x[i]
        y[i] += scaled


def test_counts_agree_with_nsight_compute():
    recording = json.loads(record.RECORDING.read_text(encoding="utf-8"))
    assert recording["format_version"] == record.FORMAT_VERSION
    ours = {}
    for name, (kernel, configuration, arrays) in launches().items():
        counters = check(kernel)[configuration](*arrays).counters
        counts = dict(counters)
        for operation in ("read", "write"):
            lines = [line for line in counters.by_line.values() if line[f"shared_{operation}s"]]
            counts[f"{operation}_conflicts"] = sum(line["bank_conflicts"] for line in lines)
        ours[name] = [counts[counter] for counter in recording["metrics"]]
    assert ours == recording["counts"]


def test_totals_and_lines():
    x = np.ones(100, np.float32)
    counters = check(axpy)[2, 64](float32(2), x, x.copy()).counters
    assert {name: count for name, count in counters.items() if count} == {
        "global_reads": 200,
        "global_writes": 100,
        "global_read_bytes": 800,
        "global_write_bytes": 400,
        "global_read_requests": 8,
        "global_write_requests": 4,
        "global_read_sectors": 26,
        "global_write_sectors": 13,
        "requests": 12,
        "sectors": 39,
        "divergent_branches": 1,
        "flops": 200,
    }
    by_text = {line.text: counts for line, counts in counters.by_line.items()}
    assert by_text["if i < x.size:"]["divergent_branches"] == 1
    assert by_text["y[i] += scaled"]["global_reads"] == 100
    assert counters.at("scaled =")["flops"] == 100
    assert counters.sectors_per_request == 39 / 12
    assert check(axpy)[2, 64](2.0, x, x.copy()).counters["float64_flops"] == 200
    with pytest.raises(KeyError, match="global_reads"):
        counters["reads"]


def test_a_warp_never_spans_two_blocks():
    x = np.ones(120, np.float32)
    counters = check(axpy)[3, 40](float32(2), x, x.copy()).counters
    assert (counters["global_write_requests"], counters["global_write_sectors"]) == (6, 15)


def test_a_branch_diverges_only_within_a_warp():
    @cuda.jit
    def kernel(size):
        if cuda.threadIdx.x // size % 2:
            pass
        cuda.syncthreads()

    assert check(kernel)[3, 128](32).counters["divergent_branches"] == 0
    counters = check(kernel)[3, 128](16).counters
    assert (counters["divergent_branches"], counters["barriers"]) == (12, 3)


@pytest.mark.parametrize("threads", [7, 48, 64])
def test_random_patterns_against_sets(threads):
    @cuda.jit
    def kernel(places, data):
        tile = cuda.shared.array(200, float32)
        place = places[cuda.blockIdx.x, cuda.threadIdx.x]
        if place >= 0:
            tile[place] = data[place]

    rng = np.random.default_rng(threads)
    varied = rng.integers(-50, 200, (3, threads))
    for places in (varied, np.tile(abs(varied[0]), (3, 1))):
        warps = [row[start : start + 32] for row in places for start in range(0, threads, 32)]
        words = [np.unique(warp[warp >= 0]) for warp in warps if warp.max() >= 0]
        report = check(kernel)[3, threads](places, np.zeros(200, np.float32))
        line = report.counters.at("tile[place]")
        assert line["sectors"] == sum(len(set(word // 8)) for word in words)
        assert line["bank_conflicts"] == sum(np.bincount(word % 32).max() - 1 for word in words)
