"""Runs the commands of docs/worked-study.md as they stand, on a coarser copy of the case."""

import csv
import importlib.util
import os
import re
import shutil
import sys
import textwrap
import unittest
from pathlib import Path

from tests.support.scratch import SOURCE, InScratchFolder, main

COARSER = {"time_step": 15, "e_we": 17, "e_sn": 17, "e_vert": 25, "dx": 2500, "dy": 2500}


def greatest(folder, column, since):
    with open(f"{folder}/stats.csv") as table:
        rows = csv.DictReader(table)
        return max(float(row[column]) for row in rows if float(row["time_min"]) >= since)


@unittest.skipUnless(importlib.util.find_spec("xarray"), "there is no xarray")
class WorkedStudy(InScratchFolder):
    def copy_coarser_case(self):
        case = Path(shutil.copytree(SOURCE / "input/nudged_supercell", "input/nudged_supercell"))
        text = (case / "namelist.input").read_text()
        for key, value in COARSER.items():
            text, count = re.subn(rf"^ {key} *= *\d+", f" {key} = {value}", text, flags=re.M)
            self.assertEqual(count, 1, key)
        (case / "namelist.input").write_text(text)

    def test_every_command_works_and_does_what_the_page_says(self):
        self.copy_coarser_case()
        page = (SOURCE / "docs/worked-study.md").read_text()
        script = textwrap.dedent("".join(re.findall(r"^    .*\n", page, flags=re.M)))
        path = [Path(os.environ["PILEUS"]).parent, Path(sys.executable).parent, os.environ["PATH"]]
        result = self.start("bash", "-ec", script, PATH=":".join(map(str, path)), OMP_NUM_THREADS=1)

        for picture in re.findall(r"-o (\S+\.png)", script):
            self.assertGreater(Path(picture).stat().st_size, 10_000, picture)
        self.assertRegex(result.stdout, r"[1-9]\d* parcels rose above 3 km")
        self.assertGreater(greatest("closer", "w_max_ms", 25), 10)
        rows = Path("closer/stats.csv").read_text().splitlines()
        self.assertEqual(len(rows), 12)
        self.assertLessEqual(set(rows), set(Path("control/stats.csv").read_text().splitlines()))
        with open("shear/members.csv") as table:
            weak, _, strong = (f"shear/{row['folder']}" for row in csv.DictReader(table))
        self.assertGreater(greatest(strong, "uh_max_m2s2", 0), greatest(weak, "uh_max_m2s2", 0))
        graupel, hail = sorted(Path("graupel_or_hail").glob("*_hail_opt*/stats.csv"))
        self.assertNotEqual(graupel.read_text(), hail.read_text())


if __name__ == "__main__":
    main()
