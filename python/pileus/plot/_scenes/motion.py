"""The storm's motion, and the wind as the storm feels it."""

from __future__ import annotations

import numpy as np

from ..._errors import InputError
from .._history.cuts import face_heights
from .._history.fields import Field
from .._history.frames import Array, Frame, midway
from .view import View

DEVIATION = 7.5  # m/s to the right of the shear, from Bunkers and others (2000)
LEAST_SHEAR = 10.0  # m/s over 6 km, with less than which a storm goes with the mean wind


def storm_motion(frame: Frame, view: View) -> tuple[Array, str]:
    """As (u, v) over the ground, with a line for the picture that says where it is from."""
    motion, origin = np.array([frame.number("FRAME_U"), frame.number("FRAME_V")]), "the grid's"
    if view.motion is not None:
        motion, origin = np.array(view.motion), "as given"
    elif not motion.any():
        motion, origin = _estimate(frame)
    speeds = "{:g}, {:g}".format(*np.round(motion, 1) + 0.0).replace("-", "−")
    return motion, f"storm motion ({speeds}) m s⁻¹, {origin}"


def _estimate(frame: Frame) -> tuple[Array, str]:
    """From the wind at the grid's corners, which a storm disturbs least."""
    heights = np.linspace(0.05, 5.95, 60)  # km above the ground
    wind = np.array([_profile(Field(frame, key), heights) for key in "UV"])
    if not np.isfinite(wind).all():
        raise InputError(f"{frame.name} lacks the wind to estimate a motion; give --motion U,V")
    mean, shear = wind.mean(axis=1), wind[:, -5:].mean(axis=1) - wind[:, :5].mean(axis=1)
    if np.hypot(*shear) < LEAST_SHEAR or frame.is_two_dimensional:
        return mean, "the mean wind to 6 km"
    right = np.array([shear[1], -shear[0]]) / np.hypot(*shear)
    return mean + DEVIATION * right, "Bunkers's right mover"


def _profile(wind: Field, heights: Array) -> Array:
    if wind.levels == 1:
        return np.full(len(heights), np.nan)
    profiles = []
    for corner in wind.corners():
        faces = np.ravel(list(face_heights(wind.frame, corner)))
        profiles.append(np.interp(heights, midway(faces) - faces[0], wind.read(corner).ravel()))
    return np.asarray(np.median(profiles, axis=0))
