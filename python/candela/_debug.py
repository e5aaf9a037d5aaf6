"""Lines in the world, to see what a program is doing."""

import ctypes
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from numpy.typing import ArrayLike

from candela._colors import Color, pack_color
from candela._library import c
from candela._math import to_box, to_finite_floats, to_float, to_pose, to_positive

if TYPE_CHECKING:
    from candela._world import World


class DebugStyle(TypedDict, total=False):
    seconds: float
    """The world's time for which it stays. Default: one picture."""
    on_top: bool
    """Shows it through the surfaces in front of it. Default: off."""
    thickness: float
    """In points. Default: 1.5."""


def _to_style(color: Color, style: DebugStyle) -> Any:
    for name in style.keys() - DebugStyle.__optional_keys__:
        raise TypeError(f"a debug line has no keyword {name!r}; it has {', '.join(DebugStyle.__annotations__)}")
    made = c.cd_debug_style(pack_color(color), style.get("seconds", 0), style.get("on_top", False))
    if not made.seconds >= 0:
        raise ValueError(f"seconds must be 0 or more, not {made.seconds}")
    if "thickness" in style:
        made.width = to_positive(style["thickness"], "thickness")
    return ctypes.byref(made)


def _to_point(value: ArrayLike) -> Any:
    return c.cd_vec3(*to_finite_floats(value, 3, "a point"))


class Debug:
    """Draws in world space, into the colour of the world's next picture. Colours are as for `Overlay`."""

    __slots__ = ("_world",)

    def __init__(self, world: "World") -> None:
        self._world = world

    def line(self, start: ArrayLike, end: ArrayLike, color: Color = "#fff", **style: Unpack[DebugStyle]) -> None:
        self._world._get(c.cd_debug_line, _to_point(start), _to_point(end), _to_style(color, style))

    def box(
        self, corners: ArrayLike, color: Color = "#fff", *, pose: ArrayLike | None = None, **style: Unpack[DebugStyle]
    ) -> None:
        """`corners` is 2x3, as `Object.bounds` is, in the space of `pose`."""
        self._world._get(c.cd_debug_box, to_box(corners), to_pose(pose), _to_style(color, style))

    def sphere(self, center: ArrayLike, radius: float, color: Color = "#fff", **style: Unpack[DebugStyle]) -> None:
        self._world._get(c.cd_debug_sphere, _to_point(center), to_float(radius, "radius"), _to_style(color, style))

    def axes(self, pose: ArrayLike | None = None, length: float = 1, **style: Unpack[DebugStyle]) -> None:
        """X is red, Y green and Z blue."""
        self._world._get(c.cd_debug_axes, to_pose(pose), to_float(length, "length"), _to_style("#fff", style))

    def clear(self) -> None:
        """Removes every line, also those whose time is not up."""
        self._world._get(c.cd_debug_clear)
