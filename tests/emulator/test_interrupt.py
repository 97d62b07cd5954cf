"""Ctrl-C stops a running kernel, and the next launch works."""

import signal
import subprocess
import sys

import pytest

# A process of its own: Python drops an interrupt that lands in a finalizer, such as those of
# other tests' garbage, and a test runner in the background may have inherited "ignore Ctrl-C".
PROGRAM = """
import gc, signal
import numpy as np
from kernels.emulator import check, cuda, limits

@cuda.jit
def spin(out):
    while out[0] < 1:
        out[1 + cuda.grid(1)] += 1
        cuda.syncthreads()

@cuda.jit
def number(out):
    out[cuda.grid(1)] = cuda.grid(1)

def press_ctrl_c_once_spinning(*_):
    if out[1] > 0:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.raise_signal(signal.SIGINT)

out = np.zeros(5)
gc.disable()
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGALRM, press_ctrl_c_once_spinning)
signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
try:
    with limits(loop_steps=10**9, launch_steps=10**9):
        {launcher}(spin)[1, 4](out)
except KeyboardInterrupt:
    print("stopped")
{launcher}(number)[1, 5](out)
print(out.tolist())
"""


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
@pytest.mark.parametrize("launcher", ["check", ""], ids=["check", "plain launch"])
def test_ctrl_c_stops_a_kernel_and_the_next_one_runs(launcher):
    command = [sys.executable, "-c", PROGRAM.format(launcher=launcher)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.stdout.splitlines() == ["stopped", "[0.0, 1.0, 2.0, 3.0, 4.0]"], done.stderr
