from tests.answers import Wrong, checks_for

WRONG = [
    Wrong("reverse_bytes", "wrong-result", {"(word >> 24) & 255": "abs(word >> 24)"}),
    Wrong("reverse_bytes", "wrong-result", {"(word >> 24) & 255": "(word >> 24) & 127"}),
    Wrong("add_four_bytes", "wrong-result", {"low_sums ^ ((a ^ b) & 0x80808080)": "a + b"}),
    Wrong("add_four_bytes", "wrong-result", {"low_sums ^": "low_sums |"}),
    Wrong("add_four_bytes", "out-of-bounds", {"i < out.size": "i <= out.size"}),
    Wrong("any_length", "bad-launch", {"(words.size + 255) // 256, 256": "1, words.size"}),
    Wrong("any_length", "wrong-result", {"[: data.size]": ""}),
    Wrong(
        "sum_and_difference",
        "over-budget",
        {"load2(pairs, (i, 0))": "pairs[i, 0], pairs[i, 1]"},
    ),
    Wrong(
        "sum_and_difference",
        "over-budget",
        {"store2(out, (i, 0), (x + y, x - y))": "out[i, 0], out[i, 1] = x + y, x - y"},
    ),
    Wrong("darken", "wrong-result", {"((~a & b) | (same & wrapped))": "wrapped"}),
    Wrong("darken", "wrong-result", {"(borrowed >> 7) * 255": "borrowed"}),
]
test_solution_passes_and_stub_does_not, test_wrong_answer_fails = checks_for(WRONG)
