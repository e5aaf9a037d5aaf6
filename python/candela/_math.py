"""Between NumPy and the library's vectors and matrices."""

import ctypes
import operator
import struct
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from candela._library import c, expect

Doubles = NDArray[np.float64]
MATRIX = struct.Struct("12d")
LARGEST_FLOAT = 3.4e38  # of 32 bits
LAST_ROW_TOLERANCE = 1e-6
READ_ONLY = "this is a copy, so writing into it would change nothing: change its .copy(), and assign or set that whole"


class Snapshot(np.ndarray[Any, np.dtype[np.float64]]):
    """A value that was read from the library. Writing into it would change nothing there, so it is read-only."""

    def __setitem__(self, key: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise ValueError(READ_ONLY)
        super().__setitem__(key, value)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))


def _rebind(name: str) -> Any:
    """As for a tuple, `o.position += step` makes a new value, which the property is then given."""
    return lambda self, other: getattr(np.ndarray, f"__i{name}__" if self.flags.writeable else f"__{name}__")(
        self, other
    )


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"):
    setattr(Snapshot, f"__i{_name}__", _rebind(_name))


def freeze(array: Doubles) -> Doubles:
    snapshot = array.view(Snapshot)
    snapshot.flags.writeable = False
    return snapshot


def to_numbers(value: ArrayLike, what: str) -> NDArray[Any]:
    """NumPy alone would drop a mask or an imaginary part, and take None for NaN."""
    if getattr(value, "mask", None) is not None and np.ma.is_masked(value):
        raise ValueError(f"{what} must have no masked numbers")
    given = np.asarray(value)
    if given.dtype.kind == "O" and all(isinstance(each, Real) for each in given.flat):
        given = given.astype(np.float64)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"{what} must be real numbers, not {given.dtype.name}")
    return given


def convert(value: ArrayLike, what: str, kind: Any) -> NDArray[Any]:
    """NumPy alone would cut 1.5 to 1, wrap -1 round, and take a mask for the indices 0 and 1."""
    given = to_numbers(value, what)
    if np.issubdtype(kind, np.integer):
        limits = np.iinfo(kind)
        exact = given.astype(np.float64) if given.dtype.kind == "f" else given
        inside = given.dtype.kind != "b" and ((exact >= limits.min) & (exact <= limits.max)).all()
        if not inside or (exact != exact.astype(kind)).any():
            raise ValueError(f"{what} must be whole numbers from {limits.min} to {limits.max}")
    return np.require(np.atleast_1d(given), kind, ("C", "A"))


def to_finite(value: ArrayLike, what: str) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        array = convert(value, what, np.float32)
    if not np.isfinite(array).all():
        raise ValueError(f"{what} must be finite, also as 32-bit floats")
    return array


def to_array(value: ArrayLike, shape: tuple[int, ...], what: str, kind: Any = np.float64) -> NDArray[Any]:
    """A length of -1 in `shape` takes any."""
    if type(value) is np.ndarray and value.shape == shape and value.dtype == kind and value.flags.carray:
        return value
    array = convert(value, what, kind)
    if array.ndim != len(shape) or any(want not in (-1, got) for want, got in zip(shape, array.shape, strict=True)):
        raise ValueError(f"{what} must have the shape {str(shape).replace('-1', 'N')}, not {array.shape}")
    return array


def to_floats(value: Any, shape: tuple[int, ...], what: str) -> list[float]:
    """The numbers of `to_array`, row by row. The usual arguments skip NumPy's conversions, which are slow for a few."""
    kind = type(value)
    if kind in (tuple, list) and (len(value),) == shape and {int, float}.issuperset(map(type, value)):
        return list(map(float, value))
    if not (kind in (np.ndarray, Snapshot) and value.shape == shape and value.dtype.char in "fd"):
        value = to_array(value, shape, what)
    numbers: list[float] = value.ravel().tolist()
    return numbers


def to_finite_floats(value: Any, count: int, what: str) -> list[float]:
    numbers = to_floats(value, (count,), what)
    if not sum(map(abs, numbers)) < LARGEST_FLOAT:
        raise ValueError(f"{what} must be finite, also as 32-bit floats")
    return numbers


def to_float(value: Any, what: str) -> float:
    return to_finite_floats((value,), 1, what)[0]


def to_positive(value: Any, what: str) -> float:
    """For a number whose 0 the library would take for its default."""
    number = to_float(value, what)
    if not number > 0:
        raise ValueError(f"{what} must be above 0, not {value}")
    return number


def to_vector(value: ArrayLike, what: str) -> Any:
    return c.cd_vec3(*to_floats(value, (3,), what))


def to_scale(value: ArrayLike) -> Any:
    """From three numbers, or one for all the axes."""
    one = not isinstance(value, tuple) and np.ndim(value) == 0
    return to_vector(np.repeat(to_numbers(value, "a scale"), 3) if one else value, "a scale")


def to_rotation(value: ArrayLike) -> Any:
    return c.cd_quat(*to_floats(value, (4,), "a rotation"))


def to_matrix(value: ArrayLike, what: str) -> Any:
    *rows, x, y, z, w = to_floats(value, (4, 4), what)
    if not abs(x) + abs(y) + abs(z) + abs(w - 1) <= LAST_ROW_TOLERANCE:
        raise ValueError(f"the last row of {what} must be 0, 0, 0, 1")
    return c.cd_matrix.from_buffer_copy(MATRIX.pack(*rows))


def to_pose(value: ArrayLike | None) -> Any:
    """A pointer to a finite `cd_matrix`, or NULL."""
    if value is None:
        return None
    to_finite(value, "a pose")
    return ctypes.byref(to_matrix(value, "a pose"))


def to_box(corners: ArrayLike) -> Any:
    """The bounds of nothing are an empty box, whose corners are not finite."""
    least, greatest = to_array(corners, (2, 3), "a box's corners")
    if not (least > greatest).all():
        to_finite(corners, "a box's corners")
    return c.cd_box(to_vector(least, "a corner"), to_vector(greatest, "a corner"))


def to_capsule(a: ArrayLike, b: ArrayLike, radius: float) -> Any:
    return c.cd_capsule(to_vector(a, "a point"), to_vector(b, "a point"), to_float(radius, "a radius"))


def to_matrices(value: ArrayLike, count: int, what: str) -> Doubles:
    """An array of `cd_matrix`."""
    if not count and np.shape(value) == (0,):
        return np.empty((0, 3, 4))
    matrices = to_array(value, (count, 4, 4), what)
    affine = np.abs(matrices[:, 3] - (0, 0, 0, 1)).sum(1) <= LAST_ROW_TOLERANCE
    if not affine.all():
        raise ValueError(f"the last row of {what}[{affine.argmin()}] must be 0, 0, 0, 1")
    return np.ascontiguousarray(matrices[:, :3])


def from_doubles(value: Any) -> Doubles:
    return np.frombuffer(bytearray(value), np.float64)


def from_matrix(matrix: Any) -> Doubles:
    return np.append(from_doubles(matrix), (0, 0, 0, 1)).reshape(4, 4)


def from_list(values: Any, kind: Any) -> Any:
    """A copy of a `cd_list`, as a ctypes array of `kind`."""
    return (kind * values.count).from_buffer_copy(ctypes.string_at(values.items, values.count * ctypes.sizeof(kind)))


def name_enum(enum: str, prefix: str) -> dict[str, int]:
    """Its values, by their names in lower case."""
    return {name.removeprefix(prefix).lower(): c.constants[name] for name in c.enums[enum] if name != f"{prefix}COUNT"}


def look_up(name: str, known: Mapping[str, int], what: str) -> int:
    expect(name, str)
    if name.lower() not in known:
        raise ValueError(f"{name!r} is not one of the {what}: {' '.join(known)}")
    return known[name.lower()]


def to_mask(value: int, what: str) -> int:
    """Python's integers have no width, so a complement such as ~2 is negative. It means all the other layers."""
    mask = operator.index(value)
    if isinstance(value, bool) or not -(1 << 32) < mask < 1 << 32:
        raise ValueError(f"{what} must be a mask of 32 bits, such as 1 << 2 for layer 2, not {value}")
    return mask & 0xFFFFFFFF


def to_layer_mask(value: int | None) -> int:
    """The library takes 0 for all layers, as Python does None."""
    mask = 0 if value is None else to_mask(value, "layer_mask")
    if value is not None and not mask:
        raise ValueError("a layer_mask of 0 would see nothing; layer n is 1 << n")
    return mask


def to_size(size: ArrayLike) -> tuple[int, int]:
    if isinstance(size, (tuple, list)) and len(size) == 2:
        width, height = size
        if type(width) is type(height) is int and 0 < width < 1 << 32 and 0 < height < 1 << 32:
            return width, height
    width, height = to_array(size, (2,), "the width and the height", "uint32")
    if not (width and height):
        raise ValueError(f"{size!r} is not the size of a picture")
    return int(width), int(height)
