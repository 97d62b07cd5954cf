import numpy as np
import pytest
from numba import float32, int32
from numba.types import float16

from kernels.gpu import cards
from kernels.matmul.tensor_cores import compiles_wgmma
from kernels.nn.flash.fused import attention_kernel
from kernels.nn.flash.plans import WGMMA, plans_for
from kernels.nn.layer_norm_rows import layer_norm_kernel, layer_norm_team
from kernels.nn.softmax_rows import softmax_kernel, softmax_team
from tests.assembly import CARDS, assemble

# These kernels run at their register limits, and some compilers spill a few. No array may go there.
SPILLED_BYTES = 64
WORDS = float32[:, ::1]
BY_GENERATION = {card.generation: card for card in cards.CARDS.values()}


def in_registers(kernel, signature, cc):
    assembly = assemble(kernel, signature, cc)
    assert assembly.stack_bytes <= SPILLED_BYTES and ".local" not in assembly.ptx
    assert ".f64" not in assembly.ptx
    return assembly.ptx


@pytest.mark.parametrize("cc", CARDS)
@pytest.mark.parametrize("size, causal", [(64, False), (128, True)])
def test_assembles_attend(size, causal, cc):
    *_, plan = (
        p for p in plans_for(BY_GENERATION[cc], size) if p.instruction != WGMMA or compiles_wgmma()
    )
    target = (*cc, "a") if plan.instruction == WGMMA else cc
    assert plan.instruction in in_registers(attention_kernel(plan, causal), (WORDS,) * 4, target)


@pytest.mark.parametrize("cc", CARDS)
@pytest.mark.parametrize("width, dtype", [(128, "f2"), (32_768, "f4"), (50_257, "f2")])
def test_assembles_softmax_rows_and_layer_norm_rows(width, dtype, cc):
    matrix, dtype = (float16 if dtype == "f2" else float32)[:, ::1], np.dtype(dtype)
    kernel = softmax_kernel(softmax_team(width, dtype), dtype)
    assert "ld.global.v4" in in_registers(kernel, (matrix, matrix, int32), cc)
    kernel = layer_norm_kernel(layer_norm_team(width, dtype), (dtype,) * 3)
    in_registers(kernel, (*[matrix] * 4, int32, float32), cc)
