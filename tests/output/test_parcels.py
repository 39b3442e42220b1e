"""parcels.nc as xarray reads it, and its bytes after stops and replays."""

import os
import shutil
from pathlib import Path

import numpy as np
import xarray as xr

from tests.support.scratch import SOURCE, InScratchFolder, main

STORM = [SOURCE / "input/supercell", "--set", "e_we=17", "--set", "e_sn=13", "--set", "e_vert=13"]
STORM += ["--set", "history_interval=2", "--set", "restart_interval=2"]


def sets(**keys):
    return [word for key, value in keys.items() for word in ("--set", f"{key}={value}")]


def load(path):
    return xr.load_dataset(path)


class Parcels(InScratchFolder):
    def run_storm(self, *words, ranks=1, status=0):
        launcher = [os.environ["MPIEXEC"], "-n", ranks] if ranks > 1 else []
        program = [os.environ["PILEUS"], "run", "--device", "cpu"]
        return self.start(*launcher, *program, *words, status=status, OMP_NUM_THREADS=1)

    def test_a_dry_thermal_keeps_its_theta(self):
        box = sets(parcel_west=8000, parcel_east=12000, parcel_top=4000, parcel_count_x=30)
        self.run_storm(SOURCE / "input/dry_bubble", *box, "--minutes", 10, "-o", "run")
        parcels = load("run/parcels.nc")
        self.assertGreater((parcels.z[:, -1] - parcels.z[:, 0]).max(), 3000)
        self.assertLess(abs(parcels.theta - parcels.theta[:, 0]).max(), 0.3)

    def test_the_records_are_the_historys_values_until_a_parcel_leaves(self):
        Path("p.csv").write_text("x,y,z,minute\n6500,5500,2250,2\n15900,500,12750,\n")
        fields = sets(history_fields="U,V,W,T,P,PB,QVAPOR,XVORT,YVORT,ZVORT,BUOYANCY")
        even = sets(parcels="p.csv", z_faces=", ".join(str(1500 * k) for k in range(13)))
        self.run_storm(*STORM, *fields, *even, "--minutes", 2, "-o", "run")
        parcels = load("run/parcels.nc")
        self.assertEqual(parcels.featureType, "trajectory")
        self.assertEqual(parcels.trajectory.cf_role, "trajectory_id")
        self.assertEqual(parcels.qr.dims, ("trajectory", "time"))
        np.testing.assert_array_equal(np.diff(parcels.time), np.timedelta64(1, "m"))
        np.testing.assert_array_equal(parcels.release_time, parcels.time[[2, 0]])
        for name in ("x", "x_ground", "theta"):
            np.testing.assert_array_equal(parcels[name].notnull(), [[0, 0, 1], [1, 0, 0]])

        got = parcels.isel(trajectory=0, time=2)
        frame = load(sorted(Path("run").glob("wrfout*"))[-1])
        cell = {name: frame[name].values[0, 1, 5, 6] for name in frame if frame[name].ndim == 4}
        expected = {
            "x": 6500,
            "x_ground": 6500 + 12.5 * 120,
            "y_ground": 5500 + 3 * 120,
            "u": frame.U.values[0, 1, 5, 6:8].mean(),
            "v": frame.V.values[0, 1, 5:7, 6].mean(),
            "w": frame.W.values[0, 1:3, 5, 6].mean(),
            "theta": cell["T"] + 300,
            "pressure": cell["P"] + cell["PB"],
            "pressure_perturbation": cell["P"],
            "qv": cell["QVAPOR"],
            **{name.lower(): cell[name] for name in ("XVORT", "YVORT", "ZVORT", "BUOYANCY")},
        }
        for name, value in expected.items():
            self.assertNotEqual(value, 0, name)
            np.testing.assert_allclose(got[name], value, rtol=1e-5, err_msg=name)

    def test_a_line_along_y_mirrors_the_line_along_x(self):
        def line(along, wind, **grid):
            levels = (f"{z} {300 + z / 250} 0 {wind}" for z in (0, 20000))
            Path("sounding").write_text("\n".join(["1000 300 0", *levels, ""]))
            grid.update(e_vert=13, sounding="sounding", frame_u=0, frame_v=0, mp_physics=0)
            grid.update(updraft_nudging="T", parcel_top=3000, history_interval=0)
            self.run_storm(STORM[0], *sets(**grid), "--minutes", 3, "-o", along)
            return load(f"{along}/parcels.nc")

        x, y = line("x", "5 3", e_we=25, e_sn=3), line("y", "3 5", e_we=3, e_sn=25)
        np.testing.assert_array_equal(x.y.max(), x.y.min())
        self.assertGreater((x.z[:, -1] - x.z[:, 0]).max(), 300)
        for one, other in ((x.x, y.y), (x.y, y.x), (x.z, y.z), (x.u, y.v), (x.yvort, -y.xvort)):
            np.testing.assert_allclose(one, other, atol=1e-4 * float(abs(one).max()))

    def test_in_a_mountain_wave_parcels_follow_the_isentropes_and_the_ground(self):
        x = 1000 * (np.arange(120) + 0.5)
        ground = 700 + 400 * np.exp(-(((x - 45000) / 5000) ** 2))
        xr.Dataset({"HGT": (("south_north", "west_east"), [ground])}).to_netcdf("ground.nc")
        case = [SOURCE / "input/mountain_waves", *sets(terrain_file="ground.nc", diff_opt=0)]
        case += sets(e_we=121, dx=1000, e_vert=51, time_step=30, history_interval=270)
        case += sets(parcel_west=25000, parcel_east=25000, parcel_bottom=0, parcel_top=6000)
        case += sets(parcel_count_z=12, parcel_minutes=240, parcels="p.csv", parcel_interval_s=120)
        Path("p.csv").write_text("x,z,minute\n25000,0,240\n45500,1000,240\n")
        self.run_storm(*case, "--minutes", 300, "-o", "whole")
        self.run_storm(*case, "--minutes", 270, "-o", "run")
        self.run_storm("--resume", "--minutes", 300, "-o", "run", ranks=2)
        self.assertTrue(
            Path("run/parcels.nc").read_bytes() == Path("whole/parcels.nc").read_bytes()
        )

        parcels = load("whole/parcels.nc").dropna("time")
        np.testing.assert_allclose(parcels.z[:2, 0], [700, 1700], atol=0.01)
        np.testing.assert_allclose(parcels.release_z, parcels.z[:, 0], atol=0.01)
        below = parcels.z - parcels.z_above_ground
        np.testing.assert_allclose(below, np.interp(parcels.x, x, ground), atol=0.01)
        np.testing.assert_array_equal(parcels.z_above_ground[0], 0)
        self.assertGreater(parcels.z[0].max(), 1080)

        # The sounding's theta changes by 0.3 K in 100 m.
        self.assertGreater((parcels.z.max("time") - parcels.z.min("time")).min(), 250)
        self.assertLess(abs(parcels.theta - parcels.theta[:, 0]).max(), 0.1)

        frame = load(sorted(Path("whole").glob("wrfout*"))[-1]).isel(Time=0, south_north=0)
        faces = frame.PHB.values / 9.81
        centres = 0.5 * (faces[1:] + faces[:-1])
        for number in range(3, parcels.sizes["trajectory"]):
            parcel = parcels.isel(trajectory=number).sel(time=frame.Time)

            def at_parcel(field, parcel=parcel):
                level = [np.interp(parcel.z, *column) for column in zip(centres.T, field.values.T)]
                return np.interp(parcel.x, x, level)

            self.assertAlmostEqual(at_parcel(frame["T"]) + 300, parcel.theta[()], delta=0.05)
            self.assertAlmostEqual(at_parcel(frame.P), parcel.pressure_perturbation[()], delta=1)
            whole = np.exp(at_parcel(np.log(frame.P + frame.PB)))
            self.assertAlmostEqual(whole, parcel.pressure[()], delta=10)

    def test_stops_and_replays_give_the_same_records(self):
        Path("p.csv").write_text("x,y,z,minute\n8000,6000,1000,\n7000,6000,900,0.55\n")
        case = [*STORM, *sets(parcels="p.csv", parcel_count_z=2, parcel_minutes=2.5)]
        case += sets(parcel_interval_s=30)
        self.run_storm(*case, "--minutes", 4, "-o", "whole")
        whole = Path("whole/parcels.nc").read_bytes()
        self.run_storm(*case, "--minutes", 3.2, "-o", "run")
        os.remove("p.csv")

        # As after a kill: the journal is ahead of the checkpoint, and ends within a record.
        os.replace("run/checkpoint.previous", "run/checkpoint")
        os.truncate("run/checkpoint.parcels", os.path.getsize("run/checkpoint.parcels") - 999)
        shutil.copytree("run", "damaged")
        self.run_storm("--resume", "--minutes", 4, "-o", "run", ranks=2)
        self.assertTrue(Path("run/parcels.nc").read_bytes() == whole)
        os.truncate("damaged/checkpoint.parcels", 999)
        refusal = self.run_storm(*case, "--resume", "-o", "damaged", status=2)
        self.assertIn("checkpoint.parcels is damaged", refusal.stderr)

        self.run_storm("--from", "whole", "--at", 1, "-o", "same")
        xr.testing.assert_equal(
            load("same/parcels.nc"), load("whole/parcels.nc").isel(time=slice(2, None))
        )
        Path("new.csv").write_text("x,y,z\n8000,6000,1000\n")
        replay = ["--from", "whole", *sets(parcels="new.csv"), "-o", "new"]
        self.assertIn("give --at 2.5", self.run_storm(*replay, "--at", 3, status=2).stderr)
        self.run_storm(*replay, "--at", 2.2)
        new = load("new/parcels.nc").isel(trajectory=0, time=0)
        self.assertEqual((new.x, new.time), (8000, new.release_time))
        self.assertEqual(new.time, np.datetime64("2000-01-01T00:02:12"))

        self.run_storm(*STORM, "--minutes", 0, "--overwrite", "-o", "run")
        self.assertEqual(list(Path("run").glob("*parcels*")), [])


if __name__ == "__main__":
    main()
