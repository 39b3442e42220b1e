"""An xarray dataset as the C library reads it: pileus_wrf_dataset of pileus/wrf.h."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import xarray

from .._errors import InputError
from .._library import CData, ffi, text
from .settings import c_text


@contextmanager
def described(
    dataset: xarray.Dataset, axes: Mapping[Hashable, str], notices: list[str]
) -> Iterator[CData]:
    """The library loads only the blocks that it needs. `axes` renames dimensions for it.

    What a read raises is raised here, in place of the library's error.
    """
    variables, memory = list(dataset.variables.values()), _Memory()
    failures: list[BaseException] = []

    def read(index: int, start: CData, count: CData, values: CData, _: CData) -> bool:
        variable = variables[index]
        block = variable[tuple(slice(start[d], start[d] + count[d]) for d in range(variable.ndim))]
        _copy(block, values)
        return not failures

    def fail(_kind: object, exception: BaseException, _traceback: object) -> None:
        failures.append(exception)

    def listen(message: CData, _: CData) -> None:
        notices.append(text(message.text))

    listed = [memory.variable(*pair, axes) for pair in dataset.variables.items()]
    members = {
        "name": memory.text(dataset.encoding.get("source", "the dataset")),
        "variables": memory.array("pileus_wrf_variable", listed),
        "variable_count": len(listed),
        **memory.attributes(dataset.attrs),
        "read": ffi.callback("pileus_wrf_reader", read, onerror=fail),
        "listener": ffi.callback("pileus_listener", listen, onerror=fail),
    }
    try:
        yield ffi.new("pileus_wrf_dataset *", members)
    finally:
        if failures:
            raise failures[0] from None


def _copy(block: xarray.Variable, values: CData) -> None:
    if hasattr(block.data, "magnitude"):
        raise InputError("the dataset holds Pint's quantities; dequantify it first")
    floats = np.frombuffer(ffi.buffer(values, 4 * block.size), np.float32)
    with np.errstate(over="ignore"):  # the library names the infinity
        floats.reshape(block.shape)[...] = block.values


class _Memory:
    """Makes the parts of a description, and keeps them alive, which C's pointers do not."""

    def __init__(self) -> None:
        self._parts: list[CData] = []

    def text(self, string: object) -> CData:
        self._parts.append(c_text(string))
        return self._parts[-1]

    def array(self, kind: str, entries: list[Any]) -> CData:
        self._parts.append(ffi.new(f"{kind}[]", entries))
        return self._parts[-1]

    def variable(
        self, name: Hashable, variable: xarray.Variable, axes: Mapping[Hashable, str]
    ) -> dict[str, object]:
        sizes = [(self.text(axes.get(d, d)), n) for d, n in zip(variable.dims, variable.shape)]
        integer_bytes = {"f": 0, "u": 0, "i": variable.dtype.itemsize}
        return {
            "name": self.text(name),
            "dimensions": self.array("pileus_wrf_dimension", sizes),
            "rank": variable.ndim,
            "integer_bytes": integer_bytes.get(variable.dtype.kind, -1),
            **self.attributes(variable.attrs),
        }

    def attributes(self, attributes: Mapping[Any, object]) -> dict[str, object]:
        listed = [{"name": self.text(n), **self._value(value)} for n, value in attributes.items()]
        return {
            "attributes": self.array("pileus_wrf_attribute", listed),
            "attribute_count": len(listed),
        }

    def _value(self, value: object) -> dict[str, object]:
        if isinstance(value, (int, float, np.generic, np.ndarray)):
            numbers = np.ravel(value)
            if numbers.dtype.kind in "fiub":
                doubles = numbers.astype(float).tolist()
                return {"numbers": self.array("double", doubles), "count": len(doubles)}
        words = value.decode(errors="replace") if isinstance(value, bytes) else value
        return {"text": self.text(words)}
