"""A run's history, as xarray and wrf-python read it.

`scripts/setup --dev` installs these. Each class is a CTest test, which is skipped without them.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tests.support.scratch import SKIPPED, main

NEEDED = ["numpy", "xarray", "netCDF4"] + ["wrf"] * ("WrfPython" in sys.argv)
MISSING = [name for name in NEEDED if not importlib.util.find_spec(name)]
if MISSING:
    print(f"skipped: there is no {', '.join(MISSING)}")
    sys.exit(SKIPPED)

import netCDF4
import numpy as np
import xarray as xr

SPACING = 2000.0
SETTINGS = f"""e_we=31 e_sn=28 e_vert=25 dx={SPACING} dy={SPACING} time_step=12 bubble_x=28000
    bubble_y=26000 coriolis=1e-4 frames_per_outfile=2""".split()


class OnOneRun(unittest.TestCase):
    history_interval = 10

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        command = [os.environ["PILEUS"], "run", "--minutes", "30", "--device", "cpu"]
        command += ["--set", f"history_interval={cls.history_interval}"]
        subprocess.run(
            command + [f"--set={setting}" for setting in SETTINGS] + ["-o", cls.folder],
            env=dict(os.environ, PILEUS_CACHE_DIR=f"{cls.folder}/cache"),
            check=True,
            timeout=300,
        )
        cls.paths = sorted(cls.folder.glob("wrfout_d01_*"))
        cls.last = xr.load_dataset(cls.paths[-1]).isel(Time=-1)


class Xarray(OnOneRun):
    def test_the_files_make_one_series_with_dates(self):
        series = xr.concat([xr.load_dataset(path) for path in self.paths], "Time")
        minutes = np.arange(0, 31, 10).astype("timedelta64[m]")
        np.testing.assert_array_equal(series.XTIME, np.datetime64("2000-01-01") + minutes)
        self.assertEqual(series.Times.values[-1], b"2000-01-01_00:30:00")
        self.assertEqual(series.U.dims, ("Time", "bottom_top", "south_north", "west_east_stag"))
        self.assertTrue(all(np.isfinite(series[name]).all() for name in set(series) - {"Times"}))
        self.assertTrue(self.last.W.encoding["zlib"])

    def test_the_map_is_centred_and_to_scale(self):
        np.testing.assert_allclose(self.last.XLAT.mean(), 35.2, atol=1e-4)
        np.testing.assert_allclose(self.last.XLONG.mean(), -97.4, atol=1e-4)
        east = np.radians(np.diff(self.last.XLONG_U[0])) * 6370e3 * np.cos(np.radians(35.2))
        np.testing.assert_allclose(east, SPACING, rtol=1e-3)

    def test_the_files_water_is_that_of_the_statistics(self):
        frame, stats = self.last, np.genfromtxt(
            self.folder / "stats.csv", delimiter=",", names=True
        )
        kelvin = (frame.T_BASE + 300) * (frame.PB / 1e5) ** (2 / 7)
        first = xr.load_dataset(self.paths[0]).isel(Time=0)
        density = frame.PB / (287 * kelvin * (1 + 1.608 * first.QVAPOR))
        mass = density.values * np.diff(frame.PHB, axis=0) / 9.81 * SPACING**2
        np.testing.assert_allclose((mass * frame.QRAIN).sum(), stats["qr_mass_kg"][-1], rtol=2e-3)
        ground = xr.load_dataset(self.folder / "ground.nc")
        rain = ground.RAINNC.sum() * SPACING**2
        np.testing.assert_allclose(rain, stats["rain_total_kg"][-1], rtol=1e-5)

    def test_a_frames_rain_is_the_grounds_under_the_grid(self):
        ground = xr.load_dataset(self.folder / "ground.nc")
        self.assertEqual(ground.time, np.datetime64("2000-01-01T00:30"))
        self.assertTrue(ground.RAINNC[-1, 0].isnull())
        x = self.last.X_STAG.values[1:] - SPACING / 2 + 1800 * ground.PILEUS_FRAME_U
        y = self.last.Y_STAG.values[1:] - SPACING / 2 + 1800 * ground.PILEUS_FRAME_V
        self.assertGreater(self.last.RAINNC.max(), 0.1)
        under = ground.RAINNC.sel(x=x, y=y, method="nearest")
        np.testing.assert_array_equal(under, self.last.RAINNC)


class WrfPython(OnOneRun):
    history_interval = 1

    def product(self, name, **options):
        import wrf

        with netCDF4.Dataset(self.paths[-1]) as file:
            return wrf.getvar(file, name, timeidx=-1, **options).values

    def vorticity(self):
        """At the middles of the inner columns."""
        u, v = self.last.U.values, self.last.V.values
        u, v = (u[:, :, 1:] + u[:, :, :-1]) / 2, (v[:, 1:] + v[:, :-1]) / 2
        return (np.gradient(v, SPACING, axis=2) - np.gradient(u, SPACING, axis=1))[:, 1:-1, 1:-1]

    def test_its_reflectivity_in_rain_is_ours(self):
        theirs, ours = self.product("dbz"), self.last.REFL_10CM.values
        rain = (self.last.QRAIN.values > 1e-4) & (self.product("tk") > 280)
        self.assertGreater(ours[rain].max(), 45)
        np.testing.assert_allclose(theirs[rain], ours[rain], atol=0.5)

    def test_its_vorticity_is_that_of_the_wind(self):
        absolute = 1e-5 * self.product("avo")[:, 1:-1, 1:-1]
        self.assertGreater(self.vorticity().max(), 2e-3)
        np.testing.assert_allclose(absolute, self.vorticity() + 1e-4, atol=1e-7)

    def test_its_updraft_helicity_is_our_swath_of_the_last_minute(self):
        lowest_layer = 750  # it counts heights from the top of that, and we from the ground
        theirs = self.product(
            "updraft_helicity", bottom=2000 - lowest_layer, top=5000 - lowest_layer
        )
        self.assertGreater(theirs.max(), 100)
        np.testing.assert_allclose(self.last.UP_HELI_MAX.max(), theirs.max(), rtol=0.05)
        self.assertEqual(self.last.UP_HELI_MAX.values.argmax(), theirs.argmax())

    def test_its_other_products_are_sound(self):
        np.testing.assert_allclose(
            self.product("z")[:, 3, 3], np.arange(375, 18000, 750), rtol=1e-5
        )
        self.assertTrue(1500 < self.product("cape_2d")[0, 0, -1] < 3000)
        self.assertTrue(995 < self.product("slp").mean() < 1005)
        self.assertEqual(self.product("times"), np.datetime64("2000-01-01T00:30"))
        for name in ["uvmet", "helicity", "pvo", "rh", "pw", "ctt", "mdbz", "omega", "theta_e"]:
            self.assertTrue(np.isfinite(self.product(name)).all(), name)


if __name__ == "__main__":
    main()
