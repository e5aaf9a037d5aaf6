"""A device, with the threads and the assets that its worlds share."""

import contextlib
import ctypes
import warnings
import weakref
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from candela._closable import Closable
from candela._library import AnyPath, CandelaWarning, Handle, c, call, decode, encode, expect

if TYPE_CHECKING:
    from candela._window import Window

MAX_DEVICES = 64
LOG_FUNCTION = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_char_p)


@dataclass(frozen=True)
class Device:
    name: str
    kind: str
    """"cpu", "integrated_gpu", "discrete_gpu" or "other"."""
    driver: str
    uuid: str
    memory_bytes: int
    unusable: str
    """Why Candela cannot use it; empty where it can."""
    cuda_index: int | None = None
    """The N of "cuda:N", as PyTorch numbers it."""
    excluded: bool = False
    """Whether CUDA_VISIBLE_DEVICES keeps "auto" and "gpu" from it."""


def _to_device(info: Any) -> Device:
    kind = c.enums["cd_device_kind"][info.kind].removeprefix("CD_DEVICE_").lower()
    name, driver, uuid, unusable = map(decode, (info.name, info.driver, info.uuid, info.unusable))
    cuda_index = info.cuda_index if info.cuda_index >= 0 else None
    return Device(name, kind, driver, uuid, info.memory_bytes, unusable, cuda_index, info.excluded)


def list_devices() -> list[Device]:
    """In the order of their indices."""
    infos = (c.cd_device_info * MAX_DEVICES)()
    return [_to_device(info) for info in infos[: call(c.cd_device_list, infos, MAX_DEVICES)]]


def _get_free_handle(window: "Window") -> Handle:
    from candela._window import Window

    expect(window, Window)
    if any(engine._value for engine in window._handle._children):
        raise ValueError("the window already has an engine; close that first")
    return window._handle


class Engine(Closable):
    """Keep one for as long as you draw: opening a device takes far longer than a picture does."""

    def __init__(
        self,
        device: str | int = "auto",
        *,
        validate: bool = False,
        pin_threads: bool = False,
        texture_budget: int | None = None,
        window: "Window | None" = None,
    ) -> None:
        """`device` is "auto", "cpu", "gpu", "cuda:N", an index or a UUID. Only "auto" falls back on the CPU.

        `pin_threads` gives each worker of the CPU driver its own cores, for a program that has them to itself.
        `texture_budget` is the bytes of device memory above which textures lose their top mips, with a warning. By
        default it is two thirds of what is free.
        `window` is where its worlds `present` their frames, and get their input.
        """
        messages: deque[str] = deque()
        log = LOG_FUNCTION(lambda _, level, text: messages.append(decode(text)) if level > c.CD_LOG_DEBUG else None)
        desc = c.cd_engine_desc(device=encode(str(device).lower()), validation=c.CD_ON if validate else c.CD_DEFAULT)
        desc.pin_threads = pin_threads
        if texture_budget is not None and not 1 <= texture_budget < 2**64:
            raise ValueError(f"texture_budget is {texture_budget}, but must be a number of bytes from 1 up")
        desc.texture_budget = int(texture_budget or 0)
        desc.logger.write = ctypes.cast(log, ctypes.c_void_p)

        def destroy(address: int, kept: object = log) -> None:
            call(c.cd_engine_destroy, address)

        self._messages, self._window = messages, window
        self._assets: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()  # by id
        self._kept_files: list[int] = []  # references to the assets that keywords have named lately, oldest first
        parent = None if window is None else _get_free_handle(window)
        with parent or contextlib.nullcontext() as desc.window:
            self._handle = Handle("engine", call(c.cd_engine_create, ctypes.byref(desc)), destroy, parent)
        weakref.finalize(self, self._handle.close)

    @property
    def device(self) -> Device:
        """The one that draws. This opens it."""
        with self._handle as engine:
            device = _to_device(c.cd_device_info.from_address(call(c.cd_engine_open_device, engine)))
        self._give_warnings()
        return device

    @property
    def handle(self) -> int:
        """Its `cd_engine *`, for `candela.c`. It is valid until the engine is closed."""
        with self._handle as engine:
            return engine

    def allow_folder(self, path: AnyPath) -> None:
        """Lets models read files there, beside those in their own folder."""
        self._call_assets(c.cd_assets_allow_folder, encode(path))

    def close(self) -> None:
        """Ends its worlds and assets too. It raises where validation has found anything."""
        try:
            self._handle.close()
        finally:
            self._give_warnings()

    def _call_assets(self, function: Any, *arguments: object) -> Any:
        with self._handle as engine:
            return call(function, c.cd_engine_get_assets(engine), *arguments)

    def _give_warnings(self) -> None:
        """The library logs from any thread, where a warning that is made an exception would be lost."""
        while self._messages:
            try:
                message = self._messages.popleft()
            except IndexError:  # another thread took it
                return
            warnings.warn(message, CandelaWarning, stacklevel=3)
