"""The colours of the overlay and of debug lines, which the library takes as 0xRRGGBBAA in sRGB."""

import functools
import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

from candela._assets import SLACK
from candela._fields import check_color
from candela._math import to_numbers

Color = str | ArrayLike
CLEAR = 0x100  # transparent, and not 0, which a style takes for white


def pack_colors(linear: ArrayLike) -> NDArray[np.uint32]:
    """From linear RGB or RGBA along the last axis."""
    given = to_numbers(linear, "a colour")
    if given.shape[-1:] not in ((3,), (4,)):
        raise ValueError('a colour must be text such as "#ff8000", or 3 or 4 linear numbers from 0 to 1')
    check_color(given, "a colour", True)
    if not ((given >= -SLACK) & (given <= 1 + SLACK)).all():
        raise ValueError("a colour must be linear numbers from 0 to 1")
    rgba = np.ones((*given.shape[:-1], 4))
    rgba[..., : given.shape[-1]] = given.clip(0, 1)
    rgb = rgba[..., :3]
    rgb[:] = np.where(rgb <= 0.0031308, 12.92 * rgb, 1.055 * rgb ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(255 * rgba) @ (1 << 24, 1 << 16, 1 << 8, 1), np.uint32)


def _pack(color: Color) -> int:
    if not isinstance(color, str):
        packed = pack_colors(color)
        if packed.ndim:
            raise ValueError("expected one colour, not several")
        return int(packed)
    if not re.fullmatch(r"#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})", color, re.IGNORECASE | re.ASCII):
        raise ValueError(f'a colour must be "#rgb", "#rgba", "#rrggbb" or "#rrggbbaa", not {color!r}')
    digits = color[1:] if len(color) > 5 else "".join(2 * digit for digit in color[1:])
    return int(digits.ljust(8, "f"), 16)


_pack_plain = functools.lru_cache(maxsize=1024)(_pack)  # most colours are the same in each frame


def pack_color(color: Color) -> int:
    """From hexadecimal sRGB as in CSS, or from linear numbers."""
    if isinstance(color, str) or (isinstance(color, tuple) and {int, float}.issuperset(map(type, color))):
        return _pack_plain(color) or CLEAR
    return _pack(color) or CLEAR
