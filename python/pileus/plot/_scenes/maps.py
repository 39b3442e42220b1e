"""A field seen from above."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..._errors import InputError, warn
from .._history.cuts import at_height, greatest, lowest, terrain
from .._history.fields import Box, Field, exists
from .._history.frames import Array, overlap
from .motion import storm_motion
from .scene import Contour, Mesh, Scene, Wind, overlay
from .view import View

COLD_POOL = Contour("cold pool, θ′ =", "K", -1.0, "#1f3fbf", 0.9, (4, 2.2), "single")
GREATEST_UPDRAFT = Contour("greatest w =", "m s⁻¹", 1.0, "black", 0.7)
UPDRAFT = Contour("w =", "m s⁻¹", 1.0, "black", 0.7)
HELICITY = Contour("updraft helicity =", "m² s⁻²", 25.0, "#e8321e", 0.9, spacing="doubling")
TERRAIN = Contour("ground", "m", 1.0, "#6b5b49", 0.45, spacing="spanning", most=10)


def map_scene(field: Field, view: View) -> Scene:
    frame = field.frame
    box = Box(frame.y.cells_within(view.span(1)), frame.x.cells_within(view.span(0)))
    across, up = (
        overlap(view.span(n), axis.faces[0], axis.faces[-1], axis.name)
        for n, axis in enumerate([frame.x, frame.y])
    )
    mesh = Mesh(("x", "y"), frame.x.centres[box.x], frame.y.centres[box.y], (across, up))
    values, caption = _cut(field, box, view.height)
    ground = None if view.plain else terrain(frame, box)
    if frame.is_two_dimensional and frame.long_axis == "y":  # a curve runs along the first axis
        mesh, values = Mesh(("y", "x"), mesh.y, mesh.x, (up, across)), values.T
        ground = None if ground is None else ground.T
    scene = Scene(frame, mesh, values, field.name, field.unit, field.recipe.palette, caption)
    if not scene.is_curve:
        scene.outline(TERRAIN, ground)
    elif ground is not None and np.ptp(ground) > 0:
        scene.relief = ground[0]
    if view.height is not None:
        scene.fixed["z"] = view.height
    if view.kind == "tracks":
        _add_helicity(scene, box, view)
    if view.relative:
        scene.wind = _relative_wind(scene, box, view)
    if scene.palette == "radar" and not view.plain and not scene.is_curve:
        _add_storm(scene, box, view.height)
    return scene


def _cut(field: Field, box: Box, height: float | None) -> tuple[Array, str]:
    if height is not None:
        return at_height(field, height, box), f"{field.name} at z = {height:g} km"
    if field.levels == 1:
        return lowest(field, box), field.name
    if not field.recipe.by_greatest:
        return lowest(field, box), f"{field.name}, lowest level"
    is_radar = field.recipe.palette == "radar"
    caption = "Composite reflectivity" if is_radar else f"{field.name}, column maximum"
    return greatest(field, box), caption


def _add_storm(scene: Scene, box: Box, height: float | None) -> None:
    frame, near_ground = scene.frame, partial(lowest, box=box)
    if scene.wind is None:
        u, v = (overlay(frame, key, near_ground) for key in "UV")
        if u is not None and v is not None:
            scene.wind = Wind(u, v, "lowest-level wind")
    if frame.is_idealised and not frame.has_terrain:  # where air that climbs a slope is cold too
        scene.outline(COLD_POOL, overlay(frame, "THETA_PERT", near_ground))
    if height is None:
        scene.outline(GREATEST_UPDRAFT, overlay(frame, "W", partial(greatest, box=box)))
    else:
        scene.outline(UPDRAFT, overlay(frame, "W", partial(at_height, height=height, box=box)))


def _relative_wind(scene: Scene, box: Box, view: View) -> Wind:
    if scene.is_curve:
        raise InputError("--relative has no meaning for a curve; use --kind section")
    winds = [Field(scene.frame, key) for key in "UV"]
    motion, note = storm_motion(scene.frame, view)
    u, v = (_cut(wind, box, view.height)[0] - float(speed) for wind, speed in zip(winds, motion))
    level = "on the lowest level" if view.height is None else f"at {view.height:g} km"
    return Wind(u, v, f"storm-relative wind {level}", note)


def _add_helicity(scene: Scene, box: Box, view: View) -> None:
    frame = scene.frame
    if view.plain or scene.is_curve:
        return
    if exists(frame, "UP_HELI_MAX"):
        scene.outline(HELICITY, lowest(Field(frame, "UP_HELI_MAX"), box))
        shaded = "Rain" if view.field == "RAIN" else scene.name
        scene.caption = f"{shaded} and updraft helicity"
    else:
        message = f"{frame.name} has no UP_HELI_MAX, so the helicity's track is not drawn"
        warn(message)
