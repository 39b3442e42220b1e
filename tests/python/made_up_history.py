"""A history file in WRF's form whose values are known, and ways to look at its pictures."""

import numpy as np
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

CELLS = ("bottom_top", "south_north", "west_east")


def made_up(nx=32, ny=20, minutes=60, stretched=False, hilly=False):
    """Cells of 1 x 1 x 0.5 km. LINEAR is x + 10 y + 100 z, U is x, and V is y.

    East of 16 km it has rained, and the cells may be 3 km wide or on ground 1.5 km high.
    """

    def field(formula, faces=None):
        dims = [name + "_stag" * (axis == faces) for axis, name in zip("zyx", CELLS)]
        k, y, x = np.meshgrid(
            *(np.arange(n + 1.0) if a == faces else np.arange(n) + 0.5 for a, n in sizes.items()),
            indexing="ij",
        )
        x = x + 2 * stretched * np.maximum(x - 16, 0)
        z = k / 2 + 1.5 * hilly * (x > 16)
        return xr.DataArray(formula(x, y, z, np.floor(k)).astype("f4"), dims=dims)

    def echo(x, y, z, k):
        aloft = (abs(x - 15) < 5) & (abs(y - 7) < 3) & (abs(z - 3) < 1)
        return np.select([aloft, (abs(x - 27) < 3) & (abs(y - 15) < 3) & (z < 1)], [47, 22], -35)

    sizes = {"z": 10, "y": ny, "x": nx}
    data = xr.Dataset(
        {
            "LINEAR": field(lambda x, y, z, k: x + 10 * y + 100 * z),
            "U": field(lambda x, y, z, k: x, "x"),
            "V": field(lambda x, y, z, k: y, "y"),
            "W": field(lambda x, y, z, k: 30 * ((x == 15.5) & (y == 7.5)), "z"),
            "T": field(lambda x, y, z, k: 4 * k - 5.5 * ((x < 6) & (z < 2))),
            "T_BASE": field(lambda x, y, z, k: 4 * k)[:, 0, 0],
            "PH": field(lambda x, y, z, k: 0 * z, "z"),
            "PHB": field(lambda x, y, z, k: 9810 * z, "z"),
            "RAINNC": field(lambda x, y, z, k: 0.5 * minutes * (x > 16))[0],
            "REFL_10CM": field(echo),
            "Times": np.bytes_(f"2000-01-01_{minutes // 60:02}:{minutes % 60:02}:00"),
        },
        attrs={"SIMULATION_START_DATE": "2000-01-01_00:00:00", "DX": 1000.0, "DY": 1000.0},
    ).expand_dims("Time")
    if stretched:
        data["X_STAG"] = (1000 * data.U[0, 0, 0]).assign_attrs(units="m")
    return data


def saved(data, path="made_up.nc", **options):
    data.to_netcdf(path, **options)
    return path


def axes(*shape):
    figure = Figure(figsize=(4, 3), dpi=100)
    FigureCanvasAgg(figure)
    return figure.subplots(*shape)


def colours_at(picture, *places):
    """The drawn pixels at those places in km, as bytes of red, green and blue."""
    picture.figure.canvas.draw()
    pixels = np.asarray(picture.figure.canvas.buffer_rgba())[::-1]
    points = picture.ax.transData.transform(places).astype(int)
    return [tuple(pixels[row, column, :3]) for column, row in points]


def colour_of(picture, value):
    return tuple(np.rint(255 * np.array(picture.colorbar.mappable.to_rgba(value)[:3])))


def key_of(picture):
    return [text.get_text() for text in picture.legend.get_texts()]
