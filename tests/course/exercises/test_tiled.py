from tests.answers import Wrong, checks_for

GUARD = "row < out.shape[0] and col < out.shape[1]"

WRONG = [
    Wrong("product_grid", "wrong-result", {"b.shape[1]": "a.shape[1]"}),
    Wrong("product_grid", "wrong-result", {"(a.shape[0] + 15) // 16": "a.shape[0] // 16 + 1"}),
    Wrong("chain_products", "requirement", {"cuda.to_device(right)": "right"}, says="copied"),
    Wrong(
        "chain_products",
        "uninitialized",
        {"(cols + 15) // 16, (rows + 15) // 16": "(rows + 15) // 16, (cols + 15) // 16"},
    ),
    Wrong("distances", "out-of-bounds", {"q[col, k]": "q[k, col]"}),
    Wrong("distances", "out-of-bounds", {GUARD: "row < out.shape[0]"}),
    Wrong("distances", "wrong-result", {"difference * difference": "abs(difference)"}),
    Wrong("early_leavers", "out-of-bounds", {"row < c.shape[0] and col < c.shape[1]": "True"}),
    Wrong("early_leavers", "race", {"[k, x]\n        cuda.syncthreads()": "[k, x]"}),
    Wrong("tiled_distances", "wrong-result", {"q_tile[x, k]": "q_tile[k, x]"}),
    Wrong("tiled_distances", "race", {"cuda.syncthreads()  # everybody": "# everybody"}),
    Wrong("tiled_distances", "over-budget", {"p_tile[y, k]": "read_or_zero(p, row, start + k)"}),
]
test_solution_passes_and_stub_does_not, test_wrong_answer_fails = checks_for(WRONG)
