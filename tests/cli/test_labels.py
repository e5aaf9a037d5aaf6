"""Labels, flow and datasets from `render`, from a batch's shards and from Dask."""

import contextlib
import json
import subprocess

import numpy as np
from distributed import Client
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pycocotools import mask as coco_mask

from candela.dask import run_batch
from support.command import DEVICE, PLAIN, PROGRAM, CommandTest
from support.datasets import check_bop_scene, read_coco, read_json
from support.gltf import Gltf, rectangle, sphere

# 10 pixels a metre at z = 0.
CAMERA = ("--size", "40x30", "--eye", "0,0,4", "--target", "0,0,0", "--intrinsics", "40,40,19.5,14.5", *PLAIN)


class Labels(CommandTest):
    def setUp(self):
        super().setUp()
        file = Gltf()  # a square that moves right at 1 m/s
        node = file.node(mesh=file.mesh(rectangle(-1, -1, 1, 1), file.material()))
        sampler = {"input": file.accessor([0, 2]), "output": file.accessor([(0, 0, 0), (2, 0, 0)])}
        file.add(
            "animations",
            {"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": node, "path": "translation"}}]},
        )
        file.save(self.folder / "square.glb")
        file = Gltf()
        file.node(mesh=file.mesh(sphere(4) * 0.5 + (1, 0, 1), file.material()))
        file.save(self.folder / "ball.glb")

    def test_each_file_gets_its_label_in_the_outputs_and_the_annotations(self):
        outputs = [
            "--aov=class=c.png",
            "--aov=depth=d.png",
            "--depth-scale=1e-4",
            "--annotations=a.json",
            "--stats=s.json",
        ]
        self.succeed("render", "square.glb", "ball.glb", "--label", "3,500", *CAMERA, *outputs)
        classes, notes = np.asarray(Image.open(self.folder / "c.png")), read_json(self.folder / "a.json")
        self.assertEqual([(note["name"], note["label"]) for note in notes], [("square.glb", 3), ("ball.glb", 500)])
        self.assertEqual(notes[0]["amodal_box"], [10, 5, 20, 20])
        for note in notes:
            assert_array_equal(coco_mask.decode(note["mask"]), classes == note["label"])
            self.assertIn(
                {key: note[key] for key in ("id", "name", "label")}, read_json(self.folder / "s.json")["objects"]
            )
        self.assertEqual(set(np.asarray(Image.open(self.folder / "d.png"))[classes == 3]), {40000})

    def test_flow_leads_to_the_state_that_is_named_or_to_the_next_frame(self):
        pose = "1,0,0,0,0,1,0,0.2,0,0,1,4,0,0,0,1"
        self.succeed(
            "render",
            "square.glb",
            *CAMERA,
            "--flow",
            "f.npy",
            "--backward-flow",
            "b.npy",
            "--flow-seconds",
            0.3,
            "--flow-pose",
            pose,
        )
        assert_allclose(np.load(self.folder / "f.npy")[5:25, 10:30], np.tile((3, 2, 0), (20, 20, 1)), atol=1e-3)
        assert_allclose(np.load(self.folder / "b.npy")[7:27, 13:33], np.tile((-3, -2, 0), (20, 20, 1)), atol=1e-3)
        self.succeed(
            "render", "square.glb", *CAMERA, "--frames", 2, "--fps", 5, "--flow", "f#.npy", "--aov", "id=i#.npy"
        )
        for frame in range(2):
            seen = np.load(self.folder / f"i{frame}.npy") != 0
            assert_allclose(np.load(self.folder / f"f{frame}.npy")[..., 0], 2 * seen, atol=1e-3)

    def test_wrong_requests_are_refused(self):
        for status, pattern, flags in (
            (2, "needs a second state", "--flow f.npy"),
            (2, "must end in .npy", "--flow f.png --flow-seconds 1"),
            (2, "leads to its next frame", "--flow f#.npy --frames 2 --flow-seconds 1"),
            (2, "place for the number", "--annotations a.json --orbit 2"),
            (2, "not a list of coco", "--dataset d --dataset-formats coco,yolo"),
            (2, "a scene below", "--dataset d:1000000"),
            (1, "one for each of the 1 files", "--annotations a.json --label 1,2"),
            (1, "whole numbers", "--annotations a.json --label 1.5"),
            (1, "no object has a label", "--annotations a.json --strict"),
            (1, "no object has a label", "--dataset d --strict"),
            (1, "an output would replace it", "--annotations square.glb"),
        ):
            self.refuse(status, pattern, "render", "square.glb", *flags.split())

    def test_an_orbit_becomes_a_scene(self):
        flags = ["--label=4", "--size=40x30", "--orbit=3", "--dataset=d:5", "--dataset-formats=BOP,nerf"]
        self.succeed("render", "ball.glb", *PLAIN, *flags)
        check_bop_scene(self.folder / "d", 5)
        self.assertEqual(len(read_json(self.folder / "d/train/000005/transforms.json")["frames"]), 3)

    def test_shards_and_dask_fill_one_dataset_and_resume(self):
        flags = [*PLAIN, "--size", "40x30", "--dataset-formats", "coco,bop"]
        jobs = [
            {
                "model": "ball.glb",
                "cameras": {"orbit": 4},
                "settings": {"label": 1 + n},
                "outputs": {"dataset": f"d:{n}"},
            }
            for n in range(6)
        ]
        (self.folder / "jobs.jsonl").write_text("\n".join(map(json.dumps, jobs)))

        def start(shard):
            command = [PROGRAM, "batch", "jobs.jsonl", "--device", DEVICE, "--shard", f"{shard}/2", *flags]
            return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        def assert_complete():
            coco = read_coco(self.folder / "d")
            wanted = [(n * 1000000 + view, 1 + n) for n in range(6) for view in range(4)]
            self.assertEqual([(each["image_id"], each["category_id"]) for each in coco.anns.values()], wanted)

        self.assertEqual([run.wait(300) for run in (start(0), start(1))], [0, 0])
        assert_complete()
        check_bop_scene(self.folder / "d", 4)

        wanted = read_json(self.folder / "d/coco.json")
        (self.folder / "d/coco.json").unlink()  # as if it was killed after its last job
        self.assertEqual(start(0).wait(300), 0)
        assert_complete()
        (self.folder / "d/records/000002/000001.txt").unlink()
        results = self.succeed("batch", "jobs.jsonl", "--shard=0/2", "--dry-run", *flags).splitlines()
        self.assertEqual([json.loads(line)["status"] for line in results], ["ok", "pending", "ok"])

        self.enterContext(contextlib.chdir(self.folder))
        with Client(n_workers=2, threads_per_worker=1, processes=False, dashboard_address=None) as client:
            for _ in range(2):  # the first draws every job again, and the second none
                (self.folder / "d/coco.json").unlink()
                run_batch(client, "jobs.jsonl", flags, device=DEVICE, chunk=2)
                self.assertEqual(read_json(self.folder / "d/coco.json"), wanted)

    def test_the_index_drops_a_picture_that_a_failed_job_began_to_replace(self):
        flags = [*PLAIN, "--size=40x30", "--dataset-formats=coco,nerf"]
        self.succeed("render", "ball.glb", "--orbit=2", "--dataset=d", *flags)
        job = {"model": "ball.glb", "cameras": {"orbit": 1, "fov": 2, "distance": 67}, "outputs": {"dataset": "d"}}
        (self.folder / "jobs.jsonl").write_text(json.dumps(job))
        result = json.loads(self.candela("batch", "jobs.jsonl", *flags).stdout)
        self.assertRegex(result["error"], "does not fit")
        self.assertRegex(result["warnings"][0], "no object has a label")
        self.assertEqual(list(read_coco(self.folder / "d").imgs), [1])

    def test_two_jobs_cannot_share_a_scene(self):
        job = {"model": "ball.glb", "outputs": {"dataset": "d"}}
        (self.folder / "jobs.jsonl").write_text(
            json.dumps(job) + "\n" + json.dumps(job | {"outputs": {"dataset": "./d:0"}})
        )
        self.assertIn("write over an output of line 1", self.succeed("batch", "jobs.jsonl", "--dry-run"))
