import numpy as np
import pytest

from kernels.emulator import check, cuda

FULL = 0xFFFFFFFF


@cuda.jit(device=True)
def wait_unless(skip):
    if skip:
        return
    cuda.syncthreads()


@cuda.jit
def on_both_sides():
    if cuda.threadIdx.x % 2:
        cuda.syncthreads()
    else:
        cuda.syncthreads()


@cuda.jit
def in_a_ragged_loop():
    for _ in range(cuda.threadIdx.x, 100, 64):
        cuda.syncthreads()


@cuda.jit
def after_a_break():
    for step in range(4):
        if step > cuda.threadIdx.x:
            break
        cuda.syncthreads_or(step)


@cuda.jit
def skipped_by_a_device_function():
    wait_unless(cuda.threadIdx.x >= 32)


@cuda.jit
def shuffle_in_a_branch():
    if cuda.laneid < 16:
        cuda.shfl_xor_sync(FULL, 1, 1)


@cuda.jit
def vote_in_a_branch():
    if cuda.grid(1) != 70:
        cuda.ballot_sync(FULL, True)


@cuda.jit
def outside_its_own_mask():
    cuda.syncwarp(0xFFFF)


@cuda.jit
def with_different_masks():
    cuda.syncwarp(FULL if cuda.laneid < 16 else 0xFFFF0000)


@cuda.jit
def after_some_returned():
    if cuda.grid(1) >= 100:
        return
    cuda.syncthreads_count(1)


@cuda.jit
def shuffle_after_some_returned():
    if cuda.grid(1) >= 100:
        return
    cuda.shfl_down_sync(FULL, 1, 1)


@cuda.jit
def shuffle_from_outside_the_mask():
    if cuda.laneid < 16:
        cuda.shfl_down_sync(0xFFFF, 1, 8)


@cuda.jit
def in_some_blocks():
    if cuda.blockIdx.x == 0:
        return
    wait_unless(cuda.blockIdx.x == 2)


@cuda.jit
def in_some_warps():
    if cuda.threadIdx.x < 32:
        cuda.shfl_up_sync(FULL, 1, 1)


@cuda.jit
def by_halves():
    cuda.syncwarp(0xFFFF if cuda.laneid < 16 else 0xFFFF0000)


@cuda.jit
def with_a_mask_from_a_ballot():
    chosen = cuda.laneid % 3 == 0
    mask = cuda.ballot_sync(-1, chosen)
    if chosen:
        cuda.shfl_sync(mask, 1, 0)


ERRORS = [on_both_sides, in_a_ragged_loop, after_a_break, skipped_by_a_device_function]
ERRORS += [shuffle_in_a_branch, vote_in_a_branch, outside_its_own_mask, with_different_masks]
WARNINGS = [after_some_returned, shuffle_after_some_returned, shuffle_from_outside_the_mask]
CLEAN = [in_some_blocks, in_some_warps, by_halves, with_a_mask_from_a_ballot]


@pytest.mark.parametrize("kernel", ERRORS + WARNINGS, ids=lambda kernel: kernel.__name__)
def test_divergence_is_one_finding(kernel):
    (finding,) = check(kernel)[3, 64]().findings
    assert (finding.kind, finding.is_error) == ("barrier-divergence", kernel in ERRORS)


@pytest.mark.parametrize("threads", [64, 40])
@pytest.mark.parametrize("kernel", CLEAN, ids=lambda kernel: kernel.__name__)
def test_no_false_alarm(kernel, threads):
    assert not check(kernel)[3, threads]().findings


def test_the_message_counts_the_threads_and_names_one_that_is_missing():
    (finding,) = check(after_some_returned)[2, 64]().findings
    assert "36 of the 64 threads of block 1" in finding.summary
    assert finding.threads[1] == ((1, 0, 0), (36, 0, 0))
    assert len(check(on_both_sides)[1, 64]().findings[0].locations) == 2


def test_writes_before_an_early_return_are_not_also_a_race():
    @cuda.jit
    def kernel(data):
        t = cuda.threadIdx.x
        data[t] = t
        if t >= 32:
            return
        cuda.syncthreads()
        data[t] += data[t + 32]

    assert check(kernel)[1, 64](np.zeros(64)).ok
