from tests.answers import Wrong, checks_for

WRONG = [
    Wrong("transpose_flat", "wrong-result", {"col * height + row": "row * width + col"}),
    Wrong("transpose_flat", "out-of-bounds", {"row < height": "col < width"}),
    Wrong("ones_times_twos", "wrong-result", {"row * inner + k": "k * height + row"}),
    Wrong("ones_times_twos", "wrong-result", {"k * width + col": "k * inner + col"}),
    Wrong("two_rounds", "missing-sync", {"cuda.synchronize()  # the square": "# the square"}),
    Wrong("two_rounds", "missing-sync", {"cuda.synchronize()  # the result": "# the result"}),
    Wrong("write_once", "over-budget", {"out[i] = total": "    out[i] = total"}),
    Wrong("write_once", "wrong-result", {"total +=": "total ="}),
    Wrong("many_products", "wrong-result", {"b_start + ": ""}),
    Wrong("many_products", "out-of-bounds", {"i < out.size": "i <= out.size"}),
]
test_solution_passes_and_stub_does_not, test_wrong_answer_fails = checks_for(WRONG)
