"""pileus.microphysics: a scheme's steps on a dataset or on plain arrays."""

from __future__ import annotations

import sys
from collections.abc import Mapping, MutableMapping
from typing import TYPE_CHECKING, Any, cast

from .._context import Context, Device
from .._errors import InputError
from . import arrays
from .settings import Settings, number

if TYPE_CHECKING:
    from typing import TypeVar

    import xarray

    Data = TypeVar("Data", xarray.Dataset, dict[str, Any])


def microphysics(
    data: Data,
    dt: float,
    steps: int = 1,
    scheme: str | None = None,
    *,
    rates: bool = False,
    diagnostics: bool = False,
    hail: bool | None = None,
    conserve: bool = True,
    inplace: bool = False,
    device: Device = "auto",
    gpu: int = 0,
    threads: int = 0,
    **parameters: float,
) -> Data:
    """Takes `steps` steps of `dt` seconds, as `pileus microphysics` does, and gives the new state.

    `data` is an xarray dataset with WRF's variables, each of whose times is stepped by itself. Its
    attributes give the scheme and hail unless they are set here. Or it is a dict of arrays
    (z, y, x), (z, x) or (z,) in SI units: theta, qv, pressure, thickness, and any of qc, qr and the
    scheme's other fields; or else WRF's variables.

    `rates` adds each process's mean rate, and `diagnostics` the reflectivity and radii. Further
    keywords are the scheme's parameters. `data` is changed only if `inplace` is set.
    """
    scheme = None if scheme is None else str(scheme).lower()
    values = {name: number(name, value) for name, value in parameters.items()}
    settings = Settings(number("dt", dt), steps, scheme, hail, conserve, diagnostics, rates, values)
    if not isinstance(data, Mapping):
        raise TypeError(f"data is of {type(data)}; give an xarray dataset or a dict of arrays")
    if inplace and not isinstance(data, MutableMapping) and not _is_dataset(data):
        raise InputError(f"a {type(data).__name__} cannot be changed in place; give a dict")
    context = Context(device, gpu, threads)
    step: Any = arrays.step
    if _is_dataset(data) or "QVAPOR" in data:
        from . import dataset  # only these need xarray

        step = dataset.step if _is_dataset(data) else dataset.step_arrays
    after = step(data, settings, context, inplace)
    context.warn()
    return cast("Data", after)


def _is_dataset(data: object) -> bool:
    return "xarray" in sys.modules and isinstance(data, sys.modules["xarray"].Dataset)


def reflectivity(dataset: xarray.Dataset) -> xarray.DataArray:
    """The radar reflectivity in dBZ, by the dataset's own scheme and parameters or else by WSM5.

    The bright band depends on the levels above it, so the dataset must hold whole columns. The
    attribute `scheme` is the title of the scheme that was used.
    """
    from .dataset import PARAMETERS, advance

    pairs = (pair.partition("=") for pair in str(dataset.attrs.get(PARAMETERS, "")).split())
    try:
        parameters = {name: float(value) for name, _, value in pairs}
    except ValueError as cause:
        raise InputError(f"the attribute {PARAMETERS} must be a list of KEY=NUMBER") from cause
    settings = Settings(dt=1, diagnostics=True, parameters=parameters)
    context = Context("cpu", 0, 0)
    outcome = advance(dataset, settings, context, only="REFL_10CM")
    context.warn()
    echo = dataset.coords.to_dataset().assign(outcome.results)["REFL_10CM"]
    return echo.assign_attrs(scheme=outcome.title)
