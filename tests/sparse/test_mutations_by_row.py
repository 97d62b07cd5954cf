from kernels.reductions import collectives
from kernels.sparse import add, from_csr, scan
from tests.mutation import assert_mutations_caught

# The merge's one guard is in column_at. These only steer it.
STEERING = {
    "count_row_entries: i < a_end": "goes on while A's row has entries",
    "count_row_entries: j < b_end": "goes on while B's row has entries",
    "count_row_entries: a_col <= b_col": "picks the row to step along",
    "count_row_entries: b_col <= a_col": "picks the row to step along",
    "fill_rows: b_col < a_col": "tells B's own entries from shared ones",
    "fill_rows: min(a_col, b_col)": "picks the column that comes next",
}


def test_mutations():
    a = from_csr([0, 1, 1, 3], [0, 0, 4], [1.0, 2.0, 3.0], (3, 5))
    b = from_csr([0, 2, 3, 5], [0, 3, 1, 1, 2], [4.0, 5.0, 6.0, 7.0, 8.0], (3, 5))
    assert_mutations_caught(
        lambda: add(a, b, method="by_row"),  # count_row_entries and fill_rows
        not_guards=STEERING,
        skip=[scan.scan_chunks, collectives.block_scan, collectives.warp_scan],
    )
