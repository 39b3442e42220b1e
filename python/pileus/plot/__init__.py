"""Pictures on matplotlib. docs/plots.md shows them.

Each function draws on the axes that it is given, or else on a new figure.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._animation import Animation, animate
    from ._charts.bench import bench
    from ._charts.series import series
    from ._drawing.picture import Picture
    from ._maps import difference, map, panels, radar, rain, section, tracks
    from ._parcels import parcels
    from ._sounding import sounding

# A name's module is imported at its first use, so that a chart does not wait for xarray.
_MODULES = {
    "Animation": "._animation",
    "Picture": "._drawing.picture",
    "animate": "._animation",
    "bench": "._charts.bench",
    "difference": "._maps",
    "map": "._maps",
    "panels": "._maps",
    "parcels": "._parcels",
    "radar": "._maps",
    "rain": "._maps",
    "section": "._maps",
    "series": "._charts.series",
    "sounding": "._sounding",
    "tracks": "._maps",
}

__all__ = [
    "Animation",
    "Picture",
    "animate",
    "bench",
    "difference",
    "map",
    "panels",
    "parcels",
    "radar",
    "rain",
    "section",
    "series",
    "sounding",
    "tracks",
]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'pileus.plot' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
