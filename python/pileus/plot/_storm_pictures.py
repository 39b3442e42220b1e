"""The maps and sections of `pileus plot`."""

from __future__ import annotations

from matplotlib.figure import Figure

from .._errors import warn
from ._animation import DPI, FPS, Animation
from ._drawing.movie_files import writer_for
from ._drawing.picture import Picture
from ._history.runs import runs_of
from ._request import Request
from ._scenes.selection import Selection
from ._scenes.view import Options, View


def _selection(request: Request, is_movie: bool) -> Selection:
    options = {name: getattr(request, name, None) for name in Options.__annotations__}
    view = View.of(request.kind, request.field, options)
    return Selection(runs_of(request.inputs), view, is_movie)


def draw(request: Request, figure: Figure) -> None:
    selection = _selection(request, is_movie=False)
    Picture(selection, figure)
    if len(request.inputs) > 1 and not selection.labels and not selection.view.chooses_frame:
        message = (
            f"the {len(request.inputs)} files are one run, of which the last frame is drawn; "
            "--minutes or --time chooses another"
        )
        warn(message)


def write_animation(request: Request) -> None:
    fps = request.fps or FPS
    writer_for(request.output, fps)
    animation = Animation(_selection(request, is_movie=True), None, fps, request.dpi or DPI)
    animation.save(request.output, request.progress)
