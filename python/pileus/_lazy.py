"""Variables of xarray that are read or worked out only where they are indexed, without dask."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import DTypeLike, NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

Array = NDArray[Any]
Indices = NDArray[np.intp]
Reader = Callable[[Sequence[Indices]], Array]

# As around any array that xarray.open_dataset gives.
_WRAPPERS: list[Any] = [
    indexing.LazilyIndexedArray,
    indexing.CopyOnWriteArray,
    indexing.MemoryCachedArray,
]


class _LazyArray(BackendArray):
    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, read: Reader) -> None:
        self.shape, self.dtype, self._read = shape, np.dtype(dtype), read

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._outer)

    def _outer(self, key: tuple[Any, ...]) -> Array:
        chosen = [np.arange(length)[part] for length, part in zip(self.shape, key)]
        shape = [len(indices) for indices in chosen if indices.ndim]
        if 0 in shape:
            return np.empty(shape, self.dtype)
        values = self._read([np.atleast_1d(indices) for indices in chosen])
        return np.asarray(values, self.dtype).reshape(shape)


def lazy_variable(
    dims: Sequence[Hashable],
    shape: Sequence[int],
    dtype: DTypeLike,
    read: Reader,
    attrs: Mapping[Any, Any],
) -> xr.Variable:
    """`read` gets the indices along each axis, and gives their block. Dask must pickle it."""
    array: Any = _LazyArray(tuple(shape), dtype, read)
    for wrap in _WRAPPERS:
        array = wrap(array)
    return xr.Variable(dims, array, attrs)


def _as_slice(indices: Indices) -> slice:
    """The shortest slice that has all of them."""
    first = int(indices.min())
    return slice(first, int(indices.max()) + 1, int(np.gcd.reduce(indices - first)) or 1)


def read_block(array: Any, key: Sequence[Indices]) -> Array:
    """The block of anything that can be sliced, such as a variable in a file."""
    slices = tuple(_as_slice(indices) for indices in key)
    block: Array = np.asanyarray(array[slices])
    for axis, (indices, part) in enumerate(zip(key, slices)):
        wanted = (indices - part.start) // part.step
        if not np.array_equal(wanted, np.arange(block.shape[axis])):
            block = block.take(wanted, axis)
    return block


def part_of(variable: xr.Variable, key: Mapping[Hashable, Indices]) -> Array:
    """The values at those indices, with the key's axes. One that it lacks has the length 1."""
    parts: dict[Hashable, slice | Indices] = {}
    for dim in variable.dims:
        is_run = bool(np.all(np.diff(key[dim]) == 1))
        parts[dim] = _as_slice(key[dim]) if is_run else key[dim]
    order = [variable.dims.index(dim) for dim in key if dim in parts]
    shape = [len(indices) if dim in parts else 1 for dim, indices in key.items()]
    return variable.isel(parts).values.transpose(order).reshape(shape)
