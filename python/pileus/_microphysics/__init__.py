"""pileus.microphysics: a scheme's steps on a dataset or on plain arrays."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any, cast

from .._context import Context, Device
from .._errors import InputError, Notice
from . import arrays
from .settings import Settings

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
    settings = Settings(dt, steps, scheme, hail, conserve, diagnostics, rates, parameters)
    if not isinstance(data, Mapping):
        raise TypeError(f"data is a {type(data).__name__}, not a dataset or a dict of arrays")
    context = Context(device, gpu, threads)
    is_dataset = "xarray" in sys.modules and isinstance(data, sys.modules["xarray"].Dataset)
    step = _step_dataset if is_dataset else _step_arrays
    after, notices = step(data, settings, context, inplace)
    context.warn()
    _warn(notices)
    return cast("Data", after)


def _warn(notices: Iterable[str]) -> None:
    for notice in notices:
        warnings.warn(notice, Notice, stacklevel=3)


def _step_dataset(
    data: Any, settings: Settings, context: Context, inplace: bool
) -> tuple[Any, list[str]]:
    from .dataset import PARAMETERS, apply, step

    outcome = step(data, settings, context)
    if data.attrs.get(PARAMETERS) and not settings.parameters:
        outcome.notices.append(
            f"the dataset was made with {data.attrs[PARAMETERS]}; these steps take the defaults, "
            "as no parameter is given"
        )
    after = data if inplace else data.copy()
    apply(outcome, after)
    return after, outcome.notices


def _step_arrays(
    data: Any, settings: Settings, context: Context, inplace: bool
) -> tuple[Any, list[str]]:
    if inplace and not isinstance(data, MutableMapping):
        raise InputError(f"a {type(data).__name__} cannot be changed in place; give a dict")
    if "QVAPOR" in data:
        from .source import dataset_of

        dataset, notices = _step_dataset(dataset_of(data), settings, context, inplace=True)
        after = {name: variable.values for name, variable in dataset.variables.items()}
    else:
        after, notices = arrays.step(data, settings, context, inplace)
    if not inplace:
        return after, notices
    data.clear()
    data.update(after)
    return data, notices


def reflectivity(dataset: xarray.Dataset) -> xarray.DataArray:
    """The radar reflectivity in dBZ, by the dataset's own scheme and parameters or else by WSM5.

    The bright band depends on the levels above it, so the dataset must hold whole columns. The
    attribute `scheme` is the title of the scheme that was used.
    """
    from .dataset import PARAMETERS, step

    pairs = (pair.partition("=") for pair in str(dataset.attrs.get(PARAMETERS, "")).split())
    try:
        parameters = {name: float(value) for name, _, value in pairs}
    except ValueError as cause:
        raise InputError(f"the attribute {PARAMETERS} must be a list of KEY=NUMBER") from cause
    settings = Settings(dt=1, diagnostics=True, parameters=parameters)
    outcome = step(dataset, settings, Context("cpu", 0, 0), lambda name: name == "REFL_10CM")
    _warn(outcome.notices)
    echo = dataset.coords.to_dataset().assign(outcome.results)["REFL_10CM"]
    return echo.assign_attrs(scheme=outcome.title)
