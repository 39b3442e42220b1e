"""Studies on one rank: their members, their table, their refusals, and going on with them."""

import csv
import json
import shutil
from pathlib import Path

from tests.study.studies import WithCase, contents, folders, members, statuses
from tests.support.scratch import main

PAIR = ["case", "--vary", "bubble_amplitude=2,4", "-o", "study"]


class Study(WithCase):
    def test_members_are_lone_runs_and_a_bad_one_stops_no_other(self):
        odd = '=it\'s "a", $(b).txt'
        Path(odd).write_text(Path("case/input_sounding").read_text().replace("1000.", "990.", 1))
        soundings = "sounding=absent,'" + odd.replace("'", "''") + "'"
        base = ["case", "--set", "bubble_x=20000, 30000"]
        varied = ["--vary", "bubble_x(2)=25000,3e4", "--vary", soundings]
        result = self.pileus(*base, *varied, "-o", "study", "--json", "study/r.json", status=1)
        rows = members()
        self.assertEqual(statuses(), ["failed", "finished"] * 2)
        self.assertEqual([row["bubble_x(2)"] for row in rows], ["25000"] * 2 + ["3e4"] * 2)
        self.assertEqual(rows[1]["sounding"], "'" + odd)
        self.assertEqual(rows[1]["folder"], "2_bubble_x_2=25000_sounding=it_s_a_b_.txt")
        self.assertIn("absent", rows[0]["message"])
        self.assertIn("2 of 4 members failed", result.stderr)
        self.assertIn("16 x 16 x 16 cells", Path(f"{folders()[1]}.log").read_text())
        self.assertNotIn("16 x 16 x 16 cells", result.stderr)
        one = ["--set", "bubble_x(2)=25000", "--set", soundings.replace("absent,", "")]
        self.check_as_lone(folders()[1], *base, *one)

        stats = list(csv.DictReader((folders()[3] / "stats.csv").read_text().splitlines()))
        reported = json.loads(Path("study/r.json").read_text())["members"][3]
        self.assertEqual(reported["values"], {"bubble_x(2)": "3e4", "sounding": odd})
        for column in ("w_max_ms", "uh_max_m2s2", "zvort_max_lowest_s1"):
            greatest = max(float(row[column]) for row in stats)
            self.assertGreater(greatest, 0)
            self.assertEqual((float(rows[3][column]), reported[column]), (greatest, greatest))
        self.assertIn(f"{reported['w_max_ms']:.4g}", result.stdout)

    def test_an_unstable_member_goes_on_with_a_smaller_step(self):
        case = ["case", "--set", "time_step=40", "--minutes", 4]
        self.pileus(*case, "--vary", "bubble_amplitude=50,1", "-o", "study", status=1)
        self.assertEqual(statuses(), ["failed", "finished"])
        self.assertIn("unstable", members()[0]["message"])
        finished = contents(folders()[1])
        self.pileus("--resume", "--set", "time_step=4", "-o", "study")
        self.assertEqual(statuses(), ["finished"] * 2)
        self.assertEqual(contents(folders()[1]), finished)

    def test_members_branch_from_one_run(self):
        self.pileus("case", "--minutes", 2, "--set", "history_interval=1", "-o", "storm")
        original = contents("storm")
        branch = ["--from", "storm", "--at", 1]
        self.pileus(*branch, "--vary", "khdif=100,900,2000", "-o", "study")
        self.assertEqual(len({member["uh_max_m2s2"] for member in members()}), 3)
        self.check_as_lone(folders()[2], *branch, "--set", "khdif=2000")
        self.assertEqual(contents("storm"), original)
        again = ["--from", folders()[0], "--at", 1, "--vary", "kvdif=1", "--overwrite"]
        self.assertIn("would replace", self.pileus(*again, "-o", "study", status=2).stderr)
        shutil.rmtree(folders()[0])
        self.pileus("--resume", "--minutes", 4, "--set", "time_step=3", "-o", "storm")
        self.pileus("--resume", "-o", "study")
        self.assertEqual([member["minutes"] for member in members()], ["2", "2", "2"])
        shutil.rmtree(folders()[0])
        self.pileus("case", "--minutes", 2, "--overwrite", "-o", "storm")
        self.pileus("--resume", "--minutes", 3, "-o", "study", status=1)
        self.assertEqual([member["minutes"] for member in members()], ["", "3", "3"])
        self.assertIn("no longer holds the run", members()[0]["message"])

    def test_mistakes_are_refused_before_anything_is_made(self):
        huge = " ".join(f"--vary {key}=0:4294967295" for key in ("noise_seed", "e_we", "e_sn"))
        for words, cause in {
            "--vary dx": "KEY=A,B",
            "--vary dx=": "is empty",
            "--vary dx=1000,,2000": "is empty",
            "--vary dx=500,5e2": "given twice",
            "--vary periodic_x=T,.true.": "given twice",
            "--vary noise_seed=1:3,2": "given twice",
            "--vary khdif=1,000": "makes two values",
            "--vary dx=500:1000": "no range",
            "--vary noise_seed=1:2:9": "no range",
            "--vary sounding='a,b": "must be closed",
            "--vary dx=500 --vary domains.DX=900": "twice",
            "--vary bubble_x(2)=1,2 --vary bubble_x(2)=3": "twice",
            "--vary dx=500,900 --set dx=700": "the same key",
            "--vary run_minutes=1,2 --minutes 3": "both give the end",
            "--vary buble_amplitude=1,2": "bubble_amplitude",
            "--vary io_form_history=1,2": "does not use",
            "--vary noise_seed=1:10001": "10001 members",
            "--vary noise_seed=1:101 --vary e_we=10:109": "10100 members",
            huge: "10000 at most",
            "--vary dx=a,b": "no member can run",
            "--vary noise_seed=1,2 --set e_we=1": "no member can run",
            "--vary noise_seed=1,2 --json study/members.csv": "a file of the study",
        }.items():
            with self.subTest(words):
                result = self.pileus("case", *words.split(), "-o", "study", status=2)
                self.assertIn(cause, result.stderr)
                self.assertFalse(Path("study").exists())

    def test_a_resume_keeps_the_case_and_extends_all(self):
        Path("case/places.csv").write_text("x,y,z\n24000,24000,1000\n")
        namelist = Path("case/namelist.input")
        namelist.write_text(namelist.read_text().replace("&pileus", "&pileus parcels='places.csv'"))
        self.pileus(*PAIR)
        shutil.rmtree(folders()[1])
        shutil.copytree("case", "original")
        namelist.write_text(namelist.read_text().replace("khdif = 500", "khdif = 50"))
        Path("case/input_sounding").unlink()
        Path("case/places.csv").unlink()
        said = self.pileus(*PAIR, "--resume").stderr
        self.assertIn("has changed since the study began", said)
        self.assertNotIn(folders()[0].name, said)
        self.pileus("--resume", "--minutes", 2, "-o", self.folder / "study", cwd="/")
        for folder, amplitude in zip(folders(), (2, 4)):
            words = ["original", "--set", f"bubble_amplitude={amplitude}", "--minutes", 2]
            self.check_as_lone(folder, *words)

        before = contents("study")
        for words, cause in {
            "--resume --minutes 1": "at 2 minutes already",
            "--resume --set dx=500": "would change the study",
            "--resume --vary bubble_amplitude=2,5": "--vary differs",
            "--resume original --set khdif=1": "would change the study",
            "original": "holds a study",
            "original --overwrite": "holds a study",
            "original --vary dx=3000": "holds a study already",
        }.items():
            with self.subTest(words):
                self.assertIn(cause, self.pileus(*words.split(), "-o", "study", status=2).stderr)
        self.assertEqual(contents("study"), before)

    def test_overwrite_removes_only_what_the_study_wrote(self):
        self.pileus(*PAIR)
        first, second = folders()
        mine = {first / "notes.txt", first / "namelist.input", Path("study/study-case/mine")}
        for path in mine:
            path.write_text("mine")
        table = Path("study/members.csv")
        table.write_text("notes," + table.read_text())
        again = [second, "--vary", "khdif=100", "--overwrite", "-o", "study"]
        self.assertIn("changed by another program", self.pileus(*again, status=2).stderr)
        table.rename("mine.csv")
        self.pileus(*again)
        self.assertEqual([path.read_text() for path in mine], ["mine"] * 3)
        self.assertCountEqual(contents(first), ["notes.txt", "namelist.input"])
        names = [path.name for path in Path("study").glob("[0-9]*")]
        self.assertCountEqual(names, [first.name, "1_khdif=100", "1_khdif=100.log"])

    def test_a_record_that_is_cut_or_later_is_refused(self):
        self.pileus(*PAIR, "--minutes", 0)
        record = Path("study/pileus-study.txt")
        text = record.read_text()
        for changed, cause in {
            text[: text.index("members")]: "is damaged",
            text.replace("values = 2", "values = 1"): "is damaged",
            text.replace("study 1", "study 3"): "version 3",
        }.items():
            record.write_text(changed)
            self.assertIn(cause, self.pileus("--resume", "-o", "study", status=2).stderr)


if __name__ == "__main__":
    main()
