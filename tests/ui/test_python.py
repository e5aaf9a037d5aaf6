"""candela.ui, with no window."""

import re
import subprocess
import sys
import unittest

import numpy as np
from PIL import Image

import candela
from candela.ui import UI
from support.command import ROOT, CommandTest


class Widgets(unittest.TestCase):
    def setUp(self):
        self.engine = self.enterContext(candela.Engine())
        self.world, self.ui = candela.World(self.engine), UI(self.engine)

    def play(self, show, **events):
        """Gives where the last widget lies."""
        for frame in range(24):
            self.world.input.advance(**events if frame == 0 else {})
            self.world.update(0)
            with self.ui.frame(self.world, (640, 480)), self.ui.panel("Test", "bottom_right", offset=(8, 8)):
                show()
                rect = self.ui.rect
        return rect

    def click(self, show, across=0.5, down=0.5):
        x, y, width, height = self.play(show)
        self.play(show, pointer=(x + across * width, y + down * height), press="mouse_left", release="mouse_left")

    def edit(self, widget, value, *more, across=0.5, text=""):
        def show():
            nonlocal value
            value = widget("100% ##", value, *more)

        self.click(show, across)
        self.play(show, text=text)
        return value

    def test_widgets_return_their_new_values(self):
        self.assertIs(self.edit(self.ui.checkbox, False), True)
        self.assertTrue(self.ui.wants_mouse)
        self.assertAlmostEqual(self.edit(self.ui.slider, 0.1, 0, 4), 2, delta=0.1)
        self.assertEqual(self.edit(self.ui.slider_int, 1, 0, 4, across=0.95), 4)
        self.assertEqual(self.edit(self.ui.text_field, "old", text="лиса %s"), "лиса %s")
        self.assertTrue(self.ui.wants_keyboard)

    def test_a_component_is_edited(self):
        spinner = self.world.add().add("spinner")
        self.click(lambda: self.ui.fields(spinner))
        self.play(lambda: self.ui.fields(spinner), text="180")
        self.play(lambda: self.ui.fields(spinner), press="enter", release="enter")
        self.assertAlmostEqual(spinner["speed"], np.pi)

    def test_misuse_raises_and_the_next_frame_works(self):
        with self.assertRaisesRegex(candela.CandelaError, "no panel"), self.ui.frame(self.world):
            self.ui.button("Outside")
        with self.assertRaises(ZeroDivisionError):
            self.play(lambda: 1 / 0)
        with self.assertRaisesRegex(ValueError, "32 bits"):
            self.play(lambda: self.ui.combo("", 2**40, ["a"]))
        self.assertGreater(self.play(lambda: self.ui.combo("", 0, ["a"]))[2], 200)
        self.engine.close()
        with self.assertRaisesRegex(candela.CandelaError, "closed"):
            self.ui.label("Late")


class Manual(CommandTest):
    def test_its_script_runs_and_only_the_module_loads_imgui(self):
        before = "import candela\nassert 'imgui' not in open('/proc/self/maps').read()\n"
        script = re.findall(r"```python\n(.*?)```", (ROOT / "docs/ui.md").read_text(), re.DOTALL)[0]
        subprocess.run([sys.executable, "-c", before + script], cwd=self.folder, check=True)
        picture = np.asarray(Image.open(self.folder / "menu.png"))[..., :3]
        self.assertGreater((picture == (0x4C, 0x51, 0x5D)).all(2).sum(), 4000)  # the button under the pointer
