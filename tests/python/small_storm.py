"""What the tests of Storm and run share."""

import os
import subprocess
import sys
from pathlib import Path

# 16 x 12 x 10 cells with a cloud from the first minutes, in 4 steps a minute.
KEYS = dict(e_we=17, e_sn=13, e_vert=11, dx=2000, dy=2000, ztop=12000, time_step=15)
KEYS.update(bubble_amplitude=6, noise_amplitude=0.3, history_interval=2)
SETS = [word for key, value in KEYS.items() for word in ("--set", f"{key}={value}")]
SIMULATED = {"PILEUS_CUDA_MODULE": os.environ["SIM"], "PILEUS_SIM_DEVICES": "2"}

PREAMBLE = f"""
import os, sys, numpy as np, pileus
KEYS = {KEYS!r}
def refusal(work):
    try:
        work()
    except pileus.InputError as error:
        return str(error)
    raise AssertionError("it was not refused")
"""


def files(folder):
    """The bytes of a run, but for the previous checkpoint, which depends on where it stopped."""
    found = [p for p in Path(folder).rglob("*") if p.is_file() and p.name != "checkpoint.previous"]
    assert found
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def assert_same_files(first, second):
    a, b = files(first), files(second)
    assert sorted(a) == sorted(b)
    assert [name for name in a if a[name] != b[name]] == []


def script(source, ranks=None, fails=False, **environment):
    """Runs Python in a process of its own, which must be silent unless it is to fail."""
    launcher = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks else []
    done = subprocess.run(
        [*launcher, sys.executable, "-c", PREAMBLE + source],
        capture_output=True,
        text=True,
        env={**os.environ, "OMP_NUM_THREADS": "1", **environment},
        timeout=600,
    )
    assert done.returncode != 0 if fails else (done.returncode, done.stderr) == (0, ""), done.stderr
    return done
