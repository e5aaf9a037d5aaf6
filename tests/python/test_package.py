"""The Python package, against formulas and the command line."""

import ctypes
import gc
import os
import runpy
import subprocess
import sys
import threading

import numpy as np

import candela
from candela import Camera, CandelaError, Material, Mesh
from support.command import ROOT, CommandTest
from support.gltf import Gltf, rectangle

PLAIN = {"samples": 1, "effects": False, "exposure": 1}
ABOVE = Camera(pose=candela.look_at((0, 5, 0), (0, 0, 0), (0, 0, -1)), ortho=1)


class Package(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.engine = cls.enterClassContext(candela.Engine(os.environ.get("CANDELA_TEST_DEVICE", "cpu"), validate=True))

    def setUp(self):
        super().setUp()
        self.world = self.enterContext(candela.World(self.engine))

    def test_the_compiler_refuses_bindings_that_misread_a_header(self):
        (self.folder / "candela").mkdir()
        bindings, check = self.folder / "bindings.py", self.folder / "check.c"
        struct = "typedef struct cd_pair { char tag; double values[CD_COUNT][2]; } cd_pair;\n"
        for unread, complaint in (("", ""), ("#pragma pack(1)\n", "wrong offsetof(cd_pair, values)")):
            (self.folder / "candela/candela.h").write_text("#define CD_COUNT (1u << 2)\n" + unread + struct)
            script = [sys.executable, ROOT / "python/generate_bindings.py", self.folder / "candela", "lib.so"]
            subprocess.run([*script, bindings, check], check=True)
            done = subprocess.run(["cc", "-fsyntax-only", "-I", self.folder, check], capture_output=True, text=True)
            self.assertEqual(done.returncode != 0, bool(complaint), done.stderr)
            self.assertIn(complaint, done.stderr)
        self.assertEqual(ctypes.sizeof(runpy.run_path(str(bindings))["cd_pair"]), 8 + 4 * 2 * 8)

    def test_intrinsics_and_a_pose_put_a_moved_object_where_opencv_projects_it(self):
        ball = self.world.add(Mesh.sphere(self.engine, 0.1), name="ball")
        matrix = np.array([[200, 0, 70], [0, 180, 40], [0, 0, 1]])
        pose = candela.look_at((1, 2, 3), (0, 0, 0)) * (1, -1, -1, 1)
        for place in ((0.3, 0.1, 0), (-0.5, -0.2, 0.4)):
            ball.position = place
            camera = Camera(intrinsics=matrix, pose=pose, axes="opencv")
            picture = self.world.render((128, 96), camera, ("depth", "id"), **PLAIN)
            seen = (np.linalg.inv(pose) @ (*place, 1))[:3]
            rows, columns = np.nonzero(picture.id == ball.number)
            np.testing.assert_allclose((columns.mean(), rows.mean()), (matrix @ seen)[:2] / seen[2], atol=0.3)
            self.assertAlmostEqual(picture.depth[rows, columns].min(), seen[2] - 0.1, delta=0.002)
        np.testing.assert_allclose(picture.intrinsics, matrix)
        self.assertEqual(self.world[picture.id.max()], self.world["ball"])

    def test_a_keyword_that_names_the_default_wins_over_the_scenes_setting(self):
        self.world.add(Mesh.sphere(self.engine, 0.5))
        plain = self.world.render((16, 16), samples=1).color
        self.world.add().add("render_settings", tonemap="agx", ground=True, exposure=3, background_blur=1, bloom=True)
        self.assertTrue((self.world.render((16, 16), samples=1).color != plain).any())
        defaults = {"tonemap": "neutral", "ground": False, "exposure": "auto", "background_blur": 0, "bloom": "auto"}
        np.testing.assert_array_equal(self.world.render((16, 16), samples=1, **defaults).color, plain)

    def test_metered_views_share_a_gain_that_leaves_radiance_alone(self):
        self.world.add(Mesh.sphere(self.engine))
        self.world.add().add("light", kind="directional", intensity=2000)
        cameras = [Camera(pose=candela.look_at((0, 0, z), (0, 0, 0))) for z in (3, -3)]
        look = {"environment": (1, 1, 1), "samples": 1, "effects": False}
        gain = self.world.meter((16, 16), cameras, **look)
        self.assertLess(gain, 0.01)
        self.assertFalse(self.world.render((16, 16), cameras[0], "motion", **look)["motion"].any())
        for camera in cameras:
            picture = self.world.render((16, 16), camera, ["color", "radiance"], auto_exposure=gain, **look)
            plain = self.world.render((16, 16), camera, "radiance", exposure=1, **look)
            self.assertEqual((picture.exposure, plain.exposure), (gain, 1))
            np.testing.assert_allclose(picture["radiance"], plain["radiance"], 2e-3)

    def test_a_built_scene_is_lit_by_its_light(self):
        matte = Material(self.engine, base_color=(0.5, 0.25, 1), specular=0)
        self.world.add(Mesh.plane(self.engine, 2, 2), matte)
        light = self.world.add(position=(0, 2, 0)).add("light", intensity=4)
        matte.set(base_color=(0.5, 0.25, 0.75))
        with self.assertRaises(CandelaError):
            light.set(intensity=8, range=-1)
        self.assertEqual((light["intensity"], light["kind"]), (4, "point"))
        picture = self.world.render((9, 9), ABOVE, ["radiance"], (0, 0, 0), **PLAIN)
        np.testing.assert_allclose(picture["radiance"][4, 4, :3], np.array([0.5, 0.25, 0.75]) / np.pi, rtol=0.02)

    def test_arrays_become_a_textured_mesh(self):
        tiles = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
        texture = candela.Texture(self.engine, tiles.repeat(8, 0).repeat(8, 1))
        uvs = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
        mesh = Mesh(self.engine, np.insert(uvs - 0.5, 1, 0, 1), [(0, 1, 2), (0, 2, 3)], uvs=uvs)
        self.world.add(mesh, Material(self.engine, {"base_color": texture}, unlit=True))
        del mesh, texture
        color = self.world.render((16, 16), ABOVE, environment=(0, 0, 0), **PLAIN).color
        gc.collect()
        self.world.render((16, 16), environment=(0, 0, 0), **PLAIN)
        np.testing.assert_array_equal(color[4::8, 4::8, :3], tiles)

    def test_a_loaded_model_looks_as_on_the_command_line(self):
        file = Gltf()
        file.node(mesh=file.mesh(rectangle(-1, -1, 1, 1), file.material((0.8, 0.2, 0.1))))
        file.uses("VENDOR_unknown")
        model = file.save(self.folder / "wall.glb")
        with self.assertWarnsRegex(candela.CandelaWarning, "VENDOR_unknown"):
            np.testing.assert_array_equal(self.world.load(model).bounds, [(-1, -1, 0), (1, 1, 0)])
        self.world.render((32, 24), outputs=["radiance"], **PLAIN).save(self.folder / "own.npy")
        theirs = self.render(model, "--size", "32x24", "--samples", 1, "--effects", "off", "--exposure", 1)
        np.testing.assert_allclose(np.load(self.folder / "own.npy"), theirs["color"], atol=0.01)

    def test_errors_are_exceptions(self):
        with self.assertRaisesRegex(CandelaError, "none.glb") as caught:
            self.world.load(self.folder / "none.glb")
        self.assertEqual(caught.exception.code, "file")
        self.assertRaisesRegex(TypeError, "'sample'.*samples", self.world.render, sample=4)
        self.assertRaisesRegex(CandelaError, "tonemap.*aces", self.world.render, tonemap="filmic")
        self.assertRaisesRegex(ValueError, "shape", self.world.add, position=(1, 2))
        self.assertRaises(CandelaError, Mesh, self.engine, np.eye(3), [(0, 1, 3)])
        thing = self.world.add()
        thing.destroy()
        self.assertRaisesRegex(CandelaError, "destroyed", lambda: thing.position)
        with candela.Engine() as engine:
            orphan = candela.World(engine)
        self.assertRaisesRegex(CandelaError, "closed", orphan.render)

    def test_a_wrong_argument_is_refused_and_changes_nothing(self):
        box, render = Mesh.box(self.engine), self.world.render
        matrix = np.array([[200, 0, 70], [0, 180, 40], [0, 0, 1]])
        faults = [
            (TypeError, "Engine, not str", lambda: candela.World("model.glb")),
            (TypeError, "Mesh, not str", lambda: self.world.add("model.glb")),
            (TypeError, "Material, not tuple", lambda: self.world.add(box, (1, 0, 0))),
            (TypeError, "Camera, not ndarray", lambda: render(camera=np.eye(4))),
            (TypeError, "Environment, not Mesh", lambda: render(environment=box)),
            (CandelaError, "duks", lambda: render(environment="duks")),
            (TypeError, "cd_world_update", lambda: self.world.update("soon")),
            (ValueError, "must be uint8, or", lambda: Mesh(self.engine, np.eye(3), colors=np.full((3, 4), 255))),
            (ValueError, "needs a mesh", lambda: self.world.add(material=Material(self.engine))),
            (ValueError, "whole numbers", lambda: Mesh(self.engine, np.eye(3), [(0, 1.5, 2)])),
            (ValueError, "whole numbers", lambda: Mesh(self.engine, np.eye(3), np.array([(0, 1, 2 + 2**32)]))),
            (ValueError, "shape", lambda: render((8, 8, 3))),
            (ValueError, "transposed", lambda: render(camera=Camera(intrinsics=matrix.T))),
            (ValueError, "focal", lambda: render(camera=Camera(intrinsics=(0, 0, 0, 0)))),
            (ValueError, "above 0", lambda: render(camera=Camera(fov=0))),
            (ValueError, "negative", lambda: render(camera=Camera(near=-1))),
        ]
        for kind, pattern, attempt in faults:
            with self.subTest(pattern):
                self.assertRaisesRegex(kind, pattern, attempt)
        self.assertEqual(list(self.world), [])
        thing = self.world.add(name="thing")
        self.assertRaises(AttributeError, setattr, thing, "postion", (1, 2, 3))
        self.assertRaises(KeyError, lambda: self.world[thing.number + 2**32])
        self.assertRaisesRegex(ValueError, "12 numbers", thing.add, "skinned_mesh_renderer", inverse_binds=[np.eye(4)])
        thing.name = "other"
        self.assertEqual([key in self.world for key in ("thing", "other", thing)], [False, True, True])

    def test_an_array_that_could_be_misread_is_refused(self):
        corners = np.eye(3)
        made = {
            "int64 has no known white": lambda: candela.Texture(self.engine, np.full((2, 2, 3), 64)),
            "alpha": lambda: candela.Texture(self.engine, np.full((2, 2, 4), 255.0)),
            "image must be finite": lambda: candela.Texture(self.engine, np.full((2, 2, 3), np.nan)),
            "100 leave": lambda: Mesh(self.engine, np.arange(300).reshape(100, 3)),
            "whole": lambda: Mesh(self.engine, corners, [(True, False, True)]),
            "triangles must": lambda: Mesh(self.engine, corners, np.float32([(0, 1, 2**32)])),
            "complex": lambda: Mesh(self.engine, corners + 1j),
            "masked": lambda: Mesh(self.engine, np.ma.masked_equal(corners, 0)),
            "uvs must be finite": lambda: Mesh(self.engine, corners, uvs=np.full((3, 2), 1e300)),
            "from 0 to 1": lambda: Mesh(self.engine, corners, colors=np.full((3, 4), 255)),
            "segments": lambda: Mesh.sphere(self.engine, 1, 2**32 + 8),
            "not bytes": lambda: Material(self.engine, base_color=(255, 128, 0)),
            "even environment": lambda: self.world.render(environment=np.uint8([9, 9, 9])),
            "3 rows of 4": lambda: self.world.add().add("skinned_mesh_renderer", inverse_binds=np.zeros((1, 4, 3))),
            "real numbers": lambda: self.world.add(position=(0, None, 0)),
        }
        for pattern, make in made.items():
            self.assertRaisesRegex((TypeError, ValueError), pattern, make)

    def test_any_layout_of_an_array_gives_the_same_picture(self):
        corners, image = rectangle(-1, -1, 1, 1).reshape(-1, 3), np.arange(12, dtype=np.uint16).reshape(2, 2, 3) * 5000

        def draw(change):
            texture = candela.Texture(self.engine, change(image))
            mesh = Mesh(
                self.engine, change(corners), change(np.arange(6).reshape(2, 3)), uvs=change(corners[:, :2] / 2)
            )
            with candela.World(self.engine) as world:
                world.add(mesh, Material(self.engine, {"base_color": texture}, unlit=True))
                return world.render((8, 8), environment=(0, 0, 0), **PLAIN).color

        plain = draw(np.array)
        for change in (np.asfortranarray, lambda a: a[::-1].copy()[::-1], lambda a: a.astype(a.dtype.newbyteorder())):
            np.testing.assert_array_equal(draw(change), plain)

    def test_an_environment_of_bytes_is_srgb(self):
        sky = candela.Environment(self.engine, np.full((2, 4, 3), 128, np.uint8))
        radiance = self.world.render((4, 4), ABOVE, "Radiance", sky, **PLAIN)["radiance"]
        np.testing.assert_allclose(radiance[..., :3], ((128 / 255 + 0.055) / 1.055) ** 2.4, 1e-2)

    def test_writing_into_what_an_object_gives_raises_and_arithmetic_moves_it(self):
        thing = self.world.add(position=(1, 2, 3))
        for value in (thing.position, thing.rotation, thing.scale, thing.pose[0], thing.add("light")["color"]):
            with self.assertRaisesRegex((TypeError, ValueError), "copy"):
                value[0] = 5
        thing.position += (1, 0, 0)
        moved, doubled = thing.position.copy(), thing.position * 2
        moved[1] = doubled[0] = 7
        thing.position = moved
        self.assertEqual(thing.position.tolist(), [2, 7, 3])
        self.assertIs(type(doubled), np.ndarray)

    def test_a_picture_is_not_saved_over_a_file_that_it_shows(self):
        paths = [self.folder / name for name in ("wood.png", "sky.png")]
        for path in paths:
            self.world.render((4, 2), **PLAIN).save(path)
        with candela.World(self.engine) as world:
            world.render((4, 4), **PLAIN)
            wood = Material(self.engine, {"base_color": candela.Texture.load(self.engine, paths[0])})
            world.add(Mesh.box(self.engine), wood)
            picture = world.render((4, 4), environment=candela.Environment.load(self.engine, paths[1]), **PLAIN)
        for path in paths:
            self.assertRaisesRegex(CandelaError, "drawn from this file", picture.save, path)
        for _ in range(2):
            picture.save(self.folder / "new.png")

    def test_what_belongs_to_another_engine_or_world_is_refused(self):
        with candela.Engine() as engine, candela.World(self.engine) as world:
            texture, sky = candela.Texture(engine, np.ones((1, 1, 3))), candela.Environment(engine, np.ones((1, 2, 3)))
            self.assertRaisesRegex(ValueError, "another engine", self.world.add, Mesh.box(engine))
            self.assertRaisesRegex(ValueError, "another engine", Material, self.engine, {"normal": texture})
            self.assertRaisesRegex(ValueError, "another engine", self.world.render, environment=sky)
            add = self.world.add().add
            self.assertRaisesRegex(ValueError, "another world", add, "skinned_mesh_renderer", joints=[world.add()])

    def test_an_array_outlives_its_picture_and_its_engine(self):
        with candela.Engine(os.environ.get("CANDELA_TEST_DEVICE", "cpu")) as engine:
            world = candela.World(engine)
            world.add(Mesh.plane(engine, 2, 2))
            depth = world.render((8, 8), ABOVE, "depth", (0, 0, 0), **PLAIN).depth[2:]
        del world, engine
        gc.collect()
        self.world.render((8, 8), ABOVE, "depth", (0, 0, 0), **PLAIN)
        np.testing.assert_allclose(depth, np.full((6, 8), 5), 1e-5)

    def test_other_threads_run_while_it_draws(self):
        self.world.add(Mesh.sphere(self.engine))
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)  # a thread now keeps the interpreter's lock until it gives it up
        lock, seen = self.world._handle._lock, set()
        drawing = threading.Thread(target=lambda: self.world.render((64, 64), samples=32, effects=False))
        drawing.start()
        while drawing.is_alive():
            if lock.acquire(blocking=False):
                lock.release()
            elif frame := sys._current_frames().get(drawing.ident):
                seen.add(getattr(frame.f_locals.get("function"), "__name__", None))
            drawing.join(0.001)
        self.assertIn("cd_render", seen)

    def test_what_is_generated_from_the_tables_is_up_to_date(self):
        subprocess.run([sys.executable, ROOT / "docs/generate.py", "--check"], check=True)
