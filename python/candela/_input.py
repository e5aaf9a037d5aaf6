"""The keyboard, the mouse and gamepads, one frame at a time."""

import ctypes
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from candela._library import c, decode, encode, expect
from candela._math import from_list, look_up, name_enum, to_finite_floats, to_positive, to_size

KEYS = (
    {name: number for name, number in name_enum("cd_key", "CD_KEY_").items() if name != "none"}
    | {f"f{index + 1}": c.CD_KEY_F1 + index for index in range(12)}
    | {f"keypad_{index}": c.CD_KEY_KEYPAD_0 + index for index in range(10)}
    | {sign: ord(sign.upper()) for sign in "abcdefghijklmnopqrstuvwxyz0123456789',-./;=[\\]`"}
)
KEY_NAMES = {number: name for name, number in KEYS.items()}
BUTTONS = name_enum("cd_button", "CD_BUTTON_")
EVENTS = name_enum("cd_event_kind", "CD_EVENT_")
EVENT_NAMES = {number: name for name, number in EVENTS.items()}
Names = str | Iterable[str]


def _list_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


class Event(NamedTuple):
    kind: str
    """"press", "release", "text", "move", "leave", "wheel", "drop", "focus", "expose" or "close"."""
    key: str = ""
    """Of a press or a release. It is empty for a key that has no name."""
    character: str = ""
    """What is typed. For a letter's key, it is the capital that the user's layout gives that key."""
    x: float = 0
    y: float = 0
    """The pointer's place, or the wheel's notches."""
    path: str = ""
    """Of a file that is dropped."""


def _to_struct(event: Event) -> Any:
    expect(event, Event)
    kind, key = look_up(event.kind, EVENTS, "events"), look_up(event.key, KEYS, "keys") if event.key else 0
    x, y = to_finite_floats((event.x, event.y), 2, "an event's x and y")
    return c.cd_event(kind, key, ord(event.character or "\0"), x, y, encode(event.path) if event.path else None)


def _to_event(struct: Any) -> Event:
    character, path = chr(struct.character) if struct.character else "", (struct.path or b"")
    name = path.decode(errors="surrogateescape")
    return Event(EVENT_NAMES[struct.kind], KEY_NAMES.get(struct.key, ""), character, struct.x, struct.y, name)


class Gamepad:
    """Buttons are named as on an Xbox gamepad, such as "a", "left_bumper", "start" or "up"."""

    def __init__(self, owner: "Input", index: int) -> None:
        self._owner, self._index = owner, index

    @property
    def _shown(self) -> Any:
        return self._owner._shown.gamepads[self._index]

    @property
    def connected(self) -> bool:
        return bool(self._shown.connected)

    @property
    def name(self) -> str:
        return decode(self._shown.name)

    def down(self, button: str) -> bool:
        return bool(self._shown.down[look_up(button, BUTTONS, "buttons")])

    def pressed(self, button: str) -> bool:
        return bool(self._shown.pressed[look_up(button, BUTTONS, "buttons")])

    def released(self, button: str) -> bool:
        return bool(self._shown.released[look_up(button, BUTTONS, "buttons")])

    @property
    def left_stick(self) -> tuple[float, float]:
        """Right and down, from -1 to 1. It is 0 within a dead zone, and never longer than 1."""
        return self._shown.left_x, self._shown.left_y

    @property
    def right_stick(self) -> tuple[float, float]:
        return self._shown.right_x, self._shown.right_y

    @property
    def triggers(self) -> tuple[float, float]:
        """The left and the right one, from 0 to 1."""
        return self._shown.left_trigger, self._shown.right_trigger

    def set(
        self,
        *,
        press: Names = (),
        release: Names = (),
        left_stick: ArrayLike | None = None,
        right_stick: ArrayLike | None = None,
        triggers: ArrayLike | None = None,
    ) -> None:
        """Scripts this frame, after `Input.advance`. It connects the gamepad, and what you leave out stays."""
        pads = self._owner._struct.gamepads
        pad = c.cd_gamepad.from_buffer_copy(pads[self._index])
        for names, changes, down in ((press, pad.pressed, True), (release, pad.released, False)):
            for button in (look_up(name, BUTTONS, "buttons") for name in _list_names(names)):
                changes[button] |= pad.down[button] != down
                pad.down[button] = down
        for side, stick in (("left", left_stick), ("right", right_stick)):
            if stick is not None:
                x, y = to_finite_floats(stick, 2, "a stick")
                setattr(pad, f"{side}_x", x / max(math.hypot(x, y), 1))
                setattr(pad, f"{side}_y", y / max(math.hypot(x, y), 1))
        if triggers is not None:
            pulls = to_finite_floats(triggers, 2, "triggers")
            pad.left_trigger, pad.right_trigger = (min(max(pull, 0), 1) for pull in pulls)
        pad.connected = True
        pads[self._index] = pad


class Input:
    """One frame's input, which a `Window` fills, or a script by `advance`. Places and sizes are in pixels.

    A key is a place on a US keyboard, such as "w", "1", "space", "left", "f1" or "shift", or a button such as
    "mouse_left". In a "fixed_update" callback, changes are those since the fixed step before, so each is seen once.
    """

    def __init__(self, size: tuple[int, int] | None = None, scale: float = 1) -> None:
        """A script gives the size and the scale of the window that it stands in for."""
        self._struct = self._shown = c.cd_input(scale=to_positive(scale, "scale"))
        self._events: Any = None  # that the struct points to
        if size is not None:
            self._struct.width, self._struct.height = to_size(size)

    def down(self, key: str) -> bool:
        return bool(self._shown.down[look_up(key, KEYS, "keys")])

    def pressed(self, key: str) -> bool:
        """Since the frame before. A quick tap is both pressed and released."""
        return bool(self._shown.pressed[look_up(key, KEYS, "keys")])

    def released(self, key: str) -> bool:
        return bool(self._shown.released[look_up(key, KEYS, "keys")])

    @property
    def pointer(self) -> tuple[float, float]:
        """Its x and y, from the top left."""
        return self._shown.x, self._shown.y

    @property
    def moved(self) -> tuple[float, float]:
        """The pointer's way since the frame before."""
        return self._shown.moved_x, self._shown.moved_y

    @property
    def wheel(self) -> float:
        """Notches since the frame before, away from the user."""
        return float(self._shown.wheel)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the window's picture. They are 0 where there is none."""
        return self._shown.width, self._shown.height

    @property
    def scale(self) -> float:
        """Pixels per point: 2 at high DPI."""
        return float(self._shown.scale)

    @property
    def closing(self) -> bool:
        """Whether the user has asked to close the window, since the frame before."""
        return bool(self._shown.closing)

    @property
    def events(self) -> list[Event]:
        """All that has happened since the frame before, in order. A fixed step has none."""
        return [
            _to_event(each) for each in from_list(c.cd_list(self._shown.events, self._shown.event_count), c.cd_event)
        ]

    @property
    def text(self) -> str:
        """What those events have typed."""
        return "".join(event.character for event in self.events if event.kind == "text")

    @property
    def gamepads(self) -> list[Gamepad]:
        """Four of them, connected or not. Each keeps its place while it stays connected."""
        return [Gamepad(self, index) for index in range(c.CD_GAMEPAD_COUNT)]

    def advance(
        self,
        events: Iterable[Event] = (),
        *,
        pointer: ArrayLike | None = None,
        press: Names = (),
        release: Names = (),
        wheel: float = 0,
        text: str = "",
    ) -> None:
        """Begins the next frame, in which these happen in this order. A key stays down until you release it."""
        happened = list(events)
        if pointer is not None:
            x, y = to_finite_floats(pointer, 2, "the pointer")
            happened.append(Event("move", x=x, y=y))
        happened += [Event("press", key) for key in _list_names(press)]
        happened += [Event("release", key) for key in _list_names(release)]
        happened += [Event("wheel", y=wheel)] if wheel else []
        happened += [Event("text", character=character) for character in text]
        structs = (c.cd_event * len(happened))(*map(_to_struct, happened))
        c.cd_input_advance(ctypes.byref(self._struct), structs, len(structs))
        self._events = structs

    def _copy(self, address: int) -> None:
        """Takes a window's `cd_input` into memory of its own, so that it may outlive the window."""
        source = c.cd_input.from_buffer_copy(c.cd_input.from_address(address))
        events = from_list(c.cd_list(source.events, source.event_count), c.cd_event)
        for event in events:
            event.path = event.path  # which makes a copy of the text, and points to that
        source.events = ctypes.addressof(events)
        ctypes.memmove(ctypes.byref(self._struct), ctypes.byref(source), ctypes.sizeof(source))
        self._events = events

    def _show(self, address: int) -> None:
        """Answers from the `cd_input` that a callback is to see, which in a fixed step is not the frame's."""
        if address != ctypes.addressof(self._struct):
            self._shown = c.cd_input.from_buffer_copy(c.cd_input.from_address(address))
