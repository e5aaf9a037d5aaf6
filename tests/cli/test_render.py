"""Cameras, outputs, sequences and scene files, through whole pictures."""

import json
import os
import pty

import numpy as np
from PIL import Image

from support.command import PLAIN, CommandTest
from support.gltf import Gltf, rectangle

SMALL = (*PLAIN, "--size", "48x32", "--env", "1,1,1")
FRONT = ("--eye", "0,0,4", "--target", "0,0,0", "--ortho", 4)  # 8 pixels a metre


def extent(mask):
    """The first and last column and row that are covered."""
    rows, columns = np.nonzero(mask)
    return [columns.min(), columns.max(), rows.min(), rows.max()]


class Rendering(CommandTest):
    def model(self, camera=False):
        """A square of 1 m about the origin, which slides 2 m along x in one second."""
        file = Gltf()
        file.node(name="tile", mesh=file.mesh(rectangle(-0.5, -0.5, 0.5, 0.5), file.material(doubleSided=True)))
        sampler = {"input": file.accessor([0, 1]), "output": file.accessor([(0, 0, 0), (2, 0, 0)])}
        channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
        file.add("animations", {"samplers": [sampler], "channels": [channel]})
        for name, far in (("short", 3), ("long", 9)) if camera else ():
            lens = {"type": "perspective", "perspective": {"yfov": 2 * np.arctan(0.5), "znear": 1, "zfar": far}}
            file.node(name=name, camera=file.add("cameras", lens), translation=[0, 0, 4], scale=[3, 3, 3])
        return file.save(self.folder / "model.glb")

    def depth(self, model, *flags):
        return self.render(model, *SMALL, *flags, aovs=["depth"])["depth"]

    def test_a_files_camera_keeps_its_planes_unless_flags_say_otherwise(self):
        model = self.model(camera=True)
        self.assertFalse(self.depth(model).any())
        for flags in (("--far", 0), ("--camera", "long")):
            depth = self.depth(model, *flags)
            self.assertEqual(extent(depth), [20, 27, 12, 19])
            self.assertAlmostEqual(depth.max(), 4, 4)

    def test_the_camera_of_the_stats_gives_the_same_picture(self):
        first = self.render(self.model(), *SMALL, aovs=["depth", "id"])
        self.assertGreater(np.ptp(extent(first["id"])[2:]), 0.75 * 32)
        stats = first["stats"]
        self.assertEqual(stats["objects"], [{"id": first["id"].max(), "name": "tile"}])
        self.assertEqual(stats["triangles"]["total"], 2)
        self.assertEqual(set(stats["passes"][0]), {"name", "gpu_ms", "start_ms", "queue"})
        pose = np.array(stats["camera"]["pose"]) @ np.diag([1, -1, -1, 1])
        flags = {"--pose": pose.ravel().tolist(), "--intrinsics": stats["camera"]["intrinsics"]}
        words = [word for flag, values in flags.items() for word in (flag, ",".join(map(repr, values)))]
        again = self.depth("model.glb", "--fov", 90, "--eye", "9,9,9", *words, "--pose-axes", "opencv")
        np.testing.assert_allclose(again, first["depth"], rtol=1e-5)

    def test_a_sequence_is_numbered_and_its_motion_is_since_the_frame_before(self):
        outputs = ("-o", "c-##.png", "--aov", "id=id%03d.npy", "--aov", "motion=m#.npy", "--stats", "s#.json")
        self.succeed("render", self.model(), *SMALL, *FRONT, "--validate", "--frames", "auto", "--fps", 4, *outputs)
        self.assertEqual(sorted(path.name for path in self.folder.glob("c-*")), [f"c-0{i}.png" for i in range(4)])
        for frame in range(4):
            seen = np.load(self.folder / f"id{frame:03}.npy") != 0
            self.assertEqual(extent(seen), [20 + 4 * frame, 27 + 4 * frame, 12, 19])
            motion = np.load(self.folder / f"m{frame}.npy")[seen]
            np.testing.assert_allclose(motion, np.broadcast_to((4 * (frame > 0), 0), motion.shape), atol=1e-3)
            self.assertTrue((self.folder / f"s{frame}.json").exists())

    def test_an_animation_is_framed_once_and_stays_in_view(self):
        self.succeed("render", self.model(), *SMALL, "--frames", 3, "--fps", 2, "--aov", "id=#.npy")
        boxes = np.array([extent(np.load(self.folder / f"{frame}.npy")) for frame in range(3)])
        self.assertTrue((np.diff(boxes[:, 0]) > 4).all() and boxes.min() > 0 and boxes[:, 1].max() < 47, boxes)

    def test_a_turntable_circles_once_and_shows_progress_on_a_terminal(self):
        ours, theirs = pty.openpty()
        flags = ("--eye", "0,1,4", "--turntable", "--frames", 4, "--stats", "#.json")
        done = self.candela("render", self.model(), *SMALL, *flags, stderr=theirs)
        os.close(theirs)
        self.assertIn(b"4/4 frames", os.read(ours, 65536))
        os.close(ours)
        self.assertEqual(done.returncode, 0)
        poses = np.array([json.loads((self.folder / f"{i}.json").read_text())["camera"]["pose"] for i in range(4)])
        np.testing.assert_allclose(poses[:, :3, 3], [(0, 1, 4), (4, 1, 0), (0, 1, -4), (-4, 1, 0)], atol=1e-9)

    def test_a_saved_scene_gives_the_same_bytes_and_the_same_picture(self):
        flags = ("--size", "96x54", "--samples", 1)
        first = self.render("builtin:showcase", self.model(), *flags, "--time", 0.7, "--save-scene", "a.scene.json")
        second = self.render("a.scene.json", *flags, "--save-scene", "b.scene.json")
        self.assertEqual((self.folder / "a.scene.json").read_bytes(), (self.folder / "b.scene.json").read_bytes())
        np.testing.assert_array_equal(first["color"], second["color"])
        self.assertGreater(first["color"][..., :3].std(), 0.02)

    def test_bench_prints_the_peers_keys_and_saves_its_last_frame(self):
        flags = ("--frames", 11, "--env", "1,1,1", "--background", "0,0,0", "-o", "last.png", "--stats", "last.json")
        text = self.succeed("bench", self.model(), "--size", "48x32", *FRONT, "--raster", "hardware", *flags)
        self.assertEqual(text.count("\n"), 1)
        line = json.loads(text)
        names = "peer scene backend device size frames median_ms p95_ms readback_median_ms load_s peak_rss_mb"
        self.assertEqual(list(line), [*names.split(), "lit_fraction", "passes"])
        self.assertEqual(
            [line[key] for key in ("scene", "backend", "size", "frames")], ["model", "hardware", "48x32", 11]
        )
        self.assertTrue(0 < line["median_ms"] <= line["p95_ms"] and sum(item["gpu_ms"] for item in line["passes"]) > 0)
        lit = np.asarray(Image.open(self.folder / "last.png"))[..., :3].max(-1) > 16
        self.assertEqual(line["lit_fraction"], round(lit.mean(), 3))
        back = np.array(json.loads((self.folder / "last.json").read_text())["camera"]["pose"])[:3, 2]
        np.testing.assert_allclose(back, (np.sin(np.radians(1)), 0, np.cos(np.radians(1))), atol=1e-12)

    def test_the_graph_has_every_pass_that_ran(self):
        self.succeed("render", self.model(), *SMALL, "-o", "a.png", "--stats", "a.json")
        passes = json.loads((self.folder / "a.json").read_text())["passes"]
        self.succeed("graph", "model.glb", *SMALL, "--validate", "-o", "frame.dot")
        text = (self.folder / "frame.dot").read_text()
        self.assertRegex(text, r"^digraph")
        self.assertEqual([item["name"] for item in passes if item["name"] not in text], [])

    def test_devices_are_listed_and_a_wrong_one_is_refused(self):
        device = next(item for item in json.loads(self.succeed("devices", "--json")) if item["usable"])
        self.assertIn(device["uuid"], self.succeed("devices"))
        self.assertEqual(
            self.render(self.model(), *SMALL, "--device", device["uuid"])["stats"]["device"], device["name"]
        )
        self.refuse(1, "99", "render", "model.glb", "--device", 99, "-o", "a.png")

    def test_an_output_that_cannot_be_written_is_named(self):
        self.refuse(1, "absent/a0.png", "render", self.model(), *SMALL, "--frames", 9, "-o", "absent/a#.png")


class Deforming(CommandTest):
    def test_a_skin_and_a_morph_are_drawn_as_posed_and_their_motion_follows(self):
        """A square grows 1 m to the right by a morph, while its second joint set lifts it by 1 m."""
        file = Gltf()
        corners = rectangle(-1, -1, 0, 0).reshape(-1, 3)
        attributes = {"POSITION": file.accessor(corners)}
        for index in range(2):
            attributes[f"JOINTS_{index}"] = file.accessor([(index, 0, 0, 0)] * 6, "uint8")
            attributes[f"WEIGHTS_{index}"] = file.accessor([(0.5, 0, 0, 0)] * 6)
        target = {"POSITION": file.accessor((corners + 1) * (1, 0, 0))}
        mesh = file.primitive(attributes, targets=[target], material=file.material())
        skin = file.add("skins", {"joints": [file.node(), file.node()]})
        body = file.node(mesh=mesh, skin=skin, translation=[100, 0, 0])
        times = file.accessor([0, 1])
        samplers = [{"input": times, "output": file.accessor(keys)} for keys in ([(0, 0, 0), (0, 2, 0)], [0, 1])]
        targets = [{"node": 1, "path": "translation"}, {"node": body, "path": "weights"}]
        channels = [{"sampler": index, "target": item} for index, item in enumerate(targets)]
        file.add("animations", {"samplers": samplers, "channels": channels})
        outputs = ("--aov", "id=id#.npy", "--aov", "motion=motion#.npy", "--validate")
        self.succeed("render", file.save(self.folder / "a.glb"), *SMALL, *FRONT, "--frames", 2, "--fps", 1, *outputs)
        self.assertEqual(extent(np.load(self.folder / "id0.npy")), [16, 23, 16, 23])
        self.assertEqual(extent(np.load(self.folder / "id1.npy")), [16, 31, 8, 15])
        wanted = [((column + 0.5) / 2, -8) for column in range(16)]
        np.testing.assert_allclose(np.load(self.folder / "motion1.npy")[12, 16:32], wanted, atol=0.01)
