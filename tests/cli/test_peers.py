"""Pileus beside other programs: NCO, xarray and StarPU, and on files that they and WRF made.

`scripts/setup --dev` installs these. Each class is a CTest test, which is skipped without them.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tests.support.scratch import SKIPPED, main

try:
    import numpy as np
    import xarray as xr
except ImportError as missing:
    print(f"skipped: {missing}")
    sys.exit(SKIPPED)

SWEEP = Path(os.environ["DATA"]) / "sweep7.nc"
SHARED = Path(os.environ["SHARED"])
STATE = ["T", "QVAPOR", "QCLOUD", "QRAIN", "QICE", "QSNOW", "RAINNC", "SNOWNC"]


def load(path):
    return xr.load_dataset(path, decode_times=False)


class InScratchFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        os.environ["PILEUS_CACHE_DIR"] = f"{folder.name}/cache"

    def run_command(self, *words, status=0):
        result = subprocess.run(
            [str(w) for w in words], capture_output=True, text=True, timeout=120
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def pileus(self, *words, ranks=1, status=0):
        launcher = [os.environ["MPIEXEC"], "-np", ranks] if ranks > 1 else []
        return self.run_command(*launcher, os.environ["PILEUS"], *words, status=status)

    def step(self, path, *words, ranks=1):
        self.pileus(
            "microphysics", path, "--dt", 30, "--steps", 1, "-o", "out.nc", *words, ranks=ranks
        )
        return load("out.nc")

    def refusal(self, path):
        return self.pileus(
            "microphysics", path, "--dt", 30, "--steps", 1, "-o", "no.nc", status=2
        ).stderr

    def assert_same(self, got, expected, names=STATE):
        for name in names:
            np.testing.assert_array_equal(got[name].squeeze(), expected[name].squeeze(), name)


@unittest.skipUnless(shutil.which("ncks"), "NCO is not installed")
class Nco(InScratchFolder):
    def test_reordered_and_converted_files_give_the_same_bits(self):
        expected = self.step(SWEEP)
        for ranks, command in enumerate(
            [
                "ncpdq -a west_east,bottom_top,bottom_top_stag,Time,south_north",
                "ncpdq -a -bottom_top,-bottom_top_stag",
                "ncpdq -a -bottom_top",
                "ncpdq -M flt_dbl",
                "ncks -3",
                "ncks -5",
                "ncks --fix_rec_dmn all",
                "ncwa -a Time",
                "ncecat",
            ]
        ):
            with self.subTest(command):
                self.run_command(*command.split(), "-O", SWEEP, "in.nc")
                self.assert_same(
                    self.step("in.nc", ranks=1 + ranks % 3), expected, STATE + ["PB", "PH"]
                )

    def test_cut_files_give_the_same_columns(self):
        expected = self.step(SWEEP).isel(west_east=slice(3, 18, 2), south_north=[7])
        self.run_command("ncks", "-d", "west_east,3,17,2", "-d", "south_north,7", SWEEP, "in.nc")
        self.assert_same(self.step("in.nc", ranks=2), expected)
        self.run_command("ncks", "-d", "bottom_top,2,5", SWEEP, "low.nc")
        self.assertIn("cut both vertical dimensions", self.refusal("low.nc"))

    def test_packed_files_are_read_as_their_unpacked_values(self):
        self.run_command("ncpdq", "-P", "all_new", SWEEP, "packed.nc")
        self.pileus("microphysics", "packed.nc", "--dt", 1, "--steps", 0, "-o", "read.nc")
        packed, read = load("packed.nc"), load("read.nc")
        for name in STATE[:6]:
            np.testing.assert_allclose(
                read[name],
                packed[name],
                atol=2e-7 * float(abs(packed[name]).max() + 300 * (name == "T")),
            )
        self.assert_same(read, packed, ["P", "PHB"])
        self.assert_same(self.step("read.nc"), self.step("packed.nc"))


class Xarray(InScratchFolder):
    def test_resaved_files_give_the_same_bits(self):
        expected, source = self.step(SWEEP), load(SWEEP).drop_vars("Times")
        for variable in source.variables.values():
            variable.encoding = {}
        labelled = source.assign_coords(
            Time=np.array(["2020-01-01"], "datetime64[ns]"), west_east=np.arange(19) * 1e3
        )
        labelled["Times"] = ("Time", np.array(["2020-01-01_00:00:00"], object))
        labelled.attrs["history"] = ["one", "two"]
        variants = {
            "transposed": source.transpose(),
            "one time": source.isel(Time=0),
            "doubles": source.astype("f8"),
            "renamed": source.rename(
                west_east="x", south_north="y", bottom_top="z", bottom_top_stag="z_stag"
            ),
            "labelled": labelled,
            "labelled, one time": labelled.isel(Time=0),
        }
        for ranks, (name, dataset) in enumerate(variants.items()):
            with self.subTest(name):
                dataset.to_netcdf("in.nc", unlimited_dims=[])
                result = self.step("in.nc", ranks=1 + ranks % 3)
                self.assert_same(result, expected)
                if "labelled" in name:
                    self.assert_same(result, load("in.nc"), ["Time", "Times", "west_east"])
                    self.assertEqual(result.attrs["history"], ["one", "two"])

    def test_a_slice_a_column_and_a_chosen_time(self):
        expected, source = self.step(SWEEP), load(SWEEP)
        for where in [{"south_north": 4}, {"south_north": 4, "west_east": 9}]:
            source.assign_coords(south_north=np.arange(29.0)).isel(where).to_netcdf("in.nc")
            self.assert_same(self.step("in.nc", ranks=2), expected.isel(where))
        xr.concat([source, source.assign(QRAIN=0 * source.QRAIN)], "Time").to_netcdf("in.nc")
        self.assert_same(self.step("in.nc", "--time", 0), expected)
        self.assertLess(self.step("in.nc").RAINNC.sum(), expected.RAINNC.sum())
        self.assertIn(
            "2 times",
            self.pileus(
                "microphysics", "in.nc", "--dt", 1, "--steps", 1, "-o", "in.nc", status=2
            ).stderr,
        )

    def test_masked_cells_are_refused(self):
        source = load(SWEEP)
        source["T"] = source["T"].where(source.west_east != 5)
        source.to_netcdf(
            "in.nc", encoding={"T": {"dtype": "i2", "scale_factor": 0.02, "_FillValue": -32768}}
        )
        self.assertRegex(self.refusal("in.nc"), "T is missing .* west_east=5")


@unittest.skipUnless((SHARED / "wrf-files").is_dir(), "the shared WRF files are not there")
class WrfFiles(InScratchFolder):
    REFUSED = {"xwrf_v421_scalars_only.nc": "scalar", "eva3dm_wrfchem_no_moisture.nc": "QVAPOR"}
    REWRITTEN = re.compile("T|THM.*|Q(VAPOR|CLOUD|RAIN|ICE|SNOW|GRAUP)|RAINNC|SNOWNC|SR|REFL_10CM")

    def test_each_is_refused_or_carried_over(self):
        for path in sorted((SHARED / "wrf-files").glob("*.nc")):
            with self.subTest(path.name):
                if path.name in self.REFUSED:
                    self.assertIn(self.REFUSED[path.name], self.refusal(path))
                    continue
                result, source = self.step(path, ranks=2), load(path).isel(Time=[-1])
                self.assert_same(
                    result, source, [n for n in source.variables if not self.REWRITTEN.fullmatch(n)]
                )
                self.assertLessEqual(set(source.coords), set(result.coords))
                for name, value in {**source.attrs, "MP_PHYSICS": 4}.items():
                    np.testing.assert_array_equal(result.attrs[name], value, name)
                self.assertNotIn("QGRAUP", result)
                self.pileus("microphysics", "out.nc", "--dt", 1, "--steps", 0, "-o", "again.nc")
                self.assert_same(load("again.nc"), result)

    def test_a_restart_file_gives_the_result_of_its_history_file(self):
        history = self.step(SHARED / "wrf-files/supercell_2km_60min.nc")
        restart = self.step(SHARED / "wrf-files/supercell_2km_60min_restart_subset.nc")
        self.assert_same(restart, history)
        np.testing.assert_array_equal(restart.THM_2, history.THM)


@unittest.skipUnless(shutil.which("starpu_perfmodel_display"), "StarPU is not installed")
class StarPu(InScratchFolder):
    def displayed(self, folder, name):
        """The rows that StarPU prints, as (hash, size, flops, mean, deviation, count)."""
        symbol, host = name.split(".")
        text = self.run_command(
            "env",
            f"STARPU_PERF_MODEL_DIR={Path(folder).resolve()}",
            f"STARPU_HOSTNAME={host}",
            "starpu_perfmodel_display",
            "-s",
            symbol,
        ).stdout
        return sorted(line.split() for line in text.splitlines() if re.match("[0-9a-f]{8}\t", line))

    def test_starpu_prints_the_figures_that_tune_measured(self):
        self.run_command(
            "env",
            f"PILEUS_CUDA_MODULE={os.environ['SIM']}",
            os.environ["PILEUS"],
            "tune",
            "--seconds",
            0.3,
            "--export",
            "out",
            "--json",
            "t.json",
        )
        devices = json.loads(Path("t.json").read_text())["devices"]
        for path in Path("out/codelets/45").iterdir():
            kernel = path.stem.removeprefix("pileus_")
            rates = [r for d in devices for r in d["rates"].get(kernel, [])]
            ours = sorted((1e6 * r["mean_s"], 1e6 * r["deviation_s"], r["count"]) for r in rates)
            theirs = sorted([float(x) for x in row[3:]] for row in self.displayed("out", path.name))
            np.testing.assert_allclose(theirs, ours, rtol=1e-6)
        self.assertEqual(len(list(Path("out/codelets/45").iterdir())), 9)

    @unittest.skipUnless((SHARED / "perfmodels").is_dir(), "the shared models are not there")
    def test_real_models_survive_reading_and_writing(self):
        shutil.copytree(
            SHARED / "perfmodels", "original/codelets/45", copy_function=shutil.copyfile
        )
        for path in sorted((SHARED / "perfmodels").glob("starpu_*")):
            if path.name == "starpu_dlu_lu_model_gemm.idgraf":
                self.assertIn("line 274:", self.pileus("devices", "--rates", path, status=2).stderr)
                continue
            self.pileus("devices", "--rates", path, "--export", "out")
            rows = self.displayed("out", path.name)
            self.assertGreater(len(rows), 8)
            self.assertEqual(rows, self.displayed("original", path.name))

    @unittest.skipUnless((SHARED / "perfmodels").is_dir(), "the shared models are not there")
    def test_plan_finds_the_best_finish_on_eight_gpus(self):
        path = SHARED / "perfmodels/starpu_slu_lu_model_11.idgraf"
        rows = [
            line.split()
            for line in path.read_text().splitlines()
            if re.match("[0-9a-f]{8}\t", line)
        ]
        for size in ["409600", "1638400", "3686400"]:
            seconds = [1e-6 * float(row[3]) for row in rows if row[1] == size]
            for tasks in [7, 1000]:
                self.pileus(
                    "plan", "--rates", path, "--size", size, "--tasks", tasks, "--json", "p.json"
                )
                best = np.sort(np.outer(seconds, np.arange(1, tasks + 1)), axis=None)[tasks - 1]
                self.assertAlmostEqual(
                    json.loads(Path("p.json").read_text())["makespan_s"] / best, 1.0, 9
                )


if __name__ == "__main__":
    main()
