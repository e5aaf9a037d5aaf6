"""Levels of detail against the source triangles, and against the shapes that those describe."""

import os
import unittest

import numpy as np
from formulas import srgb
from PIL import Image

from support.command import PLAIN, ROOT, CommandTest
from support.gltf import Gltf, bumpy_ball, rectangle, sphere

HELMET = ROOT.parent / "shared/assets/gltf/FlightHelmet/glTF/FlightHelmet.gltf"
SIZE = ("--size", "320x240", "--fov", "40", "--background", "0,0,0")


def psnr(a, b):
    a, b = (srgb(np.clip(picture["color"][..., :3], 0, 1)) for picture in (a, b))
    return -10 * np.log10(((a - b) ** 2).mean() + 1e-12)


def within(mask):
    """The pixels whose eight neighbours are in it too."""
    return np.all([np.roll(mask, (x, y), (0, 1)) for x in (-1, 0, 1) for y in (-1, 0, 1)], 0)


def drawn(picture):
    return picture["stats"]["triangles"]["drawn"]


def grid(side):
    """The triangles of a square from -1 to 1 that faces +Z."""
    steps = np.linspace(-1, 1, side + 1)
    return np.concatenate([rectangle(*steps[[i, j, i + 1, j + 1]]) for i in range(side) for j in range(side)])


class Levels(CommandTest):
    def pair(self, model, distance, *flags, height=0):
        view = ("--eye", f"0,{height},{distance}", "--target", f"0,{height},0")
        return [self.render(model, *PLAIN, *SIZE, *view, *flags, "--lod-error", error, aovs=["id"]) for error in (0, 1)]

    def ball(self, rings):
        file = Gltf()
        triangles, normals = bumpy_ball(rings)
        file.node(mesh=file.mesh(triangles, file.material((0.7, 0.4, 0.2), 0, 0.4), normals))
        return file

    def test_a_closed_mesh_keeps_its_look_and_has_no_hole(self):
        model = self.ball(110).save(self.folder / "ball.glb")
        for distance, share in ((3, 0.8), (8, 0.3), (24, 0.1)):
            source, simple = self.pair(model, distance, "--samples", 4)
            self.assertGreater(psnr(source, simple), 35)
            self.assertLess(drawn(simple), share * drawn(source))
            self.assertTrue(simple["id"][within(source["id"] > 0)].all())

    @unittest.skipUnless(HELMET.exists(), "needs ../shared")
    def test_the_flight_helmet_keeps_its_look(self):
        for distance in (0.8, 2, 6):
            source, simple = self.pair(HELMET, distance, height=0.35)
            self.assertGreater(psnr(source, simple), 35)
            self.assertLess(drawn(simple), drawn(source))

    def test_parts_of_one_mesh_stay_joined(self):
        file = Gltf()
        triangles = sphere(64)
        stripe = (triangles.mean(1) @ (3, 2, 1) // 1.5 % 2).astype(bool)
        parts = [file.mesh(triangles[side], file.material(), triangles[side]) for side in (stripe, ~stripe)]
        file.node(mesh=file.add("meshes", {"primitives": [file.doc["meshes"][i]["primitives"][0] for i in parts]}))
        for distance in (4, 12):
            source, simple = self.pair(file.save(self.folder / "stripes.glb"), distance)
            self.assertTrue(simple["id"][within(source["id"] > 0)].all())
            self.assertLess(drawn(simple), drawn(source) / 2)

    def test_a_distant_crowd_takes_few_triangles_and_covers_as_much(self):
        file = self.ball(24)
        random = np.random.default_rng(1)
        for (x, y), turn in zip(
            random.uniform(-1, 1, (1500, 2)) * (110, 80), random.normal(size=(1500, 4)), strict=True
        ):
            file.node(mesh=0, translation=[x, y, 0], rotation=list(turn / np.linalg.norm(turn)))
        model = file.save(self.folder / "crowd.glb")
        source, simple = self.pair(model, 280)
        self.assertLess(drawn(simple), 40 * 1500)
        self.assertAlmostEqual((simple["id"] > 0).sum() / (source["id"] > 0).sum(), 1, delta=0.05)
        view = (*PLAIN, *SIZE, "--eye", "-112,-82,6", "--target", "0,0,0", "--up", "0,0,1", "--lod-error", 1)
        culled, whole = (self.render(model, *view, "--culling", kind, aovs=["id"]) for kind in ("occlusion", "off"))
        np.testing.assert_array_equal(culled["id"], whole["id"])
        np.testing.assert_array_equal(culled["color"], whole["color"])

    def test_a_mask_stays_where_its_warped_texture_puts_it(self):
        dots = np.hypot(*np.mgrid[-32:32, -32:32]) < 24
        Image.fromarray(np.dstack([np.full((64, 64, 3), 255), 255 * dots]).astype(np.uint8)).save(
            self.folder / "dot.png"
        )
        file = Gltf()
        points = grid(60).reshape(-1, 3)
        uvs = 2 * points[:, :2] + 0.2 * np.sin(4 * points[:, 1::-1])
        attributes = {"POSITION": points, "NORMAL": points * 0 + (0, 0, 1), "TEXCOORD_0": uvs}
        material = file.material(texture=file.texture("dot.png"), alphaMode="MASK")
        file.node(mesh=file.primitive({k: file.accessor(v) for k, v in attributes.items()}, material=material))
        source, simple = self.pair(file.save(self.folder / "dots.glb"), 3)
        self.assertLess(drawn(simple), drawn(source) / 3)
        self.assertTrue(simple["id"][within(source["id"] > 0)].all())
        self.assertFalse(simple["id"][within(source["id"] == 0)].any())

    def test_a_flat_sheet_keeps_the_vertices_that_a_morph_moves(self):
        file = Gltf()
        points = grid(60).reshape(-1, 3)
        wave = {"POSITION": file.accessor(0.25 * np.sin(5 * points[:, :1]) * (0, 1, 0))}
        attributes = {"POSITION": file.accessor(points), "NORMAL": file.accessor(points * 0 + (0, 0, 1))}
        file.node(mesh=file.primitive(attributes, targets=[wave], material=file.material()), weights=[1])
        source, simple = self.pair(file.save(self.folder / "wave.glb"), 5)
        self.assertLess(drawn(simple), drawn(source) / 2)
        self.assertTrue(simple["id"][within(source["id"] > 0)].all())
        self.assertFalse(simple["id"][within(source["id"] == 0)].any())

    def test_shadows_fall_alike_and_leave_no_acne(self):
        file = Gltf()
        file.node(mesh=file.mesh(sphere(80), file.material(), sphere(80)))
        file.node(mesh=file.mesh(rectangle(-4, -3, 4, 3, -1), file.material()))
        file.light({"type": "directional", "intensity": 2}, rotation=[0, np.sin(0.35), 0, np.cos(0.35)])
        source, simple = self.pair(file.save(self.folder / "lit.glb"), 7, "--env", "none", "--shadows", "pcf")
        self.assertGreater(((source["id"] > 0) & (source["color"][..., 0] == 0)).mean(), 0.03)
        self.assertGreater(psnr(source, simple), 33)
        self.assertGreater(simple["color"][within(source["color"][..., 0] > 0.2), 0].min(), 0.15)

    def test_the_cache_is_used_and_is_rebuilt_when_damaged_or_deleted(self):
        model = self.ball(114).save(self.folder / "ball.glb")

        def render():
            flags = (*PLAIN, *SIZE, "--lod-error", 2, "-o", "a.npy")
            done = self.candela(
                "render",
                model,
                *flags,
                env=os.environ
                | {
                    "XDG_CACHE_HOME": str(self.folder),
                    "MESA_SHADER_CACHE_DIR": os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache")),
                },
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            return (self.folder / "a.npy").read_bytes()

        first = render()
        (file,) = (self.folder / "candela/levels").iterdir()
        whole, written = file.read_bytes(), file.stat().st_mtime_ns
        self.assertEqual(render(), first)
        self.assertEqual(file.stat().st_mtime_ns, written)
        for damaged in (whole[:1000], whole[:-9000] + bytes(9000)):
            file.write_bytes(damaged)
            self.assertEqual(render(), first)
            self.assertEqual(file.read_bytes(), whole)
