import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PILEUS_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def command():
    """Runs the program, and gives the finished process if it exits with `status`."""

    def run(*words, status=0, **environment):
        done = subprocess.run(
            [os.environ["PILEUS"], *map(str, words)],
            capture_output=True,
            text=True,
            env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run
