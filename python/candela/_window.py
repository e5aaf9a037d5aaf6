"""A window, and the loop of its frames."""

import ctypes
import threading
import time
import weakref
from collections.abc import Iterator
from typing import Any, Literal

from candela._closable import Closable
from candela._input import Input
from candela._library import CandelaError, Handle, c, call, decode, encode
from candela._math import look_up, name_enum, to_size

CURSORS = name_enum("cd_cursor", "CD_CURSOR_")
LONGEST_STEP = 0.25  # seconds; after a stall, such as the first frame's compiling, a game goes on where it was
LONGEST_WAIT = 0.1  # seconds in the library, where Python cannot answer Ctrl-C
Cursor = Literal["arrow", "text", "hand", "resize_x", "resize_y", "captured"]


def _require_main_thread() -> None:
    if threading.current_thread() is not threading.main_thread():
        raise CandelaError("a window can be used only on the main thread")


class Window(Closable):
    """A window on X11 or Wayland. Give it to an `Engine`, whose worlds then read its input and `present` in it."""

    def __init__(
        self, title: str = "Candela", size: tuple[int, int] | None = None, *, fullscreen: bool = False
    ) -> None:
        """`size` is in points, so the window has more pixels at high DPI. Default: 1280 by 720."""
        _require_main_thread()
        desc = c.cd_window_desc(encode(title), *((0, 0) if size is None else to_size(size)), fullscreen)
        self._handle = Handle("window", call(c.cd_window_create, ctypes.byref(desc)), c.cd_window_destroy)
        weakref.finalize(self, self._handle.close)
        self._title, self._input = title, Input()
        self._cursor: Cursor = "arrow"
        self._poll(0)

    def _call(self, function: Any, *arguments: object) -> Any:
        _require_main_thread()
        with self._handle as window:
            return function(window, *arguments)

    def _poll(self, seconds: float) -> None:
        with self._handle:
            self._input._copy(self._call(c.cd_window_poll, seconds))

    @property
    def input(self) -> Input:
        """Always the same object, which `frames` renews for each frame."""
        return self._input

    def frames(self) -> Iterator[float]:
        """Takes each frame's input, and yields the seconds since the frame before: at first 0, and at most 0.25.

        It rests while the window is minimised, and ends when the user asks to close it.
        """
        before = None
        while True:
            self._poll(0)
            while not (self._input.size[0] or self._input.closing):
                self._poll(LONGEST_WAIT)
            if self._input.closing:
                return
            now = time.monotonic()
            yield 0 if before is None else min(now - before, LONGEST_STEP)
            before = now

    @property
    def title(self) -> str:
        return self._title

    @title.setter
    def title(self, value: str) -> None:
        self._call(c.cd_window_set_title, encode(value))
        self._title = value

    @property
    def fullscreen(self) -> bool:
        """Whether it fills its monitor, at that monitor's own resolution."""
        return bool(self._call(c.cd_window_is_fullscreen))

    @fullscreen.setter
    def fullscreen(self, value: bool) -> None:
        self._call(c.cd_window_set_fullscreen, value)

    @property
    def cursor(self) -> Cursor:
        """The pointer's shape. A "captured" one is hidden and held in the window, so that it can move without end."""
        return self._cursor

    @cursor.setter
    def cursor(self, value: Cursor) -> None:
        self._call(c.cd_window_set_cursor, look_up(value, CURSORS, "cursors"))
        self._cursor = value

    @property
    def clipboard(self) -> str:
        return decode(self._call(c.cd_window_get_clipboard))

    @clipboard.setter
    def clipboard(self, value: str) -> None:
        self._call(c.cd_window_set_clipboard, encode(value))

    def close(self) -> None:
        """Closes its engine first."""
        _require_main_thread()
        self._handle.close()
