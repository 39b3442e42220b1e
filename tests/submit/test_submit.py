"""What pileus submit writes and refuses."""

import os
import shutil
from pathlib import Path

from tests.submit.stand_ins import BASH, WithStandIns
from tests.support.scratch import SOURCE, main

SWEEP = Path(os.environ["DATA"]) / "sweep7.nc"
STEP = ["--dt", 6, "--steps", 1, "-o", "out.nc"]
AWKWARD = "a b'c\"d$HOME`touch x`$(touch y);*#é\n#SBATCH --hold\r\n"


class Submit(WithStandIns):
    def test_ranks_and_cores(self):
        keys = ("nodes", "ntasks", "ntasks-per-node", "cpus-per-task", "threads-per-core")
        for options, expected in {
            "": "1 - 8 7 1",
            "-N 3 --ntasks-per-node=2": "3 - 2 28 1",
            "-c14 --hint=nomultithread": "1 - 4 14 -",
            "--nodes=2-4 --gpus-per-node 0": "2-4 - 8 7 1",
            "-N2 -n8": "2 8 4 - -",
            "--tasks-per-node=2 --thr=2": "1 - 2 28 2",
            "--part gpu --gpus-per-n 4 --cpus-per-t=3": "1 - 4 3 -",
            "--tres-per-task=cpu=14": "1 - 4 - 1",
            "-p gpu -n4 --tres-per-task gres/gpu:a100=2": "- 4 - 24 -",
            "-p gpu -n4 --tres-per-task=cpu:3,gres/gpu:1": "- 4 - - -",
            "-p gpu --gpus-per-node 4": "1 - 4 12 -",
            "-p gpu --gpus-per-node a100:2,h100:1": "1 - 3 12 -",
            "-p gpu --gres=nvme:1,gpu:a100:2 --ntasks-per-node 4": "1 - 4 6 -",
            "-p gpu --gres gpu": "1 - 1 12 -",
            "-p gpu --gpus 6": "- 6 - 12 -",
            "-p gpu -N2 -n8 --gpus-per-task 1": "2 8 4 12 -",
            "-p gpu --gpus-per-node 2 --cpus-per-gpu 3": "1 - 2 - -",
            "-p gpu --gres=gpu:4 --ntasks-per-gpu=2": "1 - 8 6 -",
            "-p gpu -N2 -n8 --ntasks-per-gpu=1": "2 8 4 12 -",
            "-p gpu -G3 --ntasks-per-gpu=2": "- 6 - 6 -",
            "-p gpu --gpus-per-socket=2 --sockets-per-node=2": "1 - 4 12 -",
        }.items():
            chosen = self.directives(*options.split())
            self.assertEqual(" ".join(chosen.get(key, "-") for key in keys), expected, options)
        serial = self.directives(command=["bench", "compare", "a.json", "b.json"])
        self.assertEqual([serial.get(key) for key in keys], [None, "1", None, None, None])

    def test_srun_does_not_inherit_what_sbatch_derived(self):
        """Slurm 24.05 turns --cpus-per-task into a variable, which its srun may refuse."""
        self.stand_in("srun", 'echo "${SLURM_TRES_PER_TASK-none} $SRUN_CPUS_PER_TASK"')
        job = {**self.environment, "SLURM_TRES_PER_TASK": "cpu=3", "SLURM_CPUS_PER_TASK": 3}
        for options, expected in {
            "-p gpu --gres=gpu:4 --ntasks-per-gpu=1": "none 3",
            "-p gpu --gres=gpu:4 --ntasks-per-gpu=1 -c3": "none 3",
            "--tres-per-task=cpu=3": "cpu=3",
        }.items():
            script = self.submit("--dry-run", *options.split(), "--", "devices").stdout
            self.assertNotIn("ntasks-per-gpu", script)
            self.assertEqual(self.start(BASH, "-c", script, **job).stdout.strip(), expected)
        for script in (SOURCE / "jobs").glob("*.sbatch"):
            self.assertRegex(script.read_text(), "(?m)^unset SLURM_TRES_PER_TASK", script)

    def test_warning_comes_before_the_limit(self):
        run = ["run", "-o", "storm"]
        for time, seconds in {"0:10": 15, "10": 150, "0:12:00": 180, "1-0": 300, "0": 120}.items():
            chosen = self.directives("--time", time, command=run)
            self.assertEqual((chosen["signal"], chosen["requeue"]), (f"B:USR1@{seconds}", ""))
        self.assertNotIn("requeue", self.directives("--no-requeue", command=run))
        self.assertNotIn("signal", self.directives())

    def test_without_slurm(self):
        Path("bin/sinfo").unlink()
        self.assertIn("exclusive", self.directives())
        missing = self.submit("--", "devices", status=2).stderr
        self.assertIn("cannot run sbatch: No such file or directory", missing)

    def test_other_options_go_to_sbatch(self):
        self.stand_in("sbatch", r"printf '%s\n' $@ ${!OMPI_MCA_e*} ${!PMIX_*} >given; echo '7;far'")
        words = ["--mem", "4G", "-H", "-x", "n1", "-t5", "--time", "1-2", "--mail-type=END"]
        printed = self.submit(*words, "--", "pileus", "devices").stdout
        self.assertEqual(printed, f"Submitted batch job 7\nIts log is {self.folder}/pileus-7.log\n")
        given = Path("given").read_text().split()
        self.assertEqual(given[1:6], ["--mem=4G", "-H", "-xn1", "--time=1-2", "--mail-type=END"])
        self.assertEqual([word for word in given if word[0] != "-"], [], "MPI left variables")
        self.assertEqual(self.submit("--parsable", "--", "devices").stdout, "7;far\n")

    def test_starts_of_names_are_completed_and_no_others_are_touched(self):
        given = ["--out=a.log", "--extra=x", "--time-min=1", "--mem=1G", "--gres-flags=x", "--gp=1"]
        chosen = self.directives(*given)
        self.assertEqual(list(chosen)[:6], "output extra time-min mem gres-flags gp".split())
        self.assertEqual(chosen["output"], "a.log")

    def test_the_job_that_submits_hands_on_only_settings(self):
        self.stand_in("sbatch", "echo ${!SLURM_*} ${!SRUN_*} >given; echo 7")
        names = "JOB_ID STEP_ID ARRAY_JOB_ID RESTART_COUNT MEM_PER_CPU TRES_PER_TASK CONF MPI_TYPE"
        inherited = {f"SLURM_{name}": 1 for name in names.split()}
        result = self.submit("--", "devices", SRUN_CPUS_PER_TASK=9, **inherited)
        self.assertEqual(result.stderr, "")
        self.assertEqual(Path("given").read_text(), "SLURM_CONF SLURM_MPI_TYPE\n")

    def test_words_stay_text(self):
        folder = self.folder / AWKWARD
        folder.mkdir()
        self.stand_in("srun", r'printf "%s\0" "$PWD" "$@" >"$SEEN"')
        words = ["solve", AWKWARD, "back\\slash'", "-o", "~"]
        script = self.submit("--dry-run", "--no-check", "-J", AWKWARD, "--", *words, cwd=folder)
        self.assertNotRegex(script.stdout, "(?m)^#SBATCH --hold")
        Path("job.sh").write_text(script.stdout)
        self.start(BASH, "job.sh", SEEN=self.folder / "seen", **self.environment)
        seen = Path("seen").read_bytes().decode().split("\0")[:-1]
        self.assertEqual([seen[0], *seen[-len(words) :]], [str(folder), *words])
        self.assertEqual(list(folder.iterdir()), [])

    def test_site_settings(self):
        example = (SOURCE / "jobs/site.conf").read_text()
        lines = [line.removeprefix("# ") for line in example.splitlines() if " = " in line]
        clean = "\n".join(lines) + "\nlauncher = mpirun --bind-to core\nsbatch = --mem-per-cpu=2G\n"
        self.site.write_text(clean)
        script = self.submit("--dry-run", "--", "devices").stdout
        self.assertIn("source /opt/site/profile.sh || exit\nmodule load gcc/12 openmpi/4.1", script)
        self.assertIn("exec mpirun --bind-to core \\\n", script)
        chosen = self.directives("-A", "mine", "--mem=1G")
        self.assertEqual((chosen["partition"], chosen["account"]), ("compute", "mine"))
        self.assertFalse({"mem-per-cpu", "constraint"} & set(chosen))
        chosen = self.directives("--gpus-per-node=1")
        self.assertEqual((chosen["partition"], chosen["constraint"]), ("gpu", "a100"))
        for typed in (
            "\ufeff" + clean.replace("\n", "\r\n\r\n"),
            clean.replace(" = ", "\t=\t").replace("\n", "  # it's so\n").rstrip(),
            clean.replace(" ", "\xa0").replace("=", "\x1b[1m=\x1b[0m"),
            clean.replace(" = ", '="').replace("\n", '"\n'),
            clean.replace("partition", "PARTITION").replace("gpu-", "Gpu_").replace("12 ", "12, "),
        ):
            self.site.write_bytes(typed.encode())
            self.assertEqual(self.submit("--dry-run", "--", "devices").stdout, script, typed)

    def test_faults_in_the_site_file(self):
        for line, cause in {
            "partiton = gpu": "'partiton' is not a key",
            "partition gpu": "expected KEY = VALUE",
            "account =": "account takes one value",
            "source = 'a b": "a quote (') is not closed",
            "sbatch = mem=4G": "'mem=4G' is not an option",
            "version = 2": "this release reads version 1",
        }.items():
            self.site.write_text(f"# ours\n{line}\n")
            self.refuses(f"site.conf, line 2: {cause}", "--", "devices")
        self.site.unlink()
        self.refuses("site.conf: No such file", "--", "devices")

    def test_bad_options(self):
        for words, cause in {
            "devices": "must follow '--'",
            "--nodes 2 --": "must follow '--'",
            "--nodes 0 -- devices": "--nodes must be a whole number",
            "--gpus-per-node 1.5 -- devices": "--gpus-per-node must be a whole number",
            "--time 2h -- devices": "--time must be",
            "--time 1:2:3:4 -- devices": "--time must be",
            "--partition --wait -- devices": "--partition needs a value",
            "--wait job.sh -- devices": "--wait takes no value",
            "--array 1-4 -- devices": "--vary",
            "--arr=1-4 -- devices": "--vary",
            "--wrap true -- devices": "--wrap",
            "--chdir absent -- devices": "cannot work in absent",
            "--output absent/%j.log -- devices": "its folder does not exist",
            "--output a\\b -- devices": "backslash",
            "--supervise -- srun pileus devices": "--supervise takes no other option",
            "-- rum": "'rum' is not a command",
            "-- submit -- devices": "cannot be submitted",
            "-- microphysics --dt 6": "--steps is required",
            "-- devices --device gpu": "asks for no GPU",
        }.items():
            self.refuses(cause, *words.split())

    def test_input_is_checked(self):
        Path("cut.nc").write_bytes(SWEEP.read_bytes()[:2000])
        Path("a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n2 2 1\n3 1 1\n")
        self.refuses("absent.nc", "--", "microphysics", "absent.nc", *STEP)
        self.refuses("cut.nc", "--", "bench", "wsm5", "cut.nc")
        self.refuses("its folder", "--", "microphysics", SWEEP, *STEP, "-o", "absent/out.nc")
        self.refuses("a.mtx, line 3", "--", "solve", "a.mtx", "-o", "x.mtx")
        self.refuses("name a file", "--", "solve", "-", "-o", "x.mtx")
        self.refuses("absent", "--", "run", "absent", "-o", "storm")
        self.refuses("bubble_amplitude", "--", "run", "--set", "buble_amplitude=1", "-o", "storm")
        self.refuses("its folder", "--", "run", "-o", "storm", "--json", "absent/report.json")
        shutil.copytree(SOURCE / "input/supercell", "case")
        self.refuses("--save-factors", "--", "solve", "a.mtx", "-o", "x", "--save-factors", "a.mtx")
        over_input = ["run", "case", "-o", "case", "--json", "case/namelist.input"]
        self.refuses("namelist.input", "--", *over_input)
        before = sorted(self.folder.iterdir())
        self.submit("--dry-run", "--", "microphysics", SWEEP, *STEP)
        self.submit("--dry-run", "--", "run", "-o", "storm/", "--json", "storm/report.json")
        self.submit("--dry-run", "--", "bench", "lu", "8x8")
        self.submit("--dry-run", "--", "plan", SOURCE / "input/supercell")
        self.refuses("e_we", "--", "plan", SOURCE / "input/supercell", "--set", "e_we=1")
        self.assertEqual(sorted(self.folder.iterdir()), before)


if __name__ == "__main__":
    main()
