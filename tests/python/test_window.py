"""A Python program in a real window."""

import sys

import numpy as np

from support.display import WindowTest

GAME = """
import concurrent.futures, os, unittest, candela
expect = unittest.TestCase().assertRaisesRegex
window = candela.Window("ready", (64, 48))
engine = candela.Engine(os.environ.get("CANDELA_TEST_DEVICE", "cpu"), validate=True, window=window)
expect(ValueError, "already has an engine", candela.Engine, window=window)
expect(ValueError, "cursors", setattr, window, "cursor", "claw")
elsewhere = concurrent.futures.ThreadPoolExecutor().submit(next, window.frames())
expect(candela.CandelaError, "main thread", elsewhere.result)
window.cursor, window.clipboard = "hand", "копия"
assert window.clipboard == "копия"
world, heard = candela.World(engine), []

@world.on("fixed_update")
def listen(seconds):
    heard.extend(key for key in ("space", "mouse_left") if world.input.pressed(key))
    expect(candela.CandelaError, "cannot be closed", window.close)

for seconds in window.frames():
    assert 0 <= seconds <= 0.25
    heard += [os.path.basename(event.path) for event in window.input.events if event.kind == "drop"]
    if window.input.pressed("f11"):
        window.fullscreen = not window.fullscreen
    world.update(seconds)
    world.overlay.rect((*world.input.pointer, 8, 8), "#ff8000")
    world.present(effects=False, exposure=1, background_color=(0, 0, 1), environment=(1, 1, 1))
    window.title = f"{heard} {window.fullscreen}"

window.close()
expect(candela.CandelaError, "closed", world.update, 0)
expect(candela.CandelaError, "closed", next, window.frames())
assert window.input.closing and window.input.events[-1].kind == "close"
"""


class Window(WindowTest):
    size = (96, 64)

    def test_a_game_reads_input_shows_frames_and_ends_when_it_is_closed(self):
        self.start(sys.executable, "-X", "utf8", "-c", GAME)
        self.until(lambda: self.title() == "[] False", "the first frame")
        self.keys("space")
        self.until(lambda: self.title() == "['space'] False", "the key")
        self.click((20, 10))
        expected = np.full((48, 64, 3), (0, 0, 255))
        expected[10:18, 20:28] = 255, 128, 0
        self.until(lambda: np.abs(self.screen.look()[:48, :64] - expected).max() <= 1, "a square at the pointer")
        self.until(lambda: "mouse_left" in self.title(), "the click")
        self.desktop.drop(self.window, self.folder / "a.glb")
        self.keys("F11")
        self.until(lambda: self.title() == "['space', 'mouse_left', 'a.glb'] True", "the file and full screen")
        self.desktop.ask_to_close(self.window)
        self.expect_end()
