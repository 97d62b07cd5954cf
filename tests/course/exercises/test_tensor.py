from tests.answers import Wrong, checks_for

LAST_PRODUCT = "    sums = mma_16x8x8((high, ZEROS[0]), b_high, sums)\n"
GUARD = "    if row < c.shape[0]:\n"

WRONG = [
    Wrong("deal_fragment", "wrong-result", {"(w % 2)": "(w >> 1)", "(w // 2)": "(w & 1)"}),
    Wrong("deal_fragment", "wrong-result", {"2 * (lane % 4)": "lane % 4"}),
    Wrong("few_rows", "out-of-bounds", {"if row < a.shape[0]:": "if row < 8:"}),
    Wrong("few_rows", "barrier-divergence", {LAST_PRODUCT + GUARD: f"{GUARD}    {LAST_PRODUCT}"}),
    Wrong("row_scales", "wrong-result", {"abs(a[row, k])": "a[row, k]"}),
    Wrong("row_scales", "wrong-result", {" if largest > 0 else 0": ""}),
    Wrong(
        "two_tiles",
        "over-budget",
        {"add_three(a_words, read_b(b, k)": "add_three(read_a(a, k), read_b(b, k)"},
    ),
    Wrong("two_tiles", "wrong-result", {"mma_16x8x8(a_high, b_low": "mma_16x8x8(a_low, b_low"}),
    Wrong("any_shape", "race", {"cuda.syncwarp()  # the tiles are complete": "pass"}),
    Wrong("any_shape", "out-of-bounds", {" and col < source.shape[1]": ""}),
]
test_solution_passes_and_stub_does_not, test_wrong_answer_fails = checks_for(WRONG)
