"""pileus submit and srun on a real Slurm: ranks, GPUs, logs and statuses."""

import json
import os
import subprocess
from pathlib import Path

from tests.submit.cluster import PILEUS, OnCluster
from tests.support.scratch import main

STEPS = ["microphysics", Path(os.environ["DATA"]) / "sweep7.nc", "--dt", 30, "--steps", 2]


class Cluster(OnCluster):
    def gpus_taken(self):
        ranks = json.loads(Path("report.json").read_text())["ranks"]
        return [rank["device"] for rank in ranks], [rank.get("uuid") for rank in ranks]

    def test_eight_ranks_on_two_nodes_give_the_bits_of_one(self):
        words = [*STEPS, "--json", "report.json", "-o", "eight.nc", "--balance", "off"]
        printed = self.submit("--nodes", 2, "--gpus-per-node", 4, "--wait", "--", *words).stdout
        submitted, named, text = printed.split("\n", 2)
        log = self.folder / f"pileus-{submitted.split()[-1]}.log"
        self.assertEqual((named, text), (f"Its log is {log}", log.read_text()))
        self.assertEqual(self.ask(submitted.split()[-1], "cpus-per-task"), "2")
        self.assertEqual(self.gpus_taken()[0], [f"cuda:{n}" for n in range(4)] * 2)
        self.start(PILEUS, *STEPS, "--device", "cpu", "-o", "one.nc")
        for name in ("eight", "one"):  # through one writer, so that the files can be compared
            self.start(PILEUS, "microphysics", f"{name}.nc", "--dt", 1, "--steps", 0, "-o", name)
        self.assertEqual(Path("eight").read_bytes(), Path("one").read_bytes())

    def test_a_job_gets_its_memory_and_fails_without_its_gpus(self):
        words = ["--gres=gpu:2", "--ntasks-per-gpu=1", "--", *STEPS, "-o", "out.nc"]
        script = self.submit("--dry-run", *words).stdout
        printed = self.submit("--wait", *words, PILEUS_SIM_DEVICES=0, status=2).stdout
        self.assertIn("no GPU can be used", printed)
        self.assertIn(f"--mem={self.ask(printed.split()[3], 'MinMemory')}\n", script)
        self.submit("--wait", "--gpus=2", "--", *STEPS, "-o", "out.nc")  # by --mem-per-cpu

    def test_each_rank_takes_its_own_gpu(self):
        srun = ["srun", "--mpi=pmix", "--nodes=1", "--ntasks=8"]
        devices = [PILEUS, "devices", "--json", "report.json"]
        for option, expected in {
            "--gres=gpu:8": [f"cuda:{n}" for n in range(8)],
            "--gpus-per-task=1": ["cuda:0"] * 8,
            "--gres=gpu:3": ["cuda:0", "cuda:1", "cuda:2"] + ["cpu"] * 5,
        }.items():
            self.start(*srun, option, *devices)
            taken, uuids = self.gpus_taken()
            self.assertEqual(taken, expected, option)
            self.assertEqual(len(set(uuids) - {None}), 8 - expected.count("cpu"), option)

    def test_awkward_names_and_a_failure(self):
        name = "a b'c\"d$HOME`touch x`#%j\n#SBATCH --hold"
        folder = self.folder / name
        folder.mkdir()
        (folder / name).write_text("%%MatrixMarket matrix array real general\n2 2\n1\n1\n1\n1\n")
        words = ["--wait", "--job-name", name, "-n1", "--", "solve", name, "-o", "x.mtx"]
        printed = self.submit(*words, cwd=folder, status=1).stdout
        self.assertIn("singular", printed)
        job = printed.split()[3]
        self.assertEqual(self.ask(job, "Name"), name)
        self.assertCountEqual(os.listdir(folder), [name, f"pileus-{job}.log"])

    def test_sbatch_takes_the_printed_script(self):
        name = 'it\'s "a" \\ $name #1'
        words = ["--dry-run", "-J", name, "--gpus-per-node=2", "--time=0:90", "--hold"]
        Path("job.sh").write_text(self.submit(*words, "--", "devices").stdout)
        job = self.start("sbatch", "--parsable", "job.sh").stdout.strip()
        fields = ("Name", "NumTasks", "TimeLimit", "Reason")
        self.assertEqual([self.ask(job, f) for f in fields], [name, "2", "2:00", "JobHeldUser"])

    def test_ranks_get_the_environment_whatever_the_user_has_set(self):
        Path("profile").write_text("export MINE=here\n")
        Path("site.conf").write_text(
            f"source = {self.folder}/profile\nlauncher = srun sh -c 'echo $MINE $OMP_NUM_THREADS'\n"
        )
        filters = {"SQUEUE_PARTITION": "urgent", "SINFO_PARTITION": "urgent"}
        words = ["--wait", "--export=PATH,SLURM_CONF", "--tasks-per-node=1", "--", "devices"]
        printed = self.submit(*words, PILEUS_SITE="site.conf", **filters).stdout
        self.assertEqual(printed.splitlines()[-1], "here 16")

    def test_refusals_are_in_slurms_words(self):
        for option, cause in {
            "--partition=absent": "Invalid partition name specified",
            "--gpus-per-node=9": "Requested node configuration is not available",
            "--no-such-option": "unrecognized option '--no-such-option'",
        }.items():
            self.assertIn(cause, self.submit(option, "--", "devices", status=2).stderr)

    def test_wait_gives_the_status(self):
        self.submit("--wait", "--no-check", "-n1", "--", "solve", "absent", "-o", "x", status=2)
        words = [PILEUS, "submit", "--wait", "--parsable", "--hold", "--", "devices"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as waiting:
            self.start("scancel", waiting.stdout.readline().strip())
            self.assertEqual(waiting.wait(), 1)


if __name__ == "__main__":
    main()
