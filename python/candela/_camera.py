"""Where a picture is taken from, and through what lens."""

import ctypes
import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from candela._library import c
from candela._math import Doubles, from_matrix, to_array, to_floats, to_layer_mask, to_matrix, to_numbers, to_vector
from candela._objects import Object

OPENCV_TO_OPENGL = np.array([1.0, -1.0, -1.0, 1.0])


def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0)) -> Doubles:
    """A 4x4 pose at `eye` whose -Z points at `target`, for a camera with OpenGL's axes or for a light."""
    return from_matrix(c.cd_matrix_look_at(to_vector(eye, "eye"), to_vector(target, "target"), to_vector(up, "up")))


def _read_intrinsics(value: ArrayLike) -> tuple[float, float, float, float]:
    given = to_numbers(value, "intrinsics")
    if given.shape == (3, 3):
        fx, skew, cx, below, fy, cy, x, y, z = to_floats(given, (3, 3), "intrinsics")
        if not (abs(z - 1) <= 1e-5 and all(abs(zero) <= 1e-8 for zero in (skew, below, x, y))):
            raise ValueError(
                "intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]: not transposed, and with no skew"
            )
    else:
        fx, fy, cx, cy = to_floats(value, (4,), "intrinsics")
    if not (fx > 0 and fy > 0):
        raise ValueError("the focal lengths must be above 0")
    return fx, fy, cx, cy


@dataclass(frozen=True, kw_only=True, eq=False)
class Camera:
    """What is left out comes from the world's default camera, or else from framing the world."""

    pose: ArrayLike | None = None
    """4x4, camera to world."""
    axes: Literal["opengl", "opencv"] = "opengl"
    """The pose looks along -Z with +Y up, or along +Z with +Y down."""
    intrinsics: ArrayLike | None = None
    """fx, fy, cx and cy, or the 3x3 matrix of them. As in OpenCV, the top left pixel's centre is 0, 0."""
    fov: float | None = None
    """The vertical angle in degrees, in place of intrinsics."""
    ortho: float | None = None
    """The full height of an orthographic view, in place of intrinsics."""
    near: float | None = None
    """The distance of the near clipping plane; 0 clips nothing."""
    far: float | None = None
    """The distance of the far clipping plane; 0 clips nothing."""
    source: Object | None = None
    """An object with a camera, in place of the world's default camera."""
    frame: bool = False
    """Frames the world even where it has cameras."""
    layer_mask: int | None = None
    """The layers that it sees, with bit n set for layer n."""

    distortion: ArrayLike | None = None
    """OpenCV's k1, k2, p1, p2 and, if you like, k3."""
    fisheye: ArrayLike | None = None
    """The k1 to k4 of OpenCV's fisheye model. `fov` may then be up to 360."""
    panorama: bool = False
    """Shows every direction, as an equirectangular picture."""

    def _fill_lens(self, lens: Any) -> None:
        if (self.distortion is not None) + (self.fisheye is not None) + bool(self.panorama) > 1:
            raise ValueError("a camera takes only one of distortion, fisheye and panorama")
        if self.panorama:
            lens.model = c.CD_LENS_PANORAMA
        elif self.fisheye is not None:
            lens.model = c.CD_LENS_FISHEYE
            lens.terms[:4] = to_floats(to_numbers(self.fisheye, "fisheye").ravel(), (4,), "fisheye")
        elif self.distortion is not None:
            terms = to_numbers(self.distortion, "distortion").ravel()
            if len(terms) < 4 or terms[5:].any():
                raise ValueError("distortion must be k1, k2, p1, p2 and perhaps k3; any further terms must be 0")
            lens.terms[: len(terms[:5])] = terms[:5].tolist()

    def _fill(self, choice: Any) -> Any:
        """Gives the matrix that `choice` points to."""
        self._fill_lens(choice.lens)
        if (self.intrinsics is not None) + (self.fov is not None) + (self.ortho is not None) > 1:
            raise ValueError("a camera takes only one of intrinsics, fov and ortho")
        if str(self.axes).lower() not in ("opengl", "opencv"):
            raise ValueError(f"axes must be 'opengl' or 'opencv', not {self.axes!r}")
        if not ((self.fov is None or self.fov > 0) and (self.ortho is None or self.ortho > 0)):
            raise ValueError("fov and ortho must be above 0")
        if not ((self.near is None or self.near >= 0) and (self.far is None or self.far >= 0)):
            raise ValueError("near and far cannot be negative")
        if self.intrinsics is not None:
            choice.fx, choice.fy, choice.cx, choice.cy = _read_intrinsics(self.intrinsics)
        choice.fov, choice.height, choice.frame = math.radians(self.fov or 0), self.ortho or 0, self.frame
        choice.near_plane = 0 if self.near is None else self.near or -1
        choice.far_plane = 0 if self.far is None else self.far or -1
        choice.layer_mask = to_layer_mask(self.layer_mask)
        if self.pose is None:
            return None
        is_opencv = self.axes.lower() == "opencv"
        matrix = to_matrix(
            to_array(self.pose, (4, 4), "a pose") * OPENCV_TO_OPENGL if is_opencv else self.pose, "a pose"
        )
        if not c.cd_matrix_determinant(ctypes.byref(matrix)) > 0:
            raise ValueError("the pose mirrors or flattens space, which no camera's does")
        choice.pose = ctypes.addressof(matrix)
        return matrix
