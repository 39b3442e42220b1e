"""For the tests that with-slurm starts. Its dummy GPUs are numbers, which simulated ones answer to."""

import os
import time
from pathlib import Path

from tests.support.scratch import InScratchFolder

PILEUS = os.environ["PILEUS"]
assert "WITH_SLURM_NETNS" in os.environ, "these tests cancel jobs: start them with with-slurm"
os.environ.pop("CUDA_VISIBLE_DEVICES", None)
os.environ.update(
    PATH=f"{Path(PILEUS).parent}:{os.environ['PATH']}",
    PILEUS_SITE=os.devnull,
    PILEUS_CUDA_MODULE=os.environ["SIM"],
    PILEUS_SIM_DEVICES="8",
    OMP_THREAD_LIMIT="2",  # the nodes claim more cores than a test may take
)


class OnCluster(InScratchFolder):
    def tearDown(self):
        self.start("scancel", "--me")

    def submit(self, *words, **more):
        return self.start(PILEUS, "submit", *words, **more)

    def queue(self, *words):
        return self.submit("--parsable", *words).stdout.strip()

    def ask(self, job, field):
        return self.start("squeue", "-hr", "-t", "all", "-j", job, "-O", f"{field}:").stdout.strip()

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            if time.monotonic() > deadline:
                logs = [path.read_text() for path in self.folder.glob("*.log")]
                self.fail("\n".join(["it never happened", self.start("squeue").stdout, *logs]))
            time.sleep(0.1)

    def settled(self, job):
        """Its state once it has ended, or waits out the pause that follows a requeue."""
        self.until(
            lambda: self.ask(job, "Reason") == "BeginTime"
            and self.ask(job, "State") == "PENDING"
            or not self.start("squeue", "-h", "-j", job).stdout
        )
        return self.ask(job, "State")
