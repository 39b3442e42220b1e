"""pileus.splu: the sparse solver of pileus/lu.h, in the place of scipy.sparse.linalg.splu."""

from __future__ import annotations

import os
import tempfile
import threading
import weakref
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from .._context import Context, Device
from .._errors import InputError, ResultError, SingularError, WriteError
from .._library import CData, call, ffi, load
from .matrix import Matrix, Sparse, float_type, present
from .parts import Factors, Options, Report

_HDF5 = threading.Lock()  # it serves one thread at a time


def splu(
    A: Sparse,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    accept_ill_conditioned: bool = False,
    factors: str | os.PathLike[str] | None = None,
    device: Device = "cpu",
    gpu: int = 0,
    threads: int = 0,
) -> LU:
    """Factors a square sparse matrix of any format, as scipy.sparse.linalg.splu does.

    `permc_spec` may also be "AMD", "METIS" or "LANDMARKS". `relax`, `panel_size`, and all `options`
    but ColPerm and DiagPivotThresh tune SuperLU, and have no effect. A matrix that is singular to
    working precision raises SingularError, unless `accept_ill_conditioned` is set. `factors` names
    a file from LU.save or `pileus solve`, which is loaded in place of factoring.
    """
    options = options or {}
    chosen = Options(
        options.get("ColPerm", permc_spec),
        options.get("DiagPivotThresh", diag_pivot_thresh),
        accept_ill_conditioned,
    )
    return LU(Matrix(A), chosen, Context(device, gpu, threads), factors)


class _Solver:
    """Owns a pileus_lu, and all that must outlive it."""

    def __init__(self, options: Options, order: int, context: Context) -> None:
        chosen, held = options.to_c(order)
        made = ffi.new("pileus_lu **")
        call(load("pileus_lu").pileus_lu_create, context.pointer, chosen, made)
        self.pointer: CData = made[0]
        self.is_analysed = False
        # At exit, a daemon thread may still be using it.
        weakref.finalize(self, self._destroy, made[0], (context, held)).atexit = False

    @staticmethod
    def _destroy(pointer: CData, _held: object) -> None:
        load("pileus_lu").pileus_lu_destroy(pointer)


def _c_path(path: str | os.PathLike[str]) -> bytes:
    if b"\0" in os.fsencode(path):
        raise InputError(f"the path {path!r} holds a null character")
    return os.fsencode(path)


class LU:
    """The factors that pileus.splu gives. Threads may share them, and then take turns."""

    def __init__(
        self,
        matrix: Matrix,
        options: Options,
        context: Context,
        saved: str | os.PathLike[str] | None,
    ) -> None:
        self._matrix, self._options, self._context = matrix, options, context
        self._solver = _Solver(options, matrix.pointer.n, context)
        self._lock = threading.Lock()
        self._exported: Factors | None = None
        if saved is None:
            self._factor(matrix)
        else:
            with _HDF5:
                path = _c_path(saved)
                call(load("pileus_lu").pileus_lu_load, self._solver.pointer, matrix.pointer, path)
        self._has_factors = True
        context.warn()

    def _factor(self, matrix: Matrix) -> None:
        library, solver = load("pileus_lu"), self._solver
        if not (solver.is_analysed and matrix.has_pattern_of(self._matrix)):
            solver = self._solver = _Solver(self._options, matrix.pointer.n, self._context)
        self._matrix = matrix
        try:
            if not solver.is_analysed:
                call(library.pileus_lu_analyse, solver.pointer, matrix.pointer)
            solver.is_analysed = False  # a failure may lose the analysis too
            call(library.pileus_lu_factor, solver.pointer, matrix.pointer)
            solver.is_analysed = True
        except SingularError as error:
            if 1 / np.finfo(float).eps <= Report.of(solver.pointer).condition < np.inf:
                error.args = (f"{error}; accept_ill_conditioned=True factors it all the same",)
            raise

    def refactor(self, A: Sparse | ArrayLike) -> LU:
        """Factors a matrix of the same shape, or new values in the order of the last one's `data`.

        The analysis is kept if the pattern is the same. After a failure there are no factors until
        a later call succeeds.
        """
        with self._lock:
            self._has_factors, self._exported = False, None
            is_values = not scipy.sparse.issparse(A) and np.ndim(A) == 1
            matrix = self._matrix.with_values(present("data", A)) if is_values else Matrix(A)
            if matrix.order != self._matrix.order:
                raise InputError(f"the matrix's order is {matrix.order}, not {self._matrix.order}")
            self._factor(matrix)
            self._has_factors = True
        self._context.warn()
        return self

    def _factored(self) -> CData:
        if not self._has_factors:
            raise ResultError("there are no factors, as the last refactor failed")
        return self._solver.pointer

    def solve(self, rhs: ArrayLike, trans: str = "N", *, check: bool = True) -> NDArray[Any]:
        """Solves A x = rhs, or with A's transpose ("T") or conjugate transpose ("H").

        `rhs` has the shape (n,) or (n, k). Each solution is refined until it passes a check against
        the matrix. `check=False` applies the factors just once, as a preconditioner should.
        """
        if trans not in ("N", "T", "H"):
            raise InputError(f"trans is {trans!r}; it must be 'N', 'T' or 'H'")
        b = present("the right side", rhs)
        dtype = float_type("the right side", b.dtype)
        if b.ndim not in (1, 2) or len(b) != self._matrix.order:
            n = self._matrix.order
            raise InputError(f"the right side has the shape {b.shape}, not ({n},) or ({n}, k)")
        with self._lock:
            dtype = np.promote_types(dtype, self._matrix.dtype)
            if self._matrix.is_complex:
                x = np.array(b.conj() if trans == "T" else b, complex, order="F")
                self._apply(x, x, trans != "N", check)
                x = x.conj() if trans == "T" else x
            elif dtype.kind == "c":
                x = self._solve_real(b.real, trans, check).astype(complex)
                x.imag = self._solve_real(b.imag, trans, check)
            else:
                x = self._solve_real(b, trans, check)
        self._context.warn()
        return x.astype(dtype, copy=False)

    def _solve_real(self, b: NDArray[Any], trans: str, check: bool) -> NDArray[Any]:
        if b.dtype == float and b.flags.f_contiguous and b.flags.aligned:
            x = np.empty_like(b)
        else:
            x = b = np.array(b, float, order="F")
        self._apply(b, x, trans != "N", check)
        return x

    def _apply(self, b: NDArray[Any], x: NDArray[Any], transposed: bool, check: bool) -> None:
        vectors = ffi.from_buffer("double[]", b.T), ffi.from_buffer("double[]", x.T)
        count = 1 if b.ndim == 1 else b.shape[1]
        system = ffi.new("pileus_lu_system *", (count, *vectors, transposed, not check))
        call(load("pileus_lu").pileus_lu_solve, self._factored(), self._matrix.pointer, system)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the factors, for `factors=` or `pileus solve --factors`."""
        target = os.path.realpath(_c_path(path))
        if os.path.exists(target) and not os.path.isfile(target):
            raise WriteError(f"{os.fspath(path)} cannot be written, as it is not a plain file")
        try:  # a failure must leave an earlier file whole
            with tempfile.TemporaryDirectory(dir=os.path.dirname(target)) as folder:
                whole = os.path.join(folder, os.path.basename(target))
                with self._lock, _HDF5:
                    call(load("pileus_lu").pileus_lu_save, self._factored(), whole)
                os.replace(whole, target)
        except OSError as cause:
            reason = cause.strerror or cause
            raise WriteError(f"{os.fspath(path)} cannot be written: {reason}") from None

    @property
    def report(self) -> Report:
        """The fill, the condition and the last solve's backward error, among other figures."""
        with self._lock:
            return Report.of(self._factored())

    @property
    def shape(self) -> tuple[int, int]:
        return self._matrix.order, self._matrix.order

    @property
    def nnz(self) -> int:
        """The entries that L and U store, some of which are zeros."""
        return self.report.entries + int(self._matrix.pointer.n)

    def _factors(self) -> Factors:
        with self._lock:
            self._exported = self._exported or Factors.of(self._factored(), self._matrix)
            return self._exported

    @property
    def L(self) -> Sparse:
        """The lower factor, with ones on its diagonal: Pr A Pc = L U."""
        return self._factors().lower

    @property
    def U(self) -> Sparse:
        """The upper factor."""
        return self._factors().upper

    @property
    def perm_r(self) -> NDArray[np.int32]:
        """Row i of A is row perm_r[i] of L U."""
        return self._factors().row_places

    @property
    def perm_c(self) -> NDArray[np.int32]:
        """Column j of A is column perm_c[j] of L U."""
        return self._factors().column_places

    def __repr__(self) -> str:
        return f"<pileus.LU of order {self._matrix.order}, {self._matrix.dtype}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("factors cannot be pickled or copied; save them, and load them with splu")
