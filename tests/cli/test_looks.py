"""Variants, environments and --set."""

import json

import numpy as np
from PIL import Image

from support.command import PLAIN, CommandTest
from support.gltf import Gltf, rectangle

VARIANTS = "KHR_materials_variants"
TINY = (*PLAIN, "--size", "9x9")


class Looks(CommandTest):
    def model(self):
        """Its left half is red, green or blue, and its right half is white in every variant."""
        file = Gltf()
        red, green, blue, white = (file.material(color) for color in (*np.eye(3).tolist(), (1, 1, 1)))
        mesh = file.mesh(rectangle(0, -1, 1, 1), white)
        mappings = [{"material": green, "variants": [0]}, {"material": blue, "variants": [1]}]
        attributes = {"POSITION": file.accessor(rectangle(-1, -1, 0, 1).reshape(-1, 3))}
        left = {"attributes": attributes, "material": red, "extensions": {VARIANTS: {"mappings": mappings}}}
        file.doc["meshes"][mesh]["primitives"].append(left)
        file.doc["extensions"] = {VARIANTS: {"variants": [{"name": name} for name in ("moss", "sea", "plain")]}}
        file.uses(VARIANTS, required=True)
        file.node(mesh=mesh)
        return file.save(self.folder / "model.glb")

    def left_half(self, model, *flags):
        view = ("--eye", "0,0,4", "--target", "0,0,0", "--ortho", 2, "--env", "1,1,1")
        albedo = self.render(model, *TINY, *view, *flags, aovs=["albedo"])["albedo"]
        np.testing.assert_allclose(albedo[4, 7], 1, atol=0.01)
        return albedo[4, 1].round().tolist()

    def test_a_variant_is_chosen_by_name_or_index_and_is_saved(self):
        self.assertEqual(self.left_half(self.model()), [1, 0, 0])
        self.succeed("info", "model.glb", "--variant", "sea", "--save-scene", "a.scene.json")
        self.assertEqual(self.left_half("a.scene.json"), [0, 0, 1])
        self.assertEqual(self.left_half("a.scene.json", "--variant", 0), [0, 1, 0])
        self.assertEqual(self.left_half("a.scene.json", "--variant", "plain"), [1, 0, 0])

    def test_variants_are_listed(self):
        info = json.loads(self.succeed("info", self.model(), "--json"))
        self.assertEqual([variant["name"] for variant in info["variants"]], ["moss", "sea", "plain"])
        self.refuse(1, 'model.glb: has no variant "3".*"moss".*"sea".*"plain"', "info", "model.glb", "--variant", 3)
        self.refuse(1, "it has none", "info", "builtin:lights", "--variant", 0)

    def test_flags_turn_and_scale_an_environment_and_the_scenes_own(self):
        colors = ("red", "lime", "black", "black", "blue", "yellow")
        for name, color in zip(("px", "nx", "py", "ny", "pz", "nz"), colors, strict=True):
            Image.new("RGB", (8, 8), color).save(self.folder / f"{name}.png")
        sky = {"type": "sky_light", "fields": {"environment": {"asset": "sky"}, "intensity": 3, "rotation": np.pi / 2}}
        scene = {"format": "candela-scene", "version": 1, "objects": [{"id": 1, "components": [sky]}]}
        scene["assets"] = {"sky": {"type": "environment", "path": "{face}.png"}}
        (self.folder / "sky.scene.json").write_text(json.dumps(scene))
        view = ("--eye", "0,0,0", "--target", "1,0,0", "--env-rotation", 90, "--env-intensity", 2)
        # A quarter turn about +Y brings +Z to +X, and a half turn -X.
        for flags, wanted in ((("--env", "{face}.png"), (0, 0, 2)), ((), (0, 6, 0))):
            color = self.render("sky.scene.json", *TINY, *view, *flags)["color"]
            np.testing.assert_allclose(color[4, 4, :3], wanted, atol=0.01)

    def test_set_changes_the_ring_and_a_scene_file_keeps_it(self):
        changes = ("--set", "light_ring.count=5", "--set=light_ring.maps=off")
        self.succeed("info", "builtin:lights", *changes, "--save-scene", "a.scene.json")
        info = json.loads(self.succeed("info", "a.scene.json", "--json", "--strict", "--save-scene", "b.scene.json"))
        self.assertEqual(info["lights"], 5)
        self.assertEqual((self.folder / "a.scene.json").read_bytes(), (self.folder / "b.scene.json").read_bytes())
        info = json.loads(self.succeed("info", "a.scene.json", "--json", "--set", "light_ring.count=40"))
        self.assertEqual(info["lights"], 40)
        self.refuse(1, "light_ring.count.*10000", "info", "builtin:lights", "--set", "light_ring.count=10001")
        self.refuse(1, 'no field "n"; it has count', "info", "builtin:lights", "--set", "light_ring.n=1")
        self.refuse(1, 'type "lamp"', "info", "builtin:lights", "--set", "lamp.n=1")
        self.refuse(2, "TYPE.FIELD=VALUE", "info", "builtin:lights", "--set", "count=1")

    def test_a_scene_asks_for_its_settings_and_flags_win(self):
        glow = {"type": "material", "emissive": [1, 1, 1], "emissive_strength": 50}
        shown = {"type": "mesh_renderer", "fields": {"mesh": {"asset": "ball"}, "material": {"asset": "glow"}}}
        asked = {"type": "render_settings", "fields": {"bloom": "on", "exposure": 1}}
        scene = {"format": "candela-scene", "version": 1, "objects": [{"id": 1, "components": [shown, asked]}]}
        scene["assets"] = {"ball": {"type": "mesh", "shape": "sphere", "size": [1, 1, 1]}, "glow": glow}
        (self.folder / "glow.scene.json").write_text(json.dumps(scene))

        def spreads(*flags):
            view = ("--size", "33x33", "--samples", 1, "--env", "none", "--eye", "0,0,4")
            return self.render("glow.scene.json", *view, *flags)["color"][16, 6, 0] > 0

        self.assertTrue(spreads())
        self.assertFalse(spreads("--bloom", "auto"))
        self.assertFalse(spreads("--bloom", "on", "--effects", "off"))
        self.assertTrue(spreads("--effects", "off", "--bloom", "on"))
