"""A rendered picture, as NumPy arrays."""

import ctypes
import functools
import weakref
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from candela._library import AnyPath, c, call, encode
from candela._math import Doubles, from_matrix
from candela._view import View

Output = Literal["color", "radiance", "depth", "id", "normal", "position", "albedo", "motion"]
Floats = NDArray[np.float32]


def get_output(name: str) -> int:
    if str(name).lower() not in get_args(Output):
        raise ValueError(f"{name!r} is not one of the outputs: {', '.join(get_args(Output))}")
    return int(getattr(c, f"CD_OUTPUT_{name.upper()}"))


@functools.lru_cache(maxsize=64)
def _get_layout(name: str, width: int, height: int) -> tuple[int, Any, tuple[int, ...], np.dtype[Any]]:
    """An output's index, the ctypes array that spans its pixels, and their shape and type."""
    output, kind = get_output(name), np.dtype({"color": np.uint8, "id": np.uint32}.get(name.lower(), np.float32))
    size = c.cd_output_get_pixel_size(output)
    shape = (height, width) if size == kind.itemsize else (height, width, size // kind.itemsize)
    return output, ctypes.c_ubyte * (height * width * size), shape, kind


class Picture:
    """Its arrays have the top row first, are yours to write to, and outlive both it and the engine."""

    def __init__(self, address: int) -> None:
        self._struct = c.cd_picture.from_address(address)
        ending: Any = weakref.finalize(self._struct, c.cd_picture_destroy, address)
        ending.atexit = False  # a later exit handler may still read the arrays

    def __getitem__(self, name: Output) -> NDArray[Any]:
        picture = self._struct
        output, span, shape, kind = _get_layout(str(name), picture.width, picture.height)
        address = picture.pixels[output]
        if not address:
            raise KeyError(f"the picture was rendered without {name!r} among its outputs")
        memory = span.from_address(address)
        memory.owner = picture
        return np.ndarray(shape, kind, memory)

    @property
    def color(self) -> NDArray[np.uint8]:
        """H x W x 4: tone mapped sRGB, with straight alpha."""
        return self["color"]

    @property
    def depth(self) -> Floats:
        """H x W: distance along the view axis, or 0 where nothing is seen."""
        return self["depth"]

    @property
    def id(self) -> NDArray[np.uint32]:
        """H x W: each `Object.number`, or 0."""
        return self["id"]

    @property
    def exposure(self) -> float:
        """The gain that the colour got."""
        return float(self._struct.stats.exposure)

    @property
    def intrinsics(self) -> Doubles:
        """The 3x3 matrix that was used; in pixels a metre for an orthographic view."""
        view = self._struct.stats.view
        return np.array([[view.fx, 0, view.cx], [0, view.fy, view.cy], [0, 0, 1]])

    @property
    def pose(self) -> Doubles:
        """The 4x4 camera to world that was used, with OpenGL's axes."""
        return from_matrix(self._struct.stats.view.pose)

    @property
    def view(self) -> View:
        """Turns its pixels into rays, and points into its pixels."""
        return View(self._struct.stats.view)

    def save(self, path: AnyPath, output: Output | None = None) -> None:
        """The suffix chooses the format, and by default the output too: colour for .png and .jpg, else radiance."""
        if output:
            call(c.cd_picture_save_output, ctypes.byref(self._struct), get_output(output), encode(path))
        else:
            call(c.cd_picture_save, ctypes.byref(self._struct), encode(path))
