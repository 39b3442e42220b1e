"""A small case between walls, and files of ground for it."""

import os
from pathlib import Path

import netCDF4
import numpy as np

SOURCE, SHARED = Path(os.environ["SOURCE"]), Path(os.environ["SHARED"])
NX, NY = 12, 9
NAMELIST = f"""
&time_control run_minutes = 4, history_interval = 2 /
&domains time_step = 20, e_we = {NX + 1}, e_sn = {NY + 1}, e_vert = 9, dx = 2000, ztop = 8000 /
&physics mp_physics = 0 /
&dynamics diff_opt = 0, damp_opt = 0 /
&bdy_control open_xs = t, open_xe = t, periodic_y = t /
"""

# In whole metres above the sea, which every way of packing keeps exactly.
GROUND = np.random.default_rng(1).integers(300, 550, (NY, NX)).astype(np.float32)


def make_case(keys="terrain_blend_cells = 0", folder="case"):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "namelist.input").write_text(f"{NAMELIST}&pileus {keys} /\n")
    Path(folder, "input_sounding").write_text("1000 288 0\n0 288 0 10 0\n9000 315 0 10 0\n")
    return folder


def write_ground(path, values=GROUND, *, name="HGT", kind="f4", spacing=2000, **more):
    """`dims`, `format` and `fill_value` are NetCDF's, and other arguments are attributes."""
    dims = more.pop("dims", ("Time", "south_north", "west_east"))
    values = np.reshape(values, (1,) * (len(dims) - np.ndim(values)) + np.shape(values))
    with netCDF4.Dataset(path, "w", format=more.pop("format", "NETCDF4")) as file:
        for dim, length in zip(dims, values.shape):
            file.createDimension(dim, None if dim == "Time" else length)
        variable = file.createVariable(name, kind, dims, fill_value=more.pop("fill_value", None))
        variable.setncatts(more)
        variable[:] = values
        if spacing:
            file.DX = file.DY = np.float32(spacing)
    return path
