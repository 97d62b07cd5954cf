"""Corpus: launch shapes, memory spaces, barriers, atomics and warps."""

import numpy as np
from numba import cuda, float32, int32, int64, uint32
from numba.cuda import libdevice
from numba.cuda.random import init_xoroshiro128p_state, xoroshiro128p_dtype, xoroshiro128p_next

from .cases import case

ALL = 0xFFFFFFFF
SHAPE = (8, 9)


@case(grid=(2, 1, 2), block=(4, 2, 4))
@cuda.jit
def three_dimensions(given, ints, reals):
    x, y, z = cuda.grid(3)
    width, height, depth = cuda.gridsize(3)
    row = ints[(z * height + y) * width + x]
    row[0], row[1], row[2] = cuda.threadIdx.x, cuda.threadIdx.y, cuda.threadIdx.z
    row[3], row[4], row[5] = cuda.blockIdx.x, cuda.blockIdx.y, cuda.blockIdx.z
    row[6], row[7], row[8] = cuda.blockDim.z, cuda.gridDim.z, depth
    row[9], row[10] = cuda.laneid, cuda.shfl_xor_sync(ALL, x + 10 * y + 100 * z, 13)


@case(grid=(2, 3), block=(5, 7))
@cuda.jit
def two_dimensions(given, ints, reals):
    column, row = cuda.grid(2)
    for t in range(row, len(ints), cuda.gridsize(2)[1]):
        if column < given.grid.shape[1]:
            ints[t, column] = given.grid[t, column] * cuda.laneid + cuda.blockIdx.y


@cuda.jit(device=True)
def _from_neighbour(value):
    mailbox = cuda.shared.array(64, int64)
    mailbox[cuda.threadIdx.x] = value
    cuda.syncthreads()
    value = mailbox[(cuda.threadIdx.x + 1) % 64]
    cuda.syncthreads()
    return value


@case()
@cuda.jit
def static_shared_and_local(given, ints, reals):
    t, me = cuda.grid(1), cuda.threadIdx.x
    tile = cuda.shared.array(shape=SHAPE, dtype=np.float32)
    tile[me // 8, me % 8] = given.f64[t]
    cuda.syncthreads()
    reals[t, 0] = tile[me % 8, me // 8]
    ints[t, 0] = _from_neighbour(_from_neighbour(t))
    ordered = cuda.local.array(2 * 3, given.grid.dtype)
    for count in range(6):
        place = count
        while place > 0 and ordered[place - 1] > given.grid[t, count]:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = given.grid[t, count]
    for k in range(6):
        ints[t, 1 + k] = ordered[k]


@case(shared_bytes=512)
@cuda.jit
def dynamic_shared(given, ints, reals):
    t, me = cuda.grid(1), cuda.threadIdx.x
    floats, words = cuda.shared.array(0, float32), cuda.shared.array(0, int32)
    floats[me], words[64:][me] = given.f32[t], t
    cuda.syncthreads()
    ints[t, 0], ints[t, 1], ints[t, 2] = words[63 - me], words[127 - me], floats.size


@case(grid=3, block=40)
@cuda.jit
def counting_barriers(given, ints, reals):
    t = cuda.grid(1)
    ints[t, 0] = cuda.syncthreads_count(given.small[t])
    ints[t, 1] = cuda.syncthreads_and(int(t != 50))
    ints[t, 2] = cuda.syncthreads_or(int(t == 50))
    cuda.threadfence()
    if cuda.blockIdx.x == 1:
        ints[t, 3] = cuda.syncthreads_count(t & 1)
    ints[t, 4] = cuda.activemask()


@case()
@cuda.jit
def shuffles(given, ints, reals):
    t = cuda.grid(1)
    ints[t, 0] = cuda.shfl_sync(ALL, given.i64[t], given.small[t])
    ints[t, 1] = cuda.shfl_up_sync(ALL, given.i32[t], 3)
    ints[t, 2] = cuda.shfl_down_sync(-1, t, 17)
    reals[t, 0] = cuda.shfl_xor_sync(ALL, given.f64[t], 5)
    reals[t, 1] = cuda.shfl_sync(ALL, given.f32[t], 37)
    if cuda.laneid < 16:
        ints[t, 3] = cuda.shfl_xor_sync(0xFFFF, t, 9)
        cuda.syncwarp(0xFFFF)
    cuda.syncwarp()


@case()
@cuda.jit
def votes_and_matches(given, ints, reals):
    t = cuda.grid(1)
    n = given.small[t]
    ints[t, 0] = cuda.ballot_sync(ALL, n > 0)
    ints[t, 1], ints[t, 2] = cuda.all_sync(ALL, t < 100), cuda.any_sync(ALL, t == 40)
    ints[t, 3] = cuda.eq_sync(ALL, t < 40)
    ints[t, 4] = cuda.match_any_sync(ALL, n)
    ints[t, 5], ints[t, 6] = cuda.match_all_sync(ALL, float32(t // 48))
    half = 0xFFFF if cuda.laneid < 16 else 0xFFFF0000
    ints[t, 7] = cuda.ballot_sync(half, n & 1) & half
    odd = cuda.ballot_sync(ALL, n & 1)
    if n & 1:
        ints[t, 8] = cuda.popc(uint32(odd) & cuda.lanemask_lt())
        ints[t, 9] = cuda.all_sync(odd, n > -5)


@case()
@cuda.jit
def atomics_in_any_order(given, ints, reals):
    t = cuda.grid(1)
    n, row = given.small[t], t % 5
    cuda.atomic.add(ints, (row, 0), n)
    cuda.atomic.sub(ints[:, 1], row, n)
    cuda.atomic.max(ints, (row, 2), given.i32[t])
    cuda.atomic.min(ints, (row, 3), given.i32[t])
    cuda.atomic.or_(ints, (row, 4), 1 << (t % 40))
    cuda.atomic.xor(ints, (row, 5), given.i64[t])
    cuda.atomic.add(reals, (row, 0), n / 4)
    cuda.atomic.max(reals, (row, 1), given.f64[t])
    ticket = cuda.atomic.add(ints, (0, 6), 1)
    ints[ticket, 7] = 1
    counter = cuda.shared.array(1, uint32)
    if cuda.threadIdx.x == 0:
        counter[0] = 0
    cuda.syncthreads()
    cuda.atomic.inc(counter, 0, 9)
    cuda.syncthreads()
    ints[t, 8] = counter[0]


@case()
@cuda.jit
def atomics_return_the_old_value(given, ints, reals):
    t = cuda.grid(1)
    n, maybe_nan = given.small[t], given.f64[t] ** 0.5
    ints[t, 0] = cuda.atomic.exch(given.i32, t, n)
    ints[t, 1] = cuda.atomic.cas(given.i32, t, 3, 77)
    ints[t, 2] = cuda.atomic.and_(given.i32, t, 0x55)
    ints[t, 3] = cuda.atomic.compare_and_swap(given.i32[t:], 1, -1)
    ints[t, 4] = cuda.atomic.dec(given.u32, t, 2**31)
    ints[t, 5], ints[t, 6] = given.i32[t], given.u32[t]
    offered = np.nan if maybe_nan != maybe_nan else n
    for k in range(4):
        reals[t, k] = np.nan if t % 3 == 0 else 2
    cuda.atomic.max(reals, (t, 0), offered)
    cuda.atomic.min(reals, (t, 1), offered)
    cuda.atomic.nanmax(reals, (t, 2), offered)
    cuda.atomic.nanmin(reals, (t, 3), offered)


@case()
@cuda.jit
def vector_types(given, ints, reals):
    t = cuda.grid(1)
    pair = cuda.float32x2(given.f64[t], t)
    four = cuda.float32x4(pair, 0.1, pair.x) if t % 2 else cuda.float4(1, 2, 3, 4)
    reals[t, 0], reals[t, 1], reals[t, 2], reals[t, 3] = four.x, four.y, four.z, four.w
    narrow = cuda.uint8x3(given.i32[t], t, 300)
    ints[t, 0] = narrow.x + narrow.y + narrow.z


@case(tolerance=1e-5)
@cuda.jit
def libraries(given, ints, reals):
    t = cuda.grid(1)
    states = cuda.local.array(1, xoroshiro128p_dtype)
    init_xoroshiro128p_state(states, 0, t)
    ints[t, 0], ints[t, 1] = xoroshiro128p_next(states, 0), xoroshiro128p_next(states, 0)
    ints[t, 2] = libdevice.float_as_int(given.f32[t])
    reals[t, 0], reals[t, 1] = libdevice.rsqrtf(given.f32[t]), libdevice.erf(given.f64[t])
    reals[t, 2] = libdevice.round(given.small[t] / 2)
    reals[t, 3], reals[t, 4] = libdevice.sincosf(given.f32[t])
