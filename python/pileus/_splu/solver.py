"""The calls of pileus/lu.h, on NumPy's arrays."""

from __future__ import annotations

import sys
import weakref
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from .._context import Context
from .._errors import InputError, SingularError
from .._library import CData, buffer, call, enum_name, ffi, load
from .matrix import Matrix, Sparse

_library = load("pileus_lu")

_ORDERINGS = {name: name for name in ("AUTO", "AMD", "METIS", "LANDMARKS")}
_ORDERINGS.update(NATURAL="GIVEN", COLAMD="AUTO", MMD_ATA="AUTO", MMD_AT_PLUS_A="AUTO")


def c_options(ordering: object, threshold: object, accept_ill_conditioned: bool) -> CData:
    """A pileus_lu_options from SciPy's permc_spec and diag_pivot_thresh."""
    name = "AUTO" if ordering is None else str(ordering).upper()
    if name not in _ORDERINGS:
        raise InputError(f"permc_spec is {ordering!r}; it must be one of {', '.join(_ORDERINGS)}")
    options = ffi.new("pileus_lu_options *")
    options.ordering = getattr(_library, f"PILEUS_ORDERING_{_ORDERINGS[name]}")
    options.accept_ill_conditioned = bool(accept_ill_conditioned)
    if threshold is not None:
        if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
            raise InputError(f"diag_pivot_thresh is {threshold!r}; it must be 0 to 1")
        options.pivot_threshold = max(float(threshold), sys.float_info.min)  # 0 is the default
    return options


@dataclass(frozen=True)
class Report:
    """Of the latest factorisation and solve. pileus/lu.h defines each figure."""

    ordering: str
    entries: int
    flops: float
    delayed_pivots: int
    peak_bytes: float
    peak_gpu_bytes: float
    condition: float
    backward_error: float
    componentwise_error: float
    solution_condition: float
    refinement_steps: int


class Factors(NamedTuple):
    lower: Sparse
    upper: Sparse
    perm_r: NDArray[np.int32]
    perm_c: NDArray[np.int32]


class Solver:
    """Owns a pileus_lu. One thread at a time may use it."""

    def __init__(self, matrix: Matrix, options: CData, context: Context) -> None:
        options.given_order = natural = buffer(np.arange(matrix.pointer.n, dtype=np.int32))
        made = ffi.new("pileus_lu **")
        call(_library.pileus_lu_create, context.pointer, options, made)
        self.pointer: CData = made[0]
        self._is_analysed = False
        # At exit, a daemon thread may still be using it.
        weakref.finalize(self, self._destroy, made[0], context, natural).atexit = False

    @staticmethod
    def _destroy(pointer: CData, *_must_outlive_it: object) -> None:
        _library.pileus_lu_destroy(pointer)

    def factor(self, matrix: Matrix) -> None:
        """A later matrix must have the first one's pattern."""
        try:
            if not self._is_analysed:
                call(_library.pileus_lu_analyse, self.pointer, matrix.pointer)
                self._is_analysed = True
            call(_library.pileus_lu_factor, self.pointer, matrix.pointer)
        except SingularError as error:
            if matrix.is_complex:
                error.args = (f"{error}; each complex row or column counts as two real ones",)
            if 1 / np.finfo(float).eps <= self.report().condition < np.inf:
                error.args = (f"{error}; accept_ill_conditioned=True factors it all the same",)
            raise

    def solve(self, matrix: Matrix, b: NDArray[Any], transposed: bool, check: bool) -> NDArray[Any]:
        """`b` is real if the matrix is."""
        b = np.require(b, complex if matrix.is_complex else float, ["F", "ALIGNED"])
        x, count = np.empty_like(b), 1 if b.ndim == 1 else b.shape[1]
        vectors = ffi.from_buffer("double[]", b.T), ffi.from_buffer("double[]", x.T)
        system = ffi.new("pileus_lu_system *", (count, *vectors, transposed, not check))
        call(_library.pileus_lu_solve, self.pointer, matrix.pointer, system)
        return x

    def load(self, matrix: Matrix, path: bytes) -> None:
        call(_library.pileus_lu_load, self.pointer, matrix.pointer, path)

    def save(self, path: bytes) -> None:
        call(_library.pileus_lu_save, self.pointer, path)

    def report(self) -> Report:
        report = _library.pileus_lu_get_report(self.pointer)
        figures = {field.name: getattr(report, field.name) for field in fields(Report)}
        figures["ordering"] = enum_name("pileus_ordering", report.ordering).lower()
        return Report(**figures)

    def export(self, matrix: Matrix) -> Factors:
        n = matrix.order
        entries = (self.report().entries + n) // 2
        lower, upper = (
            (np.empty(n + 1, np.int64), np.empty(entries, np.int32), np.empty(entries))
            for _ in range(2)
        )
        places = np.empty(n, np.int32), np.empty(n, np.int32)
        room = [[*map(buffer, lower)], [*map(buffer, upper)], *map(buffer, places)]
        call(_library.pileus_lu_export, self.pointer, ffi.new("pileus_lu_factors *", room))
        L = scipy.sparse.csc_matrix(lower[::-1], (n, n), matrix.dtype)
        U = scipy.sparse.csr_matrix(upper[::-1], (n, n), matrix.dtype).tocsc()
        for triangle in (L, U):
            triangle.eliminate_zeros()
            triangle.sort_indices()
        return Factors(L, U, *places)
