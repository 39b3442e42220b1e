"""For the Python tests that start programs as a user would, each in an empty folder."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77
SOURCE = Path(__file__).resolve().parents[2]


class InScratchFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, SOURCE)
        os.chdir(folder.name)
        self.folder = Path.cwd()
        os.environ["PILEUS_CACHE_DIR"] = f"{folder.name}/cache"

    def start(self, *words, status=0, cwd=None, **environment):
        result = subprocess.run(
            [str(word) for word in words],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=800,
            cwd=cwd,
            env={**os.environ, **{key: str(value) for key, value in environment.items()}},
        )
        self.assertEqual(result.returncode, status, f"{words}\n{result.stdout}{result.stderr}")
        return result


def main():
    """Runs the classes or methods that are named, or all. A name that selects nothing fails."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful() or result.testsRun == 0:
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) == result.testsRun else 0)
