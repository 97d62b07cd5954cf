from tests.answers import Wrong, checks_for

WRONG = [
    Wrong("row_of_entry", "wrong-result", {"indptr[middle] <= k": "indptr[middle] < k"}),
    Wrong("row_of_entry", "endless", {"(low + high + 1)": "(low + high)"}),
    Wrong("row_of_entry", "over-budget", {"(low + high + 1) // 2": "high"}),
    Wrong("split_merge", "out-of-bounds", {"max(0, taken - b.size)": "0"}),
    Wrong("split_merge", "wrong-result", {"a[middle] <= b": "a[middle] < b"}),
    Wrong("spread_by_bits", "wrong-result", {"firsts[word] + ": ""}),
    Wrong("spread_by_bits", "out-of-bounds", {"(mine - 1)": "(2 * mine - 1)"}),
    Wrong("size_then_fill", "out-of-bounds", {"int(indptr[-1])": "counts.size"}),
    Wrong("size_then_fill", "wrong-result", {"np.append(0, counts.cumsum())": "counts.cumsum()"}),
    Wrong(
        "merge_lists",
        "out-of-bounds",
        {"j == b.size or (i < a.size and a[i] <= b[j])": "a[i] <= b[j]"},
    ),
    Wrong("merge_lists", "out-of-bounds", {"min(taken + 7, merged.size)": "taken + 7"}),
]
test_solution_passes_and_stub_does_not, test_wrong_answer_fails = checks_for(WRONG)
