"""Runs that are interrupted on a real Slurm. Each has no end in sight until the test gives it one."""

import re
import shutil
import subprocess
import time
from pathlib import Path

from tests.submit.cluster import PILEUS, OnCluster
from tests.submit.small_case import ENDLESS, write_case
from tests.support.scratch import main

WHOLE_NODES = ["--nodes=2", "--ntasks-per-node=1", "--exclusive"]


class Requeue(OnCluster):
    def setUp(self):
        super().setUp()
        write_case(ENDLESS)

    def rows(self, folder):
        stats = Path(folder, "stats.csv")
        return stats.read_text().count("\n") if stats.exists() else 0

    def until_it_advances(self, folder="storm"):
        rows = self.rows(folder)
        self.until(lambda: self.rows(folder) > rows + 2)

    def checkpoint_step(self):
        with open("storm/checkpoint", "rb") as checkpoint:
            return int(checkpoint.readline().split()[2])

    def release(self, job, *changes):
        """Cuts the pause short. A node refuses a job that was revoked within the same second."""
        time.sleep(1.2)
        self.start("scontrol", "update", f"jobid={job}", "StartTime=now", *changes)

    def warn(self, job):
        self.start("scancel", "--batch", "--signal=USR1", job)

    def preempt(self, _):
        self.start("sbatch", "--partition=urgent", *WHOLE_NODES, "-o", "/dev/null", "--wrap=true")

    def log(self, job):
        return Path(f"pileus-{job}.log").read_text()

    def test_warned_and_preempted_it_ends_with_the_same_bits(self):
        words = [PILEUS, "submit", "--wait", "--parsable", "--time=30", *WHOLE_NODES, "--"]
        words += ["run", "case", "--overwrite", "-o", "storm"]
        with open("followed", "w") as followed:
            waiting = subprocess.Popen(words, stdout=followed)
        self.addCleanup(waiting.kill)
        self.until(lambda: "\n" in Path("followed").read_text())
        job = Path("followed").read_text().split()[0]
        stops = [(self.warn, "main"), (self.preempt, "cancels"), (self.preempt, "graceful")]
        for interrupt, next_partition in [*stops, (self.preempt, "main")]:
            self.until_it_advances()
            interrupt(job)
            self.assertEqual(self.settled(job), "PENDING", self.log(job))
            self.start("scontrol", "update", f"jobid={job}", f"Partition={next_partition}")
            if next_partition != "main" or interrupt == self.warn:
                self.release(job)
        write_case(self.checkpoint_step() // 10 + 3)
        self.release(job)
        self.assertEqual(waiting.wait(), 0, self.log(job))
        steps = [int(step) for step in re.findall(r"resume from step (\d+)", self.log(job))]
        self.assertEqual((len(set(steps)), steps), (4, sorted(steps)), self.log(job))
        self.assertEqual(Path("followed").read_text(), f"{job}\n{self.log(job)}")
        self.start(PILEUS, "run", "case", "--threads", 1, "-o", "unbroken")
        frames = [path.name for path in Path("unbroken").glob("wrfout_*")]
        self.assertCountEqual([path.name for path in Path("storm").glob("wrfout_*")], frames)
        for name in ("stats.csv", "checkpoint", *frames):
            self.assertEqual(Path("storm", name).read_bytes(), Path("unbroken", name).read_bytes())

    def test_cancelled_or_stuck_it_is_not_requeued(self):
        job = self.queue("-n1", "--", "run", "case", "-o", "storm")
        self.until_it_advances()
        self.start("scancel", job)
        self.assertEqual(self.settled(job), "CANCELLED")
        self.assertIn("not requeued: the job was cancelled", self.log(job))
        self.assertIn("--resume", self.submit("--", "run", "case", "-o", "storm", status=2).stderr)
        Path("site.conf").write_text("launcher = sh -c 'exit 75'\n")
        words = ["--wait", "-n1", "--", "run", "case", "--resume", "-o", "storm"]
        printed = self.submit(*words, status=75, PILEUS_SITE="site.conf").stdout
        self.assertIn(f"made no progress from step {self.checkpoint_step()}", printed)

    def test_failed_it_is_not_requeued(self):
        job = self.queue("-n1", "--", "run", "case", "--set", "restart_interval=1", "-o", "storm")
        self.until(Path("storm/checkpoint").exists)
        self.start("scancel", "--signal=ALRM", job)
        self.assertEqual(self.settled(job), "FAILED")
        self.assertIn("not requeued: the run failed", self.log(job))

    def test_mpirun_as_the_launcher(self):
        Path("site.conf").write_text(f"launcher = {shutil.which('mpirun')} --bind-to none\n")
        words = ["--parsable", "-N1", "-n2", "--", "run", "case", "-o", "storm"]
        job = self.submit(*words, PILEUS_SITE="site.conf").stdout.strip()
        self.until_it_advances()
        self.warn(job)
        self.assertEqual(self.settled(job), "PENDING", self.log(job))

    def test_a_study_is_requeued(self):
        study = ["run", "case", "--vary", "khdif=400,500", "--overwrite", "-o", "study"]
        job = self.queue("-N1", "-n1", "--", *study)
        self.until_it_advances("study/1_khdif=400")
        self.warn(job)
        self.assertEqual(self.settled(job), "PENDING", self.log(job))
        self.release(job)
        self.until(lambda: "1_khdif=400: resumed" in self.log(job))
        self.start("scancel", job)
        self.assertEqual(self.settled(job), "CANCELLED")

    def test_a_task_of_an_array_is_requeued_alone(self):
        run = "srun --mpi=pmix pileus run case -o $SLURM_ARRAY_TASK_ID"
        script = f"--wrap=exec pileus submit --supervise -- {run}"
        job = self.start("sbatch", "--parsable", "--array=1-2", "--mem=1G", script).stdout.strip()
        for task in "12":
            self.until_it_advances(task)
        self.warn(f"{job}_2")  # the last one has the array's own id
        self.assertEqual(self.settled(f"{job}_2"), "PENDING")
        self.assertEqual(self.ask(f"{job}_1", "State"), "RUNNING")


if __name__ == "__main__":
    main()
