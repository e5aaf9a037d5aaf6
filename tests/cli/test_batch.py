"""candela batch"""

import json
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import Image

from support.command import PROGRAM
from support.gltf import Gltf, rectangle
from support.jobs import FLAGS, BatchTest


class Batch(BatchTest):
    def start(self, *flags):
        command = [PROGRAM, "batch", "jobs.jsonl", *FLAGS, *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, start_new_session=True, **pipes))
        self.addCleanup(process.kill)
        return process

    def batch(self, *flags, status=0):
        done = self.candela("batch", "jobs.jsonl", *FLAGS, *flags)
        self.assertEqual(done.returncode, status, done.stderr)
        return sorted(map(json.loads, done.stdout.splitlines()), key=lambda result: result["line"])

    def job(self, name, **more):
        return {"name": name, "model": self.write_wall(f"{name}.glb"), "outputs": {"color": f"{name}.png"}} | more

    def test_killed_half_way_it_goes_on_where_it_stopped(self):
        self.write_many()
        process = self.start()
        first = [json.loads(process.stdout.readline()) for _ in range(100)]
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.assertLess((self.folder / "jobs.results.jsonl").read_text().count("\n"), 200)
        with (self.folder / "jobs.results.jsonl").open("a") as file:
            file.write('{"line":150,"key":"cut sho')
        files = [self.folder / f"out/{each['line'] - 1}/color-0.png" for each in first if each["status"] == "ok"]
        stamps = [file.stat().st_mtime_ns for file in files]
        results = self.batch(status=1)
        self.check_many(results)
        self.assertEqual(self.read_results(), self.unmark(results))
        self.assertEqual([file.stat().st_mtime_ns for file in files], stamps)

    def test_a_view_is_what_render_draws_with_the_same_flags(self):
        pose = [[1, 0, 0, 0.2], [0, -1, 0, 0], [0, 0, -1, 3], [0, 0, 0, 1]]
        camera = {"pose": pose, "pose_axes": "opencv", "intrinsics": [20, 21, 11, 7]}
        outputs = {"radiance": "a/b-#.npy", "id": "id-#.npy", "stats": "stats-#.json"}
        settings = {"size": [24, 16], "exposure": 0.5, "env": [1, 0.5, 0.25], "strict": True}
        self.write_jobs(self.job("wall", cameras=[{}, camera], settings=settings, outputs=outputs))
        (result,) = self.batch("--validate")
        flags = ["--pose", ",".join(map(str, np.ravel(pose))), "--pose-axes", "opencv", "--intrinsics", "20,21,11,7"]
        flags += ["--size", "24x16", "--exposure", 0.5, "--env", "1,0.5,0.25"]
        single = self.render("wall.glb", *FLAGS, *flags, aovs=["id"])
        np.testing.assert_array_equal(np.load(self.folder / "a/b-1.npy"), single["color"])
        np.testing.assert_array_equal(np.load(self.folder / "id-1.npy"), single["id"])
        self.assertEqual(result["cameras"][1], single["stats"]["camera"])
        self.assertEqual(json.loads((self.folder / "stats-1.json").read_text())["camera"], result["cameras"][1])
        self.assertEqual(
            [result[key] for key in ("device", "objects")], [single["stats"][key] for key in ("device", "objects")]
        )

    def test_an_orbit_circles_the_model_at_its_elevation(self):
        self.write_jobs(self.job("wall", cameras={"orbit": 70, "elevation": 30}, outputs={"id": "id-##.npy"}))
        poses = np.array([camera["pose"] for camera in self.batch()[0]["cameras"]])
        eyes = poses[:, :3, 3] / np.linalg.norm(poses[0, :3, 3])
        np.testing.assert_allclose(eyes[:, 1], 0.5)
        np.testing.assert_allclose(poses[:, :3, 2], eyes, atol=1e-9)
        np.testing.assert_allclose(np.diff(np.unwrap(np.arctan2(eyes[:, 0], eyes[:, 2]))), 2 * np.pi / 70)
        self.assertEqual(len(list(self.folder.glob("id-??.npy"))), 70)

    def test_a_job_that_hangs_costs_only_itself(self):
        os.mkfifo(self.folder / "b.png")  # nobody reads it
        self.write_jobs(self.job("a"))
        self.batch()  # so that no shader is compiled under the short limit
        self.write_jobs(*map(self.job, "abcd"))
        results = self.batch("--timeout", 4, status=1)
        self.assertEqual([result["status"] for result in results], ["ok", "error", "ok", "ok"])
        self.assertRegex(results[1]["error"], "^b.glb: .*4 s")

    def test_a_crash_is_blamed_only_on_a_job_that_crashes_alone(self):
        for name in "ab":
            os.mkfifo(self.folder / f"{name}.png")
        self.write_jobs(*(self.job(name, outputs={"color": f"{name}.png", "stats": f"{name}/s.json"}) for name in "ab"))
        process = self.start()

        def crash_worker_on_reaching(*names):
            deadline = time.monotonic() + 120
            while not all((self.folder / name).exists() for name in names):  # a job makes its folders before it draws
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.01)
            worker = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
            os.kill(worker, signal.SIGSTOP)
            for name in names:
                (self.folder / name).rmdir()
            os.kill(worker, signal.SIGKILL)

        crash_worker_on_reaching("a", "b")
        (self.folder / "b.png").unlink()
        crash_worker_on_reaching("a")
        self.assertEqual(process.wait(120), 1)
        first, second = self.read_results()
        self.assertRegex(first["error"], "^a.glb: .*crashed")
        self.assertEqual(second["status"], "ok")
        (self.folder / "a.png").unlink()
        self.assertEqual(self.batch()[0]["status"], "ok")  # the kill came from outside the job

    def test_only_what_changed_or_is_missing_is_drawn_again(self):
        jobs = [*map(self.job, "abc"), self.job("d", model="late.glb")]
        self.write_jobs(*jobs)
        self.batch(status=1)
        (self.folder / "b.png").unlink()
        self.write_jobs("", jobs[0], jobs[1], jobs[2] | {"settings": {"exposure": 2}}, jobs[3])

        def look(*flags):
            return [result["status"] for result in self.batch("--dry-run", *flags)]

        self.assertEqual(look(), ["ok", "pending", "pending", "error"])
        self.assertEqual(look("--samples", 2), ["pending"] * 4)
        self.write_wall("late.glb")
        self.assertEqual([result["line"] for result in self.batch("--retry")], [2, 3, 4, 5])
        self.assertEqual(look(), ["ok"] * 4)

    def test_a_result_falls_when_another_run_writes_over_its_files(self):
        self.write_jobs(self.job("a", outputs={"depth": "a.npy"}))
        for side in (4, 8, 4):
            self.batch("--size", f"{side}x{side}")
            self.assertEqual(np.load(self.folder / "a.npy").shape, (side, side))
            self.assertEqual([result["cameras"][0]["width"] for result in self.read_results()], [side])

    def test_a_job_may_not_write_over_an_earlier_one_of_any_shard(self):
        first = self.job("a", outputs={"depth": "out/0.npy"}, settings={"size": "4x4"})
        second = self.job("b", outputs={"id": "./out//#.npy"})
        self.write_jobs(first, second, self.job("c", outputs={"depth": "c.npy", "stats": "c.npy"}))
        self.assertRegex(self.batch("--shard", "1/2", status=1)[0]["error"], "write over .* line 1")
        results = self.batch(status=1)
        self.assertEqual([result["status"] for result in results], ["ok", "error", "error"])
        self.assertRegex(results[2]["error"], "two outputs")
        self.assertEqual(self.read_results(), results)
        self.assertEqual(np.load(self.folder / "out/0.npy").shape, (4, 4))
        self.write_jobs(second)
        self.assertEqual(self.batch()[0]["status"], "ok")

    def test_every_view_is_claimed_however_its_path_is_spelt(self):
        (self.folder / "link").symlink_to("out")
        (self.folder / "last.npy").symlink_to("out/a3.npy")
        paths = ["out/a1#.npy", self.folder / "out/a5.npy", "link/a7.npy", "none/../out/a9.npy", "last.npy"]
        jobs = [self.job("a", cameras=[{}] * 11, outputs={"depth": "out/a#.npy"})]
        jobs += [self.job("b", outputs={"depth": str(path)}) for path in paths]
        jobs += [self.job("b", outputs={"stats": path}) for path in ("jobs.jsonl", "jobs.results.jsonl", "b.glb")]
        self.write_jobs(*jobs)
        errors = [result.get("error") for result in self.batch(status=1)]
        self.assertEqual(errors[:6], [None] + ["it would write over an output of line 1"] * 5)
        self.assertEqual(errors[6:8], ["it would write over the list of jobs, or the results"] * 2)
        self.assertRegex(errors[8], "write over the model or environment of line 2")
        lines = (self.folder / "jobs.jsonl").read_text().splitlines()
        done = self.candela("batch", "-", *FLAGS, input=f"{lines[0]}\n{lines[2]}\n\n{lines[2]}\n")
        statuses = {result["line"]: result["status"] for result in map(json.loads, done.stdout.splitlines())}
        self.assertEqual(statuses, {1: "ok", 2: "error", 4: "ok"})

    def test_no_job_replaces_the_model_or_environment_of_another(self):
        Image.new("RGB", (4, 2), "blue").save(self.folder / "sky.png")
        (self.folder / "alias.png").symlink_to("sky.png")
        jobs = [self.job("a", outputs={"color": "./sky.png"}), self.job("b", settings={"env": "alias.png"})]
        self.write_jobs(*jobs, self.job("a", outputs={"stats": "b.glb"}))
        before = [(self.folder / name).read_bytes() for name in ("sky.png", "b.glb")]
        refusal = "it would write over the model or environment of line 2"
        self.assertEqual([result.get("error") for result in self.batch("--shard", "0/2", status=1)], [refusal] * 2)
        self.assertEqual([result.get("error") for result in self.batch(status=1)], [refusal, None, refusal])
        self.assertEqual([(self.folder / name).read_bytes() for name in ("sky.png", "b.glb")], before)
        done = self.candela("batch", "-", "--dry-run", input="".join(json.dumps(job) + "\n" for job in jobs))
        self.assertIn("its model or environment is an output of line 1", done.stdout)

    def test_a_job_is_drawn_again_when_what_it_read_has_changed(self):
        file = Gltf()
        uvs = file.accessor(np.zeros((4, 2)))
        file.node(mesh=file.square(file.material(texture=file.texture("t.png")), TEXCOORD_0=uvs))
        file.save(self.folder / "m.gltf")
        self.write_jobs(self.job("a", model="m.gltf", settings={"env": "sky.png"}))

        def paint(name, color):
            Image.new("RGB", (4, 2), color).save(self.folder / name)
            os.utime(self.folder / name, (1e9, 1e9))  # as an archive's files have

        def draw():
            self.assertEqual(self.batch("--dry-run")[0]["status"], "pending")
            self.batch()
            self.assertEqual(self.batch("--dry-run")[0]["status"], "ok")
            with Image.open(self.folder / "a.png") as image:
                return np.argmax(image.getpixel((8, 8))[:3])

        paint("sky.png", (99, 255, 99))
        self.assertEqual(draw(), 1)
        paint("sky.png", (99, 99, 255))
        self.assertEqual(draw(), 2)
        paint("t.png", (255, 0, 0))
        self.assertEqual(draw(), 0)
        (self.folder / "a.png").write_bytes(b"")
        self.assertEqual(draw(), 0)
        whole = (self.folder / "data.bin").read_bytes()
        (self.folder / "data.bin").write_bytes(whole[:10])
        self.assertNotIn("old", self.batch(status=1)[0])
        self.assertTrue(self.batch(status=1)[0]["old"])
        self.refuse(1, r"line 1 \(old", "batch", "jobs.jsonl", *FLAGS)
        (self.folder / "data.bin").write_bytes(whole)
        self.assertEqual(draw(), 0)

    def test_a_failure_from_outside_the_job_is_tried_again(self):
        self.write_jobs(self.job("a", outputs={"color": "out/a.png"}))
        (self.folder / "out").touch()
        self.assertTrue(self.batch(status=1)[0]["transient"])
        (self.folder / "out").unlink()
        self.assertEqual(self.batch()[0]["status"], "ok")

    def test_results_of_the_first_release_still_stand(self):
        self.write_jobs({"model": self.write_wall("a.glb"), "outputs": {"color": "a.png"}})
        (self.folder / "a.png").write_bytes(b"drawn")
        result = {"line": 1, "key": "f77db758947356f6", "model": "a.glb", "status": "ok", "outputs": {"color": "a.png"}}
        result |= {"device": "llvmpipe", "warnings": [], "seconds": 0.5, "cameras": [{"width": 16}]}
        (self.folder / "jobs.results.jsonl").write_text(json.dumps(result, separators=(",", ":")) + "\n")
        self.assertEqual(self.batch(), [result])
        os.utime(self.folder / "a.png", (1e9, 1e9))
        self.assertEqual(self.batch("--dry-run")[0]["status"], "pending")

    def test_a_job_takes_words_as_people_type_them(self):
        settings = {"Size": "8X4", "tonemap": "ACES", "ground": "Off", "samples": 1.0, "strict": "TRUE"}
        job = {"Model": self.write_wall("a.glb"), "cameras": {"Orbit": 2.0}, "settings": settings}
        other = {"model": "a.glb", "cameras": {"orbit": "2"}, "outputs": {"id": "id-#.npy"}}
        self.write_jobs("# two walls", "[", json.dumps(job | {"outputs": {"Depth": "#.NPY"}}) + ",", other, "]")
        self.assertEqual([(result["line"], result["views"]) for result in self.batch()], [(3, 2), (4, 2)])
        self.assertEqual(np.load(self.folder / "1.NPY").shape, (4, 8))

    def test_odd_names_stay_as_they_are(self):
        names = ['-a "b" \\ é\n', "my%20dog", "100%done"]
        jobs = [self.job(name, model=self.write_wall(f"{name}.glb")) for name in names]
        jobs.append(self.job("x", cameras=[{}, {}], outputs={"color": "#1/#2-##-%d.png"}))
        text = "\r\n".join(json.dumps(job, ensure_ascii=False) for job in jobs)
        (self.folder / "jobs.jsonl").write_text(text, encoding="utf-8-sig")
        self.assertEqual([result["name"] for result in self.batch()], [*names, "x"])
        written = {str(path.relative_to(self.folder)) for path in self.folder.rglob("*.png")}
        self.assertEqual(written, {f"{name}.png" for name in (*names, "#1/#2-00-%d", "#1/#2-01-%d")})

    def test_a_running_batch_keeps_its_results_from_other_calls(self):
        self.write_jobs(self.job("a", model="late.glb"), self.job("b", model="late.glb"))
        self.batch(status=1)
        self.write_wall("late.glb")
        os.mkfifo(self.folder / "b.png")  # it holds the batch up, with a result that replaces another
        process = self.start("--retry")
        process.stdout.readline()
        self.assertEqual([result["status"] for result in self.batch("--dry-run")], ["ok", "pending"])
        self.refuse(1, "another batch", "batch", "jobs.jsonl")
        (self.folder / "b.png").read_bytes()
        self.assertEqual(process.wait(120), 0)
        self.assertEqual([result["status"] for result in self.read_results()], ["ok", "ok"])

    def test_shards_share_out_the_list(self):
        self.write_jobs(*map(self.job, "abcde"))
        for shard, names in enumerate(["ace", "bd"]):
            self.assertEqual("".join(result["name"] for result in self.batch("--shard", f"{shard}/2")), names)
            self.assertEqual(len(self.read_results(f"jobs.results-{shard}-of-2.jsonl")), len(names))
        self.refuse(2, "I/N", "batch", "jobs.jsonl", "--shard", "2/2")

    def test_each_job_has_its_own_warnings(self):
        file = Gltf()
        file.node(mesh=file.mesh(rectangle(-1, -1, 1, 1), file.material()))
        file.uses("VENDOR_unknown")
        odd = file.save(self.folder / "odd.glb").name
        self.write_jobs(*(self.job(name, **({} if name == "c" else {"model": odd})) for name in "abcd"))
        warnings = ["".join(result["warnings"]) for result in self.batch()]
        self.assertEqual(["VENDOR_unknown" in text for text in warnings], [True, True, False, True])

    def test_a_wrong_line_is_a_named_error(self):
        faults = {
            "JSON": "{nonsense",
            "camras": self.job("b", camras=[]),
            '"device"': self.job("c", settings={"device": "cpu"}),
            "samples": self.job("d", settings={"samples": -1}),
            "camera 1.*fov": self.job("a", cameras=[{}, {"fov": 200}], outputs={"color": "#.png"}),
            "place for the number": self.job("e", cameras={"orbit": 2}),
            "must end in": self.job("a", outputs={"depth": "a.jpg"}),
            "needs outputs": self.job("a", outputs={}),
        }
        self.write_jobs(*faults.values(), self.job("good"))
        results = self.batch(status=1)
        for pattern, result in zip(faults, results, strict=False):
            self.assertRegex(result["error"], pattern)
        self.assertEqual(results[-1]["status"], "ok")

    def test_a_fault_of_the_batch_marks_no_job_and_spoils_no_file(self):
        self.write_jobs(self.job("a"))
        self.refuse(1, "99", "batch", "jobs.jsonl", "--device", 99)
        self.assertEqual(self.read_results(), [])
        self.refuse(1, "other than results", "batch", "jobs.jsonl", "--results", "jobs.jsonl")
        self.refuse(1, "none.jsonl", "batch", "none.jsonl")

    def test_a_terminal_shows_a_bar(self):
        self.write_jobs(self.job("a"), self.job("b"))
        ours, theirs = pty.openpty()
        self.candela("batch", "jobs.jsonl", *FLAGS, stderr=theirs)
        os.close(theirs)
        with os.fdopen(ours, "rb") as terminal:
            self.assertRegex(terminal.read1(), rb"\[#+\.+\] 1/2 jobs")
