"""pileus.splu: the sparse solver of pileus/lu.h, in the place of scipy.sparse.linalg.splu."""

from __future__ import annotations

import os
import tempfile
import threading
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from .._context import Context, Device
from .._errors import InputError, ResultError, WriteError, warn
from .._library import CData
from .matrix import Matrix, Sparse, float_type, unmasked
from .solver import Factors, Report, Solver, c_options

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
    threshold = options.get("DiagPivotThresh", diag_pivot_thresh)
    chosen = c_options(options.get("ColPerm", permc_spec), threshold, accept_ill_conditioned)
    context = Context(device, gpu, threads)
    lu = LU(Matrix(A), chosen, context, expects_diagonal_pivots=threshold == 0)
    if factors is None:
        lu._factor(lu._matrix)
    else:
        lu._load(factors)
    context.warn()
    return lu


def _c_path(path: str | os.PathLike[str]) -> bytes:
    if b"\0" in os.fsencode(path):
        raise InputError(f"the path {path!r} holds a null character")
    return os.fsencode(path)


class LU:
    """The factors that pileus.splu gives. Threads may share them, and then take turns."""

    def __init__(
        self, matrix: Matrix, options: CData, context: Context, expects_diagonal_pivots: bool
    ) -> None:
        self._matrix, self._options, self._context = matrix, options, context
        self._expects_diagonal_pivots = expects_diagonal_pivots
        self._lock = threading.Lock()
        self._solver: Solver | None = None  # while there are no factors
        self._exported: Factors | None = None

    def _load(self, path: str | os.PathLike[str]) -> None:
        self._solver = Solver(self._matrix, self._options, self._context)
        with _HDF5:
            self._solver.load(self._matrix, _c_path(path))

    def _factor(self, matrix: Matrix) -> None:
        solver = self._solver if matrix.has_pattern_of(self._matrix) else None
        self._matrix, self._solver, self._exported = matrix, None, None
        solver = solver or Solver(matrix, self._options, self._context)
        solver.factor(matrix)
        self._solver = solver

    def refactor(self, A: Sparse | ArrayLike) -> LU:
        """Factors a matrix of the same shape, or new values in the order of the last one's `data`.

        The analysis is kept if the pattern is the same. An InputError leaves the old factors. After
        any other failure there are none, until a later call succeeds.
        """
        with self._lock:
            is_values = not scipy.sparse.issparse(A) and np.ndim(A) == 1
            matrix = self._matrix.with_values(unmasked("data", A)) if is_values else Matrix(A)
            if matrix.order != self._matrix.order:
                raise InputError(f"the matrix's order is {matrix.order}, not {self._matrix.order}")
            self._factor(matrix)
        self._context.warn()
        return self

    def _factored(self) -> Solver:
        if self._solver is None:
            raise ResultError("there are no factors, as the last refactor failed")
        return self._solver

    def solve(self, rhs: ArrayLike, trans: str = "N", *, check: bool = True) -> NDArray[Any]:
        """Solves A x = rhs, or with A's transpose ("T") or conjugate transpose ("H").

        `rhs` has the shape (n,) or (n, k). Each solution is refined until it passes a check against
        the matrix. `check=False` applies the factors just once, as a preconditioner should.
        """
        if trans not in ("N", "T", "H", "n", "t", "h"):
            raise InputError(f"trans is {trans!r}; it must be 'N', 'T' or 'H'")
        b, n, transposed = unmasked("the right side", rhs), self.shape[0], trans not in "Nn"
        dtype = float_type("the right side", b.dtype)
        if b.ndim not in (1, 2) or len(b) != n:
            raise InputError(f"the right side has the shape {b.shape}, not ({n},) or ({n}, k)")
        with self._lock:
            solver, matrix = self._factored(), self._matrix
            if matrix.is_complex and trans in "Tt":  # the solver's transpose is the conjugate one
                x = solver.solve(matrix, b.conj(), transposed, check).conj()
            elif dtype.kind == "c" and not matrix.is_complex:
                x = solver.solve(matrix, b.real, transposed, check).astype(complex)
                x.imag = solver.solve(matrix, b.imag, transposed, check)
            else:
                x = solver.solve(matrix, b, transposed, check)
        self._context.warn()
        return x.astype(np.promote_types(dtype, matrix.dtype), copy=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the factors, for `factors=` or `pileus solve --factors`."""
        target = os.path.realpath(_c_path(path))
        if os.path.exists(target) and not os.path.isfile(target):
            raise WriteError(f"{os.fspath(path)} cannot be written, as it is not a plain file")
        try:  # a failure must leave an earlier file whole
            with tempfile.TemporaryDirectory(dir=os.path.dirname(target)) as folder:
                whole = os.path.join(folder, os.path.basename(target))
                with self._lock, _HDF5:
                    self._factored().save(whole)
                os.replace(whole, target)
        except OSError as cause:
            reason = cause.strerror or cause
            raise WriteError(f"{os.fspath(path)} cannot be written: {reason}") from None

    @property
    def report(self) -> Report:
        """The fill, the condition and the last solve's backward error, among other figures."""
        with self._lock:
            return self._factored().report()

    @property
    def shape(self) -> tuple[int, int]:
        return self._matrix.order, self._matrix.order

    @property
    def nnz(self) -> int:
        """The entries that L and U store, some of which are zeros."""
        return self.report.entries + int(self._matrix.pointer.n)

    def _factors(self) -> Factors:
        if self._matrix.is_complex:
            raise TypeError(
                "a complex matrix is factored as a real one of twice its order, so it has no L, U, "
                "perm_r or perm_c"
            )
        with self._lock:
            factors = self._exported = self._exported or self._factored().export(self._matrix)
        if self._expects_diagonal_pivots and (factors.perm_r != factors.perm_c).any():
            warn(
                "rows were exchanged although diag_pivot_thresh is 0, so L and U give neither a "
                "Cholesky factor nor the matrix's inertia"
            )
        return factors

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
        return self._factors().perm_r

    @property
    def perm_c(self) -> NDArray[np.int32]:
        """Column j of A is column perm_c[j] of L U."""
        return self._factors().perm_c

    def __repr__(self) -> str:
        return f"<pileus.LU of order {self._matrix.order}, {self._matrix.dtype}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("factors cannot be pickled or copied; save them, and load them with splu")
