"""Every script in jobs/, on a real Slurm."""

import json
from pathlib import Path

from tests.submit.cluster import PILEUS, OnCluster
from tests.submit.small_case import write_case
from tests.support.scratch import SOURCE, main

GPUS = [f"cuda:{n}" for n in range(8)]
DEVICES = {
    "cpu": ["cpu"] * 2,
    "one-gpu": GPUS[:1],
    "eight-gpus": GPUS,
    "several-nodes": GPUS[:4] * 2,
}


class Jobs(OnCluster):
    def setUp(self):
        super().setUp()
        write_case(minutes=0)

    def sbatch(self, name, *arguments, **more):
        script = SOURCE / f"jobs/{name}.sbatch"
        job = self.start("sbatch", "--parsable", script, *arguments, **more).stdout.strip()
        self.until(lambda: not self.start("squeue", "-h").stdout)
        logs = "".join(path.read_text() for path in self.folder.glob(f"pileus-{name}-{job}*.log"))
        self.assertEqual(set(self.ask(job, "State").split()), {"COMPLETED"}, logs)
        return job

    def test_none_is_left_out(self):
        scripts = [path.stem for path in (SOURCE / "jobs").glob("*.sbatch")]
        self.assertCountEqual(scripts, [*DEVICES, "benchmark", "ensemble"])

    def test_storms_take_their_devices_and_give_the_same_bits(self):
        words = ["case", "--minutes", 0.2]
        self.start(PILEUS, "run", *words, "--device", "cpu", "-o", "alone")
        for name, devices in DEVICES.items():
            job = self.sbatch(name, *words, "--json", "report.json")
            ranks = json.loads(Path("report.json").read_text())["ranks"]
            self.assertEqual([rank["device"] for rank in ranks], devices, name)
            state = Path(f"storm-{job}/checkpoint").read_bytes()
            self.assertEqual(state, Path("alone/checkpoint").read_bytes(), name)

    def test_benchmark_times_host_and_gpu(self):
        job = self.sbatch("benchmark", 1, "6x6x6", "case")
        for name in ("wsm5", "lu", "storm"):
            results = json.loads(Path(f"bench-{job}/{name}.json").read_text())["results"]
            self.assertLessEqual({"cpu", "cuda"}, {row["backend"] for row in results}, name)

    def test_members_of_an_ensemble_differ(self):
        job = self.sbatch("ensemble", "case", "--minutes", 0.2, MEMBERS=2)
        tables = {path.read_text() for path in Path(f"ensemble-{job}").glob("*/stats.csv")}
        self.assertEqual(len(tables), 2)


if __name__ == "__main__":
    main()
