"""Runs the Python examples of the manual as they stand."""

import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from tests.support.scratch import SOURCE


def run_examples(page):
    names = {}
    for block in re.findall(r"^```python\n(.*?)^```", (SOURCE / page).read_text(), re.M | re.S):
        exec(compile(block, page, "exec"), names)
    plt.close("all")
    return names


def test_the_page_for_python():
    pytest.importorskip("metpy")
    made = run_examples("docs/python.md")
    assert made["run"].statistics["w_max_ms"] > 5
    assert made["data"].minutes.values.tolist() == [0, 5, 10, 15, 20, 25, 30]
    assert made["study"].shear_scale.values.tolist() == [0.5, 1]
    assert made["storm"].minutes == 10
    assert Image.open("updraft.gif").n_frames == 7
    assert made["after"].RAINNC.max() > made["data"].RAINNC.isel(time=-1).max()
    np.testing.assert_allclose(made["A"].T @ made["x"], 1)


def test_the_page_for_terrain():
    assert run_examples("docs/terrain.md")["run"].statistics["w_max_ms"] > 0.3


def test_the_readme_on_a_coarser_grid(capsys):
    namelist = Path(
        shutil.copytree(SOURCE / "input/supercell", "input/supercell"), "namelist.input"
    )
    text = namelist.read_text()
    for key, value in dict(time_step=15, e_we=21, e_sn=21, e_vert=19, dx=3000, dy=3000).items():
        text = re.sub(rf"^ {key} *= *\d+", f" {key} = {value}", text, flags=re.M)
    namelist.write_text(text)
    run_examples("README.md")
    assert float(capsys.readouterr().out.split()[0]) > 5
    assert Image.open("split.gif").n_frames == 13
