"""Python functions that a world's updates call."""

import ctypes
import threading
import weakref
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, NamedTuple

from candela._library import CandelaError, c, call, decode
from candela._math import from_list
from candela._objects import Object

if TYPE_CHECKING:
    from candela._world import World

PHASES = ("fixed_update", "update", "late_update")
NOTICES = {
    c.CD_NOTICE_ENTER: "trigger_enter",
    c.CD_NOTICE_LEAVE: "trigger_leave",
    c.CD_NOTICE_ANIMATION_EVENT: "animation_event",
    c.CD_NOTICE_ANIMATION_END: "animation_end",
}
CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


class Notice(NamedTuple):
    """Something that has happened in an update."""

    kind: str
    """"trigger_enter", "trigger_leave", "animation_event" or "animation_end"."""
    object: Object
    """The one that has the trigger or the animator."""
    other: Object | None
    """What has entered or left the trigger."""
    name: str
    """Of the event, or of the animation that has ended."""


def read_notices(world: "World", first: int = 0) -> list[Notice]:
    with world._handle as address:
        structs = from_list(c.cd_world_get_notices(address), c.cd_notice)[first:]
        return [
            Notice(
                NOTICES[each.kind],
                Object(world, each.object.id),
                Object(world, each.other.id) if each.other.id else None,
                decode(each.name),
            )
            for each in structs
        ]


def _concerns(notice: Notice, owner: Object) -> bool:
    """As in the library, an animator's notices rise to its object's ancestors."""
    if notice.other:
        return owner in (notice.object, notice.other)
    at = notice.object if notice.object.exists else None
    while at and at != owner:
        at = at.parent
    return at is not None


class _Listener(NamedTuple):
    event: str
    function: Callable[[Any], object]
    owner: Object | None


def _serve(reference: "weakref.ref[Callbacks]") -> Generator[None, int, None]:
    """The library calls this generator's `send`. No exception can pass through C, so it keeps one for later.

    A plain function would lose Ctrl-C, which Python raises on entering it, before any `try`.
    """
    while True:
        try:
            while True:
                address = yield
                if callbacks := reference():
                    callbacks._run_phase(c.cd_call.from_address(address))
                callbacks = None
        except BaseException as failure:
            if not (callbacks := reference()) or not callbacks._world._handle.is_in_update():
                return  # the generator itself is being closed
            # Without this frame, since whoever clears the traceback's frames would close the generator.
            below = failure.__traceback__.tb_next if failure.__traceback__ else None
            callbacks._failure = callbacks._failure or failure.with_traceback(below)
            callbacks = None


class Callbacks:
    """The listeners of one world. An object that is neither listed nor saved holds a component for each phase."""

    def __init__(self, world: "World") -> None:
        self._world = world
        self._listeners: dict[_Listener, None] = {}  # a set that keeps its order
        self._components: dict[str, Any] = {}
        self._failure: BaseException | None = None
        self._told = 0  # of this update's notices
        server = _serve(weakref.ref(self))
        next(server)
        self._entry = CALLBACK(server.send)

    def add(self, event: str, function: Callable[[Any], object] | None, owner: Object | None) -> Any:
        """With no function, it gives a decorator."""
        if event not in PHASES and event not in NOTICES.values():
            raise ValueError(f"{event!r} is not one of the events: {', '.join([*PHASES, *NOTICES.values()])}")
        if function is None:
            return lambda decorated: self.add(event, decorated, owner)
        if not callable(function):
            raise TypeError(f"expected a function, not {type(function).__name__}")
        with self._world._handle as world:
            if event in PHASES and event not in self._components:
                self._components[event] = self._add_component(world, event)
            self._listeners[_Listener(event, function, owner)] = None
        return function

    def remove(self, function: Callable[[Any], object]) -> None:
        with self._world._handle:
            found = [each for each in self._listeners if each.function == function]
            if not found:
                raise ValueError(f"{function!r} is not a callback of this world")
            for each in found:
                del self._listeners[each]

    def _add_component(self, world: int, phase: str) -> Any:
        if not self._world._hidden:
            desc = c.cd_object_desc(name=b"Python's callbacks")
            self._world._hidden = call(c.cd_object_create, world, ctypes.byref(desc)).id
            call(c.cd_object_set_saved, world, c.cd_object(self._world._hidden), False)
        kind = c.cd_component_type(name=f"Python's {phase}".encode(), user=PHASES.index(phase) + 1)
        setattr(kind, phase, ctypes.c_void_p.from_buffer(self._entry).value)
        self._world._handle.kept.append(kind)
        return call(c.cd_component_add, world, c.cd_object(self._world._hidden), ctypes.byref(kind), None)

    def _tell(self, event: str, argument: float | Notice) -> None:
        """A listener may add and remove others."""
        for listener in [each for each in self._listeners if each.event == event]:
            owner = listener.owner
            if owner and isinstance(argument, Notice) and not _concerns(argument, owner):
                continue
            if listener in self._listeners and (not owner or owner._is_running()):
                listener.function(argument)

    def _tell_notices(self) -> None:
        for notice in read_notices(self._world, self._told):
            self._told += 1
            self._tell(notice.kind, notice)

    def _run_phase(self, arguments: Any) -> None:
        if self._failure:
            return
        self._tell_notices()
        frame_input = self._world.input
        try:
            frame_input._show(c.cd_world_get_input(arguments.world))
            self._tell(PHASES[arguments.user - 1], arguments.seconds)
        finally:
            frame_input._shown = frame_input._struct

    def update(self, world: int, seconds: float) -> None:
        """After a listener's exception, the library ends the frame without Python, and the exception is raised."""
        if self._world._handle.is_in_update():
            raise CandelaError("a world cannot be updated from one of its own callbacks")
        for each in [each for each in self._listeners if each.owner and not each.owner.exists]:
            del self._listeners[each]
        for phase, component in self._components.items():  # so that the library need not call Python in vain
            call(c.cd_component_set_enabled, world, component, any(each.event == phase for each in self._listeners))
        self._told = 0
        try:
            self._world._handle.updater = threading.get_ident()
            call(c.cd_world_update, world, seconds)
            if self._failure:
                raise self._failure
            self._tell_notices()
        finally:
            self._world._handle.updater = self._failure = None
