"""Profiles `launches` with Nsight Compute and writes recording.json. Needs a GPU and `ncu`."""

import csv
import datetime
import json
import subprocess
import sys
from pathlib import Path

FORMAT_VERSION = 1
RECORDING = Path(__file__).with_name("recording.json")
METRICS = {
    "global_read_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "global_write_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "global_read_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_write_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "read_conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum",
    "write_conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum",
}


def launch_all():
    from kernels import cuda
    from tests.emulator.nsight.launches import launches

    for kernel, configuration, arrays in launches().values():
        kernel[configuration](*map(cuda.to_device, arrays))
    cuda.synchronize()


def record():
    from kernels import cuda
    from tests.emulator.nsight.launches import launches

    script = "from tests.emulator.nsight.record import launch_all; launch_all()"
    options = ["--clock-control", "none", "--csv", "--page", "raw", "--print-units", "base"]
    command = ["ncu", *options, "--cache-control", "none", "--metrics", ",".join(METRICS.values())]
    output = subprocess.check_output([*command, sys.executable, "-c", script], encoding="utf-8")
    _units, *rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    # The first launch is the one that tests whether the GPU works.
    counts = {
        name: [int(float(row[metric].replace(",", ""))) for metric in METRICS.values()]
        for name, row in zip(launches(), rows[1:], strict=True)
    }
    card = cuda.get_current_device().name
    about = {
        "format_version": FORMAT_VERSION,
        "card": card.decode() if isinstance(card, bytes) else card,
        "date": datetime.date.today().isoformat(),
        "ncu": subprocess.check_output(["ncu", "--version"], encoding="utf-8").splitlines()[-1],
        "metrics": METRICS,
    }
    lines = ",\n".join(f"  {json.dumps(name)}: {row}" for name, row in counts.items())
    text = f'{json.dumps(about, indent=1)[:-2]},\n "counts": {{\n{lines}\n }}\n}}\n'
    RECORDING.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    record()
