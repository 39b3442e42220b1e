"""An xarray dataset as the C library reads it: pileus_wrf_dataset of pileus/wrf.h."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import xarray

from .._errors import InputError
from .._library import CData, call, ffi, text
from .settings import c_text, refuse_labels


def dataset_of(arrays: Mapping[str, Any]) -> xarray.Dataset:
    """WRF's variables in WRF's order of axes, with the dimensions that their shapes imply."""
    shape = np.shape(arrays["QVAPOR"])
    if not 1 <= len(shape) <= 4:
        raise InputError(f"QVAPOR has the shape {shape}; it must be (time, z, y, x) or a part")
    axes = [["z"], ["z", "x"], ["z", "y", "x"], ["time", "z", "y", "x"]][len(shape) - 1]
    sizes = {**dict(zip(axes, shape)), "z_stag": shape[axes.index("z")] + 1}
    faces, surface = [a + "_stag" if a == "z" else a for a in axes], [a for a in axes if a != "z"]
    known = {tuple(sizes[axis] for axis in names): names for names in (axes, faces, surface)}
    variables = {}
    for name, given in arrays.items():
        refuse_labels(name, given)
        unknown = [f"{name}_{axis}" for axis in range(np.ndim(given))]
        variables[name] = (known.get(np.shape(given), unknown), given)
    return xarray.Dataset(variables)


class Source:
    """Describes every variable, and loads only the blocks that the library asks for."""

    def __init__(self, dataset: xarray.Dataset) -> None:
        self.name = str(dataset.encoding.get("source", "the dataset"))
        self._held: list[CData] = []
        variables = dataset.variables
        described = [self._variable(name, variable) for name, variable in variables.items()]
        self._reader = _Reader(list(variables.values()))
        self.notices = self._reader.notices
        self.pointer = ffi.new("pileus_wrf_dataset *")
        self.pointer.name = self._hold(c_text(self.name))
        self.pointer.variables = self._list("pileus_wrf_variable", described)
        self.pointer.variable_count = len(described)
        self.pointer.attributes = self._attributes(dataset.attrs)
        self.pointer.attribute_count = len(dataset.attrs)
        self.pointer.read = self._hold(
            ffi.callback("pileus_wrf_reader", self._reader.read, onerror=self._reader.fail)
        )
        self.pointer.listener = self._hold(
            ffi.callback("pileus_listener", self._reader.listen, onerror=self._reader.fail)
        )

    def call(self, function: CData, *arguments: object) -> None:
        """Calls a function that may read. What a read raises comes before the library's error."""
        try:
            call(function, *arguments)
        finally:
            if self._reader.failures:
                raise self._reader.failures.pop() from None

    def _hold(self, memory: CData) -> CData:
        self._held.append(memory)
        return memory

    def _list(self, kind: str, entries: list[Any]) -> CData:
        return self._hold(ffi.new(f"{kind}[]", entries))

    def _variable(self, name: Hashable, variable: xarray.Variable) -> dict[str, object]:
        sizes = [(self._hold(c_text(d)), n) for d, n in zip(variable.dims, variable.shape)]
        return {
            "name": self._hold(c_text(name)),
            "dimensions": self._list("pileus_wrf_dimension", sizes),
            "rank": variable.ndim,
            "attributes": self._attributes(variable.attrs),
            "attribute_count": len(variable.attrs),
            "integer_bytes": {"f": 0, "u": 0, "i": variable.dtype.itemsize}.get(
                variable.dtype.kind, -1
            ),
        }

    def _attributes(self, attributes: Mapping[Any, object]) -> CData:
        return self._list("pileus_wrf_attribute", [self._attribute(*a) for a in attributes.items()])

    def _attribute(self, name: Hashable, value: object) -> dict[str, object]:
        attribute = {"name": self._hold(c_text(name))}
        if isinstance(value, (int, float, np.number, np.bool_, np.ndarray)):
            numbers = np.ravel(value)
            if numbers.dtype.kind in "fiub":
                listed = self._list("double", numbers.astype(float).tolist())
                return {**attribute, "numbers": listed, "count": numbers.size}
        words = value.decode(errors="replace") if isinstance(value, bytes) else value
        return {**attribute, "text": self._hold(c_text(words))}


class _Reader:
    """The library's callbacks. They are apart from their Source, which would else be a cycle."""

    def __init__(self, variables: list[xarray.Variable]) -> None:
        self.variables = variables
        self.notices: list[str] = []
        self.failures: list[BaseException] = []

    def read(self, index: int, start: CData, count: CData, values: CData, _: CData) -> bool:
        variable = self.variables[index]
        block = variable[tuple(slice(start[d], start[d] + count[d]) for d in range(variable.ndim))]
        if hasattr(block.data, "magnitude"):
            raise InputError("the dataset holds Pint's quantities; dequantify it first")
        floats = np.frombuffer(ffi.buffer(values, 4 * block.size), np.float32)
        with np.errstate(over="ignore"):  # the library names the infinity
            floats.reshape(block.shape)[...] = block.values
        return True

    def listen(self, message: CData, _: CData) -> None:
        self.notices.append(text(message.text))

    def fail(self, _kind: object, exception: BaseException, _traceback: object) -> None:
        self.failures.append(exception)
