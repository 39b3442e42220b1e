"""What can be drawn: any variable on the grid, or a derived field. Both are read in slabs."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import xarray as xr

from ..._errors import InputError, warn
from ..._units import factor
from .frames import DIMENSIONS, Array, Frame, midway
from .recipes import PRECIPITATION, RECIPES, TERM_UNITS, Recipe, recipe_for

SLAB_CELLS = 2**22  # what is read at once, unless the file's chunks are larger
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Box(NamedTuple):
    """Some of the grid's columns."""

    y: slice
    x: slice

    @classmethod
    def whole(cls, frame: Frame) -> Box:
        return cls(slice(0, frame.cells("y")), slice(0, frame.cells("x")))

    @property
    def shape(self) -> tuple[int, int]:
        return self.y.stop - self.y.start, self.x.stop - self.x.start


def raised(unit: str) -> str:
    """With its powers as superscripts."""
    return re.sub(r"(?<=[A-Za-z])-?\d+", lambda power: power[0].translate(_RAISED), unit)


def find(frame: Frame, name: str) -> str | None:
    """The variable's own spelling."""
    if name in frame.data.variables:
        return name
    return next((str(own) for own in frame.data if str(own).upper() == name.upper()), None)


def _missing(frame: Frame, recipe: Recipe) -> list[str]:
    missing = [term for term in recipe.terms if find(frame, term) is None]
    return [] if recipe.any_term_will_do and len(missing) < len(recipe.terms) else missing


def _recipe(frame: Frame, key: str) -> Recipe:
    """A variable may have the name of a derived field that cannot be made.

    An array keeps its name through arithmetic, so its values are taken as they are.
    """
    recipe = recipe_for(key)
    if frame.is_array:
        array = frame.data.variables.get(find(frame, key))
        is_quantity = array is not None and array.dtype.kind == "f" and "units" in array.attrs
        palette = recipe.palette if is_quantity else "values"
        return Recipe(palette=palette, terms=(key,), by_greatest=recipe.by_greatest)
    return Recipe(terms=(key,)) if _missing(frame, recipe) and find(frame, key) else recipe


def _precipitation(frame: Frame) -> list[str]:
    return [name for name in PRECIPITATION if name in frame.data]


def exists(frame: Frame, key: str) -> bool:
    """Whether the frame has what that field is made from."""
    can_be_worked_out = key.upper() == "REFL_10CM" and bool(_precipitation(frame))
    return can_be_worked_out or not _missing(frame, _recipe(frame, key))


def _absence(frame: Frame, key: str) -> InputError:
    recipe = recipe_for(key)
    message = f"{frame.name} has no {' or '.join(_missing(frame, recipe))}"
    if key.upper() == "REFL_10CM":
        message += ", nor QRAIN or QSNOW to work it out from"
    elif recipe.terms[0].upper() != key.upper():
        message += f", for the field {key.upper()}"
    ranks = {str(name): variable.ndim for name, variable in frame.data.data_vars.items()}
    names = [name for rank in (3, 2, 1) for name in ranks if ranks[name] == rank]
    derived = [name for name, sum_ in RECIPES.items() if sum_.terms and exists(frame, name)]
    if names:
        message += f"; --field may name {', '.join(names[:40])}"
        message += f" and {len(names) - 40} more" if len(names) > 40 else ""
        message += f"; or the derived {', '.join(derived)}" if derived else ""
    return InputError(message)


def _on_grid(frame: Frame, name: str) -> xr.Variable:
    variable = frame.data.variables[name]
    if variable.dtype.kind not in "biuf":
        raise InputError(f"{frame.name}: {name} is not a field of numbers")
    for dimension, size in variable.sizes.items():
        cells = frame.cells(str(dimension)[:1])
        if dimension in DIMENSIONS[3:] and size != cells + 1:
            raise InputError(
                f"{frame.name}: {name} has {size} faces along {dimension}, but the cells have "
                f"{cells + 1}; cut a dimension and its _stag twin together"
            )
        if dimension not in DIMENSIONS and size != 1:
            raise InputError(
                f"{frame.name}: {name} has the dimension {dimension} of length {size}, which is "
                f"not one of the grid's; keep one index, as in ncks -d {dimension},0"
            )
    if any({axis, f"{axis}_stag"} <= set(variable.dims) for axis in "xyz"):
        raise InputError(f"{frame.name}: {name} lies on both the cells and the faces of an axis")
    return variable.isel({other: 0 for other in variable.dims if other not in DIMENSIONS})


def _read(variable: xr.Variable, box: Box, levels: slice, keep_faces: bool) -> Array:
    """As [z, y, x] at the cells' centres. An axis that the variable lacks has length 1."""
    spans = {"z": levels, "y": box.y, "x": box.x}
    order = [f"{axis}_stag" if f"{axis}_stag" in variable.dims else axis for axis in spans]
    averaged = [own not in spans and not (keep_faces and own == "z_stag") for own in order]
    part = {
        own: slice(span.start, span.stop + is_averaged)
        for own, span, is_averaged in zip(order, spans.values(), averaged)
    }
    stored = variable.isel(part, missing_dims="ignore")
    values: Array = stored.values.transpose(
        [stored.dims.index(d) for d in order if d in stored.dims]
    )
    values = values.reshape([stored.sizes.get(own, 1) for own in order])
    values = values.astype(np.result_type(values, np.float32), copy=False)
    for axis in np.flatnonzero(averaged):
        values = midway(values.swapaxes(0, axis)).swapaxes(0, axis)
    return values


def read_coordinate(frame: Frame, name: str, box: Box) -> Array:
    """As [z, y, x], on its own levels."""
    values = _read(_on_grid(frame, name), box, slice(0, frame.cells("z") + 1), keep_faces=True)
    return np.broadcast_to(values, (len(values), *box.shape))


def _described(name: str, variable: xr.Variable) -> tuple[str, str]:
    text = str(variable.attrs.get("long_name", variable.attrs.get("description", name))).strip()
    if text.isupper() and text != name:  # as WRF's often are
        text = text.capitalize()
    unit = str(variable.attrs.get("units", "")).strip()
    text = text[:1].upper() + text[1:] if 0 < len(text) <= 44 and text != name else name
    return text, "" if unit in ("-", "1") else unit


class Field:
    """A field of one frame, in the units in which it is drawn. Capitals do not matter in a key."""

    def __init__(self, frame: Frame, key: str) -> None:
        if not exists(frame, key):
            raise _absence(frame, key)
        self.frame, self.key, self.recipe = frame, key.upper(), _recipe(frame, key)
        weights = self._weights()
        self._terms = [(_on_grid(frame, name), weight) for name, weight in weights.items()]
        name, unit = self.recipe.name, self.recipe.unit
        if not name:
            name, unit = _described(next(iter(weights)), self._terms[0][0])
        self.name, self.unit = name, raised(unit)
        self.dtype = np.result_type(np.float32, *(variable.dtype for variable, _ in self._terms))
        self.is_on_faces = all("z_stag" in variable.dims for variable, _ in self._terms)
        dimensions = {own for variable, _ in self._terms for own in variable.dims}
        self.levels = 1
        if "z" in dimensions or "z_stag" in dimensions or not self._terms:
            self.levels = frame.cells("z")
        self._base = np.full(self.levels + 1, -self.recipe.offset)
        self._sounding: tuple[Field, Array, Array] | None = None
        if self.key == "THETA_PERT" and self.recipe.name:
            self._find_undisturbed()
        self.is_worked_out = self.key == "REFL_10CM" and self._lacks_echo()

    def _weights(self) -> dict[str, float]:
        frame, recipe, weights = self.frame, self.recipe, {}
        for name in filter(None, (find(frame, term) for term in recipe.terms)):
            weights[name] = recipe.factor
            if recipe.unit in TERM_UNITS:
                weights[name] *= factor(frame.data[name], TERM_UNITS[recipe.unit])
            if recipe.palette == "rain" and f"I_{name}" in frame.data:
                weights[f"I_{name}"] = max(frame.number("BUCKET_MM"), 0.0)
        return weights

    def _find_undisturbed(self) -> None:
        """Over terrain, each cell's is that at its true height."""
        frame, variable = self.frame, self._terms[0][0]
        base = _on_grid(frame, "T_BASE") if frame.is_idealised and "T_BASE" in frame.data else None
        if frame.has_terrain and base is not None and base.dims != ("z",):
            self._terms.append((base, -1.0))
        elif frame.has_terrain and self.levels > 1 and exists(frame, "HEIGHT"):
            heights = Field(frame, "HEIGHT")
            z = np.median([heights.read(box) for box in self.corners()], axis=0).ravel()
            self._sounding = heights, z, self._at_corners(variable)
        else:
            self._base = self._at_corners(variable if base is None else base)

    def _at_corners(self, variable: xr.Variable) -> Array:
        columns = [_read(variable, box, slice(0, self.levels), False) for box in self.corners()]
        return np.broadcast_to(np.median(columns, axis=0).ravel(), self.levels)

    def _lacks_echo(self) -> bool:
        """WRF leaves REFL_10CM at zero unless it is asked for, whereas clear air has -35 dBZ."""
        top = slice(self.levels - 1, self.levels)
        aloft = [_read(own, self.corners()[0], top, False).item() for own, _ in self._terms]
        return not any(aloft) and bool(_precipitation(self.frame))

    def corners(self) -> list[Box]:
        ends = [(slice(0, 1), slice(n - 1, n)) for n in Box.whole(self.frame).shape]
        return [Box(y, x) for y, x in itertools.product(*ends)]

    def read(self, box: Box, levels: slice | None = None, keep_faces: bool = False) -> Array:
        """As [z, y, x], with NaN for what is missing."""
        levels = levels or slice(0, self.levels + keep_faces)
        if self.is_worked_out:
            return self._echo(box)[levels]
        values = np.zeros((levels.stop - levels.start, *box.shape), self.dtype)
        with np.errstate(invalid="ignore", over="ignore"):
            values -= self._base[levels, None, None]
            for variable, weight in self._terms:
                values += weight * _read(variable, box, levels, keep_faces)
            if self._sounding:
                heights, z, theta = self._sounding
                values -= _extended(z, theta, heights.read(box, levels))
        values[np.isinf(values)] = np.nan
        return values

    def _echo(self, box: Box) -> Array:
        from ..._microphysics import reflectivity

        columns = self.frame.data.isel(y=box.y, x=box.x, missing_dims="ignore")
        columns.encoding["source"] = self.frame.name
        echo = reflectivity(columns)
        scheme = echo.attrs["scheme"]
        message = f"{self.frame.name} holds no reflectivity, so it is worked out as {scheme} does"
        warn(message)
        return np.asarray(echo.transpose("z", "y", "x"))

    def _chunk(self) -> list[int]:
        """The cells along z, y and x that the file compresses together."""
        first = self._terms[0][0] if self._terms else self.frame.data.variables.get("T")
        sizes = {} if first is None else first.encoding.get("preferred_chunks", {})
        return [sizes.get(axis, sizes.get(f"{axis}_stag", 1)) for axis in "zyx"]

    def tiles(self, box: Box) -> Iterator[Box]:
        """The parts of the box in which it is best read, each being whole chunks of the file."""
        depth, rows, width = self._chunk()
        if self.is_worked_out:  # it needs whole columns, and holds some twenty fields
            depth, rows, width = 4 * self.levels, 1, min(width, max(SLAB_CELLS // self.levels, 1))
        width *= max(min(box.x.stop + width - 1, SLAB_CELLS // (depth * rows)) // width, 1)
        rows *= max(SLAB_CELLS // (depth * rows * width), 1)
        for y, x in itertools.product(_parts(box.y, rows), _parts(box.x, width)):
            yield Box(y, x)

    def planes(self, tile: Box, keep_faces: bool = False) -> Iterator[Array]:
        """The tile's levels from the ground up."""
        depth = self.levels if self.is_worked_out else self._chunk()[0]
        depth *= max(SLAB_CELLS // (depth * tile.shape[0] * tile.shape[1]), 1)
        for levels in _parts(slice(0, self.levels + keep_faces), depth):
            yield from self.read(tile, levels, keep_faces)


def _extended(xs: Array, ys: Array, at: Array) -> Array:
    """Linear between the points, and also beyond the ends."""
    low = np.clip(np.searchsorted(xs, at) - 1, 0, len(xs) - 2)
    return np.asarray(ys[low] + (np.diff(ys) / np.diff(xs))[low] * (at - xs[low]))


def _parts(span: slice, size: int) -> list[slice]:
    """The span, cut at the multiples of a size."""
    cuts = [span.start, *range((span.start // size + 1) * size, span.stop, size), span.stop]
    return [slice(start, stop) for start, stop in zip(cuts, cuts[1:])]
