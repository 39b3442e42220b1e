"""pileus.splu, beside SciPy's and the command."""

import copy
import gc
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pileus
import pytest
import scipy.io
import scipy.sparse as sp
import scipy.sparse.linalg as spla

N = 40


def random_matrix(n=N, seed=1):
    """Unsymmetric and badly scaled, with a diagonal that is mostly empty."""
    random = np.random.default_rng(seed)
    dense = random.normal(size=(n, n)) * (random.random((n, n)) < 4 / n)
    dense[np.arange(n), random.permutation(n)] += 3
    return sp.csc_matrix(dense * 4.0 ** random.integers(-3, 3, (n, 1)))


def grid_matrix(side):
    line, unit = sp.diags([-1.3, 2, -0.7], [-1, 0, 1], (side, side)), sp.identity(side)
    return sp.csc_matrix(sp.kron(line, unit) + sp.kron(unit, line))


A = random_matrix()
B = np.random.default_rng(2).normal(size=(N, 3))


def assert_solves(lu, matrix, **options):
    expected = np.linalg.solve(matrix.toarray(), B)
    np.testing.assert_allclose(lu.solve(B, **options), expected, rtol=1e-9)


def assert_factors(lu, matrix):
    assert sp.triu(lu.L, 1).nnz == sp.tril(lu.U, -1).nnz == 0 and (lu.L.diagonal() == 1).all()
    assert lu.L.format == lu.U.format == "csc" and lu.nnz >= lu.L.nnz + lu.U.nnz
    n = matrix.shape[0]
    rows = sp.csc_matrix((np.ones(n), (lu.perm_r, np.arange(n))))
    columns = sp.csc_matrix((np.ones(n), (np.arange(n), lu.perm_c)))
    assert abs(rows @ matrix @ columns - lu.L @ lu.U).max() < 1e-12 * abs(matrix).max()


@pytest.mark.parametrize("trans, words", [("N", []), ("T", ["--transpose"])])
def test_it_has_the_bits_of_the_command(command, trans, words):
    matrix = grid_matrix(30)
    b = np.random.default_rng(3).normal(size=(900, 2))
    scipy.io.mmwrite("a.mtx", matrix, precision=17)
    scipy.io.mmwrite("b.mtx", b, precision=17)
    words = [*words, "--device", "cpu", "--threads", 2, "--save-factors", "lu.h5"]
    command("solve", "a.mtx", "b.mtx", "-o", "x.mtx", *words)
    for factors in (None, "lu.h5"):
        x = pileus.splu(matrix.tocsr(), threads=2, factors=factors).solve(b, trans)
        np.testing.assert_array_equal(x, scipy.io.mmread("x.mtx"))


def jumbled(matrix):
    """Compressed columns with 64-bit indices, in which each entry is two halves, out of order."""
    at = np.concatenate([np.r_[a:b, a:b][::-1] for a, b in zip(matrix.indptr, matrix.indptr[1:])])
    twice = sp.csc_matrix((matrix.data[at] / 2, matrix.indices[at], 2 * matrix.indptr))
    twice.indices, twice.indptr = twice.indices.astype(np.int64), twice.indptr.astype(np.int64)
    return twice


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize(
    "convert",
    [sp.csr_matrix, sp.coo_array, sp.lil_matrix, sp.dok_array, sp.dia_matrix, sp.csc_array]
    + [lambda a: a.tobsr((1, 1)), lambda a: a.toarray(), jumbled, lambda a: jumbled(a).tocoo()],
)
def test_any_format_gives_the_same(convert):
    np.testing.assert_array_equal(pileus.splu(convert(A)).solve(B), pileus.splu(A).solve(B))


def test_the_users_matrix_is_neither_changed_nor_needed():
    matrix, before = jumbled(A), jumbled(A)
    lu = pileus.splu(matrix)
    assert (matrix.data == before.data).all() and (matrix.indices == before.indices).all()
    own = A.copy()
    of_own = pileus.splu(own)
    own.data[:], own.indices[:] = 0, 10**6
    del matrix, own
    gc.collect()
    assert_solves(lu, A)
    assert_solves(of_own, A)


@pytest.mark.parametrize("trans", "NTHt")
@pytest.mark.parametrize("dtype", [np.float32, float, np.complex64, complex])
def test_solutions_are_scipys(dtype, trans):
    is_complex = np.dtype(dtype).kind == "c"
    matrix = (A + 1j * random_matrix(seed=4) if is_complex else A).astype(dtype)
    b = (B + 1j * B[::-1] if is_complex else B).astype(dtype)
    ours, scipys = pileus.splu(matrix), spla.splu(matrix)
    assert ours.shape == scipys.shape
    for side in (b, np.asfortranarray(b), b[:, 0], b[:, :1], b[::-1, ::2], b.real):
        before = side.copy()
        x, expected = ours.solve(side, trans), scipys.solve(side, trans)
        assert (x.shape, x.dtype) == (expected.shape, expected.dtype) and (side == before).all()
        assert abs(x - expected).max() < 1e4 * np.finfo(dtype).eps * abs(expected).max()


def test_other_types_are_widened():
    whole = sp.coo_matrix(([100, 100, 4], ([0, 0, 1], [0, 0, 1])), dtype=np.int8)
    np.testing.assert_array_equal(pileus.splu(whole).solve([400, 2]), [2, 0.5])
    np.testing.assert_array_equal(pileus.splu(whole).solve([200j, 4 + 8j]), [1j, 1 + 2j])
    assert pileus.splu(A.astype(np.float32)).solve(B.astype(">f8")).dtype == float


@pytest.mark.parametrize("matrix", [A, random_matrix(400), grid_matrix(25)])
def test_the_factors_have_scipys_meaning(matrix):
    assert_factors(pileus.splu(matrix, diag_pivot_thresh=1.0), matrix)


@pytest.mark.parametrize(
    "keywords, ordering",
    [
        (dict(permc_spec="NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True}), "given"),
        (dict(permc_spec="COLAMD", relax=4, panel_size=8), "amd"),
        (dict(options={"ColPerm": "metis", "Equil": False}), "metis"),
    ],
)
def test_scipys_keywords_are_taken(keywords, ordering):
    lu = pileus.splu(A, **keywords)
    assert_solves(lu, A)
    assert lu.report.ordering == ordering and lu.report.backward_error < 1e-14


def test_it_says_when_the_pivots_left_the_diagonal():
    lu = pileus.splu(sp.csc_matrix([[1.0, 9], [9, 1]]), diag_pivot_thresh=0)
    with pytest.warns(pileus.Notice, match="nor the matrix's inertia"):
        assert list(lu.U.diagonal() > 0) == [True, True]


def test_the_smallest_systems():
    empty = pileus.splu(sp.csc_matrix((0, 0)))
    assert empty.solve(np.empty(0)).shape == (0,) and empty.L.shape == (0, 0) and empty.nnz == 0
    assert pileus.splu(sp.csc_matrix([[4.0]])).solve([2.0]) == [0.5]
    assert pileus.splu(A).solve(B[:, :0]).shape == (N, 0)


@pytest.mark.parametrize("convert", [sp.csc_matrix, sp.csr_matrix, sp.coo_matrix, jumbled])
def test_refactoring_takes_values_or_a_matrix(convert):
    matrix = convert(A.copy())
    lu = pileus.splu(matrix)
    assert_factors(lu, A)
    for seed in (5, 6):
        matrix.data = matrix.data * np.random.default_rng(seed).uniform(1, 2, matrix.nnz)
        assert_solves(lu.refactor(matrix.data), matrix, check=False)
    assert_factors(lu, matrix.copy().tocsc())
    for other in (A, random_matrix(seed=7), A * (1 + 2j), A):
        assert_solves(lu.refactor(other), other, check=False)


@pytest.mark.parametrize("values", [np.nan * A.data, A.data[1:], grid_matrix(2)])
def test_a_refused_refactor_changes_nothing(values):
    lu = pileus.splu(A)
    with pytest.raises(pileus.InputError):
        lu.refactor(values)
    assert_solves(lu, A, check=False)


def test_a_failed_refactor_leaves_no_factors():
    lu = pileus.splu(A)
    with pytest.raises(pileus.SingularError):
        lu.refactor(0 * A.data)
    for use in (lambda: lu.solve(B, check=False), lambda: lu.L, lambda: lu.save("lu.h5")):
        with pytest.raises(pileus.ResultError, match="no factors"):
            use()
    assert_solves(lu.refactor(2 * A.data), 2 * A)


def test_singular_matrices_raise_a_runtime_error():
    for dense in ([[1, 0], [1, 0]], [[1, 2], [2, 4]], [[0]]):
        with pytest.raises(RuntimeError, match="singular") as raised:
            pileus.splu(sp.csc_matrix(dense))
        assert raised.type is pileus.SingularError
    nearly = sp.csc_matrix([[1, 1], [1, 1 + 2.0**-52]])
    with pytest.raises(pileus.SingularError, match="accept_ill_conditioned=True"):
        pileus.splu(nearly)
    x = pileus.splu(nearly, accept_ill_conditioned=True).solve([1, 1])
    np.testing.assert_array_equal(x, [1, 0])


def damaged(kind, part, at, value):
    matrix = A.asformat(kind, copy=True)
    getattr(matrix, part)[at] = value
    return matrix


@pytest.mark.parametrize(
    "use, error, cause",
    [
        (lambda: pileus.splu(A[:, 1:]), ValueError, "must be square"),
        (lambda: pileus.splu(np.ones(3)), ValueError, "must be square"),
        (lambda: pileus.splu("A"), TypeError, "real or complex numbers"),
        (lambda: pileus.splu(damaged("csr", "indices", 5, 10**9)), ValueError, "damaged"),
        (lambda: pileus.splu(damaged("csr", "indptr", -1, 0)), ValueError, "damaged"),
        (lambda: pileus.splu(damaged("bsr", "indices", 5, 10**6)), ValueError, "damaged"),
        (lambda: pileus.splu(damaged("lil", "data", 5, [])), ValueError, "damaged"),
        (lambda: pileus.splu([[1j, 0], [0, 0]]), RuntimeError, "counts as two real"),
        (lambda: pileus.splu([[1, 0], [np.inf, 1]]), ValueError, r"A\[1, 0\] is inf"),
        (lambda: pileus.splu(A, "best"), ValueError, "permc_spec"),
        (lambda: pileus.splu(A, diag_pivot_thresh=2), ValueError, "diag_pivot_thresh"),
        (lambda: pileus.splu(A, threads=1.5), ValueError, "threads"),
        (lambda: pileus.splu(A).solve(B.T), ValueError, r"shape \(3, 40\)"),
        (lambda: pileus.splu(A).solve(1.0), ValueError, "shape"),
        (lambda: pileus.splu(A).solve(B, "C"), ValueError, "trans"),
        (lambda: pileus.splu(A).solve(B * np.nan), ValueError, "nan"),
        (lambda: pileus.splu(A).solve(np.ma.masked_less(B, 0)), ValueError, "masked"),
        (lambda: pileus.splu(A).solve(A), TypeError, "real or complex numbers"),
        (lambda: pileus.splu(A.tolil()).refactor(A.data), ValueError, "give a matrix"),
        (lambda: pileus.splu(A * 1j).L, TypeError, "complex"),
        (lambda: copy.copy(pileus.splu(A)), TypeError, "copied"),
        (lambda: pileus.splu(A).save("no/such/folder"), OSError, "no/such/folder cannot be"),
        (lambda: pileus.splu(A, factors="absent.h5"), ValueError, "absent.h5"),
    ],
)
def test_bad_input_is_refused(use, error, cause):
    with pytest.raises(error, match=cause):
        use()


def test_saved_factors_belong_to_their_matrix(tmp_path):
    pileus.splu(A).save(tmp_path / "lu.h5")
    assert os.listdir(tmp_path) == ["lu.h5"]
    lu = pileus.splu(A, factors="lu.h5")
    assert_solves(lu, A, check=False)
    assert_factors(lu, A)
    assert_solves(lu.refactor(3 * A), 3 * A)
    with pytest.raises(pileus.InputError, match="lu.h5"):
        pileus.splu(3 * A, factors="lu.h5")


def test_it_preconditions_a_nearby_matrix():
    lu, nearby = pileus.splu(A), A @ sp.diags(np.linspace(1, 1.1, N))
    inverse = spla.LinearOperator(lu.shape, lambda b: lu.solve(b, check=False))
    x, failure = spla.gmres(nearby, B[:, 0], M=inverse, restart=8, maxiter=2, atol=0)
    assert failure == 0 and np.linalg.norm(nearby @ x - B[:, 0]) < 1e-4


def test_threads_may_share_factors():
    lu = pileus.splu(A)
    answers = lu.solve(B), lu.solve(B) / 2

    def use(turn):
        if turn % 5 == 0:
            lu.refactor(A * (1 + turn % 2))
        x = lu.solve(B)
        return any(np.allclose(x, answer, rtol=1e-9, atol=0) for answer in answers)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(use, range(100)))


def test_a_gpu_makes_the_same_factors(monkeypatch):
    monkeypatch.setenv("PILEUS_CUDA_MODULE", os.environ["SIM"])
    matrix = sp.csc_matrix(np.random.default_rng(8).normal(size=(600, 600)))
    lu = pileus.splu(matrix, device="gpu", threads=1, diag_pivot_thresh=1)
    assert lu.report.peak_gpu_bytes > 0
    np.testing.assert_allclose(lu.solve(matrix @ np.ones(600)), 1, rtol=1e-9)
    assert abs((lu.L.toarray() @ lu.U.toarray())[lu.perm_r][:, lu.perm_c] - matrix).max() < 1e-11


def test_it_leaves_the_process_as_it_was_and_able_to_fork():
    script = """
import ctypes, os, signal, sys, pileus, scipy.sparse
from concurrent.futures import ThreadPoolExecutor
from pileus._library import NATIVE
library = ctypes.CDLL(str((NATIVE / "libpileus_lu.so").resolve()))
counts = [library.omp_get_max_threads, getattr(library, "openblas_get_num_threads", int)]
before = [count() for count in counts]
matrix = scipy.sparse.diags([-1, 4.0, -1], [-9, 0, 1], (999, 999))
with ThreadPoolExecutor(3) as pool:
    list(pool.map(pileus.splu, [matrix] * 30))
pileus.splu(matrix, threads=3).save("lu.h5")
started = ctypes.c_int()
library.MPI_Initialized(ctypes.byref(started))
assert not started and before == [count() for count in counts]
assert not {"xarray", "matplotlib", "mpi4py"} & set(sys.modules)

line = scipy.sparse.diags([-1, 4.0, -1], [-1, 0, 1], (150, 150))
grid = scipy.sparse.kronsum(line, line)
def solve():
    return list(pileus.splu(grid, threads=2).solve(grid.diagonal()))
expected = solve()
if os.fork() == 0:
    signal.alarm(120)
    os._exit(solve() != expected)
assert os.wait()[1] == 0 and solve() == expected
"""
    subprocess.run(
        [sys.executable, "-c", script], check=True, env={**os.environ, "OMP_NUM_THREADS": "2"}
    )
