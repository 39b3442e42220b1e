"""The maps and sections of `pileus plot`."""

from __future__ import annotations

import warnings

from matplotlib.figure import Figure

from .._errors import Notice
from ._animation import DPI, FPS, Animation
from ._drawing.picture import Picture
from ._drawing.picture import draw as draw_picture
from ._drawing.movie_files import writer_for
from ._panels import subject_of
from ._request import Request
from ._scenes.selection import Selection
from ._scenes.view import Options


def _subject(request: Request, is_movie: bool) -> Selection:
    options = {name: getattr(request, name, None) for name in Options.__annotations__}
    kind = "auto" if request.kind == "panels" else request.kind
    return subject_of(request.inputs, kind, request.field, options, is_movie)


def draw(request: Request, figure: Figure) -> Picture:
    subject = _subject(request, is_movie=False)
    picture = draw_picture(subject, figure)
    if len(request.inputs) > 1 and not subject.labels and not subject.view.chooses_frame:
        message = (
            f"the {len(request.inputs)} files are one run, of which the last frame is drawn; "
            "--minutes or --time chooses another"
        )
        warnings.warn(message, Notice, stacklevel=2)
    return picture


def write_animation(request: Request) -> None:
    fps = request.fps or FPS
    writer_for(request.output, fps)
    animation = Animation(_subject(request, is_movie=True), None, fps, request.dpi or DPI)
    animation.save(request.output, request.progress)
