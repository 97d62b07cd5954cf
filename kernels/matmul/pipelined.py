"""Double buffering at both levels, tiles and registers, with a tile size to suit the matrices."""

from functools import cache
from typing import Any, NamedTuple

from numba import float32, uint32

from ..arrays import Memory
from ..device import ON_GPU, cuda
from ..hints import Array
from .grids import grid_over
from .padding import padded
from .pipeline_steps import (
    LANES_ACROSS,
    LANES_DOWN,
    add_outer_product,
    fetch_a,
    fetch_b,
    read_parts,
    stage,
    write_patch,
)

WARP = 32


class Tiling(NamedTuple):
    """A block's tile of C, how far along k it loads at a time, and a thread's patch."""

    height: int
    width: int
    depth: int
    patch: tuple[int, int]

    @property
    def threads(self) -> int:
        return self.height * self.width // (self.patch[0] * self.patch[1])


LARGE = Tiling(128, 128, 16, (8, 16))
MEDIUM = Tiling(64, 128, 16, (8, 8))
SMALL = Tiling(32, 32, 32, (4, 4))


@cache
def pipelined_kernel(tiling: Tiling) -> Any:
    """The kernel for one tiling. To Numba, the sizes are constants."""
    height, width, depth, (rows, cols) = tiling
    threads, pitch = tiling.threads, height + 4
    a_turns, b_turns = height * depth // (4 * threads), depth * width // (4 * threads)
    warps_across = width // (LANES_ACROSS * cols)

    @cuda.jit
    def matmul_pipelined(a: Array, b: Array, c: Array) -> None:
        """One thread computes a patch of C, always loading one step ahead of what it multiplies."""
        a_tiles = cuda.shared.array((2, depth, pitch), float32, alignment=16)
        b_tiles = cuda.shared.array((2, depth, width), float32, alignment=16)
        a_quads = cuda.local.array((a_turns, 4), float32)
        b_quads = cuda.local.array((b_turns, 4), float32)
        even = cuda.local.array(rows, float32), cuda.local.array(cols, float32)
        odd = cuda.local.array(rows, float32), cuda.local.array(cols, float32)
        total = cuda.local.array((rows, cols), float32)
        for i in range(rows):
            for j in range(cols):
                total[i, j] = 0

        warp, lane = uint32(cuda.threadIdx.x) // WARP, uint32(cuda.threadIdx.x) % WARP
        row = warp // warps_across * LANES_DOWN * rows + lane // LANES_ACROSS * 4
        col = warp % warps_across * LANES_ACROSS * cols + lane % LANES_ACROSS * 4
        top, left = cuda.blockIdx.y * height, cuda.blockIdx.x * width

        start, buffer = 0, uint32(0)
        fetch_a(a_quads, a, top, start, depth, threads)
        fetch_b(b_quads, b, start, left, width, threads)
        stage(a_tiles[buffer], b_tiles[buffer], a_quads, b_quads, threads)
        cuda.syncthreads()  # the first pair of tiles is full
        read_parts(even, a_tiles[buffer], b_tiles[buffer], 0, row, col)

        while start != b.shape[0]:
            start += depth
            if start < b.shape[0]:
                fetch_a(a_quads, a, top, start, depth, threads)
                fetch_b(b_quads, b, start, left, width, threads)
            read_parts(odd, a_tiles[buffer], b_tiles[buffer], 1, row, col)
            k = 2
            while k != depth:
                add_outer_product(total, even)
                read_parts(even, a_tiles[buffer], b_tiles[buffer], k, row, col)
                add_outer_product(total, odd)
                read_parts(odd, a_tiles[buffer], b_tiles[buffer], k + 1, row, col)
                k += 2
            add_outer_product(total, even)
            buffer = uint32(buffer ^ 1)
            stage(a_tiles[buffer], b_tiles[buffer], a_quads, b_quads, threads)
            cuda.syncthreads()  # the next pair is full, and everybody has read the last
            read_parts(even, a_tiles[buffer], b_tiles[buffer], 0, row, col)
            add_outer_product(total, odd)  # the old tiles' last step hides that read

        write_patch(c, total, top + row, left + col)

    return matmul_pipelined


@cache
def _multiprocessors() -> int:
    return cuda.get_current_device().MULTIPROCESSOR_COUNT if ON_GPU else 132  # an H100's


def choose_tiling(rows: int, cols: int) -> Tiling:
    """The largest tiles that still make enough blocks to keep the card busy."""
    for tiling, blocks_each in ((LARGE, 1.5), (MEDIUM, 0.7)):
        whole_blocks = (rows // tiling.height) * (cols // tiling.width)
        if whole_blocks >= blocks_each * _multiprocessors():
            return tiling
    return SMALL


def multiply_pipelined(a: Any, b: Any, c: Any, memory: Memory) -> None:
    tiling = choose_tiling(*c.shape)
    a, b = padded(a, memory, width_step=tiling.depth), padded(b, memory, height_step=tiling.depth)
    grid = grid_over(c, tiling.height, tiling.width)
    memory.launch(pipelined_kernel(tiling), grid, tiling.threads, a, b, c)
