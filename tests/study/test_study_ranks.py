"""How a study deals out ranks and GPUs, and how it outlives signals."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

from tests.study.studies import MPIEXEC, PILEUS, WithCase, folders, members, statuses
from tests.submit.small_case import ENDLESS
from tests.support.scratch import main

TINY = ["case", "--set", "e_we=9", "--set", "e_sn=9", "--set", "e_vert=9", "--minutes", 0.1]


class Ranks(WithCase):
    def on_gpus(self, gpus, ranks, amplitudes, *words, **more):
        """The ranks and the devices of each member."""
        vary = ["--vary", f"bubble_amplitude={amplitudes}", "--json", "report.json", "--overwrite"]
        more.update(PILEUS_CUDA_MODULE=os.environ["SIM"], PILEUS_SIM_DEVICES=gpus)
        self.pileus(*TINY, *vary, *words, "-o", "study", ranks=ranks, **more)
        listed = json.loads(Path("report.json").read_text())["members"]
        return [[(rank["rank"], rank["device"]) for rank in member["ranks"]] for member in listed]

    def test_each_of_eight_ranks_keeps_its_gpu(self):
        dealt = self.on_gpus(8, 8, "1,2,3", "--device", "gpu")
        own = [(rank, f"cuda:{rank}") for rank in range(8)]
        self.assertEqual(dealt, [own[:3], own[3:6], own[6:]])
        self.check_as_lone(folders()[2], *TINY, "--set", "bubble_amplitude=3")

    def test_a_spare_rank_joins_a_gpu(self):
        self.assertEqual(self.on_gpus(1, 2, "1,2"), [[(0, "cuda:0"), (1, "cpu")]] * 2)

    def test_a_member_gets_the_gpus_that_it_needs_to_fit(self):
        large = ["--set", "e_we=65", "--set", "e_sn=65", "--minutes", 0, "--device", "gpu"]
        dealt = self.on_gpus(2, 2, "1,2", *large, PILEUS_SIM_MEMORY=14000000)
        self.assertEqual(dealt, [[(0, "cuda:0"), (1, "cuda:1")]] * 2)

    def test_a_broken_gpu_fails_no_member(self):
        dealt = self.on_gpus(2, 2, "1,2,3", "--device", "gpu", PILEUS_SIM_FAULT="1:kernel:10")
        self.assertEqual(dealt, [[(0, "cuda:0")]] * 3)

    def begin(self, *words, **more):
        run = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **more)
        self.addCleanup(run.wait)
        self.addCleanup(run.terminate)
        return run

    def until(self, run, condition):
        while not condition():
            self.assertIsNone(run.poll(), "the study ended")
            time.sleep(0.02)

    def test_a_free_rank_takes_the_next_while_the_first_computes(self):
        words = ["case", "--vary", f"run_minutes={ENDLESS},1,2", "-o", "study"]
        words += ["--device", "cpu", "--json", "report.json"]
        cores = sorted(os.sched_getaffinity(0))[:2]
        launcher = ["taskset", "-c", ",".join(map(str, cores)), MPIEXEC, "--bind-to", "none"]
        unset = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
        run = self.begin(*launcher, "-np", "2", PILEUS, "run", *words, env=unset)
        self.until(run, lambda: statuses() == ["running", "finished", "finished"])
        self.assertIn("another run", self.pileus("--resume", "-o", "study", status=2).stderr)
        run.send_signal(signal.SIGUSR1)
        self.assertEqual(run.wait(timeout=120), 75)
        self.assertEqual(statuses(), ["stopped", "finished", "finished"])
        ranks = [row["ranks"] for row in json.loads(Path("report.json").read_text())["members"]]
        self.assertEqual(ranks, [[{"rank": r, "device": "cpu", "threads": 1}] for r in (0, 1, 1)])

    def test_killed_it_goes_on_with_other_ranks(self):
        words = ["case", "--set", "restart_interval=1", "--minutes", str(ENDLESS)]
        run = self.begin(PILEUS, "run", *words, "--vary", "khdif=400,500", "-o", "study")
        self.until(run, lambda: members() and (folders()[0] / "checkpoint.previous").exists())
        run.kill()
        run.wait()
        self.assertEqual(statuses(), ["running", "waiting"])
        words[-1] = (folders()[0] / "stats.csv").read_text().count("\n")
        self.pileus("--resume", *words[-2:], "--device", "cpu", "-o", "study", ranks=3)
        self.assertEqual(statuses(), ["finished"] * 2)
        self.check_as_lone(folders()[0], *words, "--set", "khdif=400")


if __name__ == "__main__":
    main()
