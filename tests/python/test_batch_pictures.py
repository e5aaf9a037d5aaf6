"""Each view of a batch is the picture that the world gives alone, when it is set up as that copy is."""

import tempfile
from pathlib import Path

import numpy as np

import candela
from candela import BatchRenderer, Camera, Environment, Material, Mesh, Texture
from support.copies import PLAIN, SIZE, BatchTest, orbit, scatter
from support.gltf import Gltf, sphere

TOLERANCES = {"color": 2, "radiance": 0.01, "depth": 1e-4, "id": 0, "normal": 1e-3, "position": 1e-4, "albedo": 1e-3}


class Pictures(BatchTest):
    def compare(self, objects, lenses, outputs, arrange=lambda copy: {}, arrays=None, choices=None, **settings):
        """`arrange` gives the world what `arrays` give one copy, and returns more keywords for its picture."""
        copies = 3
        poses, eyes = scatter(copies, len(objects)), orbit(copies, len(lenses))
        cameras = [Camera(**lens) for lens in lenses]
        with BatchRenderer(
            self.world, objects, copies=copies, size=SIZE, cameras=cameras, outputs=outputs, **choices or {}, **settings
        ) as renderer:
            pictures = renderer.render(poses, eyes, **arrays or {})
        self.assertEqual(pictures.empty_views, [])
        gain = None if "exposure" in settings else pictures.exposure
        for copy in range(copies):
            self.world.set_poses(objects, poses[copy])
            more = arrange(copy) or {}
            for index, lens in enumerate(lenses):
                camera = Camera(pose=eyes[copy, index], **more.pop("lens", lens))
                alone = self.world.render(SIZE, camera, outputs, auto_exposure=gain, **settings | more)
                for name in outputs:
                    with self.subTest(copy=copy, camera=index, output=name):
                        self.assert_alike(np.asarray(pictures[name])[copy, index], alone[name], TOLERANCES[name])
        return pictures

    def test_every_output_of_every_kind_of_camera(self):
        things = [self.world.add(mesh, self.paint(0.8, 0.3, 0.1)) for mesh in (self.ball, self.box)]
        self.world.add(self.box, parent=things[0], position=(0, 0.5, 0), scale=(0.5, 0.4, 0.3)).layers = 2
        lenses = [{"fov": 50}, {"intrinsics": (40, 45, 20, 15), "near": 3.5, "far": 6}, {"ortho": 3, "layer_mask": 1}]
        pictures = self.compare(things, lenses, list(TOLERANCES), **PLAIN)
        self.assertEqual(set(np.unique(pictures["id"])), {0, 1, 2, 3, 4})

    def test_shadows_of_each_kind_of_light_with_both_rasterisers(self):
        things = [self.world.add(mesh, self.paint(0.8, 0.8, 0.8)) for mesh in (self.ball, self.box)]
        self.add_light((1, 3, 1), kind="directional", intensity=1)
        self.add_light((0, 5, 0), kind="directional", intensity=0.5)
        self.add_light((-1, 2, 1), kind="point", intensity=3, range=9)
        self.add_light((2, 2, -1), kind="spot", intensity=8, outer_angle=0.6)
        self.add_light((20, 30, 0), kind="point", intensity=500)
        for raster in ("compute", "hardware"):
            look = PLAIN | {"shadows": "pcf", "raster": raster, "environment": (0, 0, 0)}
            shadowed = self.compare(things, [{"fov": 50}, {"ortho": 4}], ["color"], **look)
        bare = self.compare(things, [{"fov": 50}, {"ortho": 4}], ["color"], **look | {"shadows": "off"})
        darker = np.asarray(bare["color"]).astype(int) - np.asarray(shadowed["color"])
        self.assertGreater((darker[..., 0] > 10).mean(), 0.03)

    def test_default_effects_and_samples_with_every_kind_of_surface(self):
        checks = np.kron(np.indices((4, 4)).sum(0) % 2, np.ones((8, 8)))[..., None] * np.ones(4)
        maps = {"base_color": Texture(self.engine, checks)}
        materials = [
            Material(self.engine, maps, alpha_mode="mask", double_sided=True, metallic=0),
            self.paint(0.1, 0.2, 0.9, alpha_mode="blend", alpha=0.6),
            self.paint(1, 1, 1, transmission=1, thickness=0.3, roughness=0.1),
            self.paint(0.9, 0.1, 0.1, unlit=True),
        ]
        things = [self.world.add(self.ball, material) for material in materials]
        self.add_light((1, 3, 1), kind="directional", intensity=3)
        self.compare(things, [{"fov": 50}], ["color", "depth", "id"], bloom=True, gi=False)  # a copy bounces no light

    def test_levels_of_detail(self):
        things = [self.world.add(Mesh.sphere(self.engine, 0.4, 128), self.paint(0.8, 0.3, 0.1))]
        coarse = self.compare(things, [{"fov": 50}], ["depth"], lod_error=1, **PLAIN)
        fine = self.compare(things, [{"fov": 50}], ["depth"], **PLAIN)
        self.assertFalse(np.array_equal(coarse["depth"], fine["depth"]))

    def test_occlusion_culling_of_a_crowd_changes_no_byte(self):
        ball, grey = Mesh.sphere(self.engine, 0.1, 64), self.paint(0.5, 0.5, 0.5)
        for place in np.random.default_rng(3).uniform((-3, 0, -3), (3, 1, -1), (400, 3)):
            self.world.add(ball, grey, position=place)
        wall = self.world.add(Mesh.box(self.engine, (2, 2, 0.1)))
        ids, passes = [], []
        for culling in ("occlusion", "off"):
            renderer = BatchRenderer(self.world, [wall], copies=3, size=SIZE, outputs="id", culling=culling)
            ids.append(np.array(renderer.render(scatter(3, 1), orbit(3))["id"]))
            passes.append({each["name"] for each in renderer.stats["passes"]})
        self.assertIn("cull clusters, late", passes[0] - passes[1])
        self.assertGreater(len(np.unique(ids[0])), 100)
        np.testing.assert_array_equal(*ids)

    def test_a_headlight_stands_at_each_camera(self):
        lamp = self.add_light((0, 9, 0), kind="point", intensity=30)
        things = [self.world.add(self.ball, self.paint(0.8, 0.8, 0.8))]

        def arrange(copy):
            lamp.pose = orbit(3)[copy, 0]

        self.compare(things, [{"fov": 50}], ["color"], arrange, choices={"headlight": lamp}, **PLAIN)

    def test_visibility_tints_materials_and_meshes_of_each_copy(self):
        colors = [(0.8, 0.8, 0.8), (0.1, 0.9, 0.1), (0.2, 0.2, 0.9)]
        own, *materials = (self.paint(*color) for color in colors)
        things = [self.world.add(self.ball, own) for _ in range(3)]
        arrays = {
            "visible": np.array([[1, 1, 0], [1, 1, 1], [0, 1, 1]], bool),
            "tints": np.random.default_rng(1).uniform(0.3, 1, (3, 3, 3)),
            "materials": np.array([[-1, 0, 1], [1, -1, -1], [0, 0, 1]]),
            "meshes": np.array([[0, -1, 0], [-1, 1, 0], [0, 0, -1]], np.int32),
        }
        meshes = [self.box, Mesh.box(self.engine, (0.2, 0.9, 0.2))]

        def arrange(copy):
            for thing, shown, tint, material, mesh in zip(
                things, *(each[copy] for each in arrays.values()), strict=True
            ):
                thing.active = bool(shown)
                tinted = self.paint(*tint * colors[material + 1])
                thing.get("mesh_renderer").set(mesh=[*meshes, self.ball][mesh], material=tinted)

        choices = {"materials": materials, "meshes": meshes}
        self.compare(things, [{"fov": 50}], ["color", "id"], arrange, arrays, choices, **PLAIN)

    def test_a_chosen_model_brings_its_parts_and_materials(self):
        file = Gltf()
        for x, color in ((-1, (1, 0, 0)), (1, (0, 1, 0))):
            file.node(mesh=file.mesh(sphere(8) * 0.5, file.material(color)), translation=[x, 0, 0])
        path = file.save(Path(self.enterContext(tempfile.TemporaryDirectory())) / "pair.glb")
        holder = self.world.add(position=(0, 1, 0))
        camera = Camera(pose=candela.look_at((0, 1, 5), (0, 1, 0)), ortho=1)
        renderer = BatchRenderer(
            self.world, [holder], copies=2, size=(3, 1), cameras=[camera], outputs=["albedo", "id"], meshes=[path]
        )
        pictures = renderer.render(meshes=[[0], [-1]])
        np.testing.assert_allclose(
            np.asarray(pictures["albedo"])[0, 0, 0], [(1, 0, 0), (0, 0, 0), (0, 1, 0)], atol=1e-3
        )
        self.assertEqual(np.asarray(pictures["id"])[:, 0, 0].tolist(), [[holder.number, 0, holder.number], [0, 0, 0]])

    def test_lights_environments_and_lenses_of_each_copy(self):
        things = [self.world.add(self.ball, self.paint(0.8, 0.8, 0.8))]
        spot = self.add_light((2, 2, -1), kind="spot", outer_angle=0.6)
        torch = self.world.add(parent=things[0], position=(0, 0, 0.6))
        torch.add("light", kind="point", intensity=0.5, color=(0, 0, 1))
        skies = [Environment(self.engine, np.random.default_rng(2).uniform(0, 1, (4, 8, 3))), (0.3, 0.1, 0)]
        arrays = {
            "light_poses": orbit(3, start=2),
            "light_colors": np.array([[(1, 0, 0)], [(0, 1, 0)], [(1, 1, 0.5)]]),
            "light_intensities": np.array([[20.0], [0], [45]]),
            "environments": np.array([1, -1, 0]),
            "intrinsics": np.array([[[(f, 0, 22), (0, f + 3, 17), (0, 0, 1)]] for f in (30.0, 40, 50)]),
        }

        def arrange(copy):
            spot.pose = arrays["light_poses"][copy, 0]
            spot.get("light").set(color=arrays["light_colors"][copy, 0], intensity=arrays["light_intensities"][copy, 0])
            sky = [*skies, None][arrays["environments"][copy]]
            return {"environment": sky, "lens": {"intrinsics": arrays["intrinsics"][copy, 0]}}

        choices = {"lights": [spot], "environments": skies}
        self.compare(things, [{}], ["color"], arrange, arrays, choices, **PLAIN | {"shadows": "pcf"})

    def test_motion_is_that_of_each_copy_its_camera_and_the_shared_scenery(self):
        self.floor.destroy()
        sheet = Mesh.box(self.engine, (1, 1, 0.001))
        own, shared = self.world.add(sheet), self.world.add(sheet, position=(0, 1, 0))
        camera = Camera(intrinsics=(40, 40, 15.5, 15.5))  # 10 pixels a metre at z = 0
        renderer = BatchRenderer(self.world, [own], copies=2, size=(32, 32), cameras=[camera], outputs="motion")

        def step(places, eyes, **more):
            pictures = renderer.render(
                positions=[[(x, 0.0, 0)] for x in places],
                camera_poses=[[candela.look_at((x, 0, 4), (x, 0, 0))] for x in eyes],
                **more,
            )
            return np.asarray(pictures["motion"])[:, 0, (16, 6), 16, 0]

        np.testing.assert_array_equal(step((0, 0), (0, 0)), 0)
        shared.position = (0.05, 1, 0)
        np.testing.assert_allclose(step((0.1, -0.2), (0, 0.1)), [(1, 0.5), (-3, -0.5)], atol=0.01)
        np.testing.assert_array_equal(step((0.1, -0.2), (0, 0.1)), 0)
        np.testing.assert_array_equal(step((0, 0), (0, 0), cut=True), 0)

    def test_motion_outlasts_changes_of_parts_and_of_meshes(self):
        self.floor.destroy()
        corners = np.array([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], "f4")
        small, shifted = (Mesh(self.engine, each, [(0, 1, 2)]) for each in (corners, 2 * corners + (0.5, 0, 0)))
        own = self.world.add(small)
        aside = self.world.add(self.box, parent=own, position=(50, 0, 0))
        camera = Camera(intrinsics=(40, 40, 15.5, 15.5), pose=candela.look_at((0, 0, 4), (0, 0, 0)))
        renderer = BatchRenderer(
            self.world, [own], copies=1, size=(32, 32), cameras=[camera], outputs="motion", meshes=[shifted]
        )

        def step(x, mesh):
            return np.asarray(renderer.render(positions=[[(x, 0.0, 0)]], meshes=[[mesh]])["motion"])[0, 0, 16, 16]

        def assert_step(x, mesh, pixels):
            np.testing.assert_allclose(step(x, mesh), (pixels, 0), atol=0.01)

        assert_step(0, -1, 0)
        aside.active = False
        assert_step(0.1, -1, 1)
        assert_step(0.3, 0, 2)
        shifted.update(2 * corners + (0.2, 0, 0))
        assert_step(0.3, 0, -3)
        assert_step(0.2, -1, -1)
        own.get("mesh_renderer").set(mesh=shifted)
        assert_step(0.3, -1, 1)

    def test_a_chosen_mesh_keeps_to_its_object(self):
        self.floor.destroy()
        own = self.world.add(self.box, self.paint(0.8, 0.8, 0.8))
        camera = Camera(pose=candela.look_at((0, 0, 4), (0, 0, 0)))
        renderer = BatchRenderer(
            self.world, [own], copies=1, size=(9, 9), cameras=[camera], outputs=["id", "albedo"], meshes=[self.ball]
        )
        pictures = renderer.render(meshes=[[0]], tints=[[(2.0, 1, 0.5)]])
        np.testing.assert_allclose(np.asarray(pictures["albedo"])[0, 0, 4, 4, :3], (1, 0.8, 0.4), atol=1e-3)
        own.active = False
        np.testing.assert_array_equal(renderer.render(meshes=[[0]])["id"], 0)

    def test_lights_out_of_view_take_no_shadows_from_those_in_it(self):
        things = [self.world.add(self.ball, self.paint(0.8, 0.8, 0.8))]
        for index in range(260):
            self.add_light((index, 200, 0), kind="point", intensity=50, range=3)
        self.add_light((-1, 2, 1), kind="point", intensity=8, range=9)
        self.compare(things, [{"fov": 50}], ["color"], **PLAIN | {"shadows": "pcf", "environment": (0, 0, 0)})

    def test_in_a_crowd_of_lights_those_that_look_largest_cast_shadows(self):
        things = [self.world.add(self.ball, self.paint(0.8, 0.8, 0.8))]
        for index in range(260):
            self.add_light((index / 500, 1.5, 0), kind="point", intensity=1e-3, range=0.1)
        self.add_light((-1, 2, 1), kind="point", intensity=8, range=9)
        self.compare(things, [{"fov": 50}], ["color"], **PLAIN | {"shadows": "pcf", "environment": (0, 0, 0)})

    def test_a_camera_below_an_object_moves_with_it(self):
        wrist = self.world.add(position=(9, 9, 9))
        eye = self.world.add(parent=wrist, position=(0, 0, 1))
        eye.add("camera")
        renderer = BatchRenderer(self.world, [wrist], copies=2, size=(3, 3), outputs="depth")
        poses = [[candela.look_at((0, height, 0), (0, 0, 0), (0, 0, 1))] for height in (2, 3)]
        np.testing.assert_allclose(np.asarray(renderer.render(poses)["depth"])[:, 0, 1, 1], (2.95, 3.95), atol=1e-4)

    def test_all_views_get_the_gain_that_one_would_get_alone(self):
        sun = self.add_light((0, 3, 0), kind="directional", intensity=100)
        look = {"samples": 1, "effects": False, "environment": (0, 0, 0)}
        camera = Camera(pose=orbit(1)[0, 0])
        renderer = BatchRenderer(self.world, copies=2, size=SIZE, cameras=[camera], lights=[sun], **look)
        alone = self.world.render(SIZE, camera, **look)
        self.assertLess(alone.exposure, 0.1)
        self.assertAlmostEqual(renderer.render().exposure / alone.exposure, 1, delta=0.01)
        colors = np.asarray(renderer.render(light_intensities=[[100.0], [10]])["color"])[:, 0, 20, 22, 0]
        self.assertGreater(colors[0], 2 * int(colors[1]))
