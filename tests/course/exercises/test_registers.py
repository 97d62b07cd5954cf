from tests.answers import Wrong, checks_for

BY_ROWS = "i // a.shape[1], i % a.shape[1]"

WRONG = [
    Wrong("clip_negatives", "out-of-bounds", {BY_ROWS: "i // a.shape[0], i % a.shape[0]"}),
    Wrong("clip_negatives", "over-budget", {BY_ROWS: "divmod(i, a.shape[0])[::-1]"}),
    Wrong("two_by_two", "out-of-bounds", {"read_or_zero(b, k, col + 1)": "b[k, col + 1]"}),
    Wrong("two_by_two", "wrong-result", {"c01 + a0 * b1": "c01 + a1 * b0"}),
    Wrong("two_by_two", "over-budget", {"c00 + a0 * b0": "c00 + a[row, k] * b[k, col]"}),
    Wrong("negate_quads", "out-of-bounds", {"start + 4 <= a.size": "start < a.size"}),
    Wrong("negate_quads", "over-budget", {"start + 4 <= a.size": "start + 4 < a.size"}),
    Wrong("transpose_tiles", "over-budget", {"(32, 33)": "(33, 32)"}),
    Wrong("transpose_tiles", "over-budget", {"(32, 33)": "(32, 34)"}),
    Wrong("one_barrier", "race", {"start // TILE % 2": "start % 2"}),
    Wrong("one_barrier", "over-budget", {"k, x]\n": "k, x]\n        cuda.syncthreads()\n"}),
    Wrong("mean_energy", "float64-promotion", {"float32(0.5)": "0.5"}),
    Wrong("mean_energy", "float64-promotion", {"float32(a.shape[0])": "a.shape[0]"}),
]
test_solution_passes_and_stub_does_not, test_wrong_answer_fails = checks_for(WRONG)
