import numpy as np
import pytest
from numba import float32, int32

from kernels.emulator import KernelFault, check, cuda


@cuda.jit
def fill(out, count):
    if cuda.grid(1) < count:
        out[cuda.grid(1)] = 1


@cuda.jit
def bump(data):
    if cuda.grid(1) < data.size:
        data[cuda.grid(1)] += 1


def first_unwritten(array):
    return next((finding.index for finding in check(bump)[1, 64](array).errors), None)


def test_device_arrays_remember_what_was_written_across_launches():
    array = cuda.device_array(10)
    fill[1, 32](array, 7)
    assert first_unwritten(array[:7]) is None
    assert first_unwritten(array[4:]) == (3,)


def test_copies_and_assignments_initialise_just_what_they_cover():
    def prepared():
        array = cuda.device_array(10, np.int32)
        array[:4].copy_to_device(np.zeros(4, np.int32))
        array[4::2] = 0
        return array

    assert first_unwritten(prepared()) == (5,)
    assert first_unwritten(prepared().view(np.uint8)) == (20,)
    assert first_unwritten(prepared()[::2]) is None
    clone = cuda.to_device(np.zeros(10, np.int32))
    clone.copy_to_device(prepared())
    assert first_unwritten(clone) == (5,)
    assert first_unwritten(cuda.to_device(np.zeros(3), copy=False)) == (0,)


def test_an_atomic_reads_its_target():
    @cuda.jit
    def count(total):
        cuda.atomic.add(total, 0, 1)

    with pytest.raises(KernelFault, match="uninitialized"):
        count[1, 32](cuda.device_array(1))


@pytest.mark.parametrize("blocks", [2, 40])
def test_each_block_has_its_own_shared_memory(blocks):
    @cuda.jit
    def kernel(out):
        tile = cuda.shared.array(2, float32)
        if cuda.threadIdx.x == 0 and cuda.blockIdx.x < cuda.gridDim.x - 1:
            tile[1] = 1
        cuda.syncthreads()
        out[cuda.grid(1)] = tile[1]

    (finding,) = check(kernel)[blocks, 512](np.zeros(blocks * 512)).findings
    assert (finding.kind, finding.array, finding.index) == ("uninitialized", "tile", (1,))
    assert finding.threads[0].block == (blocks - 1, 0, 0)


def test_each_thread_has_its_own_local_memory():
    @cuda.jit
    def kernel(out, written, skipper):
        mine = cuda.local.array(4, int32)
        t = cuda.threadIdx.x
        for k in range(written):
            mine[k] = 0
        if t != skipper:
            mine[3] = 0
        out[t] = mine[t % 4] + mine[3]

    def culprit(*args):
        return [f.threads[0].thread[0] for f in check(kernel)[1, 8](np.zeros(8), *args).findings]

    assert culprit(3, -1) == culprit(4, 5) == []
    assert culprit(2, -1) == [2]
    assert culprit(3, 5) == [5]


def test_a_local_array_starts_afresh_on_each_call():
    @cuda.jit(device=True)
    def scratch(write):
        mine = cuda.local.array(1, int32)
        if write:
            mine[0] = 1
        return mine[0]

    @cuda.jit
    def kernel(out):
        for step in range(2):
            out[step] = scratch(step == 0)

    assert check(kernel)[1, 1](np.zeros(2)).kinds == {"uninitialized"}


def test_a_record_needs_its_fields_written_but_not_its_padding():
    @cuda.jit
    def kernel(scratch, out, both):
        scratch[1].flag = 1
        if both:
            scratch[1].mass = 2
        out[0] = scratch[1]

    padded = np.dtype([("flag", "u1"), ("mass", "f8")], align=True)
    assert check(kernel)[1, 1](cuda.device_array(2, padded), np.zeros(1, padded), True).ok
    (finding,) = check(kernel)[1, 1](
        cuda.device_array(2, padded), np.zeros(1, padded), False
    ).errors
    assert (finding.array, finding.index) == ("scratch", (1,))
