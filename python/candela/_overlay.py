"""2D shapes and text over a world's next picture."""

import contextlib
import ctypes
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from candela._assets import Texture
from candela._colors import Color, pack_color, pack_colors
from candela._fields import get_id
from candela._library import c, expect
from candela._math import to_array, to_finite, to_finite_floats, to_float, to_positive
from candela._text import TextStyle, encode_text, lay_out_text, to_style

if TYPE_CHECKING:
    from candela._world import World


def _to_rect(value: ArrayLike) -> Any:
    return c.cd_rect(*to_finite_floats(value, 4, "a rectangle"))


class Overlay:
    """Draws over the colour of the world's next picture, after tone mapping. Draw it again for each frame.

    Places are in points from the top left corner, and a rectangle is x, y, width and height. A colour is sRGB text
    such as "#ff8000" or "#ff800080", or 3 or 4 linear numbers.
    """

    __slots__ = ("_world",)

    def __init__(self, world: "World") -> None:
        self._world = world

    def _draw(self, function: Any, *arguments: object) -> None:
        """Each call pushes the clips anew, since the library drops them at a picture and at an update."""
        with self._world._handle as world:
            for clip in self._world._clips:
                scale = c.cd_world_get_overlay_scale(world)
                c.cd_draw_push_clip(world, c.cd_rect(*(pixels / scale for pixels in clip)))
            function(world, *arguments)
            for _ in self._world._clips:
                c.cd_draw_pop_clip(world)

    def _to_texture(self, texture: Texture | None) -> Any:
        return c.cd_texture(get_id(texture, c.CD_TYPE_TEXTURE, self._world.engine))

    @property
    def scale(self) -> float:
        """The pixels per point of later calls. It follows the input's scale until you set it, and again after None."""
        return float(self._world._get(c.cd_world_get_overlay_scale))

    @scale.setter
    def scale(self, value: float | None) -> None:
        self._world._get(c.cd_world_set_overlay_scale, 0 if value is None else to_positive(value, "scale"))

    @contextlib.contextmanager
    def clip(self, rect: ArrayLike) -> Iterator[None]:
        """Keeps what its `with` block draws within a rectangle, and within those of the blocks around it."""
        pixels = [self.scale * points for points in to_finite_floats(rect, 4, "a rectangle")]
        self._world._clips.append(pixels)
        try:
            yield
        finally:
            self._world._clips.remove(pixels)

    def text(self, text: str, position: ArrayLike, color: Color = "#fff", **style: Unpack[TextStyle]) -> None:
        """The y of `position` is the top of the first line."""
        x, y = to_finite_floats(position, 2, "a position")
        self._draw(c.cd_draw_text, x, y, encode_text(text), to_style(self._world.engine, style, pack_color(color)))

    def measure(self, text: str, **style: Unpack[TextStyle]) -> tuple[float, float]:
        """The width and the height that `text` would cover."""
        return lay_out_text(self._world.engine, text, **style)[:2]

    def rect(self, rect: ArrayLike, color: Color = "#fff", *, radius: float = 0) -> None:
        """`radius` rounds the corners. Half the side of a square makes it a circle."""
        self._draw(c.cd_draw_rect, _to_rect(rect), to_float(radius, "radius"), pack_color(color))

    def outline(self, rect: ArrayLike, color: Color = "#fff", *, radius: float = 0, thickness: float = 1) -> None:
        """It lies within the rectangle."""
        sizes = to_float(radius, "radius"), to_float(thickness, "thickness")
        self._draw(c.cd_draw_outline, _to_rect(rect), *sizes, pack_color(color))

    def line(self, start: ArrayLike, end: ArrayLike, color: Color = "#fff", *, thickness: float = 1) -> None:
        """It has round ends."""
        ends = *to_finite_floats(start, 2, "start"), *to_finite_floats(end, 2, "end")
        self._draw(c.cd_draw_line, *ends, to_float(thickness, "thickness"), pack_color(color))

    def image(
        self, texture: Texture, rect: ArrayLike, color: Color = "#fff", *, source: ArrayLike = (0, 0, 1, 1)
    ) -> None:
        """`source` is a rectangle of the texture, in fractions of its size. The colour multiplies it."""
        expect(texture, Texture)
        part = ctypes.byref(_to_rect(source))
        self._draw(c.cd_draw_image, _to_rect(rect), self._to_texture(texture), part, pack_color(color))

    def triangles(
        self,
        positions: ArrayLike,
        color: Color = "#fff",
        *,
        texture: Texture | None = None,
        uvs: ArrayLike | None = None,
    ) -> None:
        """Each three rows of the N x 2 `positions` are a triangle, without anti-aliasing.

        `color` may have a row for each vertex.
        """
        points = to_array(to_finite(positions, "positions"), (-1, 2), "positions", np.float32)
        if len(points) % 3:
            raise ValueError(f"each three vertices are a triangle, and {len(points)} leave some over")
        vertices = np.zeros(len(points), np.dtype(c.cd_overlay_vertex))
        vertices["x"], vertices["y"] = points.T
        if uvs is not None:
            vertices["u"], vertices["v"] = to_array(to_finite(uvs, "uvs"), points.shape, "uvs", np.float32).T
        colors = np.asarray(pack_color(color) if isinstance(color, str) else pack_colors(color))
        if colors.shape not in ((), (len(points),)):
            raise ValueError(f"give one colour, or one for each of the {len(points)} vertices")
        vertices["color"] = colors
        self._draw(c.cd_draw_triangles, vertices.ctypes, len(vertices), self._to_texture(texture))
