"""Between NumPy and the library's vectors and matrices."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from candela._library import c

Doubles = NDArray[np.float64]


def convert(value: ArrayLike, what: str, kind: Any) -> NDArray[Any]:
    """NumPy alone would cut 1.5 to 1, and wrap -1 round."""
    if not np.issubdtype(kind, np.integer):
        return np.ascontiguousarray(value, kind)
    given, limits = np.asarray(value), np.iinfo(kind)
    if not ((given >= limits.min) & (given <= limits.max)).all() or (given != given.astype(kind)).any():
        raise ValueError(f"{what} must be whole numbers from {limits.min} to {limits.max}")
    return np.ascontiguousarray(given, kind)


def to_array(value: ArrayLike, shape: tuple[int, ...], what: str, kind: Any = np.float64) -> NDArray[Any]:
    """A length of -1 in `shape` takes any."""
    array = convert(value, what, kind)
    if array.ndim != len(shape) or any(want not in (-1, got) for want, got in zip(shape, array.shape, strict=True)):
        raise ValueError(f"{what} must have the shape {str(shape).replace('-1', 'N')}, not {array.shape}")
    return array


def to_vector(value: ArrayLike, what: str) -> Any:
    return c.cd_vec3(*to_array(value, (3,), what))


def to_rotation(value: ArrayLike) -> Any:
    return c.cd_quat(*to_array(value, (4,), "a rotation"))


def to_matrix(value: ArrayLike, what: str) -> Any:
    matrix = to_array(value, (4, 4), what)
    if not np.abs(matrix[3] - (0, 0, 0, 1)).sum() <= 1e-6:
        raise ValueError(f"the last row of {what} must be 0, 0, 0, 1")
    return c.cd_matrix.from_buffer_copy(matrix)


def from_doubles(struct: Any) -> Doubles:
    return np.frombuffer(bytearray(struct), np.float64)


def from_matrix(matrix: Any) -> Doubles:
    return np.append(from_doubles(matrix), (0, 0, 0, 1)).reshape(4, 4)
