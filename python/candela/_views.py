"""Many views of one model: placing the cameras, and drawing them all."""

import ctypes
import dataclasses
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from candela._camera import OPENCV_TO_OPENGL, Camera
from candela._library import c, call
from candela._math import from_matrix, look_up, name_enum, to_array, to_vector
from candela._picture import Picture

if TYPE_CHECKING:
    from candela._world import World

RECEIVER = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_bool, ctypes.c_void_p)


def describe_orbit(
    count: int, pattern: str, elevation: ArrayLike | None, distance: ArrayLike | None, seed: int | None
) -> Any:
    """A `cd_orbit_desc` without its camera, which keeps alive what it points to."""
    desc = c.cd_orbit_desc(look_up(pattern, name_enum("cd_orbit_pattern", "CD_ORBIT_"), "patterns"))
    desc.count = to_array(count, (1,), "count", np.uint32)[0]
    if elevation is not None:
        desc.kept_elevations = angles = to_array(elevation, (-1,), "elevation") / 180 * math.pi
        if not len(angles):
            raise ValueError("elevation must list at least one angle")
        desc.elevations, desc.elevation_count = angles.ctypes.data, len(angles)
    if distance is not None:
        lengths = to_array(distance, (-1,), "distance")
        if len(lengths) not in (1, 2) or not (lengths > 0).all():
            raise ValueError("distance must be a number above 0, or a range of two")
        desc.distance, desc.max_distance = (*lengths, 0)[:2]
    if seed is not None:
        if desc.pattern != c.CD_ORBIT_RANDOM:
            raise ValueError("a seed is for the pattern 'random'")
        desc.seed = to_array(seed, (1,), "seed", np.uint32)[0]
    return desc


def place_cameras(
    world: "World", desc: Any, start: Any, camera: Camera | None, center: ArrayLike | None, up: ArrayLike
) -> list[Camera]:
    """`start` is the `cd_render_desc` of a picture through `camera`."""
    world._call(c.cd_render_find_shadow, ctypes.byref(start), ctypes.byref(start.camera.shadow))
    desc.camera, desc.width, desc.height = start.camera, start.width, start.height
    desc.camera.up = to_vector(up, "up")
    if not np.any(up):
        raise ValueError("up must not be zero")
    if center is not None:
        desc.kept_center = to_vector(center, "center")
        desc.center = ctypes.addressof(desc.kept_center)
    views = (c.cd_view * call(c.cd_orbit_count_views, ctypes.byref(desc)))()
    world._call(c.cd_world_get_orbit, ctypes.byref(desc), 0, len(views), views)

    lens = camera or Camera()
    lens = dataclasses.replace(lens, frame=False, source=None if lens.frame else lens.source)
    if not lens.panorama and all(
        each is None for each in (lens.pose, lens.source, lens.intrinsics, lens.fov, lens.ortho)
    ):
        # Framing has a longer lens than a camera with a pose would take.
        half = desc.height / 2 / views[0].fy
        lens = dataclasses.replace(lens, fov=math.degrees(2 * (math.atan(half) if lens.fisheye is None else half)))
    flips = OPENCV_TO_OPENGL if lens.axes.lower() == "opencv" else 1
    return [dataclasses.replace(lens, pose=from_matrix(view.pose) * flips) for view in views]


def draw_views(world: "World", shared: Any, cameras: list[Camera | None], batch_renderer: bool | None) -> list[Picture]:
    """`shared` is a `cd_render_desc`."""
    descs = [world._describe((shared.width, shared.height), camera, None, {}) for camera in cameras]
    choices = (c.cd_camera_choice * len(descs))(*(each.camera for each in descs))
    pictures: list[Picture] = []

    def receive(_user: int, picture: int, _batched: bool, _error: int) -> bool:
        pictures.append(Picture(picture))
        return True

    receiver = RECEIVER(receive)
    desc = c.cd_views_desc(shared, ctypes.addressof(choices), len(choices))
    desc.batch_renderer = c.CD_DEFAULT if batch_renderer is None else c.CD_ON if batch_renderer else c.CD_OFF
    desc.receive = ctypes.cast(receiver, ctypes.c_void_p)
    world._call(c.cd_render_views, ctypes.byref(desc))
    return pictures
