from tests.answers import Wrong, checks_for

BARRIER = "        cuda.syncthreads()\n"
FOLD = "partial[thread] += partial[thread + half]\n"

WRONG = [
    Wrong("mend_tree", "race", {BARRIER: ""}),
    Wrong("mend_tree", "race", {BARRIER: "", FOLD: FOLD + BARRIER}),
    Wrong("compact_tree", "over-budget", {FOLD: FOLD + BARRIER + "        _ = partial[thread]\n"}),
    Wrong("compact_tree", "wrong-result", {"(32, 16, 8, 4, 2, 1)": "(1, 2, 4, 8, 16, 32)"}),
    Wrong("row_max", "wrong-result", {"-math.inf": "0"}),
    Wrong("row_max", "wrong-result", {"(16, 8, 4, 2, 1)": "(8, 4, 2, 1)"}),
    Wrong("row_max", "over-budget", {"lane, matrix.shape[1], 32": "matrix.shape[1]"}),
    Wrong(
        "launch_sum",
        "uninitialized",
        {"cuda.to_device(np.zeros(1, np.int64))": "cuda.device_array(1, np.int64)"},
    ),
    Wrong(
        "launch_sum", "wrong-result", {"(values.size + 127) // 128": "max(1, values.size // 128)"}
    ),
    Wrong("keep_positive", "out-of-bounds", {"(1 << lane) - 1": "(2 << lane) - 1"}),
    Wrong("keep_positive", "race", {"filled += int32(cuda.popc(votes))": "pass"}),
    Wrong("scan_any_length", "race", {"cuda.syncthreads()": "pass"}),
    Wrong("scan_any_length", "wrong-result", {"carry += total": "carry = total"}),
]
test_solution_passes_and_stub_does_not, test_wrong_answer_fails = checks_for(WRONG)
