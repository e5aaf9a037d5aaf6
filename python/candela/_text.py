"""The style of text, and its layout."""

import ctypes
import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from candela._assets import Font, own
from candela._engine import Engine
from candela._fields import get_id
from candela._library import c, expect
from candela._math import from_list, look_up, name_enum, to_positive

ALIGNMENTS = name_enum("cd_align", "CD_ALIGN_")


class TextStyle(TypedDict, total=False):
    size: float
    """The size of an em, in points. Default: 16."""
    font: Font | None
    """Default: IBM Plex Sans, and then DejaVu Sans."""
    fallbacks: Iterable[Font]
    """A character comes from the first font that has it: `font`, these, and then the default ones."""
    width: float | None
    """Lines wrap to fit in it. Default: they break only at a newline."""
    align: Literal["left", "center", "right"]
    """Lines are aligned within `width`, or with none, about the text's x. Default: left."""
    line_spacing: float
    """Multiplies the height of a line. Default: 1."""


class TextLayout(NamedTuple):
    width: float
    """Of the widest line."""
    height: float
    line_count: int
    glyphs: NDArray[np.void]
    """A record for each, line by line and from left to right. It has the `index` in its font, the `font` by its place
    among the style's, the `offset` of its first character in the text, and the `x` and `y` of its origin."""


def encode_text(text: str) -> bytes:
    """A lone surrogate, and a zero that would end the text, show as the replacement character."""
    expect(text, str)
    return re.sub(r"[\0\ud800-\udfff]", "\ufffd", text).encode()


def to_style(engine: Engine, style: TextStyle, color: int = 0) -> Any:
    """A pointer to a `cd_text_style`, which keeps its fonts alive."""
    for name in style.keys() - TextStyle.__optional_keys__:
        raise TypeError(f"text has no keyword {name!r}; it has {', '.join(TextStyle.__annotations__)}")
    made = c.cd_text_style(color=color, align=look_up(style.get("align", "left"), ALIGNMENTS, "alignments"))
    for name in ("size", "width", "line_spacing"):
        if (value := style.get(name)) is not None:
            setattr(made, name, to_positive(value, name))
    fonts = [style.get("font"), *style.get("fallbacks", ())]
    made.font.id, *others = (get_id(font, c.CD_TYPE_FONT, engine) for font in fonts)
    fallbacks = (ctypes.c_uint64 * len(others))(*others)
    made.fallbacks, made.kept = c.cd_list(ctypes.addressof(fallbacks), len(others)), (fonts, fallbacks)
    return ctypes.byref(made)


def lay_out_text(engine: Engine, text: str, **style: Unpack[TextStyle]) -> TextLayout:
    """Shapes, wraps and measures text as it would be drawn."""
    expect(engine, Engine)
    encoded = encode_text(text)
    layout = own(c.cd_text_layout, engine._call_assets(c.cd_text_lay_out, encoded, to_style(engine, style)))
    glyphs = np.frombuffer(from_list(c.cd_list(layout.glyphs, layout.glyph_count), c.cd_glyph), np.dtype(c.cd_glyph))
    starts_character = (np.frombuffer(encoded, np.uint8) & 0xC0) != 0x80
    glyphs["offset"] = (np.cumsum(starts_character) - 1)[glyphs["offset"]]  # the library counts bytes
    return TextLayout(layout.width, layout.height, layout.line_count, glyphs)
