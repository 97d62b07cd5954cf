"""The few GPU instructions that Numba does not emit by itself, each beside its NumPy twin.

An intrinsic takes the types of its arguments and returns a signature and an `emit` function, which
writes the instruction. Its twin tells the emulator what the instruction does. All are for kernels.
"""

from .async_copies import commit_copies, copy_async, wait_for_copies
from .async_copies import copy_one_async as copy_one_async
from .async_copies import copy_quad_async as copy_quad_async
from .emitting import F32 as F32
from .emitting import FLOAT2 as FLOAT2
from .emitting import FLOAT4 as FLOAT4
from .emitting import I32 as I32
from .emitting import I64 as I64
from .emitting import WIDEST_ACCESS as WIDEST_ACCESS
from .emitting import Lanes as Lanes
from .emitting import Typed as Typed
from .mma import mma_16x8x8, mma_16x8x16, split_halves
from .numbers import exp2, larger, pack_halves, unpack_halves
from .tile_loads import load_squares, load_squares_transposed
from .vectors import load2, load4, store2, store4
from .vectors import load8 as load8
from .vectors import store8 as store8
from .warpgroups import WGMMA_OUTPUTS as WGMMA_OUTPUTS
from .warpgroups import WGMMA_PRODUCTS as WGMMA_PRODUCTS
from .warpgroups import publish_to_wgmma as publish_to_wgmma
from .warpgroups import wgmma as wgmma

# `wgmma` is left out: its six products and its layout are cut to fit one kernel of ours.
__all__ = [
    "commit_copies",
    "copy_async",
    "exp2",
    "larger",
    "load2",
    "load4",
    "load_squares",
    "load_squares_transposed",
    "mma_16x8x8",
    "mma_16x8x16",
    "pack_halves",
    "split_halves",
    "store2",
    "store4",
    "unpack_halves",
    "wait_for_copies",
]
