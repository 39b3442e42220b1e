"""A sounding's levels and indices, as the program reads and works them out."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._errors import Error, InputError, warn
from ..._library import NATIVE

Report = dict[str, Any]
Table = dict[str, NDArray[np.float64]]

PARCELS = {"surface": "Surface", "mixed_layer": "Mixed layer", "most_unstable": "Most unstable"}

# With these, the program would take itself for a rank of the job that runs Python.
_OF_A_RANK = re.compile(r"PMIX?_|SLURM_|OMPI_(COMM_|MCA_(ess|orte|pmix))")


@dataclass(frozen=True)
class Sounding:
    """What the picture shows. `motions` are (u, v) in m/s, by their labels."""

    report: Report
    parcel: str
    motions: dict[str, Sequence[float]]
    title: str
    range: Sequence[float] | None


def report_of(source: Path) -> Report:
    """That of `pileus sounding --json`."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "report.json")
        done = subprocess.run(
            [NATIVE / "pileus", "sounding", "--json", file, "--", source],
            env={key: value for key, value in os.environ.items() if not _OF_A_RANK.match(key)},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        told, _, failure = done.stderr.partition("pileus: error: ")
        if done.returncode != 0:
            kind = InputError if done.returncode == 2 else Error
            raise kind(failure.strip() or f"pileus sounding ended with {done.returncode}: {told}")
        for message in told.split("pileus: warning: ")[1:]:
            warn(message.strip())
        report: Report = json.loads(file.read_bytes())
    return report


def table_of(columns: Mapping[str, list[float | None]]) -> Table:
    """With NaN for what is not known."""
    return {name: np.array(values, float) for name, values in columns.items()}


def shown(value: float | None, decimals: int = 0) -> str:
    if value is None:
        return "\N{EN DASH}"
    return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def parcel_cells(indices: Report) -> list[str]:
    """CAPE, CIN, LCL, LFC and EL. A CAPE that the sounding cuts short is only a lower bound."""
    cape = indices["cape"]
    is_short = cape is not None and (indices["buoyant_at_top"] or cape < indices["cape_to_top"])
    cin = None if indices["lfc_m"] is None else indices["cin"]
    heights = [shown(indices[f"{level}_m"]) for level in ("lcl", "lfc", "el")]
    return [">" * is_short + shown(cape), shown(cin), *heights]
