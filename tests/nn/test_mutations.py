import numpy as np

from kernels import nn
from kernels.gpu.arrays import Memory
from kernels.gpu.cards import CARDS
from kernels.nn.attending import attend_by
from kernels.nn.flash.plans import plans_for
from kernels.nn.layer_norm_rows import median
from tests.mutation import assert_mutations_caught

rng = np.random.default_rng(0)


def test_attend():
    def run():
        for queries, keys in (70, 75), (40, 33):
            q, k = (rng.standard_normal((1, 1, n, 72)).astype(np.float16) for n in (queries, keys))
            attend_by(plans_for(CARDS["T4"], 72)[0], Memory(), q, k, k, True)

    assert_mutations_caught(
        run,
        redundant={
            "attend: min(key_count, uint32(first + queries))": "further keys are hidden anyway",
            "attend: after < end": "only saves a copy: `send` clamps its rows",
            "attend: after > seen_by_all": "only saves looking for keys to hide",
        },
        not_guards={
            "attend: min(key_count, first)": "is where the mask begins",
            "attend: min(query, key_count - 1)": "is the last key that a query sees",
            "hide: 8 * n + j > own_last": "is the mask",
        },
    )


ROWS = [rng.standard_normal(shape, np.float32) for shape in ((3, 37), (1, 49_156))]
CUT_SHORT = "write: uint32(col) > uint32(width - items)"
POOL = {
    "read: uint32(col) > last_whole": "picks the cells to pad",
    "pool: warps > 1": "is a constant: a team inside one warp needs no shared memory",
}


def test_softmax_rows():
    assert_mutations_caught(
        lambda: [nn.softmax(x) for x in ROWS],
        not_guards=POOL,
        redundant={CUT_SHORT: "only saves writing a whole chunk again"},
    )


def test_layer_norm_rows():
    inside = "uint64(col + j) < uint64(width)"
    for_skewed_teams = CUT_SHORT, f"read: {inside}", f"write: {inside}"
    counting = {
        "moments_of: column(first, slot) < width": "counts the real columns",
        "moments_of: column(first, slot) < width #2": "leaves the padding out of the variance",
        "moments_of: max(count, float32(1))": "gives an empty share the mean 0",
    }
    assert_mutations_caught(
        lambda: [nn.layer_norm(x, x[0], x[0]) for x in ROWS],
        not_guards=POOL | counting,
        redundant=dict.fromkeys(for_skewed_teams, "this team is never skewed"),
        skip=[median],
    )
