"""Flow over hills agrees with linear theory, and rain on a ridge with another model's."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest
from small_ground import SHARED, SOURCE

DATA = SOURCE / "tests/data/terrain"
CASES = {
    "rest": [DATA / "rest"],
    "rest_cold": [DATA / "rest", "--set", "cold_pool_amplitude=-5", "--set", "diff_opt=0"],
    "hydrostatic": [DATA / "hydrostatic"],
    "nonhydrostatic": [DATA / "nonhydrostatic"],
    "schar": [DATA / "schar"],
    "schar_low": [DATA / "schar", "--set", "hill_height=25"],
    "bell": [DATA / "bell"],
    "wrf_hill": [SHARED / "terrain/wrf_hill"],
    "ridge_rain": [SOURCE / "input/ridge_rain"],
}


@pytest.mark.parametrize("name", CASES)
def test_the_run_is_within_its_bands(command, name):
    if name == "wrf_hill" and not CASES[name][0].exists():
        pytest.skip("WRF's own case is not in ../shared")
    command("run", *CASES[name], "--threads", 1, "-o", "run")
    check = [sys.executable, Path(__file__).with_name("terrain-check"), name]
    done = subprocess.run([*check, *Path("run").glob("wrfout*")], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.startswith("ok"), done.stdout + done.stderr
    if name == "ridge_rain":
        with open("run/stats.csv") as table:
            assert max(abs(float(row["water_change"])) for row in csv.DictReader(table)) < 1e-6
