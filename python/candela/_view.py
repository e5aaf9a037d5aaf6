"""From a picture's pixels to the world, and back."""

import ctypes
from typing import Any

from numpy.typing import ArrayLike

from candela._library import c
from candela._math import Doubles, from_doubles, to_float, to_vector


class View:
    """A camera at one moment, for one size of picture. The top left pixel's centre is 0, 0."""

    def __init__(self, struct: Any) -> None:
        self._struct = c.cd_view.from_buffer_copy(struct)

    def ray(self, x: float, y: float) -> tuple[Doubles, Doubles]:
        """The origin and the unit direction of the ray through a place in the picture."""
        ray = c.cd_view_get_ray(ctypes.byref(self._struct), to_float(x, "x"), to_float(y, "y"))
        return from_doubles(ray.origin), from_doubles(ray.direction)

    def project(self, point: ArrayLike) -> tuple[float, float] | None:
        """The x and y at which a point of the world is seen, or None if it is behind the camera."""
        place = c.cd_view_project(ctypes.byref(self._struct), to_vector(point, "a point"))
        return (place.x, place.y) if place.z > 0 or self._struct.lens.model == c.CD_LENS_FISHEYE else None
