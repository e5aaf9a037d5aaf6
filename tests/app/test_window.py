"""A program of one's own in a window: the game among the examples."""

import os
import subprocess
import time

from support.command import PROGRAM, CommandTest
from support.display import WindowTest

GAME = PROGRAM.parents[1] / "examples/game"


def find_hero(picture, width=960, height=540):
    """The mean column of the red cloak, in the lower half of the game's window."""
    red, green, blue = picture[height // 2 : height, :width].transpose(2, 0, 1)
    columns = ((red > 40) & (red > 3 * green) & (red > 2.2 * blue)).nonzero()[1]
    return columns.mean() if len(columns) > 100 else 0


class Game(WindowTest):
    size = (1100, 600)

    def test_it_is_played_follows_its_size_rests_while_minimised_and_ends_when_closed(self):
        self.start(GAME)
        self.assertAlmostEqual(self.until(lambda: find_hero(self.screen.look()), "the hero"), 480, delta=15)
        self.assertEqual(self.title(), "0 of 6 gems")
        self.screen.do("keydown", "w")
        self.until(lambda: self.title() != "0 of 6 gems", "a gem")
        self.screen.do("keyup", "w", "key", "Escape")
        self.until(lambda: self.title() == "Paused", "the menu")
        saved = self.folder / "saved.scene.json"
        self.until(lambda: self.click((480, 230)) or time.sleep(0.5) or saved.exists(), "the saved game")
        self.until(lambda: self.title() != "Paused", "the menu to close")

        self.desktop.set_minimised(self.window, True)
        self.settle()
        self.desktop.set_minimised(self.window, False)
        self.screen.do("windowsize", self.window, 1, 1)
        time.sleep(0.2)
        self.screen.do("windowsize", self.window, 1100, 600)
        self.until(lambda: abs(find_hero(self.screen.look(), 1100, 600) - 550) < 15, "the hero in the new middle")
        self.desktop.ask_to_close(self.window)
        self.expect_end()


class NoDisplay(CommandTest):
    def test_a_window_is_refused_with_the_reason(self):
        environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        done = subprocess.run([GAME], env=environment, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn("there is no display", done.stderr)
