"""What the command line does before it needs a device."""

import json
import os

from support.command import CommandTest
from support.gltf import Gltf

NO_DRIVER = os.environ | {"VK_DRIVER_FILES": os.devnull}


class WrongCalls(CommandTest):
    def test_each_exits_with_2_and_names_the_fault(self):
        faults = {
            "--size 10": "--size.*1280x720",
            "--size 0x10": "--size",
            "--size": "--size needs a value",
            "--colour red": "no option --colour",
            "--device tpu": "auto.cpu.gpu",
            "--fov 180": "below 180",
            "--ortho 0": "above 0",
            "--eye 1,2": "X,Y,Z",
            "--eye 1,2,3 --target 1,2,3": "same point",
            "--up 0,0,0": "--up",
            "--near 2 --far 1": "--far",
            "--near -1": "--near",
            "--intrinsics 1,2,3": "4 numbers",
            "--pose 1,0,0,0,0,1,0,0,0,0,1,0,5,6,7,1": "row by row",
            "--pose 1,0,0,0,0,1,0,0,0,0,-1,0,0,0,0,1": "mirrors",
            "--pose-axes blender": r"opengl\|opencv",
            "--env 1,1": "R,G,B",
            "--background red": r"env\|transparent\|R,G,B",
            "--exposure 0": "--exposure",
            "--exposure nan": "finite",
            "--samples 1.5": "whole",
            "--tonemap filmic": r"neutral\|aces\|agx\|none",
            "--pipeline sideways": "deferred",
            "--shadows bright": "--shadows.*off",
            "--aov shine=a.npy": "depth, id",
            "--aov depth=a.jpg": "a.jpg",
            "--aov depth=a.npy --aov id=a.npy": "two outputs",
            "--stats ./picture.png": "two outputs",
            "-o picture.bmp": "picture.bmp",
            "--frames 3": "####",
            "--save-scene a.png": r"\.scene\.json",
            "--strict=maybe": r"on\|off",
        }
        for flags, pattern in faults.items():
            with self.subTest(flags):
                self.refuse(2, pattern, "render", "absent.glb", "-o", "picture.png", *flags.split())
        self.refuse(2, "-o picture.png", "render")
        self.refuse(2, "no command", "paint")
        self.refuse(2, "no option --size", "info", "--size", "1x1")
        self.refuse(2, "takes no file", "devices", "model.glb")
        self.refuse(2, "candela render")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_help_lists_the_flags_of_the_settings_table(self):
        self.assertRegex(self.succeed("--version"), r"^candela \d+\.\d+\.\d+\n$")
        self.assertIn("candela bench", self.succeed("--help"))
        text = self.succeed("render", "--help")
        for flag in ("--lod-error", "--async-compute", "--tonemap auto|neutral|aces|agx|none", "--turntable"):
            self.assertIn(flag, text)


class Info(CommandTest):
    def model(self):
        file = Gltf()
        square = file.square(file.material())
        file.node(name="near", mesh=square)
        file.node(name="far", mesh=square, translation=[4, 0, -2], scale=[1, 3, 1])
        lens = file.add(
            "cameras", {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}}
        )
        file.node(name='top\x1b[2J"', camera=lens)
        file.light({"type": "point"})
        sampler = {"input": file.accessor([0, 2]), "output": file.accessor([(0, 0, 0), (0, 0, 8)])}
        channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
        file.add("animations", {"name": "slide", "samplers": [sampler], "channels": [channel]})
        file.add("scenes", {"name": "empty", "nodes": []})
        return file

    def info(self, *arguments):
        done = self.candela("info", "--json", *arguments, env=NO_DRIVER)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def test_it_counts_and_measures_with_no_driver(self):
        path = self.model().save(self.folder / "model.glb")
        info = self.info(path)
        counts = [info[key] for key in ("instances", "triangles", "unique_triangles", "meshes", "materials", "lights")]
        self.assertEqual(counts, [2, 4, 2, 1, 1, 1])
        self.assertEqual((info["bounds"]["min"], info["bounds"]["max"]), ([0, 0, -2], [5, 3, 0]))
        self.assertEqual([(camera["name"], camera["height"]) for camera in info["cameras"]], [('top\x1b[2J"', 4)])
        self.assertEqual(info["animations"], [{"index": 0, "name": "slide", "duration": 2}])
        self.assertEqual(self.info(path, "--time", 0.5)["bounds"]["max"][2], 2)
        self.assertEqual(self.info(path, "--time=7", "--animation", "slide")["bounds"]["max"][2], 8)
        self.assertIsNone(self.info(path, "--scene", "empty")["bounds"])
        self.assertEqual(self.info(path, path)["triangles"], 8)

    def test_time_starts_no_animation_under_a_scene_s_clips(self):
        self.info(self.model().save(self.folder / "model.glb"), "--save-scene", "a.scene.json")
        scene = json.loads((self.folder / "a.scene.json").read_text())
        scene["objects"][0]["components"].append({"type": "clip", "fields": {"animation": "slide", "weight": 0.5}})
        (self.folder / "a.scene.json").write_text(json.dumps(scene))
        self.assertEqual(self.info("a.scene.json", "--time", 1)["bounds"]["max"][2], 2)

    def test_names_cannot_steer_the_terminal(self):
        text = self.succeed("info", self.model().save(self.folder / "model.glb"))
        self.assertIn(r"top\x1b[2J", text)
        self.assertNotIn("\x1b", text)

    def test_what_a_file_lacks_is_named(self):
        path = self.model().save(self.folder / "model.glb")
        self.refuse(1, 'model.glb: has no animation "jump"; it has 0 "slide"\n', "info", path, "--animation", "jump")
        self.refuse(1, 'model.glb: has no camera "1"', "render", path, "--camera", 1, "-o", "a.png")
        self.refuse(1, "model.glb.*attic", "info", path, "--scene", "attic")
        self.refuse(1, "absent.hdr", "render", path, "--env", "absent.hdr", "-o", "a.png")
        self.refuse(1, "builtin:showcase", "info", "builtin:nothing")

    def test_strict_fails_on_a_warning(self):
        file = self.model()
        file.uses("ACME_fur")
        path = file.save(self.folder / "model.glb")
        self.assertRegex(self.info(path)["warnings"][0], "ACME_fur")
        self.refuse(1, "(?s)ACME_fur.*--strict", "render", path, "--strict", "-o", "a.png")
        self.assertFalse((self.folder / "a.png").exists())
