"""COCO, BOP and transforms.json, as pycocotools and readers from the formats' own descriptions see them."""

import subprocess
import sys
import time

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pycocotools import mask as coco_mask

import candela
from candela import Camera, CandelaError, Dataset
from support.command import DEVICE, ROOT
from support.copies import PLAIN
from support.datasets import DatasetTest, check_bop_scene, read_coco, read_json, read_ply
from support.gltf import Gltf, sphere
from support.silhouettes import sample

SIZE = (60, 44)
PIXELS = np.stack(np.indices(SIZE[::-1])[::-1], -1)


def look(step=0, **lens):
    return Camera(pose=candela.look_at((0.6 + 0.4 * step, 1.8, 3), (0, 0.5, 0)), **(lens or {"fov": 35}))


class Datasets(DatasetTest):
    def setUp(self):
        super().setUp()
        self.model = self.world.add(name='a "long" étagère', position=(-0.1, 0.6, 0), scale=(-2, 1, 1))
        for x in (-0.075, 0.325):
            self.world.add(self.box, parent=self.model, position=(x, 0, 0), rotation=(0.2, 0, 0, 0.98))
        self.balls = [self.world.add(self.ball, position=at) for at in ((0.4, 0.9, 0.9), (1.5, 0.5, 0), (0, -0.7, -1))]
        self.model.label = 7
        for ball in self.balls:
            ball.label = 2

    def test_pycocotools_gets_the_masks_back(self):
        notes = {}
        with Dataset(self.engine, self.folder, names={2: "ball\n2"}, jpeg=True) as dataset:
            for scene, index, camera in ((0, 0, look()), (3, 12, look(2, fov=120, fisheye=(0, 0, 0, 0)))):
                dataset.add(index, self.world, SIZE, camera, ["nocs", "motion"], scene=scene, **PLAIN)
                notes[scene * 1000000 + index] = self.world.annotate(SIZE, camera)
        coco = read_coco(self.folder)
        self.assertEqual({key: each["name"] for key, each in coco.cats.items()}, {2: "ball\n2", 7: self.model.name})
        self.assertEqual(list(coco.imgs), list(notes))
        for image, own in notes.items():
            with Image.open(self.folder / coco.imgs[image]["file_name"]) as color:
                self.assertEqual((color.format, color.size), ("JPEG", SIZE))
            seen = [note for note in own if note.visible_fraction > 0]
            self.assertEqual(len(seen), len(own) - 1)
            for found, note in zip(coco.loadAnns(coco.getAnnIds(image)), seen, strict=True):
                assert_array_equal(coco.annToMask(found), note.mask)
                assert_array_equal(coco_mask.decode(found["amodal_segmentation"]), note.amodal_mask)
                self.assertEqual(
                    found["segmentation"]["counts"].encode(), coco_mask.encode(np.asfortranarray(note.mask))["counts"]
                )
                self.assertEqual(found["bbox"], coco_mask.toBbox(found["segmentation"]).tolist())
                self.assertEqual((found["area"], found["category_id"]), (note.mask.sum(), note.label))
        self.assertEqual(np.load(self.folder / "train/000003/motion/000012.npy").shape, (44, 60, 2))
        self.assertTrue((self.folder / "train/000003/nocs/000012.png").is_file())

    def test_the_folder_keeps_every_category_that_was_named_whether_it_is_seen_or_not(self):
        with Dataset(self.engine, self.folder, names={2: "old", 40: "cup"}, defer_index=True) as dataset:
            dataset.add(0, self.world, SIZE, look(), **PLAIN)
        Dataset(self.engine, self.folder, names={1: '"9"', 2: "ball"}).close()
        self.assertEqual(
            [(each["id"], each["name"]) for each in read_coco(self.folder).dataset["categories"]],
            [(1, '"9"'), (2, "ball"), (7, self.model.name), (40, "cup")],
        )
        self.assertRaisesRegex(CandelaError, "no label", Dataset, self.engine, self.folder, names={0: "background"})

    def test_bops_poses_and_models_project_onto_its_masks(self):
        camera = look(intrinsics=(70, 68, 28.2, 22.7))
        with Dataset(self.engine, self.folder, "bop", depth_scale=0.0002) as dataset:
            dataset.add(4, self.world, SIZE, camera, **PLAIN)
        check_bop_scene(self.folder, 0)
        infos = read_json(self.folder / "train/000000/scene_gt_info.json")["4"]
        self.assertEqual([info["px_count_visib"] > 0 for info in infos], [True, True, True, False])
        self.assertGreater(infos[2]["px_count_all"], 1.2 * infos[2]["px_count_valid"])  # the frame cuts it
        got = self.world.render(SIZE, camera, ["color", "depth"], **PLAIN)
        assert_array_equal(Image.open(self.folder / "train/000000/rgb/000004.png"), got.color[..., :3])
        assert_allclose(
            np.asarray(Image.open(self.folder / "train/000000/depth/000004.png")) * 0.2, got.depth * 1000, atol=0.101
        )
        own = read_json(self.folder / "train/000000/scene_camera.json")["4"]
        assert_allclose(np.reshape(own["cam_R_w2c"], (3, 3)) @ got.pose[:3, 3] * -1000, own["cam_t_w2c"], atol=1e-6)
        self.assertEqual((own["depth_scale"], read_json(self.folder / "camera.json")["fy"]), (0.2, 68))

        for label, info in read_json(self.folder / "models/models_info.json").items():
            points, normals, triangles = read_ply(self.folder / f"models/obj_{int(label):06}.ply")
            assert_allclose(info["diameter"], np.linalg.norm(points - points[:, None], axis=-1).max(), rtol=1e-6)
            assert_allclose(
                [info[f"{kind}_{axis}"] for kind in ("min", "size") for axis in "xyz"],
                [*points.min(0), *np.ptp(points, axis=0)],
                rtol=1e-5,
            )
            self.assertEqual(len(np.unique(points, axis=0)), len(points))
            self.assertGreater(np.linalg.det(points[triangles]).sum(), 0)  # its faces look outwards, mirrored or not
            assert_allclose(np.linalg.norm(normals, axis=1), 1, rtol=1e-5)

    def test_transforms_project_each_depth_map_onto_its_neighbours(self):
        self.floor.scale = (9, 1, 9)
        lenses = [{"intrinsics": (70, 68, 28.2, 22.7)}, {"fov": 35, "distortion": (-0.2, 0.05, 0.004, -0.003)}]
        with Dataset(self.engine, self.folder, "nerf", depth_scale=0.0005) as dataset:
            for scene, lens in enumerate(lenses):
                for step in range(3):
                    dataset.add(step, self.world, SIZE, look(step, **lens), scene=scene, **PLAIN)
        for scene in range(len(lenses)):
            folder = self.folder / f"train/{scene:06}"
            top = read_json(folder / "transforms.json")
            self.assertEqual((top["camera_model"], top["w"], top["h"], len(top["frames"])), ("OPENCV", *SIZE, 3))
            self.assertAlmostEqual(np.tan(top["camera_angle_x"] / 2), top["w"] / 2 / top["fl_x"])
            focal, center = (top["fl_x"], top["fl_y"]), (top["cx"], top["cy"])

            def distort(at, k=top):
                (x, y), r2 = np.moveaxis(at, -1, 0), (at**2).sum(-1)
                shift = [
                    2 * k["p1"] * x * y + k["p2"] * (r2 + 2 * x * x),
                    k["p1"] * (r2 + 2 * y * y) + 2 * k["p2"] * x * y,
                ]
                return at * (1 + k["k1"] * r2 + k["k2"] * r2**2)[..., None] + np.stack(shift, -1)

            rays = wanted = (PIXELS + 0.5 - center) / focal
            for _ in range(20):
                rays = rays + wanted - distort(rays)
            poses = [np.array(frame["transform_matrix"]) * (1, -1, -1, 1) for frame in top["frames"]]
            depths = [
                np.asarray(Image.open(folder / frame["depth_file_path"])) * top["integer_depth_scale"]
                for frame in top["frames"]
            ]
            for own, other in ((0, 1), (1, 0), (1, 2), (2, 1)):
                points = np.dstack([rays * depths[own][..., None], depths[own], np.ones(SIZE[::-1])])
                points = points @ (np.linalg.inv(poses[other]) @ poses[own]).T
                places = distort(points[..., :2] / points[..., 2:3]) * focal + center - 0.5
                inside = (depths[own] > 0) & ((places >= 0) & (places <= np.subtract(SIZE, 1))).all(-1)
                found = 1 / sample(1 / depths[other].clip(1e-9), places)[..., 0]
                self.assertGreater((np.abs(found - points[..., 2])[inside] < 0.002).mean(), 0.7)
            self.assertTrue(all((folder / frame["file_path"]).is_file() for frame in top["frames"]))

    def test_frames_with_other_intrinsics_keep_their_own(self):
        with Dataset(self.engine, self.folder, "nerf") as dataset:
            for index, focal in enumerate((50, 80)):
                dataset.add(
                    index, self.world, SIZE, look(intrinsics=(focal, focal, 30, 20)), background="transparent", **PLAIN
                )
        top = read_json(self.folder / "train/000000/transforms.json")
        self.assertEqual(("fl_x" in top, [frame["fl_x"] for frame in top["frames"]]), (False, [50, 80]))
        self.assertEqual(Image.open(self.folder / "train/000000/rgb/000000.png").getpixel((0, 0))[3], 0)

    def test_transforms_name_a_fisheye_and_a_panorama_but_not_both_in_one_scene(self):
        fisheye = look(fov=60, fisheye=(0.04, 0.03, 0.02, 0.01))
        with Dataset(self.engine, self.folder, "nerf") as dataset:
            dataset.add(0, self.world, SIZE, fisheye, **PLAIN)
            dataset.add(0, self.world, (64, 32), look(panorama=True), scene=1, **PLAIN)
        for scene, wanted in enumerate(
            [
                {"camera_model": "OPENCV_FISHEYE", "k1": 0.04, "k2": 0.03, "k3": 0.02, "k4": 0.01},
                {"camera_model": "EQUIRECTANGULAR", "fl_x": 32, "fl_y": 32, "cx": 32, "cy": 16},
            ]
        ):
            top = read_json(self.folder / f"train/{scene:06}/transforms.json")
            self.assertEqual({key: top[key] for key in wanted}, wanted)
        with (
            self.assertRaisesRegex(CandelaError, "another kind of lens"),
            Dataset(self.engine, self.folder, "nerf") as dataset,
        ):
            for scene in (1, 2):
                dataset.add(1, self.world, SIZE, fisheye, scene=scene, **PLAIN)
        self.assertEqual(len(read_json(self.folder / "train/000002/transforms.json")["frames"]), 1)

    def test_what_a_format_cannot_describe_is_refused(self):
        with (
            Dataset(self.engine, self.folder / "nerf", "nerf") as nerf,
            self.assertRaisesRegex(CandelaError, "orthographic"),
        ):
            nerf.add(0, self.world, SIZE, look(ortho=2), **PLAIN)
        with Dataset(self.engine, self.folder, "bop") as bop:
            with self.assertRaisesRegex(CandelaError, "no distortion"):
                bop.add(0, self.world, SIZE, look(distortion=(0.1, 0, 0, 0)), **PLAIN)
            bop.add(0, self.world, SIZE, look(), **PLAIN)
        self.balls[1].scale = (1.01, 1, 1)
        with Dataset(self.engine, self.folder, "bop") as bop, self.assertRaisesRegex(CandelaError, "one rigid model"):
            bop.add(1, self.world, SIZE, look(), **PLAIN)
        self.assertEqual(list(read_json(self.folder / "train/000000/scene_gt.json")), ["0"])

    def test_a_folder_keeps_its_formats_and_no_strangers_files_are_replaced(self):
        Dataset(self.engine, self.folder / "own").close()
        self.assertEqual(read_coco(self.folder / "own").imgs, {})
        with self.assertRaisesRegex(CandelaError, "has the formats coco,"):
            Dataset(self.engine, self.folder / "own", ["coco", "bop"])
        (self.folder / "models").mkdir()
        with self.assertRaisesRegex(CandelaError, "models: is there already"):
            Dataset(self.engine, self.folder, "bop")

    def test_a_picture_is_replaced_whole_and_one_that_fails_is_reported_and_missing(self):
        with Dataset(self.engine, self.folder, ["coco", "bop"], depth_scale=0.0002) as dataset:
            dataset.add(0, self.world, SIZE, look(), "class", **PLAIN)
            self.model.label = 0
            dataset.add(0, self.world, SIZE, look(), **PLAIN)
            dataset.add(1, self.world, SIZE, look(40), **PLAIN)
            self.assertTrue(dataset.has(0) and not dataset.has(0, scene=1))
            with self.assertRaisesRegex(CandelaError, "depth/000001.png: a depth of .* does not fit"):
                dataset.wait()
            self.assertFalse(dataset.has(1))
        self.assertEqual([each["category_id"] for each in read_coco(self.folder).anns.values()], [2, 2])
        self.assertEqual(len(list(self.folder.glob("train/000000/mask*/*"))), 6)
        self.assertEqual(list(self.folder.glob("train/000000/class/*")), [])

    def test_a_picture_does_not_replace_a_file_that_it_was_drawn_from(self):
        path = self.folder / "train/000000/rgb/000000.png"
        with Dataset(self.engine, self.folder) as dataset:
            dataset.add(0, self.world, SIZE, look(), **PLAIN)
            dataset.wait()
            before = path.read_bytes()
            dataset.add(0, self.world, SIZE, look(1), background=path, **PLAIN)
            self.assertRaisesRegex(CandelaError, "may not replace", dataset.wait)
        self.assertEqual((path.read_bytes(), list(read_coco(self.folder).imgs)), (before, [0]))

    def test_the_examples_shards_resume_after_a_kill_with_nothing_missing_or_doubled(self):
        script, count = ROOT / "examples/dataset.py", 12
        self.assertLess(len(script.read_text().splitlines()), 80)
        for number in range(10):
            file = Gltf()
            file.node(mesh=file.mesh(sphere(3) * (1, 0.5 + number / 5, 0.7), file.material((0.8, 0.1 * number, 0.1))))
            file.save(self.folder / f"model-{number}.glb")

        def start(shard, count):
            command = [sys.executable, script, self.folder, *sorted(self.folder.glob("*.glb")), "--device", DEVICE]
            command += f"--count {count} --shard {shard} 2 --size 64 48 --samples 1 --plain".split()
            return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

        first = self.folder / "records/000000/000000.txt"
        with start(0, 1000) as killed:
            while killed.poll() is None and not (first.exists() and list(self.folder.glob("train/*/rgb/000004.png"))):
                time.sleep(0.001)
            killed.kill()
        done, written = {int(path.stem) for path in first.parent.glob("*.txt")}, first.stat().st_mtime_ns
        for run in (start(0, count), start(1, count)):
            self.assertRegex(run.communicate(timeout=300)[0], r"pictures a second(.|\n)*labels \d+%")
            self.assertEqual(run.returncode, 0)

        coco = read_coco(self.folder)
        self.assertEqual((list(coco.imgs), first.stat().st_mtime_ns), (sorted({*range(count), *done}), written))
        self.assertEqual([each["name"] for each in coco.cats.values()], [f"model-{number}" for number in range(10)])
        for image, poses in read_json(self.folder / "train/000000/scene_gt.json").items():
            masks = [
                np.asarray(Image.open(path)) > 0
                for path in sorted(self.folder.glob(f"train/*/mask_visib/{image:0>6}_*"))
            ]
            seen = [(pose["obj_id"], mask.sum()) for pose, mask in zip(poses, masks, strict=True) if mask.any()]
            self.assertEqual([(each["category_id"], each["area"]) for each in coco.imgToAnns[int(image)]], seen)
        check_bop_scene(self.folder, 0, ["2", "4", "11"])
