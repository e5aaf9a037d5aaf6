"""A rendered picture, as NumPy arrays."""

import ctypes
import functools
import weakref
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import DTypeLike, NDArray

from candela._library import AnyPath, c, call, encode
from candela._math import Doubles, from_matrix
from candela._view import View

Output = Literal[
    "color",
    "radiance",
    "depth",
    "id",
    "normal",
    "position",
    "albedo",
    "motion",
    "instance",
    "class",
    "camera_normal",
    "nocs",
    "metallic",
    "roughness",
    "displacement",
]
INTEGERS = {"color": np.uint8, "id": np.uint32, "instance": np.uint32, "class": np.uint32}  # the rest are float32
Floats = NDArray[np.float32]


def get_output(name: str) -> int:
    if str(name).lower() not in get_args(Output):
        raise ValueError(f"{name!r} is not one of the outputs: {', '.join(get_args(Output))}")
    return int(getattr(c, f"CD_OUTPUT_{name.upper()}"))


@functools.lru_cache(maxsize=64)
def _get_layout(name: str, width: int, height: int) -> tuple[int, Any, tuple[int, ...], np.dtype[Any]]:
    """An output's index, the ctypes array that spans its pixels, and their shape and type."""
    output, kind = get_output(name), np.dtype(INTEGERS.get(name.lower(), np.float32))
    size = c.cd_output_get_pixel_size(output)
    shape = (height, width) if size == kind.itemsize else (height, width, size // kind.itemsize)
    return output, ctypes.c_ubyte * (height * width * size), shape, kind


def _restore(head: bytes, pixels: list[bytes | None], inputs: bytes | None) -> "Picture":
    if (len(head), len(pixels)) != (ctypes.sizeof(c.cd_picture), c.CD_OUTPUT_COUNT):
        raise ValueError("the picture was pickled by another version of Candela")
    picture = c.cd_picture.from_buffer_copy(head)
    for output, data in enumerate(pixels):
        picture.pixels[output] = ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p)
    picture.inputs = inputs
    return Picture(call(c.cd_picture_copy, ctypes.byref(picture)))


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
    def outputs(self) -> tuple[Output, ...]:
        """The names of those that it holds."""
        return tuple(name for name in get_args(Output) if self._struct.pixels[get_output(name)])

    @property
    def handle(self) -> int:
        """Its `cd_picture *`, for `candela.c`. It is valid while this object lives."""
        return ctypes.addressof(self._struct)

    def __repr__(self) -> str:
        return f"<Picture {self._struct.width}x{self._struct.height}: {', '.join(self.outputs)}>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """The colour, or else its only output."""
        names = self.outputs
        if "color" not in names and len(names) > 1:
            raise ValueError(f"the picture has no colour; choose one of its outputs, as in picture[{names[0]!r}]")
        array = self[names[0]]
        if copy is False and dtype is not None and np.dtype(dtype) != array.dtype:
            raise ValueError(f"the picture cannot be given as {np.dtype(dtype)} without a copy")
        return array.astype(array.dtype if dtype is None else dtype, copy=bool(copy))

    def _repr_png_(self) -> bytes | None:
        """How a notebook shows it."""
        import tempfile

        if "color" not in self.outputs:
            return None
        with tempfile.TemporaryDirectory(prefix="candela-") as folder:
            self.save(path := Path(folder, "picture.png"))
            return path.read_bytes()

    def __reduce__(self) -> tuple[Any, ...]:
        own = self._struct
        sizes = (own.width * own.height * c.cd_output_get_pixel_size(output) for output in range(c.CD_OUTPUT_COUNT))
        pixels = [
            bytes((ctypes.c_char * size).from_address(at)) if at else None
            for at, size in zip(own.pixels, sizes, strict=True)
        ]
        head = c.cd_picture(own.width, own.height, stats=own.stats)
        head.stats.graph.passes, head.stats.graph.pass_count = None, 0
        inputs, at = b"", ctypes.c_void_p.from_buffer(own, c.cd_picture.inputs.offset).value
        while at and (path := ctypes.string_at(at + len(inputs))):
            inputs += path + b"\0"
        return _restore, (bytes(head), pixels, inputs or None)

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

    def save(self, path: AnyPath, output: Output | None = None, *, depth_scale: float | None = None) -> None:
        """The suffix chooses the format, and by default the output too: colour for .png and .jpg, else radiance.

        `depth_scale` is the metres of one step of the depth in a .png. Default: 0.001.
        """
        if depth_scale is not None:
            if not (output and get_output(output) == c.CD_OUTPUT_DEPTH and depth_scale > 0):
                raise ValueError("depth_scale is for the depth output, and must be above 0")
            call(c.cd_picture_save_depth, ctypes.byref(self._struct), encode(path), depth_scale)
        elif output:
            call(c.cd_picture_save_output, ctypes.byref(self._struct), get_output(output), encode(path))
        else:
            call(c.cd_picture_save, ctypes.byref(self._struct), encode(path))
