"""pileus run --dry-run."""

import json
import os
import resource
from pathlib import Path

from tests.study.studies import RATES, WithCase, contents
from tests.support.scratch import SOURCE, main


class DryRun(WithCase):
    def dry_run(self, *words, **more):
        before = contents("."), contents(RATES.name), sorted(os.listdir())
        result = self.pileus(*words, "--dry-run", "--json", "/dev/stdout", **more)
        self.assertEqual((contents("."), contents(RATES.name), sorted(os.listdir())), before)
        text, brace, report = result.stdout.partition("{\n")
        return text + result.stderr, json.loads(brace + report or "{}")

    def test_it_lists_the_members_of_a_study_as_they_then_are(self):
        words = ["case", "--set", "history_interval=1", "--minutes", 2, "-o", "study"]
        said, report = self.dry_run(*words, "--vary", "e_we=17,1,33", status=2)
        small, bad, large = report["members"]
        self.assertIn("e_we = 1 is not within", said)
        self.assertIn("e_we = 1 is not within", bad["problem"])
        self.assertEqual(
            (small["cells"], large["cells"], small["steps"]), (16**3, 2 * 16**3, 20)
        )
        self.assertAlmostEqual(report["estimated_s"], small["estimated_s"] + large["estimated_s"])
        self.pileus(*words, "--set", "restart_interval=1")
        frames = [path.stat().st_size for path in Path("study").glob("wrfout*")]
        self.assertEqual(len(frames), small["frames"])
        self.assertLess(sum(frames), small["history_bytes"])
        saved = 2 * Path("study/checkpoint").stat().st_size
        self.assertAlmostEqual(small["checkpoint_bytes"] / saved, 1, delta=0.05)

    def test_it_refuses_what_a_run_would(self):
        self.assertIn("unstable", self.dry_run("case", "--set", "time_step=600", status=2)[0])
        self.assertIn("is a file", self.dry_run("case", "-o", "case/input_sounding/a", status=2)[0])
        self.assertIn("--output", self.dry_run("--resume", status=2)[0])

    def test_a_case_that_is_too_big_is_not_allocated(self):
        limits = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, limits[1]))
        self.addCleanup(resource.setrlimit, resource.RLIMIT_AS, limits)
        said, report = self.dry_run(SOURCE / "input/supercell_large")
        self.assertEqual((report["cells"], report["fits"]), (1024 * 1024 * 128, False))
        self.assertIn("too big for this machine", said)
        self.assertIn("estimate", said)


if __name__ == "__main__":
    main()
