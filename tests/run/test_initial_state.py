"""The key initial_state, with files that xarray has edited or made."""

import csv
import os
import sys
from pathlib import Path

from tests.support.scratch import SKIPPED, InScratchFolder, main

try:
    import numpy as np
    import xarray as xr
except ImportError as missing:
    print(f"skipped: {missing}")
    sys.exit(SKIPPED)

SMALL = (
    "e_we=13 e_sn=11 e_vert=9 ztop=12000 time_step=10 history_interval=1 bubble_x=6000 "
    "bubble_y=5000 frame_u=3.3 tracer_top=2000"
)
CELLS, CARRIED = ("z", "y", "x"), ["U", "V", "W", "T", "QVAPOR", "QRAIN", "TKE", "TRACER1"]


def frame_path(folder, minute=0):
    return f"{folder}/wrfout_d01_2000-01-01_00:{minute:02}:00"


def frame(folder, minute=0):
    return xr.load_dataset(frame_path(folder, minute), decode_times=False)


def filled(value, shape=(8, 10, 12), dimensions=CELLS, **attributes):
    return xr.DataArray(np.full(shape, value), dims=dimensions, attrs=attributes)


class InitialState(InScratchFolder):
    def pileus(self, *words, ranks=1, status=0, **environment):
        launcher = [os.environ["MPIEXEC"], "-np", ranks] if ranks > 1 else []
        words = [*launcher, os.environ["PILEUS"], "run", "--threads=1", *words]
        return self.start(*words, status=status, **environment).stderr

    def storm(self, folder, sets="", *words, minutes=1, **options):
        sets = [f"--set={one}" for one in f"{SMALL} {sets}".split()]
        return self.pileus(*sets, "--minutes", minutes, "-o", folder, *words, **options)

    def start_from(self, data, folder, sets="", *words, **options):
        data.to_netcdf("first.nc")
        return self.storm(folder, f"initial_state=first.nc {sets}", *words, **options)

    def assert_same(self, one, other, names=CARRIED):
        for name in names:
            np.testing.assert_array_equal(one[name], other[name], name)

    def test_a_first_frame_repeats_its_run_however_it_was_saved(self):
        self.storm("plain")
        both = xr.concat([frame("plain", 1), frame("plain")], "Time")
        turned = frame("plain")[CARRIED].isel(Time=0).astype("f8").transpose()
        said = self.start_from(both, "both", "bubble_amplitude=0")
        self.assertIn("the last of the 2 frames", said)
        self.start_from(turned, "turned", "bubble_amplitude=0")
        for folder in "both", "turned":
            self.assert_same(frame(folder, 1), frame("plain", 1))

        later = frame("plain", 1)
        for name in "T", "QVAPOR", "TRACER1":
            step = float(abs(later[name]).max()) / 30000
            packing = {"scale_factor": step, "add_offset": 0.3 * step, "_FillValue": -32768}
            later[name].encoding = {"dtype": "i2", **packing}
        self.start_from(later, "packed", minutes=0)
        np.testing.assert_allclose(frame("packed")["T"], later["T"], atol=0.01)
        np.testing.assert_allclose(frame("packed").U, later.U, atol=1e-3)
        self.assertEqual(frame("packed").TRACER1.min(), 0)

    def test_an_updraft_loses_its_divergence_with_the_same_bits_anywhere(self):
        w = filled(0.0, (9, 10, 12), ("z_stag", "y", "x"))
        w[:4, 3:6, 4:8] = 5
        rain = filled(0.0)
        rain[3, 2, 7] = 1e-3
        data = xr.Dataset({"w": w, "qr": rain, "Theta": rain}, {"x": np.arange(12) * 1e3 - 5500})
        self.assertRegex(self.start_from(data, "one", "mp_physics=10"), "not read.*: Theta")
        first = frame("one").isel(Time=0)
        self.assertTrue(0.5 < first.W.max() < 4.5 and not first.W[0].any())
        self.assertEqual(np.argwhere(first.QRAIN.values).tolist(), [[3, 2, 7]])
        self.assertGreater(first.QNRAIN[3, 2, 7], 0)
        self.assertGreater(np.ptp(first["T"][0].values), 0.5)  # the case's bubble
        spread = np.diff(first.U, axis=2) / 1e3 + np.diff(first.V, axis=1) / 1e3
        theta = first.T_BASE.values[:, None, None] + 300
        density = first.PB.values ** (5 / 7) / (theta * (1 + 1.608 * first.QVAPOR.values))
        self.assertLess(abs((density * spread).sum(0)).max(), 1e-4 * (density * spread).max())
        with open("one/stats.csv") as table:
            self.assertAlmostEqual(
                float(next(csv.DictReader(table))["w_max_ms"]), float(first.W.max()), 3
            )

        gpu = {"PILEUS_CUDA_MODULE": os.environ["SIM"], "PILEUS_SIM_DEVICES": 1}
        self.start_from(data, "three", "mp_physics=10", ranks=3)
        self.start_from(data, "gpu", "mp_physics=10", "--device=gpu", **gpu)
        for folder in "three", "gpu":
            self.assert_same(frame(folder, 1), frame("one", 1))
            self.assertEqual(frame(folder).PILEUS_CASE, first.PILEUS_CASE)

    def test_two_dimensions_take_two_equal_rows_or_none(self):
        flat = "e_sn=3 periodic_y=T open_ys=F open_ye=F"
        self.storm("plain", flat)
        later = frame("plain", 1)
        self.start_from(later, "two", flat, minutes=0)
        self.start_from(later.isel(south_north=0, south_north_stag=0), "none", flat, minutes=0)
        self.assert_same(frame("two"), later, ["T", "QVAPOR"])
        np.testing.assert_allclose(frame("two").V, later.V, atol=1e-5)
        self.assert_same(frame("none"), frame("two"))
        later["T"][0, 2, 1, 4] += 1
        self.assertIn("same in every row", self.start_from(later, "bad", flat, status=2))

    def test_a_line_along_y_takes_its_own_history(self):
        line = "e_we=3"
        self.storm("line", line)
        later = frame("line", 1)
        self.assertEqual(later.sizes["west_east"], 2)
        self.start_from(later, "again", line, minutes=0)
        self.assert_same(frame("again"), later, ["T", "QVAPOR"])
        np.testing.assert_allclose(frame("again").U, later.U, atol=1e-5)
        later["T"][0, 2, 4, 1] += 1
        self.assertIn("x = 1, y = 4", self.start_from(later, "bad", line, status=2))

    def test_faults_are_refused_by_name_before_anything_is_written(self):
        self.storm("plain", minutes=0)
        history, gap = frame("plain"), filled(0.0)
        gap[1, 2, 3] = np.nan
        masked = gap.copy()
        masked.encoding["_FillValue"] = -999.0
        for data, sets, cause in [
            (history, "e_we=14", "U has 13 points along west_east_stag"),
            (history, "dy=1200", "along y is at"),
            (history[["T"]].reset_coords(drop=True), "dx=900", "another grid"),
            (history, "ztop=13000", "at a height of"),
            ({"U": filled(1.0)}, "", "U lacks the dimension west_east_stag"),
            ({"qv": filled(0.0).expand_dims(member=2)}, "", "member of length 2"),
            ({"qv": filled(1e-3, units="g/kg")}, "", "qv has the units 'g/kg'"),
            ({"QVAPOR": filled(14.0)}, "", "QVAPOR is 14"),
            ({"T": filled(300.0)}, "", "less 300 K"),
            ({"qc": gap}, "", "qc is NaN at z=1, y=2, x=3"),
            ({"qc": masked}, "", "qc is missing"),
            ({"QRAIN": filled(-1e-9)}, "", "must not be negative"),
            ({"qv": filled(0.0), "QVAPOR": filled(0.0)}, "", "both QVAPOR and qv"),
            ({"rain": filled(0.0)}, "", "none of the case's fields"),
        ]:
            data = xr.Dataset(data) if isinstance(data, dict) else data
            self.assertIn(cause, self.start_from(data, "bad", sets, status=2))
            self.assertFalse(Path("bad").exists())

        Path("link.nc").symlink_to(frame_path("plain"))
        said = self.storm("plain", "initial_state=link.nc", "--overwrite", status=2)
        self.assertIn("is among the files that a run in plain replaces", said)
        study = ["initial_state=link.nc", "--overwrite", "--vary=shear_scale=1,2"]
        self.assertIn("that a study in . replaces", self.storm(".", *study, status=2))
        self.assert_same(frame("plain"), history)

    def test_a_resume_or_a_replay_needs_no_file_and_mixes_in_no_other(self):
        moist, other = xr.Dataset({"qv": filled(1e-3)}), xr.Dataset({"qv": filled(2e-3)})
        self.start_from(moist, "whole", minutes=3)
        self.start_from(moist, "parts")
        self.assertIn("has changed", self.start_from(other, "parts", "", "--resume", minutes=2))
        replay = ["--from=whole", "--at=1", "-o", "again"]
        said = self.pileus(*replay, "--set=initial_state=first.nc", status=2)
        self.assertIn("initial_state is", said)
        Path("first.nc").unlink()
        self.pileus("--resume", "--minutes=3", "-o", "parts")
        self.pileus(*replay)
        for folder in "parts", "again":
            self.assert_same(frame(folder, 3), frame("whole", 3))
        said = self.storm("parts", "initial_state=''", "--resume", minutes=4, status=2)
        self.assertIn("initial_state is", said)
        for path in Path("parts").glob("checkpoint*"):
            path.unlink()
        said = self.start_from(other, "parts", "", "--resume", minutes=4, status=2)
        self.assertIn("initial_state is", said)


if __name__ == "__main__":
    main()
