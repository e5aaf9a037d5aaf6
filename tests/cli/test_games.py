"""What a game's scene holds: its clock, particles, fog and text."""

import json

import numpy as np

from support.command import PLAIN, CommandTest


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

    def test_particles_show_after_a_time_and_a_render_scale_keeps_the_picture_s_size(self):
        path = self.write({"type": "particles", "fields": {"size": 0.3}})
        view = (*PLAIN, "--size", "32x32", "--eye", "0,1,4", "--target", "0,1,0", "--background", "0,0,0")
        full, half = (self.render(path, *view, "--time", 1, "--render-scale", scale)["color"] for scale in (1, 0.5))
        self.assertEqual(self.render(path, *view)["color"][..., :3].max(), 0)
        self.assertGreater(full[..., :3].max(), 0)
        self.assertEqual(half.shape, full.shape)
        self.assertFalse(np.array_equal(half, full))
        self.refuse(2, "--render-scale", "render", path, "--render-scale", 3, "-o", "a.png")
