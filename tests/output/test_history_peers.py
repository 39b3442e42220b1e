"""A run's history, as xarray, wrf-python and MetPy read it.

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
NEEDED += ["metpy", "dask"] * ("MetPy" in sys.argv)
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
    minutes = 30
    history_interval = 10
    more_settings = ()

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        command = [os.environ["PILEUS"], "run", "--minutes", str(cls.minutes), "--device", "cpu"]
        command += ["--set", f"history_interval={cls.history_interval}"]
        command += [f"--set={setting}" for setting in [*SETTINGS, *cls.more_settings]]
        subprocess.run(
            command + ["-o", cls.folder],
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

    def test_the_dimensions_have_coordinates(self):
        series = xr.combine_by_coords(
            [xr.load_dataset(path) for path in reversed(self.paths)], combine_attrs="override"
        )
        np.testing.assert_array_equal(series.Time, series.XTIME)
        np.testing.assert_array_equal(series.west_east, SPACING * (np.arange(30) + 0.5))
        np.testing.assert_array_equal(series.south_north_stag, SPACING * np.arange(28))
        np.testing.assert_allclose(series.bottom_top_stag, self.last.PHB[:, 0, 0] / 9.81, rtol=1e-6)
        self.assertEqual(series.X_STAG.dims, ("west_east_stag",))
        point = series.W.sel(Time="2000-01-01T00:30", west_east=27000, bottom_top_stag=3000)
        np.testing.assert_array_equal(point, self.last.W[4, :, 13])

    def test_a_part_without_its_faces_is_drawn_in_its_place(self):
        east = slice(20000, 40000)
        part = self.last[["RAINNC", "X_STAG"]].sel(west_east=east, west_east_stag=east)
        pictures = []
        for data in part, part.drop_dims("west_east_stag"):
            path, picture = self.folder / "part.nc", self.folder / "part.png"
            data.drop_vars(["XLAT", "XLONG"]).to_netcdf(path)
            command = [os.environ["PILEUS"], "plot", path, "--field", "RAINNC", "--dpi", "50"]
            subprocess.run(command + ["-o", picture], check=True, timeout=60)
            pictures.append(picture.read_bytes())
        self.assertEqual(*pictures)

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


class WrfPythonOverTerrain(OnOneRun):
    minutes = 0
    more_settings = """hill_shape=bell hill_height=1500 hill_half_width=8000 frame_u=0 frame_v=0
        bubble_amplitude=0 e_vert=61""".split()

    def test_the_air_at_a_true_height_is_the_same_in_every_column(self):
        import wrf

        with netCDF4.Dataset(self.paths[0]) as file:
            z, above_ground, ground, kelvin, pressure, at_sea = (
                wrf.getvar(file, name) for name in "z height_agl ter tk pressure slp".split()
            )
        self.assertGreater(np.ptp(ground.values), 1400)
        lowest_layer = np.diff(self.last.PHB.values[:2], axis=0)[0] / 9.81
        np.testing.assert_allclose(above_ground[0], lowest_layer / 2, atol=0.01)
        self.assertGreater(np.ptp(pressure[0].values), 140)
        # Its reduction to the sea assumes a standard lapse rate, which the sounding does not have.
        self.assertLess(np.ptp(at_sea.values), 0.05 * np.ptp(pressure[0].values))
        for field, spread in (kelvin, 0.05), (pressure, 0.3):
            self.assertLess(np.ptp(wrf.interplevel(field, z, 2500.0).values), spread)
        ends = {"start_point": wrf.CoordPair(x=0, y=13), "end_point": wrf.CoordPair(x=29, y=13)}
        cut = wrf.vertcross(kelvin, z, levels=[1000.0, 2500.0], **ends).values
        np.testing.assert_array_equal(np.isnan(cut[0]), z[0, 13] > 1000)
        self.assertLess(np.ptp(cut[1]), 0.05)


class MetPy(OnOneRun):
    minutes = 3
    history_interval = 1
    more_settings = (
        "stretch_x=1.05",
        "dz_lowest=200",
        "mp_physics=10",
        "history_fields=DEFAULT,XVORT,ZVORT,TILTING,RATE_COND,W_BUDGET",
    )

    def setUp(self):
        self.series = xr.open_mfdataset(f"{self.folder}/wrfout*")
        self.addCleanup(self.series.close)

    def test_it_finds_the_axes_and_the_units(self):
        import metpy  # noqa: F401

        w = self.series.metpy.parse_cf().metpy.quantify().W.metpy
        self.assertEqual(
            [w.time.name, w.vertical.name, w.y.name, w.x.name], list(self.series.W.dims)
        )
        self.assertEqual(str(w.units), "meter / second")
        self.assertEqual(self.series.W.isel(Time=1).metpy.time.name, "Time")
        near = self.series.W.sel(x=30000, y=27000, time="2000-01-01T00:03", method="nearest")
        np.testing.assert_array_equal(
            near, self.last.W.sel(west_east=30000, south_north=27000, method="nearest")
        )

    def test_its_vorticity_is_ours_on_a_stretched_grid(self):
        from metpy.calc import first_derivative, vorticity

        data = self.series.isel(Time=-1).load()
        u = data.U.interp(west_east_stag=data.west_east)
        v = data.V.interp(south_north_stag=data.south_north)
        w = data.W.interp(bottom_top_stag=data.bottom_top)
        along_x = first_derivative(w, axis="y") - first_derivative(v, axis="vertical")
        for theirs, ours in (vorticity(u, v), data.ZVORT), (along_x, data.XVORT):
            self.assertGreater(ours.max(), 1e-4)
            np.testing.assert_allclose(theirs.metpy.dequantify(), ours, atol=1e-7)

    def test_the_budget_of_w_closes_between_frames(self):
        terms = [self.series[name] for name in self.series if name.startswith("WB_")]
        change = self.series.W.diff("Time").values
        self.assertGreater(change.max(), 0.1)
        np.testing.assert_allclose(60 * sum(terms)[1:], change, atol=1e-5)


if __name__ == "__main__":
    main()
