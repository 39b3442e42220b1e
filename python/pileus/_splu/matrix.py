"""Any of SciPy's sparse matrices as the solver takes it: pileus/sparse.h."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from .._errors import InputError
from .._library import buffer, ffi

Sparse = Any  # SciPy has no annotations of its own

_WITH_VALUES = ("csc", "csr", "coo")  # the formats whose `data` is just a list of the entries


def float_type(name: str, dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type that SciPy would compute in, but at most 64 bits to a real number."""
    if dtype.kind not in "biufc":
        raise TypeError(f"{name} holds {dtype}; it must hold real or complex numbers")
    least = np.promote_types(dtype, np.float32)
    return least if least.char in "fF" else np.dtype(complex if dtype.kind == "c" else float)


def unmasked(name: str, given: ArrayLike) -> NDArray[Any]:
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        raise InputError(f"{name} has masked values; every value must be present")
    return np.asarray(given)


def _doubles(values: NDArray[Any]) -> NDArray[Any]:
    return np.array(values, complex if values.dtype.kind == "c" else float, order="C")


def _own_copy(given: Sparse) -> Sparse:
    """In doubles, with the entries in their order. SciPy's conversions may sort a matrix in place,
    and do not check its indices."""
    if given.format == "lil" and [*map(len, given.rows)] != [*map(len, given.data)]:
        raise ValueError("the lists in rows and data must have the same lengths")
    if given.format not in _WITH_VALUES:
        given = given.tocoo()
    if given.format == "coo":
        places = (given.row.copy(), given.col.copy())
        return scipy.sparse.coo_matrix((_doubles(given.data), places), given.shape)
    if (np.diff(given.indptr) < 0).any():  # check_format misses this if the last is 0
        raise ValueError("indptr must not decrease")
    kind = scipy.sparse.csc_matrix if given.format == "csc" else scipy.sparse.csr_matrix
    own = kind((_doubles(given.data), given.indices.copy(), given.indptr.copy()), given.shape)
    own.check_format(full_check=True)
    return own


def _canonical(entries: Sparse) -> Sparse:
    """Compressed columns, in order and with no duplicates. `entries` stays as it is."""
    if entries.format == "csc" and entries.has_canonical_format:
        return entries
    columns = entries.tocsc(copy=True)
    columns.sum_duplicates()
    return columns


def _check_finite(columns: Sparse) -> None:
    is_finite = np.isfinite(columns.data)
    if not is_finite.all():
        at = int(np.argmin(is_finite))
        row, column = columns.indices[at], np.searchsorted(columns.indptr, at, "right") - 1
        raise InputError(f"A[{row}, {column}] is {columns.data[at]}; every entry must be finite")


def _as_real(columns: Sparse) -> Sparse:
    """The real matrix that acts on complex vectors as they lie in memory, in compressed columns.
    Each entry is a block, and the transpose is that of the conjugate transpose."""
    real, imaginary = columns.data.real, columns.data.imag
    blocks = np.stack([real, imaginary, -imaginary, real], axis=-1).reshape(-1, 2, 2)
    order = 2 * columns.shape[0]
    transpose = scipy.sparse.bsr_matrix((blocks, columns.indices, columns.indptr), (order, order))
    return transpose.tocsr()


class Matrix:
    """A copy of a matrix. Each solution is checked against it, and the user's own may change."""

    def __init__(self, given: Sparse) -> None:
        self._format = given.format if scipy.sparse.issparse(given) else "dense"
        if self._format == "dense":
            given = unmasked("the matrix", given)
        self.dtype = float_type("the matrix", given.dtype)
        self.is_complex = self.dtype.kind == "c"
        if len(given.shape) != 2 or given.shape[0] != given.shape[1]:
            raise InputError(f"the matrix has the shape {given.shape}, and must be square")
        self.order = int(given.shape[0])
        if self.order * (2 if self.is_complex else 1) >= 2**31:
            raise InputError(f"the matrix's order, {self.order}, is too large for the solver")
        if self._format == "dense":
            given = scipy.sparse.coo_matrix(_doubles(given))
        try:
            self._entries = _own_copy(given)
        except ValueError as cause:
            raise InputError(f"the matrix is damaged: {cause}") from None
        columns = _canonical(self._entries)
        _check_finite(columns)
        columns = _as_real(columns) if self.is_complex else columns
        self._starts = np.asarray(columns.indptr, np.int64)
        self._rows = np.asarray(columns.indices, np.int32)
        self._buffers = [buffer(self._starts), buffer(self._rows), buffer(columns.data)]
        self.pointer = ffi.new("pileus_sparse *", [columns.shape[0], *self._buffers])

    def with_values(self, values: NDArray[Any]) -> Matrix:
        """The same entries, with other values in the order of the given matrix's `data`."""
        if self._format not in _WITH_VALUES:
            raise InputError(f"the entries of a {self._format} matrix have no order; give a matrix")
        if values.shape != self._entries.data.shape:
            raise InputError(f"there are {values.size} values for {self._entries.nnz} entries")
        entries = copy.copy(self._entries)
        entries.data = values
        return Matrix(entries)

    def has_pattern_of(self, other: Matrix) -> bool:
        has_same_starts = np.array_equal(self._starts, other._starts)
        return has_same_starts and np.array_equal(self._rows, other._rows)
