"""Normalising, orbits and videos, in `render`, `batch` and Python."""

import json
import os
import shutil
import subprocess
import unittest

import numpy as np
from PIL import Image, ImageSequence

import candela
from candela import Camera, CandelaError
from support.command import DEVICE
from support.gltf import Gltf, rectangle, sphere
from support.jobs import FLAGS, BatchTest

PLAIN = {"samples": 1, "effects": False, "environment": (1, 1, 1)}
CENTER = np.array([10.0, 20, 30])
TIPS = np.array([(4, 0, 0), (-4, 0, 0), (0, 3, 0), (0, -3, 0), (0, 0, 1), (0, 0, -1)])
needs_ffmpeg = unittest.skipUnless(shutil.which("ffmpeg") and shutil.which("ffprobe"), "ffmpeg is not installed")


class ViewsTest(BatchTest):
    @classmethod
    def setUpClass(cls):
        cls.engine = cls.enterClassContext(candela.Engine(DEVICE, validate=True))

    def setUp(self):
        super().setUp()
        self.world = self.enterContext(candela.World(self.engine))

    def write_gem(self):
        """An octahedron far from the origin, with a lamp and a camera. Its farthest vertex is no corner of its box."""
        file = Gltf()
        faces = [TIPS[[x, y, z] if (x + y + z) % 2 == 0 else [x, z, y]] for x in (0, 1) for y in (2, 3) for z in (4, 5)]
        node = file.node(mesh=file.mesh(faces, file.material((0.8, 0.3, 0.1))), translation=CENTER.tolist())
        file.light({"type": "point", "intensity": 80, "range": 40}, translation=np.add(CENTER, (2, 2, 8)).tolist())
        lens = file.add("cameras", {"type": "perspective", "perspective": {"yfov": 0.8, "znear": 5}})
        file.node(camera=lens, translation=np.add(CENTER, (0, 0, 12)).tolist())
        sampler = {"input": file.accessor([0, 1]), "output": file.accessor([CENTER, np.add(CENTER, (8, 0, 0))])}
        channel = {"sampler": 0, "target": {"node": node, "path": "translation"}}
        file.add("animations", {"samplers": [sampler], "channels": [channel]})
        return file.save(self.folder / "gem.glb")

    def batch(self, *jobs, flags=(), status=0):
        done = self.candela("batch", "-", *FLAGS, *flags, input="".join(json.dumps(job) + "\n" for job in jobs))
        self.assertEqual(done.returncode, status, done.stderr)
        return sorted(map(json.loads, done.stdout.splitlines()), key=lambda result: result["line"])


class Loading(ViewsTest):
    def test_a_model_fits_the_unit_cube_or_sphere(self):
        gem = self.write_gem()
        for shape, scale in (("cube", 1 / 8), ("sphere", 1 / 4)):
            wanted = np.array([(-4, -3, -1), (4, 3, 1)]) * scale
            bounds = json.loads(self.succeed("info", gem, "--json", "--normalize", shape))["bounds"]
            np.testing.assert_allclose([bounds["min"], bounds["max"]], wanted, atol=1e-6)
            holder = self.world.add(position=(0, 5, 0), scale=(2, 2, 2))
            model = self.world.load(gem, holder, normalize=shape)
            self.assertEqual(model.parent, holder)
            model.position = (1, 0, 0)  # which does not undo the centring
            np.testing.assert_allclose(model.bounds, 2 * wanted + (2, 5, 0), atol=1e-6)
            model.play(0, 0.5)
            np.testing.assert_allclose(model.bounds, 2 * wanted + (2 + 8 * scale, 5, 0), atol=1e-6)

    def test_a_normalised_scene_is_saved_and_a_scene_file_is_normalised(self):
        self.world.load(self.write_gem(), normalize="cube").play(0, 0.5)
        self.world.add(candela.Mesh.box(self.engine), position=(0, 3.5, 0))
        self.world.save(self.folder / "two.scene.json")
        with candela.World(self.engine, self.folder / "two.scene.json") as again:
            again.update(0)
            np.testing.assert_allclose(again.bounds, [(-0.5, -3 / 8, -0.5), (1, 4, 0.5)], atol=1e-6)
        holder = self.world.add()
        self.world.load(self.folder / "two.scene.json", holder, normalize="cube")
        np.testing.assert_allclose(holder.bounds[1], np.array([1.5, 4.375, 1]) / 4.375 / 2, atol=1e-6)
        np.testing.assert_allclose(holder.bounds[0], -holder.bounds[1], atol=1e-6)

    def test_its_own_light_and_camera_show_the_same_picture_when_it_is_normalised(self):
        pictures = []
        for shape in ("off", "cube"):
            with candela.World(self.engine) as world:
                world.load(self.write_gem(), normalize=shape)
                pictures.append(world.render((16, 16), None, ["color", "depth"], (0, 0, 0), samples=1, effects=False))
        self.assertGreater(pictures[0].color[..., 0].max(), 100)
        np.testing.assert_allclose(pictures[1].color, pictures[0].color, atol=1)
        np.testing.assert_allclose(pictures[1].depth * 8, pictures[0].depth, 1e-4)

    def test_lights_and_cameras_are_left_out(self):
        gem = self.write_gem()
        for lights, cameras in ((True, False), (False, True)):
            model = self.world.load(gem, lights=lights, cameras=cameras)
            found = [any(each.get(kind) for each in model.walk()) for kind in ("light", "camera")]
            self.assertEqual(found, [lights, cameras])
        self.assertTrue(any(each.get("light") for each in self.world))  # that of the model before
        settings = {"env": "none", "model_lights": False, "model_cameras": False, "normalize": "sphere"}
        (result,) = self.batch({"model": gem.name, "settings": settings, "outputs": {"color": "a.npy", "id": "i.npy"}})
        self.assertEqual(result["cameras"][0]["near"], 0)
        self.assertTrue(np.load(self.folder / "i.npy").any())
        self.assertLessEqual(np.load(self.folder / "a.npy")[..., :3].max(), 1)


class Orbits(ViewsTest):
    def find_eyes(self, *arguments, **keywords):
        """Each camera's distance, elevation and azimuth. Every one must look at the centre, with a level horizon."""
        poses = np.array([each.pose for each in self.world.orbit(*arguments, **keywords)])
        offsets = poses[:, :3, 3] - CENTER
        distances = np.linalg.norm(offsets, axis=1)
        np.testing.assert_allclose(poses[:, :3, 2], offsets / distances[:, None], atol=1e-9)
        np.testing.assert_allclose(poses[:, 1, 0], 0, atol=1e-9)
        np.testing.assert_allclose(np.linalg.det(poses), 1)
        elevations = np.arctan2(offsets[:, 1], np.hypot(offsets[:, 0], offsets[:, 2]))
        return distances, np.degrees(elevations), np.degrees(np.arctan2(-poses[:, 2, 0], poses[:, 0, 0])) % 360

    def test_rings_have_their_distance_and_elevations(self):
        self.world.load(self.write_gem())
        start = Camera(pose=candela.look_at(np.add(CENTER, (5, 0, 5)), CENTER))
        distances, elevations, azimuths = self.find_eyes(4, camera=start, elevation=(-90, 0, 35), distance=9)
        np.testing.assert_allclose(distances, 9)
        np.testing.assert_allclose(elevations, np.repeat((-90, 0, 35), 4), atol=1e-6)
        np.testing.assert_allclose(azimuths, np.tile((45, 135, 225, 315), 3))
        np.testing.assert_allclose(self.find_eyes(2, distance=3)[1], 20)
        top = self.world.orbit(1, elevation=90, distance=2, center=(0, 0, 0), up=(0, 0, 1))[0]
        np.testing.assert_allclose(top.pose[:3, 3], (0, 0, 2), atol=1e-9)

    def test_a_sphere_is_covered_evenly_and_keeps_the_model_in_view(self):
        self.world.load(self.write_gem())
        cameras = self.world.orbit(200, (30, 60), pattern="sphere")
        ways = np.array([each.pose[:3, 2] for each in cameras])
        gaps = np.arccos((ways @ ways.T - 2 * np.eye(200)).max(1))
        self.assertGreater(gaps.min(), 0.85 * np.sqrt(4 * np.pi / 200))  # the side of each view's share of the area
        self.assertLess(np.linalg.norm(ways.mean(0)), 0.01)
        places = np.array([[self.world.view((30, 60), each).project(CENTER + tip) for tip in TIPS] for each in cameras])
        self.assertTrue(((places > -0.5) & (places < (29.5, 59.5))).all())
        self.assertGreater(np.ptp(places[..., 0]), 20)
        heights = np.sin(np.radians(self.find_eyes(4, pattern="sphere", elevation=(0, 90))[1]))
        np.testing.assert_allclose(heights, (7 / 8, 5 / 8, 3 / 8, 1 / 8))

    def test_an_orbit_keeps_the_shadow_on_the_ground_in_view(self):
        self.world.add(candela.Mesh.box(self.engine, (0.1, 2, 0.1)))
        sun = self.world.add(position=(1, 0.5, 0))
        sun.add("light", kind="directional")
        sun.look_at((0, 0, 0))  # the top of the pole, 2 above the ground, has its shadow 4 away
        for camera in self.world.orbit(6, (32, 32), elevation=40, ground=True, environment=(0, 0, 0)):
            self.assertLess(np.abs(np.subtract(self.world.view((32, 32), camera).project((-4, -1, 0)), 15.5)).max(), 16)

    def test_random_views_are_uniform_and_follow_their_seed(self):
        self.world.load(self.write_gem())
        band = {"pattern": "random", "elevation": (-30, 90), "distance": (6, 8)}
        distances, elevations, azimuths = eyes = self.find_eyes(2000, seed=5, **band)
        for shares in ((distances - 6) / 2, (np.sin(np.radians(elevations)) + 0.5) / 1.5, azimuths / 360):
            gap = np.abs(np.sort(shares) - np.linspace(0, 1, 2000)).max()
            self.assertLess(gap, 1.95 / np.sqrt(2000))  # Kolmogorov and Smirnov's limit, for p = 0.001
        self.assertLess(np.abs(np.corrcoef(eyes) - np.eye(3)).max(), 0.08)
        np.testing.assert_array_equal(self.find_eyes(3, seed=5, **band), np.array(eyes)[:, :3])
        self.assertFalse(np.isin(self.find_eyes(3, seed=6, **band)[0], distances).any())

    def test_render_batch_and_python_draw_the_same_views(self):
        gem = self.write_gem()
        self.world.load(gem, normalize="cube", lights=False)
        kinds = [
            ("orbit", 2, {"elevation": [10, 50], "distance": 3}),
            ("sphere", 4, {}),
            ("random", 4, {"seed": 7, "distance": [2, 3]}),
        ]
        settings = {"normalize": "cube", "model_lights": False}
        jobs = [
            {"model": gem.name, "cameras": {kind: count} | more, "outputs": {"depth": f"{kind}#.npy"}}
            for kind, count, more in kinds
        ]
        results = self.batch(*(job | {"settings": settings} for job in jobs))
        for (kind, count, more), result in zip(kinds, results, strict=True):
            cameras = self.world.orbit(count, (16, 16), pattern=kind.replace("orbit", "rings"), **more)
            np.testing.assert_allclose([each["pose"] for each in result["cameras"]], [c.pose for c in cameras], 0, 1e-9)
            for view, picture in enumerate(self.world.render_views((16, 16), cameras, "depth", **PLAIN)):
                self.assertTrue(picture.depth.any())
                np.testing.assert_allclose(np.load(self.folder / f"{kind}{view}.npy"), picture.depth, 1e-5)
        flags = ["--normalize", "cube", "--model-lights", "off", "--elevation", "10,50", "--distance", 3]
        self.succeed("render", gem, *FLAGS, *flags, "--orbit", 2, "--aov", "depth=own#.npy")
        for view in range(4):
            np.testing.assert_array_equal(*(np.load(self.folder / f"{name}{view}.npy") for name in ("own", "orbit")))

    def test_a_turntable_takes_an_elevation_and_a_distance(self):
        flags = ["--turntable", "--frames", 2, "--elevation", 30, "--distance", 20, "--stats", "#.json"]
        self.succeed("render", self.write_gem(), *FLAGS, *flags)
        eyes = [np.array(json.loads((self.folder / f"{i}.json").read_text())["camera"]["pose"])[:3, 3] for i in (0, 1)]
        np.testing.assert_allclose(eyes - CENTER, [(0, 10, 300**0.5), (0, 10, -(300**0.5))], atol=1e-6)

    def test_wrong_orbits_are_refused(self):
        faults = {
            "only one of": {"orbit": 2, "sphere": 2},
            "the most is 90": {"orbit": 2, "elevation": 91},
            "two elevations": {"sphere": 2, "elevation": 10},
            "only random views": {"orbit": 2, "distance": [1, 2]},
            "the nearer one": {"random": 2, "distance": [2, 1]},
            "above 0": {"orbit": 2, "distance": 0},
            "seed is for": {"sphere": 2, "seed": 1},
            "is for an orbit": {"elevation": 10},
            "1 to 1000000": {"orbit": 600000, "elevation": [0, 1]},
            "not in it": [{"orbit": 2}],
        }
        jobs = [{"model": "a.glb", "cameras": each, "outputs": {"id": f"{key}#.npy"}} for key, each in faults.items()]
        for pattern, result in zip(faults, self.batch(*jobs, status=1), strict=True):
            self.assertRegex(result["error"], pattern)
        self.refuse(2, "one moment", "render", "--orbit", 2, "--turntable", "-o", "#.png")
        self.refuse(2, "one elevation", "render", "--turntable", "--elevation", "0,9", "-o", "#.png")
        self.refuse(2, "place for the number", "render", "--sphere", 2, "-o", "a.png")
        self.assertRaisesRegex(CandelaError, "1 to 1000000", self.world.orbit, 0)
        self.assertRaisesRegex(CandelaError, "-90 to 90", self.world.orbit, 1, elevation=np.nan)
        self.assertRaisesRegex(ValueError, "seed is for", self.world.orbit, 1, seed=1)
        self.assertRaisesRegex(ValueError, "rings sphere random", self.world.orbit, 1, pattern="cube")

    def test_the_batch_renderer_gives_a_job_the_same_pictures(self):
        file = Gltf()
        file.node(mesh=file.mesh(sphere(8) * (1, 0.5, 0.2), file.material((0.8, 0.3, 0.1)), normals=sphere(8)))
        model = file.save(self.folder / "ball.glb").name
        settings = {"size": "200x200", "env": [9, 9, 9]}  # the CPU draws them in several chunks, with a gain below 1

        def job(folder, cameras, **more):
            outputs = {name: f"{folder}/{name}##.npy" for name in ("color", "depth", "id")}
            return {"model": model, "cameras": cameras, "settings": settings, "outputs": outputs | more}

        mixed = [{"eye": [0, 1, 3]}, {"eye": [3, 1, 0], "ortho": 3}, {"size": "9x7"}, {"fov": 20}]
        results = {
            way: self.batch(
                job(f"{way}/a", {"sphere": 17}),
                job(f"{way}/b", mixed),
                job(f"{way}/c", {"orbit": 2}, motion=f"{way}/c/motion#.npy"),
                flags=["--batch-renderer", way, "--validate"],
            )
            for way in ("on", "off")
        }
        self.assertEqual([each.get("batched_views") for each in results["on"]], [17, 4, None])
        self.assertEqual([each.get("batched_views") for each in results["off"]], [None] * 3)
        for together, alone in zip(*results.values(), strict=True):
            self.assertEqual([together[key] for key in ("cameras", "exposure")], [alone["cameras"], alone["exposure"]])
            self.assertLess(alone["exposure"], 0.5)
        paths = list(self.folder.glob("off/*/*.npy"))
        self.assertEqual(len(paths), 3 * (17 + 4) + 4 * 2)
        for path in paths:
            alone, together = np.load(path), np.load(self.folder / "on" / path.parent.name / path.name)
            errors = np.abs(together.astype(float) - alone) > (1 if "color" in path.name else 1e-4)
            self.assertLess(errors.mean(), 0.001, path)  # where a rounding has moved an edge

    def test_what_a_batch_cannot_draw_is_drawn_one_view_at_a_time(self):
        self.world.load(self.write_gem(), lights=False)
        cameras, look = self.world.orbit(2, (16, 16)), PLAIN | {"exposure": 1}
        self.world.debug.line(CENTER - (9, 0, 0), np.add(CENTER, (9, 0, 0)), (0, 1, 0), seconds=1, on_top=True)
        for more in ({}, {"view": "normal"}):
            pictures = self.world.render_views((16, 16), cameras, batch_renderer=True, **look, **more)
            for camera, picture in zip(cameras, pictures, strict=True):
                np.testing.assert_array_equal(picture.color, self.world.render((16, 16), camera, **look, **more).color)
            self.world.debug.clear()


class Videos(ViewsTest):
    def probe(self, name):
        """Its stream's description, and its frames as RGBA."""
        path = self.folder / name
        words = ["-v", "error", "-i", f"file:{path}"]
        decoder = ["-c:v", "libvpx-vp9"] if path.suffix == ".webm" else []  # ffmpeg's own drops the alpha
        stream = json.loads(subprocess.check_output(["ffprobe", *words, "-show_streams", "-of", "json"]))["streams"][0]
        data = subprocess.check_output(["ffmpeg", *decoder, *words, "-f", "rawvideo", "-pix_fmt", "rgba", "-"])
        return stream, np.frombuffer(data, np.uint8).reshape(-1, stream["height"], stream["width"], 4)

    @needs_ffmpeg
    def test_a_turntable_becomes_a_video_whatever_its_name(self):
        name = "-a 'b' $(c);d:#%d.mp4"
        flags = [self.write_gem(), *FLAGS, "--model-lights", "off", "--size", "65x48", "--turntable", "--frames", 3]
        self.succeed("render", *flags, "--fps", 24, "-o", name, "--aov", "color=#.npy")
        stream, frames = self.probe(name)
        self.assertEqual((stream["r_frame_rate"], stream["pix_fmt"], frames.shape), ("24/1", "yuv420p", (3, 48, 66, 4)))
        for number, frame in enumerate(frames):
            self.assertLess(np.abs(frame[:, :65] - np.load(self.folder / f"{number}.npy").astype(int)).mean(), 3)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {name, "gem.glb", "0.npy", "1.npy", "2.npy"})

    @needs_ffmpeg
    def test_each_format_keeps_colours_and_treats_alpha_as_it_says(self):
        colors = np.uint8([(200, 30, 20, 255), (20, 180, 40, 255), (30, 40, 220, 255)])
        for name, clear in (("a.mp4", (255, 255, 255, 255)), ("a.webm", (0,)), ("a.GIF", (0,))):
            with candela.Video(self.folder / name, fps=10) as video:
                for color in colors:
                    video.add(np.pad(np.tile(color, (16, 16, 1)), ((0, 0), (0, 16), (0, 0))))
            frames = self.probe(name)[1]
            np.testing.assert_allclose(frames[:, 8, 4], colors, atol=5, err_msg=name)
            np.testing.assert_allclose(frames[:, 8, 28, -len(clear) :], [clear] * 3, atol=3, err_msg=name)
        with Image.open(self.folder / "a.GIF") as image:
            self.assertEqual([frame.info["duration"] for frame in ImageSequence.Iterator(image)], [100] * 3)

    @needs_ffmpeg
    def test_a_job_writes_its_views_as_a_video(self):
        job = {"model": self.write_wall("a.glb"), "cameras": {"orbit": 5}, "settings": {"fps": 12.5}}
        self.write_jobs(job | {"outputs": {"color": "out/a.mp4"}})
        self.succeed("batch", "jobs.jsonl", *FLAGS)
        stream, frames = self.probe("out/a.mp4")
        self.assertEqual((stream["r_frame_rate"], len(frames)), ("25/2", 5))
        self.assertEqual(json.loads(self.succeed("batch", "jobs.jsonl", *FLAGS, "--dry-run"))["status"], "ok")

    @needs_ffmpeg
    def test_a_video_that_is_not_finished_leaves_the_earlier_file(self):
        path = self.folder / "a.mp4"
        path.write_text("earlier")
        with self.assertRaisesRegex(CandelaError, "4x2 cannot follow those of 2x2"), candela.Video(path) as video:
            video.add(np.zeros((2, 2, 3), np.uint8))
            video.add(np.zeros((2, 4, 3), np.uint8))
        self.assertRaisesRegex(CandelaError, "at least one frame", candela.Video(path).close)
        self.assertRaisesRegex(ValueError, "uint8", candela.Video(path).add, np.zeros((2, 2, 3)))
        self.assertRaisesRegex(CandelaError, "folder does not exist", candela.Video, self.folder / "none/a.gif")
        self.assertEqual([(each.name, each.read_text()) for each in self.folder.iterdir()], [("a.mp4", "earlier")])

    def test_a_missing_or_failing_ffmpeg_is_named(self):
        file = Gltf()
        file.node(mesh=file.mesh(rectangle(-1, -1, 1, 1), file.material()))
        words = ["render", file.save(self.folder / "a.glb"), *FLAGS, "--turntable", "--frames", 2, "-o", "a.mp4"]
        environment = os.environ | {"PATH": str(self.folder)}
        done = self.candela(*words, "--aov", "id=#.npy", "--device", 99, env=environment)  # which is never opened
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "a.mp4: .*needs the program ffmpeg")
        (self.folder / "ffmpeg").write_text("#!/bin/sh\necho no such encoder >&2\nexit 3\n")
        (self.folder / "ffmpeg").chmod(0o755)
        done = self.candela(*words, env=environment)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "a.mp4: ffmpeg: failed with status 3: no such encoder")
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"a.glb", "ffmpeg"})
        self.refuse(2, "a video needs", "render", "-o", "a.mp4")
        self.refuse(1, "frame rate must be from 0.001 to 50", *words, "-o", "a.gif", "--fps", 60)
