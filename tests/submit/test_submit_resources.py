"""A job requires the GPUs that it books, and asks for the memory that it needs."""

import json
import os
import re
import subprocess
from pathlib import Path

from tests.submit.stand_ins import BASH, PILEUS, WithStandIns
from tests.support.scratch import SOURCE, main

MIB = 2**20
LARGE = ["run", SOURCE / "input/supercell_large", "-o", "storm"]
SWEEP = Path(os.environ["DATA"]) / "sweep7.nc"
STEP = ["microphysics", SWEEP, "--dt", 6, "--steps", 1, "-o", "out.nc"]


def supercell(nx, ny, nz):
    sizes = [f"--set=e_we={nx + 1}", f"--set=e_sn={ny + 1}", f"--set=e_vert={nz + 1}"]
    return [SOURCE / "input/supercell", *sizes]


class Gpus(WithStandIns):
    def command(self, options, *command):
        """What follows the program's name, and what was said."""
        result = self.submit("--dry-run", "--no-check", *options.split(), "--", *command)
        return result.stdout.splitlines()[-1].split(maxsplit=1)[1], result.stderr

    def test_every_way_of_booking_them(self):
        for options in (
            "--gpus-per-node=8",
            "--gres=nvme:1,gpu:a100:2",
            "--gres=shard:1",
            "-G3",
            "-n2 --gpus-per-task=1",
            "-n2 --ntasks-per-gpu=1",
            "-n2 --tres-per-task=gres/gpu=1",
            "--gpus-per-socket=1 --sockets-per-node=2",
        ):
            self.assertEqual(
                self.command(options, "devices"), ("devices --device gpu", ""), options
            )
        for options in ("-N2", "--gpus-per-node=0", "--gres=nvme:1"):
            self.assertEqual(self.command(options, "devices")[0], "devices", options)

    def test_those_that_a_default_books(self):
        for settings, variables in (("sbatch = -G2", {}), ("", {"SBATCH_GRES": "gpu:2"})):
            self.site.write_text(f"{settings}\ngpu-partition = gpu\n")
            self.environment.update(variables)
            self.assertEqual(self.command("", "tune")[0], "tune --device gpu")
            self.assertEqual(self.directives()["partition"], "gpu")
            self.assertEqual(self.command("--gpus-per-node=0", "tune")[0], "tune")

    def test_every_command_and_the_users_own_choice(self):
        for typed, expected in {
            "run -o storm": "run --device gpu -o storm",
            "bench lu 8x8": "bench lu --device gpu 8x8",
            "solve -o x -- --device": "solve --device gpu -o x -- --device",
            "run -o storm --device auto": None,
            "run --dev=cpu -o storm": None,
            "run -o storm --device gpu": None,
            "plot storm -o a.png": None,
        }.items():
            self.assertEqual(self.command("-G1", *typed.split())[0], expected or typed)

    def test_the_script_fails_without_them(self):
        self.stand_in("srun", f'shift 4; PATH={os.environ["PATH"]} exec "$@"')
        script = self.submit("--dry-run", "--gpus-per-node=1", "--", *STEP).stdout
        job = {**self.environment, "PILEUS_CUDA_MODULE": os.environ["SIM"]}
        failed = self.start(BASH, "-c", script, **job, CUDA_VISIBLE_DEVICES="", status=2)
        self.assertIn("no GPU can be used", failed.stderr)
        self.assertFalse(Path("out.nc").exists())
        self.start(BASH, "-c", script, **job, CUDA_VISIBLE_DEVICES=0)

    def test_ranks_left_over_use_their_cores_and_the_others_require_their_gpus(self):
        launcher = f"PATH={os.environ['PATH']} exec {os.environ['MPIEXEC']} -np 2"
        self.stand_in("srun", f'shift 4; {launcher} "$@"')
        words = ["--dry-run", "--gpus-per-node=1", "--ntasks-per-node=2", "--", *STEP]
        script = self.submit(*words, "--json", "report.json").stdout
        job = {**self.environment, "PILEUS_CUDA_MODULE": os.environ["SIM"]}
        self.start(BASH, "-c", script, **job, CUDA_VISIBLE_DEVICES=0)
        ranks = json.loads(Path("report.json").read_text())["ranks"]
        self.assertEqual([rank["device"] for rank in ranks], ["cuda:0", "cpu"])
        self.start(BASH, "-c", script, **job, CUDA_VISIBLE_DEVICES="", status=2)
        wrong = {"CUDA_VISIBLE_DEVICES": 0, "PILEUS_SIM_FAULT": "0:wrong:1"}
        self.start(BASH, "-c", script, **job, **wrong, status=1)
        self.start(BASH, "-c", self.submit(*words, "--device=auto").stdout, **job, **wrong)

    def test_idle_ones_are_named(self):
        for options, command, expected in (
            ("-n2 --gpus-per-task=2", "devices", "books 4 GPUs for 2 ranks"),
            ("-N2 --gres=gpu:4 --ntasks-per-node=1", "devices", "books 8 GPUs for 2 ranks"),
            ("-G2", "devices --device cpu", "books 2 GPUs, and its command uses none"),
            ("-G1", "plot storm -o a.png", "books 1 GPU, and its command uses none"),
        ):
            self.assertIn(expected, self.command(options, *command.split())[1])


class Memory(WithStandIns):
    def asked(self, options, *command):
        """The script's requests for memory, and what was said."""
        result = self.submit("--dry-run", *options.split(), "--", *command)
        return dict(re.findall(r"(?m)^#SBATCH --(mem[a-z-]*)=(.*)", result.stdout)), result.stderr

    def node_bytes(self, options, *command):
        requests, said = self.asked(options, *command)
        self.assertEqual((list(requests), said), (["mem"], ""))
        return int(requests["mem"].removesuffix("M")) * MIB

    def test_a_study_needs_a_whole_member_for_each_rank(self):
        run = ["run", *supercell(256, 256, 64), "--set", "noise_amplitude=0.1", "-o", "study"]
        one, pair = (self.node_bytes(f"-p gpu --gpus-per-node={n}", *run) for n in (1, 2))
        for members, wanted in (("1:9", 4 * one), ("1,2", 2 * pair)):
            study = [*run, "--vary", f"noise_seed={members}"]
            asked = self.node_bytes("-p gpu --gpus-per-node=4", *study)
            self.assertAlmostEqual(asked / wanted, 1, delta=0.01)
        self.refuses("no member can run", "--", *run, "--vary", "khdif=a,b")
        self.assertFalse(Path("study").exists())

    def test_it_is_what_plan_predicts_with_a_margin(self):
        for nodes in (1, 8):
            rates = ["--rates", SOURCE / "input/assumed-gpu", "--nodes", nodes]
            self.start(PILEUS, "plan", LARGE[1], *rates, "--json", "plan.json")
            predicted = json.loads(Path("plan.json").read_text())["balanced"]["node_memory_bytes"]
            options = f"-p gpu --gpus-per-node=1 -N{nodes}"
            asked = self.node_bytes(options, *LARGE, "--device=auto")
            self.assertTrue(1.2 < asked / predicted < 2, f"{asked} for {predicted}")

    def test_it_covers_what_each_command_takes(self):
        """Without its allowance for MPI, and most of its margin, the request is near the peak."""
        if "libasan" in self.start("ldd", PILEUS).stdout:
            self.skipTest("the sanitizers take memory of their own")
        frame = "storm/wrfout_d01_2000-01-01_00:00:00"
        for command in (
            ["run", *supercell(128, 128, 40), "--minutes", 0.1, "-o", "storm"],
            ["microphysics", frame, *STEP[2:], "--diagnostics"],
            ["bench", "wsm5", frame, "--tile", "2x1", "--steps", 1],
            ["bench", "lu", "300x300", "--steps", 1],
        ):
            asked = self.node_bytes("-n1", *command) - 256 * MIB
            words = [PILEUS, *map(str, command), "--device=cpu", "--threads=2", "--quiet"]
            with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
                _, status, usage = os.wait4(process.pid, 0)
            peak = 1024 * usage.ru_maxrss
            self.assertEqual(status, 0, command)
            self.assertTrue(peak - 64 * MIB < asked < 4 * peak, f"{asked} for {peak}: {command}")

    def test_a_scheme_and_its_rates_add_their_arrays(self):
        built_in = ["microphysics", *STEP[2:], "--scheme", "morrison"]
        plain, with_rates = (self.node_bytes("-n1", *built_in, *o) for o in ([], ["--rates"]))
        self.assertGreater(with_rates - plain, 100 * 96 * 96 * 40 * 4)

    def test_ranks_that_slurm_spreads_ask_for_each_cpu(self):
        on_two = self.node_bytes("-p gpu -N2 --gpus-per-node=4", *LARGE)
        requests, _ = self.asked("-p gpu --gpus=8", *LARGE)
        self.assertEqual(list(requests), ["mem-per-cpu"])
        self.assertAlmostEqual(int(requests["mem-per-cpu"][:-1]) * MIB * 12 * 4 / on_two, 1, 2)

    def test_a_request_is_kept_and_a_small_one_is_named(self):
        for option, is_small in {
            "mem=20G": True,
            "mem=20000": True,
            "mem=1t": False,
            "mem=0": False,
            "mem-per-cpu=200M": True,
            "mem-per-cpu=1G": False,
            "mem-per-gpu=2GB": True,
            "mem-per-gpu=8G": False,
        }.items():
            requests, said = self.asked(f"-p gpu --gpus-per-node=8 --{option}", *LARGE)
            self.assertEqual(requests, dict([option.split("=")]))
            self.assertEqual("needs at least" in said, is_small, option)
        self.environment["SBATCH_MEM_PER_NODE"] = "3G"
        self.assertEqual(self.asked("", *STEP)[0], {"mem": "3G"})
        self.site.write_text("sbatch = --mem-per-cpu=2G\n")
        self.assertEqual(self.asked("", *STEP)[0], {"mem-per-cpu": "2G"})

    def test_sinfo_is_asked_once(self):
        self.stand_in("sinfo", "echo asked >>questions; echo 'small* 8 1 8 1 (null) 60000'")
        self.assertEqual(self.node_bytes("", *LARGE), 57000 * MIB)
        self.assertEqual((self.folder / "questions").read_text(), "asked\n")

    def test_it_fits_the_partition(self):
        self.stand_in("sinfo", "echo 'small* 8 1 8 1 (null) 60000'")
        self.assertEqual(self.node_bytes("", *LARGE), 57000 * MIB)
        self.stand_in("sinfo", "echo 'small* 8 1 8 1 (null) 30000'")
        self.refuses("have at most 31.5 GB; use more --nodes", "--", *LARGE)
        self.assertIn("warning: the job needs", self.asked("--no-check", *LARGE)[1])
        self.assertLess(self.node_bytes("-N4", *LARGE), 30000 * MIB)

    def test_a_cluster_that_does_not_hand_out_memory(self):
        self.stand_in("sinfo", "echo 'plain* 8 1 8 1 (null) 1'")
        self.assertEqual(self.asked("", *LARGE), ({}, ""))

    def test_a_cluster_that_refuses_the_request(self):
        refusal = "echo 'sbatch: error: --mem is not supported here' >&2; exit 1"
        self.stand_in(
            "sbatch", f'[[ "$* $(</dev/stdin)" == *--mem=* ]] && {{ {refusal}; }}; echo 7'
        )
        result = self.submit("--parsable", "--", *STEP)
        self.assertEqual(result.stdout, "7\n")
        self.assertRegex(result.stderr, "(?s)default memory.*--mem is not supported here")
        self.submit("--mem=1G", "--", *STEP, status=2)

    def test_input_that_is_not_there_yet(self):
        self.assertEqual(self.node_bytes("--no-check", *STEP), self.node_bytes("", *STEP))
        requests, said = self.asked("--no-check", "run", "absent", "-o", "storm")
        self.assertEqual(requests, {})
        self.assertIn("cannot be predicted", said)

    def test_the_scripts_to_copy_ask_for_what_they_say(self):
        for path in (SOURCE / "jobs").glob("*.sbatch"):
            script = path.read_text()
            case = re.search(r"enough for (?:(input/\w+)|(\d+) x (\d+) x (\d+))", script)
            case = [SOURCE / case[1]] if case[1] else supercell(*map(int, case.groups()[1:]))
            options, command = re.search(r"--dry-run (.*) -- (.*) \|", script).groups()
            before, after = (part.split() for part in command.split("CASE"))
            needed = self.node_bytes(f"-p gpu {options}", *before, *case, *after)
            stated = int(re.search(r"#SBATCH --mem=(\d+)G", script)[1]) * 1024 * MIB
            self.assertTrue(needed <= stated < 1.5 * needed, f"{path} needs {needed / 2**30} GiB")
            self.assertEqual("--device gpu" in script, "--gpus-per-node" in script, path)


if __name__ == "__main__":
    main()
