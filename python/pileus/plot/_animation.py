"""Every frame of a run in turn."""

from __future__ import annotations

import base64
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg

from .._errors import InputError
from ._drawing.movie_files import writer_for
from ._drawing.picture import Picture, Target
from ._history.frames import Array, PathName
from ._history.runs import Sources, runs_of
from ._request import no_progress
from ._saving import whole_file
from ._scenes.selection import Selection
from ._scenes.view import Options, View
from ._style import bare_figure

if TYPE_CHECKING:
    from typing_extensions import Unpack

FPS, DPI = 8.0, 100


class Animation(Picture):
    """A picture that can show each frame, with the same scales. A notebook plays it.

    Whatever you add to its axes stays in every frame.
    """

    def __init__(
        self, selection: Selection, on: Target, fps: float = FPS, dpi: float = DPI
    ) -> None:
        self.fps, self.dpi = fps, dpi
        super().__init__(selection, bare_figure(dpi=dpi) if on is None else on)

    def __len__(self) -> int:
        return len(self._selection)

    def seek(self, frame: int) -> None:
        """Shows the frame of that number. It also suits matplotlib's FuncAnimation."""
        self._show(self._selection.scenes(frame))

    def save(self, path: PathName, progress: Callable[[int, int], None] = no_progress) -> None:
        """As GIF, or as MP4 with ffmpeg. The file appears only when it is whole."""
        write = writer_for(Path(path), self.fps)
        figure = self.figure
        engine, dpi = figure.get_layout_engine(), figure.dpi
        try:
            figure.set_dpi(self.dpi)
            with closing(self._selection), whole_file(path) as temporary:
                write(temporary, self._pixels(progress), self.fps)
        finally:
            figure.set_dpi(dpi)
            figure.set_layout_engine(engine or "none")

    def _pixels(self, progress: Callable[[int, int], None]) -> Iterator[Array]:
        """All frames keep the layout of the last."""
        agg: Any = RendererAgg  # which has no annotations
        renderer = agg(*map(int, self.figure.bbox.size), self.dpi)
        self.seek(-1)
        self.figure.draw(renderer)
        self.figure.set_layout_engine("none")
        for frame in range(len(self)):
            self.seek(frame)
            renderer.clear()
            self.figure.draw(renderer)
            yield np.array(renderer.buffer_rgba())
            progress(frame + 1, len(self))

    def _repr_html_(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, "movie.gif"))
            data = base64.b64encode(Path(folder, "movie.gif").read_bytes()).decode()
        return f'<img src="data:image/gif;base64,{data}">'


def animate(
    sources: Sources,
    output: PathName | None = None,
    *,
    field: str | None = None,
    kind: str = "auto",
    fps: float = FPS,
    dpi: float = DPI,
    ax: Axes | Sequence[Axes] | Array | None = None,
    **options: Unpack[Options],
) -> Animation:
    """Every frame of a run, or of several as panels. It is saved if `output` is a .gif or .mp4.

    `kind` and the options are those of `panels`. With `kind="difference"`, give a list of two runs.
    """
    if not 10 <= dpi <= 2400:
        raise InputError(f"dpi is {dpi:g}, and must be from 10 to 2400")
    if output is not None:
        writer_for(Path(output), fps)
    selection = Selection(runs_of(sources), View.of(kind, field, options), is_movie=True)
    animation = Animation(selection, ax, fps, dpi)
    if output is not None:
        animation.save(output)
    return animation
