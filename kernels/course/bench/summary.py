"""Turns a benchmark's rows into ratios, tables and plots."""

from collections.abc import Callable, Sequence
from statistics import geometric_mean
from typing import Any

from matplotlib.figure import Figure

from .. import plots
from ..recording import Recording

Rows = Sequence[dict[str, Any]]
Table = list[list[str]]

PEERS = {"matmul": "cuBLAS", "sparse": "cuSPARSE", "sum": "CuPy"}
TITLES = {"matmul": "float32 matmul", "sparse": "float64 CSR add", "sum": "float32 sum"}
_PLOTTED_RUNGS = ("tensor_cores", "cuBLAS", "pipelined", "register_tiled", "tiled", "naive")


def _distinct(rows: Rows, key: str) -> list[Any]:
    return list(dict.fromkeys(row[key] for row in rows))


def find(run: Recording, part: str, label: str, size: Any) -> dict[str, Any]:
    return next(row for row in run.data[part] if (row["label"], row["size"]) == (label, size))


def ratio(run: Recording, part: str, label: str, size: Any) -> float:
    """How many times faster than the peer, in the same run."""
    peer, ours = find(run, part, PEERS[part], size), find(run, part, label, size)
    return float(peer["median"] / ours["median"])


def mean_ratio(run: Recording, part: str, label: str) -> float:
    sizes = _distinct(run.data[part], "size")
    return geometric_mean(ratio(run, part, label, size) for size in sizes)


def times(value: float) -> str:
    return f"{value:.1f}×" if value >= 10 else f"{value:.2f}×" if value >= 0.1 else f"{value:.2g}×"


def table(run: Recording, part: str, cell: Callable[[dict[str, Any]], str]) -> Table:
    """A heading line of sizes, then a line for each method."""
    rows = run.data[part]
    sizes = _distinct(rows, "size")
    lines = [["method", *(f"{size:,}" if part == "sum" else str(size) for size in sizes)]]
    for label in _distinct(rows, "label"):
        cells = {row["size"]: cell(row) for row in rows if row["label"] == label}
        lines.append([label, *(cells.get(size, "–") for size in sizes)])
    return lines


def speed_table(run: Recording, part: str) -> Table:
    """The peer in milliseconds, and each method as a multiple of the peer's speed."""

    def cell(row: dict[str, Any]) -> str:
        if row["label"] == PEERS[part]:
            return f"{plots.number(row['median'] * 1e3)} ms"
        return times(ratio(run, part, row["label"], row["size"]))

    return table(run, part, cell)


def figure(run: Recording, part: str) -> Figure:
    rows, title = run.data[part], TITLES[part]
    if part == "sparse":
        groups: dict[str, dict[str, float]] = {}
        for row in rows:
            groups.setdefault(row["size"], {})[row["label"]] = row["median"] * 1e3
        return plots.draw_bars(run, groups, xlabel="time (ms); shorter is better", title=title)
    if part == "sum":
        return plots.draw_against_size(
            run,
            rows=rows,
            title=title,
            xlabel="elements",
            ylabel="GB/s",
            rate=lambda length, seconds: 4 * length / seconds / 1e9,
        )
    return plots.draw_against_size(
        run,
        rows=[row for row in rows if row["size"] % 2 == 0],  # 4095 would sit on top of 4096
        labels=_PLOTTED_RUNGS,
        title=title,
        xlabel="n, for n × n matrices",
        ylabel="TFLOP/s",
        rate=lambda n, seconds: 2 * n**3 / seconds / 1e12,
        log_y=False,
    )
