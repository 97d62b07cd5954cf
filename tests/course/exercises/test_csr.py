from tests.answers import Wrong, checks_for

WRONG = [
    Wrong("csr_row_sums", "out-of-bounds", {"row < sums.size": "row < indptr.size"}),
    Wrong("csr_row_sums", "wrong-result", {"sums[row] = total": "    sums[row] = total"}),
    Wrong("expand_one_based", "out-of-bounds", {"indptr[row + 1] - 1": "indptr[row + 1]"}),
    Wrong("expand_one_based", "wrong-result", {"indptr[row] - 1": "indptr[row]"}),
    Wrong("count_shared_columns", "endless", {"a_end and j": "a_end or j"}),
    Wrong("count_shared_columns", "wrong-result", {"a_col <= b_col": "True"}),
    Wrong(
        "count_shared_columns",
        "over-budget",
        """
        @cuda.jit
        def count_shared_columns(a_indptr, a_cols, b_indptr, b_cols, counts):
            row = cuda.grid(1)
            if row < counts.size:
                count = 0
                for i in range(a_indptr[row], a_indptr[row + 1]):
                    col = a_cols[i]
                    for j in range(b_indptr[row], b_indptr[row + 1]):
                        count += col == b_cols[j]
                counts[row] = count
        """,
    ),
    Wrong("drop_stored_zeros", "wrong-result", {"int(new_indptr[-1])": "cols.size"}),
    Wrong("drop_stored_zeros", "out-of-bounds", {"values, starts,": "values, indptr,"}),
    Wrong("look_up_entries", "wrong-result", {"low < end and ": ""}, says="3 x 5"),
    Wrong("look_up_entries", "wrong-result", {" and cols[low] == col": ""}),
    Wrong("look_up_entries", "over-budget", {"(low + high) // 2": "low"}),
]
test_solution_passes_and_stub_does_not, test_wrong_answer_fails = checks_for(WRONG)
