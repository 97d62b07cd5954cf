import numpy as np
import pytest

from kernels.arrays import Memory
from kernels.matmul.tensor_cores import SHORT_MMA, WGMMA, multiply_tensor_cores
from tests.mutation import assert_mutations_caught

PACK_LOGIC = {
    "pack: strip < a_strips": "chooses between A and B",
}
LOWER_STRIPS = {
    "multiply_by_warpgroups: top + WARPS < a_strips": "only saves work: store_strip has its guard"
}


@pytest.mark.parametrize(
    ("plan", "redundant"),
    [
        (SHORT_MMA, {}),
        (WGMMA, LOWER_STRIPS),
    ],
)
def test_mutations(plan, redundant):
    def run():
        rng, memory = np.random.default_rng(0), Memory()
        a, b = (memory.put(rng.standard_normal(size, np.float32)) for size in ((17, 99), (99, 19)))
        multiply_tensor_cores(a, b, memory.empty((17, 19), np.float32), memory, plan)

    assert_mutations_caught(run, redundant=redundant, not_guards=PACK_LOGIC)
