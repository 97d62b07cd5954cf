"""From a file's entries to its matrix: positions, symmetry and repeats."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array

from ..csr import INDEX_LIMIT
from .entries import Entries
from .header import Header
from .text import Refusal


def build_matrix(header: Header, entries: Entries) -> csr_array:
    if header.layout == "array":
        rows, cols = _array_positions(header)
        entries = entries._replace(rows=rows, cols=cols)
    _check_diagonal(header, entries)
    _check_one_triangle(header, entries)
    _check_integer_sums(header, entries)
    rows, cols, values, _ = entries
    if header.symmetry != "general":
        beside = rows != cols
        if values.size + np.count_nonzero(beside) >= INDEX_LIMIT:
            raise Refusal(header.size_line, "once mirrored, the entries pass the limit of 2^31 - 1")
        rows, cols = np.append(rows, cols[beside]), np.append(cols, rows[beside])
        values = np.append(values, _mirrored(header, values[beside]))
    matrix = coo_array((values, (rows, cols)), shape=header.shape).tocsr()
    if header.layout == "array":
        matrix.eliminate_zeros()
    return matrix


def _mirrored(header: Header, values: Any) -> Any:
    if header.symmetry == "skew-symmetric":
        return -values
    return values.conj() if header.symmetry == "hermitian" else values


def _array_positions(header: Header) -> tuple[Any, Any]:
    """Column by column; with a symmetry, only the lower triangle."""
    height = header.shape[0]
    if header.symmetry == "general":
        cols, rows = np.divmod(np.arange(header.entries, dtype=np.int32), max(height, 1))
    else:
        cols, rows = np.triu_indices(height, k=int(header.symmetry == "skew-symmetric"))
    return rows.astype(np.int32, copy=False), cols.astype(np.int32, copy=False)


def _check_diagonal(header: Header, entries: Entries) -> None:
    if header.symmetry == "skew-symmetric":
        part, rule = entries.values, "zero"
    elif header.symmetry == "hermitian":
        part, rule = entries.values.imag, "real"
    else:
        return
    wrong = (entries.rows == entries.cols) & (part != 0)
    if wrong.any():
        entry = int(wrong.argmax())
        raise Refusal(
            entries.line_of(entry),
            f"the diagonal of a {header.symmetry} matrix must be {rule}, "
            f"not {entries.values[entry]}",
        )


def _check_one_triangle(header: Header, entries: Entries) -> None:
    """A pair given on both sides of the diagonal might be one value or two to be summed."""
    if header.symmetry == "general":
        return
    below, above = entries.rows > entries.cols, entries.rows < entries.cols
    if not (below.any() and above.any()):
        return
    pairs = _pairs(header, entries)
    twice, low, high = np.intersect1d(pairs[below], pairs[above], return_indices=True)
    if twice.size:
        low, high = np.flatnonzero(below)[low], np.flatnonzero(above)[high]
        clash = np.maximum(low, high).argmin()
        earlier, later = sorted((int(low[clash]), int(high[clash])))
        raise Refusal(
            entries.line_of(later),
            f"entry ({entries.rows[later] + 1}, {entries.cols[later] + 1}) mirrors the one on "
            f"line {entries.line_of(earlier)}. A {header.symmetry} file lists one triangle; "
            "if this one lists both, make its banner 'general'",
        )


def _check_integer_sums(header: Header, entries: Entries) -> None:
    """Summing repeats, or negating a mirrored value, must not wrap around."""
    values = entries.values
    if values.dtype.kind not in "iu" or values.size == 0:
        return
    limits = np.iinfo(values.dtype)
    if max(int(values.max()), -int(values.min())) * values.size <= limits.max:
        return
    skew = header.symmetry == "skew-symmetric"
    _, cell = np.unique(_pairs(header, entries), return_inverse=True)
    sums = np.zeros(values.size, object)
    np.add.at(sums, cell, values.astype(object))
    wraps = ((sums > limits.max) | (sums < (-limits.max if skew else limits.min)))[cell]
    if wraps.any():
        raise Refusal(
            entries.line_of(int(np.flatnonzero(wraps)[-1])),
            "this entry, summed with its repeats or mirrored, is too large for 64 bits",
        )


def _pairs(header: Header, entries: Entries) -> Any:
    """One number for each cell, shared with its mirror image if there is a symmetry."""
    rows, cols = entries.rows, entries.cols
    if header.symmetry != "general":
        rows, cols = np.maximum(rows, cols), np.minimum(rows, cols)
    return rows.astype(np.int64) * header.shape[1] + cols
