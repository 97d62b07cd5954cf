from tests.answers import Wrong, checks_for

BARRIER = "    cuda.syncthreads()  # first[0] is written before anyone reads it\n"

WRONG = [
    Wrong("square_each", "out-of-bounds", {"i < out.size": "i <= out.size"}),
    Wrong("square_each", "modified-input", {"out[i] =": "a[i] ="}),
    Wrong("square_each", "wrong-result", {"cuda.grid(1)": "cuda.threadIdx.x"}, says="n = 33"),
    Wrong("add_three", "wrong-result", {"(d_partial, d_c, d_out)": "(d_a, d_c, d_out)"}),
    Wrong("add_three", "bad-launch", {"threads = 256": "threads = a.size"}),
    Wrong("add_three", "requirement", "def add_three(a, b, c):\n    return a + b + c"),
    Wrong("times_table", "wrong-result", {"col, row =": "row, col ="}),
    Wrong("times_table", "out-of-bounds", {" and col < out.shape[1]": ""}),
    Wrong("subtract_first", "barrier-divergence", {BARRIER: "    " + BARRIER}),
    Wrong("subtract_first", "over-budget", {"- first[0]": "- a[i - cuda.threadIdx.x]"}),
    Wrong(
        "count_digits", "race", {"cuda.atomic.add(counts, digits[i], 1)": "counts[digits[i]] += 1"}
    ),
    Wrong("count_digits", "out-of-bounds", {"digits.size": "counts.size"}),
    Wrong("window_sums", "race", {"cuda.syncthreads()": "pass"}),
    Wrong("window_sums", "uninitialized", {"if i < a.size": "if i < out.size"}),
    Wrong("window_sums", "out-of-bounds", {"i + 32 < a.size": "i + 32 <= a.size"}),
    Wrong("window_sums", "over-budget", {"tile[t + k]": "a[i + k]"}),
]
test_solution_passes_and_stub_does_not, test_wrong_answer_fails = checks_for(WRONG)
