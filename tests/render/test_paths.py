"""The path tracer and the traced effects, against closed forms. Scenes share their features, and so their shaders."""

import json
import shutil

import numpy as np
from rays import Camera

from support.command import PLAIN, ROOT, CommandTest
from support.gltf import Gltf, rectangle, sphere

PATHS = (*PLAIN, "--pipeline", "pathtrace")
WHITE = (*PATHS, "--env", "1,1,1")
FRONT = Camera((0, 0, 5), size=(32, 32), ortho=4)


def black(file, **fields):
    return file.material((0, 0, 0), metallic=1, roughness=0, **fields)


class Paths(CommandTest):
    def draw(self, file, camera, *flags, aovs=()):
        return self.render(file.save(self.folder / "scene.glb"), *camera.flags(), *flags, aovs=aovs)

    def test_a_glowing_closed_sphere_converges_on_its_series(self):
        file, glow, albedo = Gltf(), np.array((0.3, 0.2, 0.1)), np.array((0.2, 0.5, 0.8))
        file.uses("KHR_materials_specular")
        matte = {"KHR_materials_specular": {"specularFactor": 0}}
        file.node(
            mesh=file.mesh(sphere(6)[:, ::-1], file.material(albedo, emissiveFactor=list(glow), extensions=matte))
        )
        camera, errors = Camera((0.1, 0.2, 0.3), size=(24, 24)), []
        for samples in (4, 64):
            share = self.draw(file, camera, *WHITE, "--samples", samples)["color"][..., :3] / (glow / (1 - albedo))
            errors.append(np.sqrt(np.mean((share - 1) ** 2)))
        np.testing.assert_allclose(share.mean((0, 1)), 1, atol=0.02)
        self.assertLess(errors[1], errors[0] / 4)
        direct = self.draw(file, camera, *WHITE, "--samples", 4, "--bounces", 1)["color"][..., :3]
        np.testing.assert_allclose(direct.mean((0, 1)), glow * (1 + albedo), rtol=0.02)

    def test_blending_covers_by_alpha_and_a_mask_by_its_cutoff(self):
        file = Gltf()
        for x, mode, alpha in ((-2, "BLEND", 0.25), (-1, "BLEND", 0.75), (0, "MASK", 0.4), (1, "MASK", 0.6)):
            material = black(file, alphaMode=mode)
            file.doc["materials"][material]["pbrMetallicRoughness"]["baseColorFactor"][3] = alpha
            file.node(mesh=file.mesh(rectangle(x, -3, x + 1, 3), material))
        got = self.draw(file, FRONT, *WHITE, "--samples", 16, "--label", 7, aovs=["depth", "class"])
        np.testing.assert_array_equal(got["class"][16, 4::8], (0, 7, 0, 7))
        np.testing.assert_allclose(got["color"][:, 4::8, 0].mean(0), (0.75, 0.25, 1, 0), atol=0.03)
        np.testing.assert_allclose(got["depth"][16, 4::8], (0, 5, 0, 5), atol=1e-4)  # from an alpha of 0.5

    def test_a_lens_blurs_an_edge_by_its_distance_from_the_focus(self):
        file, camera = Gltf(), Camera((0, 0, 4), size=(32, 8), fov=np.degrees(2 * np.arctan(0.125)))
        file.node(mesh=file.mesh(rectangle(-9, -9, 0.01, 9), black(file)))
        lens = (*WHITE, "--samples", 64, "--aperture", 2)
        # Focused half-way, each point of the wall is a disc of radius 1 m, or 8 pixels.
        edge = np.clip((np.arange(32) - 15.5 - 0.08) / 8, -1, 1)
        wanted = 0.5 + (np.arcsin(edge) + edge * np.sqrt(1 - edge**2)) / np.pi
        blurred = self.draw(file, camera, *lens, "--focus-distance", 2)["color"][..., 0].mean(0)
        np.testing.assert_allclose(blurred, wanted, atol=0.04)
        sharp = self.draw(file, camera, *lens)["color"][..., 0].mean(0)
        np.testing.assert_allclose(sharp[[14, 17]], (0, 1), atol=0.01)

    def test_glass_absorbs_by_its_thickness(self):
        file, tint = Gltf(), np.array((0.9, 0.5, 0.2))
        layers = {
            "KHR_materials_transmission": {"transmissionFactor": 1},
            "KHR_materials_volume": {"thicknessFactor": 9, "attenuationColor": list(tint), "attenuationDistance": 1},
        }
        for name in layers:
            file.uses(name)
        slab = np.concatenate([rectangle(-9, -9, 9, 9, 1), rectangle(-9, -9, 9, 9, -1)[:, ::-1]])
        file.node(mesh=file.mesh(slab, file.material(roughness=0, extensions=layers)))
        once = tint**2  # through its 2 m, with each face mirroring 4%
        wanted = 0.04 + 0.96**2 * once / (1 - 0.04 * once)
        got = self.draw(file, FRONT, *WHITE, "--samples", 16)["color"][..., :3]
        np.testing.assert_allclose(got.mean((0, 1)), wanted, rtol=0.02)

    def test_a_skin_shows_in_each_next_frame(self):
        file, square = Gltf(), rectangle(-0.5, -0.5, 0.5, 0.5).reshape(-1, 3)
        attributes = {
            "POSITION": file.accessor(square),
            "JOINTS_0": file.accessor(np.zeros((6, 4)), "uint8"),
            "WEIGHTS_0": file.accessor(np.tile((1, 0, 0, 0), (6, 1))),
        }
        joint = file.node()
        file.node(mesh=file.primitive(attributes, material=black(file)), skin=file.add("skins", {"joints": [joint]}))
        sampler = {"input": file.accessor([0, 3]), "output": file.accessor([(-1, 0, 0), (2, 0, 3)])}
        channel = {"sampler": 0, "target": {"node": joint, "path": "translation"}}
        file.add("animations", {"samplers": [sampler], "channels": [channel]})
        sequence = ("--frames", 3, "--fps", 1, "-o", "color#.npy", "--aov", "depth=depth#.npy", "--validate")
        self.succeed("render", file.save(self.folder / "skin.glb"), *FRONT.flags(), *WHITE, *sequence)
        for frame in range(3):
            wanted = np.where(np.arange(3) == frame, 5 - frame, 0)
            np.testing.assert_allclose(np.load(self.folder / f"depth{frame}.npy")[16, 8:25:8], wanted, atol=1e-4)
            np.testing.assert_allclose(
                np.load(self.folder / f"color{frame}.npy")[16, 8:25:8, 0], wanted == 0, atol=0.01
            )

    def test_rays_see_a_shaders_stand_in(self):
        shutil.copytree(ROOT / "examples/shaders", self.folder / "shaders")
        path, shader = self.folder / "shaders/toon.scene.json", self.folder / "shaders/toon.shader"
        scene = json.loads(path.read_text())
        path.write_text(json.dumps(scene | {"objects": scene["objects"][:1]}))
        got = self.render(path, *FRONT.flags(), *WHITE, aovs=["albedo"])
        np.testing.assert_allclose(got["albedo"][12, 16], (0.1, 0.4, 0.9), atol=1e-6)
        shader.write_text(json.dumps(json.loads(shader.read_text()) | {"stand_in": {"base_color": "ink"}}))
        self.refuse(1, 'stand_in names "ink"', "render", path, *PATHS, "-o", "a.png")

    def test_denoising_takes_a_white_furnace_closer_to_white(self):
        file = Gltf()
        for x in (-1, 1):
            file.node(mesh=file.mesh(sphere(8), file.material(metallic=1, roughness=0.8)), translation=[x, 0, 0])
        noisy, clean = (
            self.draw(file, FRONT, *WHITE, "--samples", 4, *flag)["color"][..., :3] for flag in ((), ["--denoise"])
        )
        self.assertLess(np.abs(clean - 1).mean(), np.abs(noisy - 1).mean() / 2)
        self.refuse(2, "need --pipeline pathtrace", "render", "--denoise", "-o", "a.png")

    def test_a_traced_shadow_is_as_soft_as_its_light_is_wide(self):
        file, camera = Gltf(), Camera((0, 0, 1), size=(32, 8), ortho=0.5)
        file.node(mesh=file.mesh(rectangle(-9, -9, 9, 9), file.material()))
        file.node(mesh=file.mesh(rectangle(-9, -9, 0, 9, 2), file.material()))
        file.light({"type": "directional", "intensity": 1})
        flags = (*PLAIN, "--env", "none", "--shadows", "traced", "--set", f"light.size={2 * np.arctan(0.25)}")
        lit = self.draw(file, camera, *flags)["color"][..., 0].mean(0)
        edge = np.clip((np.arange(32) - 15.5) / 8, -1, 1)
        wanted = 0.5 + (np.arcsin(edge) + edge * np.sqrt(1 - edge**2)) / np.pi
        np.testing.assert_allclose(lit / lit[-1], wanted, atol=0.06)

    def test_traced_effects_meet_what_is_behind_the_camera(self):
        file, camera = Gltf(), Camera((0, 0, 0.5), size=(16, 16), ortho=0.05)
        file.node(mesh=file.mesh(rectangle(-9, -9, 9, 9), file.material(metallic=1, roughness=0)))
        file.node(mesh=file.mesh(rectangle(-1, -1, 1, 1, 1)[:, ::-1], black(file, emissiveFactor=[0.2, 0.5, 0.8])))
        mirrored = self.draw(file, camera, *PLAIN, "--env", "1,1,1", "--reflections", "traced")["color"][..., :3]
        np.testing.assert_allclose(mirrored.mean((0, 1)), (0.2, 0.5, 0.8), atol=0.01)
        flags = (*PLAIN, "--ssao", "traced", "--ssao-radius", 9, "--view", "occlusion", "--env", "1,1,1")
        form_factor = 4 / np.pi * np.arctan(np.sqrt(0.5)) * np.sqrt(0.5)  # of that square
        self.assertAlmostEqual(self.draw(file, camera, *flags)["color"][..., 0].mean(), 1 - form_factor, delta=0.02)
