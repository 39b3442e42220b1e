"""What the tests of studies share. They keep one store of rates, so that each is measured once."""

import csv
import os
import tempfile
from pathlib import Path

from tests.submit.small_case import write_case
from tests.support.scratch import InScratchFolder

PILEUS, MPIEXEC = os.environ["PILEUS"], os.environ["MPIEXEC"]
RATES = tempfile.TemporaryDirectory()
os.environ["OMP_NUM_THREADS"] = "1"


def members(study="study"):
    path = Path(study, "members.csv")
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def statuses(study="study"):
    return [member["status"] for member in members(study)]


def folders(study="study"):
    return [Path(study, member["folder"]) for member in members(study)]


def contents(folder):
    """But for the last checkpoint but one, which shows where a run was stopped."""
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in files
        if path.name != "checkpoint.previous"
    }


class WithCase(InScratchFolder):
    def setUp(self):
        super().setUp()
        os.environ["PILEUS_CACHE_DIR"] = RATES.name
        write_case(minutes=1)

    def pileus(self, *words, ranks=1, **more):
        launcher = [MPIEXEC, "-np", ranks] if ranks > 1 else []
        return self.start(*launcher, PILEUS, "run", *words, **more)

    def check_as_lone(self, folder, *words):
        lone = tempfile.mkdtemp(dir=self.folder)
        self.pileus(*words, "--device", "cpu", "-o", lone)
        found, wanted = contents(folder), contents(lone)
        self.assertCountEqual(found, wanted)
        self.assertEqual([name for name in wanted if found[name] != wanted[name]], [])
