"""A program of one's own in a window: the game among the examples."""

import os
import subprocess
import time

from support.command import PROGRAM, CommandTest
from support.display import WindowTest

GAME = PROGRAM.parents[1] / "examples/game"


def find_ball(picture, width=800, height=450):
    """The mean place of the white pixels on the floor, in the lower half of the game's window."""
    left, top = width * 2 // 5, height * 3 // 5
    rows, columns = (picture[top : height * 9 // 10, left : width - left].min(2) > 200).nonzero()
    return (columns.mean() + left, rows.mean() + top) if len(rows) > 30 else None


class Game(WindowTest):
    size = (1000, 600)

    def setUp(self):
        super().setUp()
        self.start(GAME)
        self.until(lambda: find_ball(self.screen.look()), "the ball")

    def test_the_keys_roll_the_ball_onto_a_gem_and_escape_ends_it(self):
        self.assertAlmostEqual(find_ball(self.screen.look())[0], 400, delta=8)
        self.assertRegex(self.title(), "^0 of 8 gems")
        self.screen.do("keydown", "Right")
        self.until(lambda: self.title()[0] != "0", "a gem")
        self.keys("Escape")
        self.expect_end()

    def test_it_follows_its_size_rests_while_minimised_and_ends_when_closed(self):
        self.desktop.set_minimised(self.window, True)
        self.settle()
        self.desktop.set_minimised(self.window, False)
        self.screen.do("windowsize", self.window, 1, 1)
        time.sleep(0.2)
        self.screen.do("windowsize", self.window, 1000, 600)
        self.until(
            lambda: abs((find_ball(self.screen.look(), 1000, 600) or [0])[0] - 500) < 8, "the ball in the new middle"
        )
        self.desktop.ask_to_close(self.window)
        self.expect_end()


class NoDisplay(CommandTest):
    def test_a_window_is_refused_with_the_reason(self):
        environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        done = subprocess.run([GAME], env=environment, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn("there is no display", done.stderr)
