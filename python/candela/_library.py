"""Finds the library, and turns its errors into exceptions."""

import ctypes
import functools
import os
import threading
import types
import weakref
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

AnyPath = str | os.PathLike[str]
BINDINGS = "lib/candela/bindings.py"  # the build generates it, beside the library that it describes


def _find_tree() -> Path:
    """A wheel holds the tree; an unpacked archive holds the package; a checkout has it in build/."""
    package, home = Path(__file__).resolve().parent, os.environ.get("CANDELA_HOME")
    places = [Path(home)] if home else [package / "tree", package.parent.parent, package.parent.parent / "build"]
    for place in places:
        if (place / BINDINGS).exists():
            return place.resolve()
    raise ImportError(f"there is no {BINDINGS} in {' or '.join(map(str, places))}; run `make`, or pip install")


@functools.cache
def _load_bindings(tree: Path) -> types.ModuleType:
    bindings = types.ModuleType("candela._bindings")
    SourceFileLoader(bindings.__name__, str(tree / BINDINGS)).exec_module(bindings)
    return bindings


class Interface:
    """Each struct, constant and function is an attribute, under its C name. Any pointer but text is a `void *`. The
    functions are those of libcandela, or with `ui`, those of libcandela-ui."""

    def __init__(self, tree: Path, ui: bool = False) -> None:
        bindings = _load_bindings(tree)
        soname = bindings.SONAME.replace(".so", "-ui.so") if ui else bindings.SONAME
        self.library = ctypes.CDLL(str(tree / "lib" / soname))  # CDLL releases the GIL during each call
        self.constants: dict[str, int] = bindings.CONSTANTS
        self.enums: dict[str, list[str]] = bindings.ENUMS
        self.structs: dict[str, Any] = bindings.STRUCTS
        self.functions: dict[str, tuple[str, str]] = {  # the result and the parameters, in C
            name: declaration for name, declaration in bindings.DECLARATIONS.items() if name.startswith("cd_ui_") == ui
        }
        self._prototypes = bindings.PROTOTYPES
        vars(self).update(self.constants | self.structs)

    def __getattr__(self, name: str) -> Any:
        """Looks a function up in the library when it is first used."""
        if name not in self.functions:
            raise AttributeError(f"the C API has no {name}")
        function = self.library[name]
        function.restype, function.argtypes = self._prototypes[name]
        return vars(self).setdefault(name, function)  # of two threads, the first wins


TREE = _find_tree()
PROGRAM = TREE / "bin/candela"
c = Interface(TREE)


class CandelaError(Exception):
    """`code` is a `cd_error_code` in lower case, such as "file", "format", "argument" or "no_device"."""

    def __init__(self, message: str, code: str = "argument") -> None:
        super().__init__(message)
        self.code = code


class CandelaWarning(UserWarning):
    """Something in a file was left out or mended, or the CPU draws in place of a GPU."""


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def encode(text: AnyPath) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise CandelaError(f"{text!r} holds a zero byte")
    return encoded


def expect(value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}, not {type(value).__name__}")


def call(function: Any, *arguments: object) -> Any:
    """Calls a function that takes a `cd_error` last."""
    error = c.cd_error()
    try:
        result = function(*arguments, ctypes.byref(error))
    except ctypes.ArgumentError as wrong:
        raise TypeError(f"{function.__name__}, {wrong}") from None
    if not getattr(result, "id", result):
        raise CandelaError(
            decode(error.message), c.enums["cd_error_code"][error.code].removeprefix("CD_ERROR_").lower()
        )
    return result


class Handle:
    """Owns something of the library's. `with` gives it, and keeps other threads from using or ending it meanwhile."""

    def __init__(
        self,
        kind: str,
        value: int,
        destroy: Callable[[int], object],
        parent: "Handle | None" = None,
        shares_lock: bool = False,
    ) -> None:
        self._kind, self._value, self._destroy, self._process = kind, value, destroy, os.getpid()
        self._lock: threading.RLock = parent._lock if parent and shares_lock else threading.RLock()
        self._children: weakref.WeakSet[Handle] = weakref.WeakSet()
        if parent:
            parent._children.add(self)

    def __enter__(self) -> int:
        if self._process != os.getpid():
            raise CandelaError(f"the {self._kind} was made before a fork; make one in each process")
        self._lock.acquire()
        if not self._value:
            self._lock.release()
            raise CandelaError(f"the {self._kind} is closed", "stale_handle")
        return self._value

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def close(self, destroy: Callable[[int], object] | None = None) -> None:
        """`destroy` takes the place of the usual function."""
        if self._process != os.getpid():  # its threads are not in this process
            return
        for child in list(self._children):
            child.close()
        with self._lock:
            value, self._value = self._value, 0
            if value:
                (destroy or self._destroy)(value)
