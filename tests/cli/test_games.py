"""A game's scene, with its clock and its components, and the render scale."""

import json

import numpy as np
from PIL import Image

from support.command import PLAIN, CommandTest
from support.gltf import Gltf, sphere


class Games(CommandTest):
    def write(self, *components, **clock):
        objects = [{"id": i + 1, "components": [each]} for i, each in enumerate(components)]
        scene = {"format": "candela-scene", "version": 2, **clock, "objects": objects}
        (self.folder / "game.scene.json").write_text(json.dumps(scene))
        return "game.scene.json"

    def resave(self, path, *flags):
        """Gives the scene, and its components' fields by type."""
        self.succeed("info", path, *flags, "--save-scene", "saved.scene.json")
        scene = json.loads((self.folder / "saved.scene.json").read_text())
        return scene, {each["type"]: each["fields"] for item in scene["objects"] for each in item["components"]}

    def test_set_reaches_their_fields_and_keeps_a_zero(self):
        values = {
            "fog.density": (0, "0"),
            "particles.shape": ("disc", "DISC"),
            "text.text": ("a=b, 50%", "a=b, 50%"),
            "tint.color": ([0, 0, 0], "0,0,0"),
            "character.radius": (0.25, "0.25"),
            "trigger.layer_mask": (6, "6"),
            "clip.once": (True, "on"),
            "animation_event.name": ("step", "step"),
            "interpolator.keeps_rotation": (True, "on"),
        }
        path = self.write(*({"type": name.split(".")[0]} for name in values))
        _, saved = self.resave(path, *(f"--set={name}={text}" for name, (_, text) in values.items()))
        for name, (value, _) in values.items():
            kind, field = name.split(".")
            self.assertEqual(saved[kind][field], value, name)
        self.refuse(1, "--set particles.rate: .*limits", "info", path, "--set", "particles.rate=1e9")
        self.refuse(1, "--set text.font", "info", path, "--set", "text.font=a.ttf")

    def test_time_goes_on_from_a_saved_world_s_even_if_that_is_paused(self):
        path = self.write({"type": "particles", "fields": {"time": 1}}, time=5, time_scale=0)
        self.assertEqual(self.resave(path)[0]["time"], 5)
        scene, saved = self.resave(path, "--time", 2)
        self.assertEqual((scene["time"], scene["time_scale"], saved["particles"]["time"]), (7, 0, 3))

    def test_a_render_scale_softens_edges_and_keeps_the_picture_s_size(self):
        file = Gltf()
        file.node(mesh=file.mesh(sphere(8), file.material((1, 1, 1))))
        path = file.save(self.folder / "ball.glb")
        view = (*PLAIN, "--size", "32x32", "--background", "transparent")
        for scale in (1, 0.5):
            self.succeed("render", path, *view, "--render-scale", scale, "-o", f"{scale}.png")
        full, half = (np.asarray(Image.open(self.folder / f"{scale}.png"))[..., 3] for scale in (1, 0.5))
        self.assertEqual(half.shape, (32, 32))
        self.assertEqual(len(np.unique(full)), 2)
        self.assertGreater(len(np.unique(half)), 2)
        self.assertAlmostEqual(half.mean() / full.mean(), 1, delta=0.1)
        self.refuse(2, "--render-scale", "render", path, "--render-scale", 3, "-o", "a.png")
        self.refuse(2, "only output", "render", path, "--render-scale", 0.5, "-o", "a.exr")
