"""Any of SciPy's sparse matrices as the solver takes it: pileus/sparse.h."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from .._errors import InputError
from .._library import ffi

Sparse = Any  # SciPy has no annotations of its own

_WITH_VALUES = ("csc", "csr", "coo")  # the formats whose `data` is just a list of the entries


def float_type(name: str, dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type that SciPy would compute in, but at most 64 bits to a real number."""
    if dtype.kind not in "biufc":
        raise TypeError(f"{name} holds {dtype}; it must hold real or complex numbers")
    least = np.promote_types(dtype, np.float32)
    return least if least.char in "fF" else np.dtype(complex if dtype.kind == "c" else float)


def present(name: str, given: ArrayLike) -> NDArray[Any]:
    """An array, which has lost no mask on the way."""
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        raise InputError(f"{name} has masked values; every value must be present")
    return np.asarray(given)


def _doubles(values: NDArray[Any]) -> NDArray[Any]:
    return np.array(values, complex if values.dtype.kind == "c" else float, order="C")


def _own_copy(given: Sparse) -> Sparse:
    """In doubles, with the entries in their order. SciPy's conversions may sort a matrix in place,
    and do not check its indices."""
    if given.format not in _WITH_VALUES:
        given = given.tocoo()
    try:
        if given.format == "coo":
            places = (given.row.copy(), given.col.copy())
            return scipy.sparse.coo_matrix((_doubles(given.data), places), given.shape)
        kind = scipy.sparse.csc_matrix if given.format == "csc" else scipy.sparse.csr_matrix
        own = kind((_doubles(given.data), given.indices.copy(), given.indptr.copy()), given.shape)
        own.check_format(full_check=True)
    except ValueError as cause:
        raise InputError(f"the matrix is damaged: {cause}") from None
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
        if not scipy.sparse.issparse(given):
            given = present("the matrix", given)
        self.dtype = float_type("the matrix", given.dtype)
        if len(given.shape) != 2 or given.shape[0] != given.shape[1]:
            raise InputError(f"the matrix has the shape {given.shape}, and must be square")
        self.order = int(given.shape[0])
        self._format = getattr(given, "format", "dense")
        if self._format == "dense":
            given = scipy.sparse.coo_matrix(_doubles(given))
        self._take(_own_copy(given))

    def _take(self, entries: Sparse) -> None:
        if entries.shape[0] * (2 if self.is_complex else 1) >= 2**31:
            raise InputError(f"the matrix's order, {self.order}, is too large for the solver")
        self._entries = entries
        columns = _canonical(entries)
        _check_finite(columns)
        columns = _as_real(columns) if self.is_complex else columns
        self._starts = np.ascontiguousarray(columns.indptr, np.int64)
        self._rows = np.ascontiguousarray(columns.indices, np.int32)
        self._buffers = [
            ffi.from_buffer("int64_t[]", self._starts),
            ffi.from_buffer("int32_t[]", self._rows),
            ffi.from_buffer("double[]", columns.data),
        ]
        self.pointer = ffi.new("pileus_sparse *", [columns.shape[0], *self._buffers])

    @property
    def is_complex(self) -> bool:
        return self.dtype.kind == "c"

    def with_values(self, values: NDArray[Any]) -> Matrix:
        """The same entries, with other values in the order of the given matrix's `data`."""
        if self._format not in _WITH_VALUES:
            raise InputError(f"the entries of a {self._format} matrix have no order; give a matrix")
        if values.shape != self._entries.data.shape:
            raise InputError(f"there are {values.size} values for {self._entries.nnz} entries")
        matrix, entries = copy.copy(self), copy.copy(self._entries)
        matrix.dtype = float_type("the list of values", values.dtype)
        entries.data = _doubles(values)
        matrix._take(entries)
        return matrix

    def has_pattern_of(self, other: Matrix) -> bool:
        return np.array_equal(self._starts, other._starts) and np.array_equal(
            self._rows, other._rows
        )
