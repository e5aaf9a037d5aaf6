"""Drives a real window: Xvfb is the screen, and xdotool the user's hands."""

import ctypes
import os
import shutil
import struct
import subprocess
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from support.command import CommandTest

PATIENCE = int(
    os.environ.get("CANDELA_TEST_PATIENCE", "120")
)  # seconds for anything to happen, which only a fault should reach
Point = tuple[int, int]
Result = TypeVar("Result")


def wait_for(condition: Callable[[], Result], what: str) -> Result:
    end = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < end, f"waited in vain for {what}"
        time.sleep(0.03)
    return result


class Screen:
    """An X server of its own, with no window manager."""

    def __init__(self, folder: Path, width: int = 1280, height: int = 720) -> None:
        self.file = folder / "Xvfb_screen0"
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor", "-fbdir", str(folder)]
        self.server = subprocess.Popen(
            [*command, "-screen", "0", f"{width}x{height}x24"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert self.server.stdout
        with self.server.stdout as pipe:
            self.name = f":{int(pipe.readline())}"

    def close(self) -> None:
        self.server.terminate()
        self.server.wait()

    def do(self, *words: object) -> str:
        command = ["xdotool", *map(str, words)]
        environment = os.environ | {"DISPLAY": self.name}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False).stdout.strip()

    def look(self) -> np.ndarray:
        """Its pixels as RGB. The server keeps them in a file, in the format of xwd."""
        data = self.file.read_bytes()
        header = struct.unpack(">25I", data[:100])
        width, height, start = header[4], header[5], header[0] + 12 * header[19]
        return (
            np.frombuffer(data, np.uint8, width * height * 4, start).reshape(height, width, 4)[..., 2::-1].astype(int)
        )


class Message(ctypes.Structure):
    """Xlib's XClientMessageEvent, with the room of any event."""

    _fields_ = (
        ("type", ctypes.c_int),
        ("serial", ctypes.c_ulong),
        ("sent", ctypes.c_int),
        ("display", ctypes.c_void_p),
        ("window", ctypes.c_ulong),
        ("kind", ctypes.c_ulong),
        ("format", ctypes.c_int),
        ("data", ctypes.c_long * 17),
    )


class Desktop:
    """What a window manager or a file manager would do, and xdotool cannot."""

    def __init__(self, screen: Screen) -> None:
        self.library = ctypes.CDLL("libX11.so.6")
        self.library.XOpenDisplay.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.library.XOpenDisplay(screen.name.encode()))
        self.root = self.call("XDefaultRootWindow")

    def call(self, name: str, *arguments: object) -> int:
        words = [ctypes.c_long(word) if isinstance(word, int) else word for word in arguments]
        return int(getattr(self.library, name)(self.display, *words))

    def atom(self, name: str) -> int:
        return self.call("XInternAtom", name.encode(), 0)

    def send(self, window: int, kind: str, *data: int) -> None:
        message = Message(33, window=window, kind=self.atom(kind), format=32, data=data)
        self.call("XSendEvent", window, 0, 0, ctypes.byref(message))
        self.call("XSync", 0)

    def set_text(self, window: int, name: int, kind: int, text: bytes) -> None:
        self.call("XChangeProperty", window, name, kind, 8, 0, text, len(text))
        self.call("XSync", 0)

    def set_scale(self, scale: int) -> None:
        self.set_text(self.root, self.atom("RESOURCE_MANAGER"), self.atom("STRING"), b"Xft.dpi: %d\n" % (96 * scale))

    def set_minimised(self, window: int, minimised: bool) -> None:
        state = self.atom("WM_STATE")
        self.call("XUnmapWindow" if minimised else "XMapWindow", window)
        self.call("XChangeProperty", window, state, state, 32, 0, (ctypes.c_long * 2)(3 if minimised else 1, 0), 2)
        self.call("XSync", 0)

    def ask_to_close(self, window: int) -> None:
        self.send(window, "WM_PROTOCOLS", self.atom("WM_DELETE_WINDOW"))

    def drop(self, window: int, file: Path) -> None:
        """By the XDND protocol: the window asks the owner of a selection for the file's address."""
        source = self.call("XCreateSimpleWindow", self.root, 0, 0, 1, 1, 0, 0, 0)
        selection, kind = self.atom("XdndSelection"), self.atom("text/uri-list")
        self.call("XSetSelectionOwner", selection, source, 0)
        self.send(window, "XdndEnter", source, 5 << 24, kind)
        self.send(window, "XdndDrop", source)
        event = (ctypes.c_long * 24)()
        wait_for(lambda: self.call("XCheckTypedEvent", 30, event), "a request for the dropped file")
        self.set_text(window, event[8], kind, file.as_uri().encode() + b"\r\n")
        reply = (ctypes.c_long * 24)(31, 0, 0, 0, window, selection, kind, event[8])
        self.call("XSendEvent", window, 0, 0, reply)
        self.call("XSync", 0)


@unittest.skipUnless(shutil.which("Xvfb") and shutil.which("xdotool"), "it needs Xvfb and xdotool")
class WindowTest(CommandTest):
    """Each test has a screen, and a folder of settings, of its own."""

    size = (1280, 720)

    def setUp(self) -> None:
        super().setUp()
        self.screen = Screen(self.folder, *self.size)
        self.addCleanup(self.screen.close)
        self.desktop = Desktop(self.screen)
        self.addCleanup(self.desktop.call, "XCloseDisplay")

    def start(self, *command: object) -> None:
        environment = os.environ | {"DISPLAY": self.screen.name, "XDG_CONFIG_HOME": str(self.folder)}
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen([*map(str, command)], cwd=self.folder, env=environment, stderr=log)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)
        self.window = int(
            self.until(lambda: self.screen.do("search", "--onlyvisible", "--class", "candela"), "a window")
        )
        self.screen.do("windowmove", self.window, 0, 0, "windowfocus", self.window)

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def until(self, condition: Callable[[], Result], what: str) -> Result:
        def check() -> Result:
            self.assertIsNone(self.process.poll(), self.log())
            return condition()

        return wait_for(check, what)

    def title(self) -> str:
        return self.screen.do("getwindowname", self.window)

    def expect_end(self) -> None:
        """With validation on, a message or a leak ends it with another status."""
        self.assertEqual(self.process.wait(PATIENCE), 0, self.log())

    def get_processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def settle(self) -> np.ndarray:
        """Waits until the program has come to rest, and gives what it shows. On a busy machine a thread may get no
        time for a while, so none may be ready to run either."""

        def rests() -> bool:
            before = self.get_processor_seconds()
            for _ in range(8):
                time.sleep(0.05)
                for thread in Path(f"/proc/{self.process.pid}/task").glob("*/stat"):
                    try:
                        if thread.read_text().rpartition(")")[2].split()[0] in "RD":
                            return False
                    except OSError:
                        return False
            return self.get_processor_seconds() - before < 0.05

        self.until(rests, "rest")
        return self.screen.look()

    def keys(self, *names: str) -> None:
        self.screen.do("key", *names)

    def type(self, text: object) -> None:
        self.screen.do("type", "--delay", 2, "--", text)
        self.keys("Return")

    def click(self, at: Point, button: int = 1) -> None:
        self.screen.do("mousemove", *at, "sleep", 0.05, "click", button)

    def drag(self, start: Point, end: Point, button: int = 1) -> None:
        way = [word for at in np.linspace(start, end, 4)[1:] for word in ("mousemove", *at.astype(int), "sleep", 0.04)]
        self.screen.do("mousemove", *start, "sleep", 0.05, "mousedown", button, *way, "mouseup", button)
