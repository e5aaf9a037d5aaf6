"""A scene file whose material has a .shader, through the command line."""

import json
import shutil

from support.command import PLAIN, ROOT, CommandTest

SMALL = ("--size", "32x32", "--env", "none", *PLAIN)


class Shaders(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples/shaders", self.folder / "shaders")
        self.scene = self.folder / "shaders/toon.scene.json"

    def test_the_toon_example_has_one_colour_for_each_band(self):
        for pipeline in ("deferred", "tiled"):
            with self.subTest(pipeline=pipeline):
                images = self.render(self.scene, *SMALL, "--pipeline", pipeline, aovs=["albedo"])
                ball = images["albedo"][..., 0] < 0.5 * images["albedo"][..., 2]
                bands = images["color"][ball][:, 2] / (0.9 * 3 / 3.14159265) * 4
                self.assertLess(abs(bands - bands.round()).max(), 0.01)
                self.assertLessEqual({2, 3, 4}, set(bands.round()))

    def test_a_wrong_parameter_is_refused_with_the_right_ones(self):
        scene = json.loads(self.scene.read_text())
        scene["assets"]["toon"]["parameters"]["bnads"] = 2
        self.scene.write_text(json.dumps(scene))
        self.refuse(1, '"bnads"; it has vec3 tint, int bands, float ink', "render", self.scene, *SMALL, "-o", "a.png")
