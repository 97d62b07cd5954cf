"""The steps of the pipelined kernel. Each takes its sizes from the shapes of its arrays.

Those shapes are constants, so the compiler writes the loops out and keeps the arrays in registers.
"""

from numba import uint32

from ..device import cuda
from ..hints import Array
from ..ptx import load4, store4
from .quads import write_quad

# A warp's lanes stand 4 down by 8 across, each on a 4 x 4 piece. The pattern then repeats.
LANES_DOWN, LANES_ACROSS = 4, 8
ROW_GAP, COL_GAP = 4 * LANES_DOWN, 4 * LANES_ACROSS


@cuda.jit(device=True, forceinline=True)
def place(turn: int, width: int, threads: int) -> tuple[int, int]:
    """The row and column of the quad that this thread moves on that turn, in a tile so wide."""
    thread, across = uint32(cuda.threadIdx.x), width // 4
    return thread // across + turn * (threads // across), thread % across * 4


@cuda.jit(device=True, forceinline=True)
def fetch_a(quads: Array, a: Array, top: int, start: int, depth: int, threads: int) -> None:
    """Global memory to registers. Rows past the edge repeat the last, and are never stored."""
    for i in range(len(quads)):
        y, x = place(i, depth, threads)
        quad = load4(a, (min(top + y, a.shape[0] - 1), start + x))
        quads[i, 0], quads[i, 1], quads[i, 2], quads[i, 3] = quad


@cuda.jit(device=True, forceinline=True)
def fetch_b(quads: Array, b: Array, start: int, left: int, width: int, threads: int) -> None:
    """Global memory to registers. Columns past the edge repeat the last quad."""
    for i in range(len(quads)):
        y, x = place(i, width, threads)
        quad = load4(b, (start + y, min(left + x, b.shape[1] - 4)))
        quads[i, 0], quads[i, 1], quads[i, 2], quads[i, 3] = quad


@cuda.jit(device=True, forceinline=True)
def stage(a_tile: Array, b_tile: Array, a_quads: Array, b_quads: Array, threads: int) -> None:
    """Registers to shared memory, transposing A."""
    depth, width = b_tile.shape
    for i in range(len(a_quads)):
        y, x = place(i, depth, threads)
        for j in range(4):
            a_tile[x + j, y] = a_quads[i, j]
    for i in range(len(b_quads)):
        quad = b_quads[i, 0], b_quads[i, 1], b_quads[i, 2], b_quads[i, 3]
        store4(b_tile, place(i, width, threads), quad)


@cuda.jit(device=True, forceinline=True)
def read_parts(
    parts: tuple[Array, Array], a_tile: Array, b_tile: Array, k: int, row: int, col: int
) -> None:
    """Shared memory to registers: the numbers that this thread multiplies at step k."""
    a, b = parts
    for i in range(0, len(a), 4):
        a[i], a[i + 1], a[i + 2], a[i + 3] = load4(a_tile, (k, row + i // 4 * ROW_GAP))
    for j in range(0, len(b), 4):
        b[j], b[j + 1], b[j + 2], b[j + 3] = load4(b_tile, (k, col + j // 4 * COL_GAP))


@cuda.jit(device=True, forceinline=True)
def add_outer_product(total: Array, parts: tuple[Array, Array]) -> None:
    """Down one column and up the next, so that each product shares a factor with the last."""
    a, b = parts
    for j in range(len(b)):
        for step in range(len(a)):
            i = len(a) - 1 - step if j & 1 else step
            total[i, j] += a[i] * b[j]


@cuda.jit(device=True, forceinline=True)
def write_patch(c: Array, total: Array, row: int, col: int) -> None:
    for i in range(total.shape[0]):
        for j in range(0, total.shape[1], 4):
            quad = total[i, j], total[i, j + 1], total[i, j + 2], total[i, j + 3]
            write_quad(c, row + i // 4 * ROW_GAP + i % 4, col + j // 4 * COL_GAP, quad)
