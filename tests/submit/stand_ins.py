"""For the tests of pileus submit that need no Slurm. Only the stand-ins are on its path."""

import os
import shutil
from pathlib import Path

from tests.support.scratch import InScratchFolder

PILEUS, BASH = os.environ["PILEUS"], shutil.which("bash")
NODES = """\
cpu* 256 2 64 2 (null) 256000
cpu* 112 2 28 2 (null) 128000
gpu 64 2 32 1 nvme:1,gpu:a100:4(S:0,1) 64000
gpu 96 2 48 1 gpu:h100:8(S:0-1) 512000
"""


class WithStandIns(InScratchFolder):
    def setUp(self):
        super().setUp()
        Path("bin").mkdir()
        self.site = self.folder / "site.conf"
        self.site.write_text("")
        self.environment = {"PATH": self.folder / "bin", "PILEUS_SITE": self.site}
        self.stand_in(
            "sinfo",
            "[[ $* == *--partition=* ]] && only=${!#} || only=\n"
            'while read -r line; do [[ $line == "${only#*=}"* ]] && echo "$line"; done'
            f" <<<'{NODES}'",
        )

    def stand_in(self, name, text):
        Path("bin", name).write_text(f"#!{BASH}\n{text}\n")
        Path("bin", name).chmod(0o755)

    def submit(self, *words, **more):
        return self.start(PILEUS, "submit", *words, **self.environment, **more)

    def directives(self, *options, command=("devices",)):
        script = self.submit("--dry-run", "--no-check", *options, "--", *command).stdout
        lines = [line[10:] for line in script.splitlines() if line.startswith("#SBATCH --")]
        return dict(line.partition("=")[::2] for line in lines)

    def refuses(self, cause, *words):
        result = self.submit("--dry-run", *words, status=2)
        self.assertEqual(result.stdout, "")
        self.assertEqual(result.stderr.count("pileus: error: "), 1, result.stderr)
        self.assertIn(cause, result.stderr)
