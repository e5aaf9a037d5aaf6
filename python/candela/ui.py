"""Widgets for menus and debug panels, drawn over a world's next picture. Importing this loads Dear ImGui."""

import contextlib
import ctypes
import operator
import threading
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from candela._closable import Closable
from candela._colors import Color, pack_color
from candela._engine import Engine
from candela._library import TREE, CandelaError, Handle, Interface, c, call, decode, encode, expect
from candela._math import look_up, name_enum, to_finite_floats, to_size
from candela._objects import Component
from candela._world import World

__all__ = ["UI", "Anchor"]

_ui = Interface(TREE, ui=True)
ANCHORS = name_enum("cd_ui_anchor", "CD_UI_ANCHOR_")
Anchor = Literal["top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right"]
_IMGUI = threading.RLock()  # its state is global, so all UIs take turns


def _destroy(address: int) -> None:
    with _IMGUI:
        _ui.cd_ui_destroy(address)


def _to_int32(value: int) -> int:
    if ctypes.c_int32(operator.index(value)).value != value:
        raise ValueError(f"{value} does not fit in 32 bits")
    return int(value)


class UI(Closable):
    """Call each widget in every frame, within `frame` and `panel`. One that edits a value returns the new value."""

    def __init__(self, engine: Engine, zoom: float = 1) -> None:
        """`zoom` multiplies the size of text and widgets."""
        expect(engine, Engine)
        self._engine = engine
        self._world: World | None = None  # of the frame that has begun
        desc = c.cd_ui_desc(zoom=zoom)
        window = engine._window._handle if engine._window else contextlib.nullcontext()
        with window as desc.window, engine._handle as address, _IMGUI:
            self._handle = Handle("UI", call(_ui.cd_ui_create, address, ctypes.byref(desc)), _destroy, engine._handle)
        weakref.finalize(self, self._handle.close)

    def _call(self, function: Any, *arguments: object) -> Any:
        with self._handle as ui, _IMGUI:
            return function(ui, *arguments)

    def close(self) -> None:
        self._handle.close()

    @contextlib.contextmanager
    def frame(self, world: World, size: tuple[int, int] | None = None) -> Iterator[None]:
        """Takes the world's input, and at its end draws into the world's overlay. `size` is the picture's, and by
        default the input's. A widget that was called wrongly raises there."""
        expect(world, World)
        width, height = (0, 0) if size is None else to_size(size)
        with world._handle as address:
            self._call(_ui.cd_ui_begin, address, width, height)
            self._world = world
            try:
                yield
            except BaseException:
                with contextlib.suppress(CandelaError):
                    self._end(world)
                raise
            self._end(world)

    def _end(self, world: World) -> None:
        self._world = None
        with world._handle, self._handle as ui, _IMGUI:
            call(_ui.cd_ui_end, ui)

    @property
    def wants_mouse(self) -> bool:
        """Whether the game should ignore the mouse, because it is over a panel or holds a widget."""
        return bool(self._call(_ui.cd_ui_wants_mouse))

    @property
    def wants_keyboard(self) -> bool:
        """Whether the game should ignore the keyboard, because text is being typed or a list is open."""
        return bool(self._call(_ui.cd_ui_wants_keyboard))

    @property
    def rect(self) -> tuple[float, float, float, float]:
        """The x, y, width and height in points of the last widget, or of the panel that has just ended."""
        rect = self._call(_ui.cd_ui_get_rect)
        return rect.x, rect.y, rect.width, rect.height

    @contextlib.contextmanager
    def panel(
        self,
        title: str = "",
        anchor: Anchor = "top_left",
        *,
        offset: tuple[float, float] = (0, 0),
        width: float = 0,
        height: float = 0,
        color: Color | None = None,
    ) -> Iterator[None]:
        """`offset` is its distance from the anchor's edges. A width of 0 takes 300, and a height of 0 fits."""
        place = *to_finite_floats(offset, 2, "offset"), width, height
        background = 0 if color is None else pack_color(color)
        panel = c.cd_ui_panel(encode(title), look_up(anchor, ANCHORS, "anchors"), *place, background)
        self._call(_ui.cd_ui_begin_panel, ctypes.byref(panel))
        try:
            yield
        finally:
            self._call(_ui.cd_ui_end_panel)

    def label(self, text: str) -> None:
        self._call(_ui.cd_ui_label, encode(text))

    def separator(self) -> None:
        self._call(_ui.cd_ui_separator)

    def section(self, label: str, starts_open: bool = True) -> bool:
        """A heading that a click opens and closes. Returns whether it is open."""
        return bool(self._call(_ui.cd_ui_section, encode(label), starts_open))

    def button(self, label: str) -> bool:
        """Returns whether it was clicked."""
        return bool(self._call(_ui.cd_ui_button, encode(label)))

    def checkbox(self, label: str, value: bool) -> bool:
        flag = ctypes.c_bool(value)
        self._call(_ui.cd_ui_checkbox, encode(label), ctypes.byref(flag))
        return flag.value

    def slider(self, label: str, value: float, low: float, high: float) -> float:
        number = ctypes.c_float(value)
        return number.value if self._call(_ui.cd_ui_slider, encode(label), ctypes.byref(number), low, high) else value

    def slider_int(self, label: str, value: int, low: int, high: int) -> int:
        number = ctypes.c_int32(_to_int32(value))
        self._call(_ui.cd_ui_slider_int, encode(label), ctypes.byref(number), _to_int32(low), _to_int32(high))
        return number.value

    def text_field(self, label: str, text: str, max_bytes: int = 1024) -> str:
        given = encode(text)
        buffer = ctypes.create_string_buffer(given, max(max_bytes, len(given)) + 1)
        return decode(buffer.value) if self._call(_ui.cd_ui_text_field, encode(label), buffer, len(buffer)) else text

    def combo(self, label: str, index: int, choices: Sequence[str]) -> int:
        """A drop-down list. Returns the index of the choice."""
        chosen = ctypes.c_int32(_to_int32(index))
        texts = (ctypes.c_char_p * (len(choices) + 1))(*map(encode, choices))
        self._call(_ui.cd_ui_combo, encode(label), ctypes.byref(chosen), texts)
        return chosen.value

    def fields(self, component: Component) -> bool:
        """A row for each of a component's fields. Returns whether the user changed it. A change that the component
        refuses is taken back."""
        expect(component, Component)
        if component.world is not self._world:
            raise ValueError("the component must belong to the world of the frame that has begun")
        with component.world._handle as world:
            kind, data = component._open(world)
            types = [c.cd_component_type.from_address(kind)]
            while types[0].base:
                types.insert(0, c.cd_component_type.from_address(types[0].base))
            before = ctypes.string_at(data, types[-1].size)
            changes = [self._call(_ui.cd_ui_fields, each.fields, data) for each in types]
            if any(changes) and not c.cd_component_commit(world, c.cd_component(component._id), None):
                ctypes.memmove(data, before, len(before))
                return False
            return any(changes)
