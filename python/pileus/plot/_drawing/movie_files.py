"""GIF and MP4 files, which are written a frame at a time."""

from __future__ import annotations

import itertools
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from ..._errors import InputError, WriteError
from .._history.frames import Array

# Each frame is an array [row, column, RGBA] of bytes.
Writer = Callable[[Path, Iterator[Array], float], None]

SLOWEST, FASTEST = 0.1, 50.0  # frames a second; browsers slow down a faster GIF
UNCHANGED = 255  # the transparent colour's index


def writer_for(path: Path, fps: float) -> Writer:
    """Refuses what cannot be written, before anything is drawn."""
    if not SLOWEST <= fps <= FASTEST:
        raise InputError(f"--fps is {fps:g}, and must be from {SLOWEST:g} to {FASTEST:g}")
    if path.suffix.lower() == ".gif":
        return write_gif
    if path.suffix.lower() != ".mp4":
        raise InputError(f"an animation's name must end in .gif or .mp4, unlike {path}")
    if not shutil.which("ffmpeg"):
        raise InputError(
            "an MP4 needs the program ffmpeg; install it, as with `sudo apt install ffmpeg`, or "
            "write a .gif"
        )
    return write_mp4


def write_gif(path: Path, frames: Iterator[Array], fps: float) -> None:
    """Pillow's own `save` would hold every frame. Each here has only the pixels that changed."""
    with path.open("wb") as file:
        before: Array = np.array(-1)  # which is no colour
        for count, frame in enumerate(frames):
            pixels = frame.view(np.uint32)[..., 0]
            image = _indexed(pixels, pixels != before)
            if count == 0:
                file.writelines(GifImagePlugin.getheader(image.copy(), info={"loop": 0})[0])
            hundredths = round(100 * (count + 1) / fps) - round(100 * count / fps)
            parts = GifImagePlugin.getdata(
                image,
                duration=10 * hundredths,
                transparency=UNCHANGED,
                disposal=1,
                include_color_table=True,
            )
            file.writelines(parts)
            parts.clear()  # the list belongs to a class, which only the garbage collector frees
            before = pixels
        file.write(b";")


def _indexed(pixels: Array, is_changed: Array) -> Image.Image:
    """The commonest colours stay exact, so the bands never flicker. Edges get the nearest."""
    packed, which, counts = np.unique(pixels[is_changed], return_inverse=True, return_counts=True)
    colours = packed[:, None].view(np.uint8)[:, :3].astype(np.float32)
    palette = np.zeros((256, 3), np.float32)
    nearest, miss = np.zeros(len(colours), np.uint8), np.full(len(colours), 1e6, np.float32)
    for index in range(min(UNCHANGED, len(colours))):
        palette[index] = colours[np.argmax(counts * np.sqrt(miss))]
        distance = np.square(colours - palette[index]).sum(axis=1)
        nearest[distance < miss] = index
        miss = np.minimum(miss, distance)
    indices = np.full(pixels.shape, UNCHANGED, np.uint8)
    indices[is_changed] = nearest[which]
    image = Image.fromarray(indices)
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image


def write_mp4(path: Path, frames: Iterator[Array], fps: float) -> None:
    """As H.264 with even sides, which every player shows."""
    first = next(frames)
    command = ["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgba"]
    command += ["-s", f"{first.shape[1]}x{first.shape[0]}", "-r", f"{fps:g}", "-i", "pipe:"]
    command += ["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white", "-pix_fmt", "yuv420p"]
    command += ["-crf", "18", "-movflags", "+faststart", "-f", "mp4", f"file:{path}"]
    with tempfile.TemporaryFile() as log:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        try:
            with suppress(BrokenPipeError):  # its log says why
                assert ffmpeg.stdin
                with ffmpeg.stdin as pipe:
                    pipe.writelines(frame.tobytes() for frame in itertools.chain([first], frames))
            ffmpeg.wait()
        finally:
            ffmpeg.kill()
            ffmpeg.wait()
        if ffmpeg.returncode:
            log.seek(0)
            words = log.read(500).decode(errors="replace").strip()
            raise WriteError(f"ffmpeg failed: {words or f'its status is {ffmpeg.returncode}'}")
