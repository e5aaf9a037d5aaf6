"""Global illumination, against closed forms and the path tracer."""

import itertools
import json
import tempfile
from pathlib import Path

import numpy as np

import candela
from candela import BatchRenderer, Camera, Mesh, Viewport, look_at
from support.copies import BatchTest
from support.gltf import Gltf, rectangle, sphere

SIZE = (48, 32)
DARK = (0, 0, 0)
DOWN = Camera(pose=look_at((0, 0.2, 0), (0, 0, 0), (0, 0, -1)), ortho=0.1)


def psnr(a, b):
    return -10 * np.log10(np.mean(((a[..., :3].astype(float) - b[..., :3]) / 255) ** 2) + 1e-10)


class Rooms(BatchTest):
    def setUp(self):
        super().setUp()
        self.floor.destroy()
        self.cube, self.white = Mesh.box(self.engine), self.paint(0.7, 0.7, 0.7, roughness=1)
        self.matte = self.paint(1, 1, 1, specular=0)
        self.top = self.world.add()
        self.camera = Camera(pose=look_at((0.3, 1.3, 1.8), (0, 1, 0)), fov=70)

    def block(self, low, high, material=None):
        low, high = np.array(low, float), np.array(high, float)
        return self.world.add(
            self.cube, material or self.white, parent=self.top, position=(low + high) / 2, scale=high - low
        )

    def build_room(self, wall=0.1):
        """Four metres by four, and 2.5 high."""
        for axis, side in itertools.product(range(3), range(2)):
            corners = np.array([(-2, 0, -2), (2, 2.5, 2)]) + wall * np.array([[-1], [1]])
            corners[1 - side, axis] = corners[side, axis] + (wall, -wall)[side]
            self.block(*corners, self.paint(0.6, 0.15, 0.1) if axis + side == 0 else None)

    def add_lamp(self, position, intensity=3):
        lamp = self.world.add(position=position)
        lamp.add("light", kind="point", intensity=intensity)
        return lamp

    def glow(self, *radiance, **fields):
        return self.paint(0, 0, 0, specular=0, emissive=radiance, **fields)

    def draw(self, camera=None, environment=DARK, size=SIZE, **settings):
        settings = {"exposure": 1, **settings}
        return self.world.render(size, camera or self.camera, "radiance", environment, **settings)["radiance"][..., :3]

    def load(self, write):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        return self.world.load(write(folder))


class Stills(Rooms):
    def test_no_sky_enters_a_closed_room_at_any_scale(self):
        for wall in (0.1, 0.02):
            self.top.destroy()
            self.top = self.world.add()
            self.build_room(wall)
            self.block((-30, -1, -30), (30, 0, 30))
            kinds = (
                {"metallic": 1, "roughness": 0},
                {"transmission": 1, "thickness": 1},
                {"alpha_mode": "blend", "alpha": 0.4},
            )
            for x, fields in enumerate(kinds):
                self.world.add(self.ball, self.paint(0.9, 0.9, 0.9, **fields), parent=self.top, position=(x - 1, 1, 0))
            for scale in (0.01, 1, 1000):
                with self.subTest(wall=wall, scale=scale):
                    self.top.scale = (scale,) * 3
                    camera = Camera(pose=look_at(np.multiply((0.3, 1.3, 1.8), scale), (0, scale, 0)), fov=70)
                    self.assertLess(self.draw(camera, (1, 1, 1)).max(), 0.005)
        self.assertGreater(self.draw(camera, (1, 1, 1), gi="off").mean(), 0.2)

    def test_a_closed_sphere_holds_every_bounce(self):
        """Its radiance is E / (1 - albedo)."""
        self.world.add(
            Mesh.sphere(self.engine, 3, 32),
            self.paint(0.8, 0.8, 0.8, specular=0, emissive=(1, 1, 1), double_sided=True),
        )
        for pipeline in ("deferred", "forward", "tiled", "clustered"):
            with self.subTest(pipeline=pipeline):
                np.testing.assert_allclose(self.draw(pipeline=pipeline), 5, rtol=0.04)
        self.assertAlmostEqual(self.draw(size=(8, 8), pipeline="pathtrace").mean(), 5, delta=0.1)
        np.testing.assert_allclose(self.draw(effects="off"), 1, rtol=0.01)

    def test_emissive_surfaces_of_any_size_give_their_form_factor(self):
        self.world.add(Mesh.plane(self.engine, 1, 1), self.matte)
        for half in (1, 0.005):
            with self.subTest(half=half):
                slant = half / np.hypot(half, 1)
                form_factor = 4 / np.pi * slant * np.arctan(slant)
                panel = self.world.add(
                    Mesh.plane(self.engine, 2 * half, 2 * half),
                    self.glow(1, 1, 1, emissive_strength=1 / form_factor, double_sided=True),
                    position=(0, 1, 0),
                )
                np.testing.assert_allclose(self.draw(DOWN), 1, rtol=0.03)
                panel.destroy()

    def test_a_roof_out_of_view_hides_its_share_of_the_sky(self):
        """Unless it is glass, is cut out, or is in another layer."""
        self.world.add(Mesh.plane(self.engine, 1, 1), self.matte)
        hidden = 4 / np.pi * np.sqrt(0.5) * np.arctan(np.sqrt(0.5))
        for fields, passed in (
            ({}, 0),
            ({"alpha_mode": "blend", "alpha": 0.25}, 0.75),
            ({"alpha_mode": "mask", "alpha": 0.1}, 1),
        ):
            with self.subTest(**fields):
                roof = self.world.add(Mesh.plane(self.engine, 2, 2), self.glow(0, 0, 0, **fields), position=(0, 1, 0))
                self.assertAlmostEqual(self.draw(DOWN, (1, 1, 1)).mean(), 1 - hidden * (1 - passed), delta=0.015)
                roof.destroy()
        self.world.add(Mesh.plane(self.engine, 2, 2), self.glow(0, 0, 0), position=(0, 1, 0)).layers = 2
        camera = Camera(pose=DOWN.pose, ortho=0.1, layer_mask=1)
        np.testing.assert_allclose(self.draw(camera, (1, 1, 1)), 1, atol=0.002)

    def test_a_convex_thing_in_the_open_has_no_noise(self):
        self.world.add(self.ball, self.paint(0.8, 0.5, 0.2), position=(0, 1, 1))
        sky = candela.Environment.load(self.engine, "studio")
        np.testing.assert_allclose(
            self.draw(None, sky, ssao="off"), self.draw(None, sky, ssao="off", gi="off"), atol=0.01
        )

    def test_a_room_matches_the_path_tracer_and_repeats(self):
        self.build_room()
        self.block((-1, 0.7, -1.5), (0.5, 0.75, -0.5))
        self.add_lamp((0.5, 1.4, 0.5))
        got, wanted = self.draw(), self.draw(pipeline="pathtrace", samples=48)
        blocks = [picture.reshape(4, 8, 6, 8, 3).mean((1, 3)) for picture in (got, wanted)]
        np.testing.assert_allclose(*blocks, rtol=0.08, atol=0.003)
        self.draw(Camera(pose=look_at((1, 1, -1), (0, 0, 2))))
        np.testing.assert_array_equal(self.draw(), got)

    def test_light_does_not_pass_a_thin_wall_between_two_rooms_in_view(self):
        self.build_room()
        self.block((0.13, 0, -2), (0.15, 2.5, 2))
        self.add_lamp((1, 1.5, 0))
        for x in (0.12, 0.14, 0.15):  # from one of these, probes stand within the wall, which the near plane cuts open
            picture = self.draw(Camera(pose=look_at((x, 1.2, 2.05), (x, 1.2, 0)), ortho=2.3, near=0.06), size=(64, 40))
            self.assertLess(picture[:, :29].max(), 0.002 * picture[:, 34:].mean())

    def test_a_mirror_shows_what_is_behind_the_camera(self):
        self.block((-2, -1, -1.1), (2, 3, -1), self.paint(1, 1, 1, metallic=1, roughness=0))
        self.block((-20, -20, 4), (20, 20, 5), self.glow(0, 1, 0))
        for samples in (1, 4, 16):
            np.testing.assert_allclose(self.draw(samples=samples)[16, 24], (0, 1, 0), atol=0.01)
        pane = self.world.add(
            Mesh.plane(self.engine, 40, 40), self.glow(1, 0, 0, alpha_mode="blend", alpha=0.25, double_sided=True)
        )
        pane.pose = [[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 3], [0, 0, 0, 1]]
        np.testing.assert_allclose(self.draw()[14:18, 22:26].mean((0, 1)), (0.25, 0.75, 0), atol=0.02)

    def test_glass_reflects_the_room_and_a_blended_surface_is_lit_by_it(self):
        self.block((-50, -50, 4), (50, 50, 5), self.glow(1, 1, 1))
        camera = Camera(pose=look_at((0, 0, 2), (0, 0, 0)), fov=10)
        for fields, wanted in (
            ({"transmission": 1, "roughness": 0}, 0.04),
            ({"alpha_mode": "blend", "alpha": 0.3, "specular": 0}, 0.3),
        ):
            with self.subTest(**fields):
                pane = self.block((-1, -1, -0.01), (1, 1, 0), self.paint(1, 1, 1, **fields))
                np.testing.assert_allclose(self.draw(camera), wanted, rtol=0.05)
                pane.destroy()

    def test_a_shader_of_your_own_gets_it(self):
        def write(folder):
            (folder / "a.vert.glsl").write_text(
                "#version 460\n#include <candela/glsl/material.glsl>\nlayout(location = 0) in vec3 position;\n"
                "void main() { gl_Position = cd_clip_from_object(position); }\n"
            )
            (folder / "a.frag.glsl").write_text(
                "#version 460\n#include <candela/glsl/material.glsl>\nlayout(location = 0) out vec4 color;\n"
                "void main() { color = vec4(cd_environment_diffuse(cd_face_normal()), 1); }\n"
            )
            stages = {"vertex": "a.vert.glsl", "fragment": "a.frag.glsl"}
            (folder / "a.shader").write_text(json.dumps({"format": "candela-shader", "version": 1, "stages": stages}))
            fields = {"mesh": {"asset": "plane"}, "material": {"asset": "own"}}
            scene = {
                "format": "candela-scene",
                "version": 1,
                "objects": [{"id": 1, "components": [{"type": "mesh_renderer", "fields": fields}]}],
                "assets": {
                    "plane": {"type": "mesh", "shape": "plane"},
                    "own": {"type": "material", "shader": "a.shader"},
                },
            }
            (folder / "a.scene.json").write_text(json.dumps(scene))
            return folder / "a.scene.json"

        self.load(write)
        self.block((-90, 1, -90), (90, 2, 90), self.glow(0, 0.5, 0))
        np.testing.assert_allclose(self.draw(DOWN, (1, 0, 0)).mean((0, 1)), (0, 0.5, 0), atol=0.015)


class Changes(Rooms):
    def test_it_follows_what_moves_and_deforms(self):
        """Among so many objects that the tree over them is only refitted."""
        self.world.add(Mesh.plane(self.engine, 1, 1), self.matte)
        for i in range(300):
            self.block((i, -3, 0), (i + 0.5, -2, 1))
        black = self.glow(0, 0, 0)
        roof = self.world.add(Mesh.plane(self.engine, 80, 80), black, position=(0, -9, 0))
        points = sphere(8).reshape(-1, 3) * 4 + (0, -9, 0)
        dome = Mesh(self.engine, points)
        self.world.add(dome, black)

        def write(folder):
            file = Gltf()
            skin = {
                "JOINTS_0": file.accessor([(1, 0, 0, 0)] * 6, "uint8"),
                "WEIGHTS_0": file.accessor([(1, 0, 0, 0)] * 6),
            }
            corners = file.accessor(rectangle(-40, -40, 40, 40)[..., [1, 2, 0]].reshape(-1, 3))
            joints = [file.node(), file.node(name="joint", translation=[0, -9, 0])]
            mesh = file.primitive({"POSITION": corners, **skin}, material=file.material((0, 0, 0)))
            file.node(mesh=mesh, skin=file.add("skins", {"joints": joints}))
            return file.save(folder / "skin.glb")

        self.load(write)
        joint = self.world["joint"]
        steps = {
            "object": lambda y: setattr(roof, "position", (0, y, 0)),
            "vertices": lambda y: dome.update(np.add(points, (0, y + 9, 0))),
            "skin": lambda y: setattr(joint, "position", (0, y, 0)),
        }
        for name, move in steps.items():
            for y, wanted in ((-9, 1), (1, 0), (-9, 1)):
                with self.subTest(name, y=y):
                    move(y)
                    self.assertAlmostEqual(self.draw(DOWN, (1, 1, 1)).mean(), wanted, delta=0.03)

    def test_a_run_of_frames_settles_and_follows_a_switch(self):
        self.build_room()
        self.add_lamp((-1, 2, -1), 0.3)
        lamp = self.add_lamp((0.5, 1.4, 0.5))
        look = {"environment": DARK, "exposure": 1}
        viewport = Viewport(self.world, SIZE, self.camera, samples=1, **look)
        for intensity in (3, 0):
            lamp.get("light").set(intensity=intensity)
            still = self.world.render(SIZE, self.camera, samples=64, **look).color
            frames = [viewport.render().color.astype(int) for _ in range(60)]
            self.assertGreater(psnr(frames[-1], still), 36)
            self.assertGreater(psnr(frames[29], still), psnr(frames[-1], still) - 3)
            self.assertLessEqual(np.abs(np.diff(frames[-8:], axis=0)).max(), 2)

    def test_a_switch_shows_at_once_beside_a_stronger_light_while_something_moves(self):
        self.build_room()
        self.add_lamp((20, 2, 0), 50)
        lamp, mover = self.add_lamp((0.5, 1.4, 0.5)), self.block((0, -3, 0), (1, -2, 1))
        viewport = Viewport(self.world, SIZE, self.camera, samples=1, environment=DARK, exposure=1)
        for frame in range(24):
            mover.position = (frame / 100, -3, 0)
            lamp.get("light").set(intensity=3 * (frame < 20))
            got = viewport.render().color
        self.assertLess(got[..., :3].mean(), 2)

    def test_vertices_that_scatter_block_light_as_a_new_mesh_does(self):
        self.world.add(Mesh.plane(self.engine, 1, 1), self.matte)
        rng = np.random.default_rng(0)
        corners = rng.normal(size=(3000, 3, 3)) * 0.03 + (0, 1, 0)
        spread = (corners + rng.uniform(-0.7, 0.7, (3000, 1, 3))).reshape(-1, 3)
        mesh = Mesh(self.engine, corners.reshape(-1, 3))
        burst = self.world.add(mesh, self.glow(0, 0, 0))
        self.draw(DOWN, (1, 1, 1))
        mesh.update(spread)
        got = self.draw(DOWN, (1, 1, 1))
        burst.destroy()
        self.world.add(Mesh(self.engine, spread), self.glow(0, 0, 0))
        np.testing.assert_allclose(got, self.draw(DOWN, (1, 1, 1)), atol=0.002)
        self.assertLess(got.mean(), 0.9)

    def test_it_keeps_up_with_a_moving_lamp_and_camera(self):
        self.build_room()
        lamp, look = self.add_lamp((0, 0, 0)), {"environment": DARK, "exposure": 1}
        viewport = Viewport(self.world, SIZE, samples=1, **look)
        for frame in range(40):
            lamp.position = (frame / 40, 1.4, 0.5)
            camera = Camera(pose=look_at((frame / 100, 1.3, 1.8), (0, 1, 0)), fov=70)
            got = viewport.render(camera=camera).color
        self.assertGreater(psnr(got, self.world.render(SIZE, camera, **look).color), 30)


class Batches(Rooms):
    def test_the_shared_scenery_lights_each_copy(self):
        """Its own objects receive that light, and neither give nor block any."""
        self.build_room()
        lamp = self.add_lamp((0.5, 1.4, 1.9))
        own = self.world.add(self.ball, self.white, position=(0, 1, 0))
        glowing = self.world.add(self.box, self.glow(1, 1, 1, emissive_strength=50), position=(1.6, 2, 1.6))
        look = {"environment": DARK, "exposure": 1, "samples": 1}
        renderer = BatchRenderer(
            self.world, [own, glowing], copies=2, size=SIZE, cameras=[self.camera], lights=[lamp], **look
        )
        pictures = renderer.render(visible=[[False, True], [True, True]], light_intensities=[[3.0], [1.0]])
        got = np.asarray(pictures["color"])[:, 0]
        glowing.active = own.active = False
        self.assertGreater(psnr(got[0], self.world.render(SIZE, self.camera, **look).color), 38)
        own.active = True
        lamp.get("light").set(intensity=1)
        self.assertGreater(psnr(got[1], self.world.render(SIZE, self.camera, **look).color), 32)
