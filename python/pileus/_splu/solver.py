"""What goes into the solver and comes out of it, in SciPy's terms."""

from __future__ import annotations

import sys
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from .._errors import InputError
from .._library import CData, call, ffi, load
from .matrix import Matrix, Sparse

_SUPERLU_ORDERINGS = ("COLAMD", "MMD_ATA", "MMD_AT_PLUS_A")  # for which the solver chooses its own


def _orderings() -> dict[str, int]:
    own = ffi.typeof("pileus_ordering").relements
    orderings = {name.rpartition("_")[2]: code for name, code in own.items()}
    orderings["NATURAL"] = orderings.pop("GIVEN")
    return {**orderings, **dict.fromkeys(_SUPERLU_ORDERINGS, orderings["AUTO"])}


_ORDERINGS = _orderings()


@dataclass(frozen=True)
class Options:
    ordering: str | None
    pivot_threshold: float | None
    accept_ill_conditioned: bool

    def to_c(self, order: int) -> tuple[CData, object]:
        """A pileus_lu_options, and what must be held while it is used."""
        name = "AUTO" if self.ordering is None else str(self.ordering).upper()
        if name not in _ORDERINGS:
            known = ", ".join(sorted(_ORDERINGS))
            raise InputError(f"permc_spec is {self.ordering!r}; it must be one of {known}")
        options = ffi.new("pileus_lu_options *")
        options.ordering = _ORDERINGS[name]
        options.accept_ill_conditioned = bool(self.accept_ill_conditioned)
        threshold = self.pivot_threshold
        if threshold is not None:
            if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
                raise InputError(f"diag_pivot_thresh is {threshold!r}; it must be 0 to 1")
            options.pivot_threshold = max(float(threshold), sys.float_info.min)  # 0 is the default
        natural = np.arange(order if name == "NATURAL" else 0, dtype=np.int32)
        options.given_order = ffi.from_buffer("int32_t[]", natural)
        return options, natural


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

    @classmethod
    def of(cls, solver: CData) -> Report:
        report = load("pileus_lu").pileus_lu_get_report(solver)
        figures = {field.name: getattr(report, field.name) for field in fields(cls)}
        ordering = ffi.string(ffi.cast("pileus_ordering", report.ordering))
        return cls(**{**figures, "ordering": ordering.rpartition("_")[2].lower()})


@dataclass(frozen=True)
class Factors:
    lower: Sparse
    upper: Sparse
    row_places: NDArray[np.int32]
    column_places: NDArray[np.int32]

    @classmethod
    def of(cls, solver: CData, matrix: Matrix) -> Factors:
        if matrix.is_complex:
            raise TypeError(
                "a complex matrix is factored as a real one of twice its order, so it has no L, U, "
                "perm_r or perm_c"
            )
        n = matrix.order
        entries = (Report.of(solver).entries + n) // 2
        lower, upper = (
            (np.empty(n + 1, np.int64), np.empty(entries, np.int32), np.empty(entries))
            for _ in range(2)
        )
        places = np.empty(n, np.int32), np.empty(n, np.int32)
        room = [_pointers(lower), _pointers(upper), *_pointers(places)]
        call(load("pileus_lu").pileus_lu_export, solver, ffi.new("pileus_lu_factors *", room))
        return cls(
            _tidied(scipy.sparse.csc_matrix(lower[::-1], (n, n)), matrix),
            _tidied(scipy.sparse.csr_matrix(upper[::-1], (n, n)), matrix),
            *places,
        )


def _pointers(arrays: tuple[NDArray[Any], ...]) -> list[CData]:
    kinds = {"int32": "int32_t[]", "int64": "int64_t[]", "float64": "double[]"}
    return [ffi.from_buffer(kinds[array.dtype.name], array) for array in arrays]


def _tidied(triangle: Sparse, matrix: Matrix) -> Sparse:
    triangle.eliminate_zeros()
    columns = triangle.tocsc()
    columns.sort_indices()
    return columns.astype(matrix.dtype, copy=False)
