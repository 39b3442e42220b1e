"""A case for the tests of jobs and signals."""

import shutil
from pathlib import Path

from tests.support.scratch import SOURCE

ENDLESS = 100000  # minutes


def write_case(minutes):
    """A small raining storm in case/, with ten steps to the minute."""
    Path("case").mkdir(exist_ok=True)
    shutil.copy(SOURCE / "input/supercell/input_sounding", "case")
    Path("case/namelist.input").write_text(
        f"&time_control run_minutes = {minutes}, history_interval = 600 /\n"
        "&domains time_step = 6, e_we = 17, e_sn = 17, e_vert = 17, dx = 3000, dy = 3000,\n"
        " ztop = 16000 /\n"
        "&physics mp_physics = 4 /\n"
        "&dynamics diff_opt = 2, km_opt = 1, khdif = 500, kvdif = 100 /\n"
        "&bdy_control periodic_x = .true., periodic_y = .true. /\n"
        "&pileus bubble_amplitude = 4 /\n"
    )
