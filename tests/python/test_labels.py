"""Labels, the outputs for datasets, annotations and optical flow."""

import dataclasses
import json

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pycocotools import mask as coco_mask

import candela
from candela import BatchRenderer, Camera, CandelaError, Material, Mesh, Texture
from support.copies import PLAIN
from support.datasets import DatasetTest
from support.gltf import Gltf, sphere
from support.silhouettes import assert_silhouette, find_box, project, sample

SIZE = (60, 44)
PIXELS = np.stack(np.indices(SIZE[::-1])[::-1], -1)
MATRIX = np.array([[70, 0, 29.2], [0, 68, 21.7], [0, 0, 1]])
POSE = candela.look_at((0.6, 1.8, 3), (0, 0.5, 0))
CAMERA = Camera(pose=POSE, intrinsics=MATRIX)
FISHEYE = Camera(pose=candela.look_at((0.2, 1, 1.3), (2, 0.5, -1)), fov=170, fisheye=(-0.02, 0, 0, 0))
TO_CAMERA = np.linalg.inv(POSE * (1, -1, -1, 1))
# It bends its mesh as time passes, and cuts stripes out of it.
SHADER = """#include <candela/glsl/material.glsl>
#pragma stage vertex
layout(location = 0) in vec3 position;
layout(location = 0) out vec3 place;
void main() {
    place = position;
    gl_Position = cd_clip_from_object(position + vec3(0.2 * cd_time(), 0, 0));
}
#pragma stage fragment
layout(location = 0) in vec3 place;
layout(location = 0) out vec4 color;
void main() {
    if (fract(3 * place.y) < 0.3)
        discard;
    color = vec4(1);
}
"""


def transform(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


class Labels(DatasetTest):
    """One class, so that all its tests share an engine and its pipelines."""

    def add_model(self, label=7):
        """Two parts under a turned and stretched top. Its own box is 2 x 0.6 x 0.6 m, about (0.25, 0, 0)."""
        top = self.world.add(position=(-0.1, 0.6, 0), rotation=(0, np.sin(0.2), 0, np.cos(0.2)), scale=(2, 1, 1))
        top.label = label
        return top, [self.world.add(self.box, parent=top, position=(x, 0, 0)) for x in (-0.075, 0.325)]

    def add_skin(self):
        """A ball whose upper half follows a second joint. Gives its top object, and that joint."""
        file, points = Gltf(), sphere(6).reshape(-1, 3) * 0.4
        share = (points[:, 1] / 0.8 + 0.5).clip(0, 1)
        attributes = {
            "POSITION": file.accessor(points),
            "JOINTS_0": file.accessor(np.tile((0, 1, 0, 0), (len(points), 1)), "uint8"),
            "WEIGHTS_0": file.accessor(np.stack([1 - share, share, 0 * share, 0 * share], -1)),
        }
        joints = [file.node(name="root"), file.node(name="tip")]
        file.node(mesh=file.primitive(attributes), skin=file.add("skins", {"joints": joints}))
        top = self.world.load(file.save(self.folder / "skin.glb"))
        return top, top.find("tip")

    def add_shaded(self):
        (self.folder / "bend.glsl").write_text(SHADER)
        shader = {"format": "candela-shader", "version": 1, "stages": "bend.glsl", "padding": 0.5}
        (self.folder / "bend.shader").write_text(json.dumps(shader))
        assets = {"bend": {"type": "material", "shader": "bend.shader"}}
        shown = {"type": "mesh_renderer", "fields": {"material": {"asset": "bend"}}}
        scene = {
            "format": "candela-scene",
            "version": 1,
            "assets": assets,
            "objects": [{"id": 1, "components": [shown]}],
        }
        (self.folder / "bend.scene.json").write_text(json.dumps(scene))
        shaded = self.world.load(self.folder / "bend.scene.json")
        shaded.get("mesh_renderer").set(mesh=self.box)
        return shaded

    def assert_instances(self, got, expected):
        """`expected` maps each object that is seen to its instance and its class."""
        self.assertEqual(set(np.unique(got["id"])) - {0}, {each.number for each in expected})
        for each, (instance, label) in expected.items():
            self.assertEqual(each.instance, instance)
            seen = np.asarray(got["id"]) == each.number
            self.assertEqual(set(np.asarray(got["instance"])[seen]), {instance.number})
            self.assertEqual(set(np.asarray(got["class"])[seen]), {label})

    def test_instance_and_class_follow_the_hierarchy_as_it_changes(self):
        top, (left, right) = self.add_model(4_000_000_000)
        outputs = ["id", "instance", "class"]
        renderer = BatchRenderer(self.world, [top], copies=2, size=SIZE, cameras=[CAMERA], outputs=outputs, **PLAIN)

        def check(expected):
            expected[self.floor] = (self.floor, 0)
            self.assert_instances(self.world.render(SIZE, CAMERA, outputs, **PLAIN), expected)
            self.assert_instances(renderer.render(), expected)

        check({left: (top, top.label), right: (top, top.label)})
        right.label = 3
        check({left: (top, top.label), right: (right, 3)})
        left.parent = right
        check({left: (right, 3), right: (right, 3)})
        top.label = right.label = 0
        check({left: (top, 0), right: (top, 0)})

    def test_a_label_is_copied_and_saved_also_as_a_change_to_a_prefab(self):
        top, (left, _) = self.add_model()
        top.name, left.name, left.label = "top", "left", 9
        self.assertEqual(self.world.instantiate(top).find("left").label, 9)
        top.save(self.folder / "model.scene.json")
        self.world.instantiate(self.folder / "model.scene.json", name="placed").find("left").label = 0
        self.world.save(self.folder / "all.scene.json")
        opened = candela.World(self.engine, self.folder / "all.scene.json")
        self.assertEqual([each.label for each in opened], [each.label for each in self.world])
        self.assertEqual((opened["placed"].label, opened["placed"].find("left").label), (7, 0))
        for wrong, kind in ((-1, ValueError), (1 << 32, ValueError), (1.5, TypeError)):
            with self.assertRaises(kind):
                top.label = wrong

    def test_nocs_is_the_place_in_the_objects_own_box_wherever_a_copy_stands(self):
        top, _ = self.add_model()
        rigid, outputs = top.pose / (2, 1, 1, 1), ["class", "position", "nocs"]
        renderer = BatchRenderer(self.world, [top], copies=1, size=SIZE, cameras=[CAMERA], outputs=outputs, **PLAIN)
        moved = candela.look_at((0, 0.7, 0), (1, 1, -1))
        copy = renderer.render((moved @ np.diag((2, 1, 1, 1)))[None, None])
        single = self.world.render(SIZE, CAMERA, outputs, **PLAIN)
        for got, pose in (({name: np.asarray(copy[name])[0, 0] for name in outputs}, moved), (single, rigid)):
            own = transform(np.linalg.inv(pose), got["position"][got["class"] == 7])
            wanted = (own - (0.25, 0, 0)) / np.linalg.norm((2, 0.6, 0.6)) + 0.5
            assert_allclose(got["nocs"][got["class"] == 7], wanted, atol=5e-4)

    def test_normals_are_in_the_cameras_axes_and_materials_have_their_maps(self):
        texels = Texture(self.engine, np.full((1, 1, 3), (0, 0.5, 0.25), np.float32))
        material = Material(self.engine, {"metallic_roughness": texels}, metallic=0.8, roughness=0.6)
        ball = self.world.add(self.ball, material, position=(0, 0.5, 0))
        got = self.world.render(SIZE, CAMERA, ["id", "metallic", "roughness"], **PLAIN)
        assert_allclose(got["metallic"][got.id == ball.number], 0.2, atol=1e-3)
        assert_allclose(got["roughness"][got.id == ball.number], 0.3, atol=1e-3)
        for camera in (CAMERA, FISHEYE):
            got = self.world.render(SIZE, camera, ["normal", "camera_normal"], **PLAIN)
            assert_allclose(got["camera_normal"], got["normal"] @ got.pose[:3, :3], atol=1e-5)

    def test_depth_is_saved_in_16_bits_with_its_scale_or_not_at_all(self):
        got, path = self.world.render(SIZE, CAMERA, ["depth", "class"], **PLAIN), self.folder / "depth.png"
        for scale in (None, 0.00025):
            got.save(path, "depth", depth_scale=scale)
            with Image.open(path) as image:
                self.assertEqual(float(image.info["depth_scale"]), scale or 0.001)
                assert_array_equal(np.asarray(image), np.floor(got.depth.astype(float) / (scale or 0.001) + 0.5))
        path.unlink()
        for scale, advice in ((got.depth.max() / 65536, "larger"), (100, "smaller")):
            with self.assertRaisesRegex(CandelaError, f"does not fit.*{advice}"):
                got.save(path, "depth", depth_scale=float(scale))
        got.depth[0, 0] = -0.5  # as beyond 90 degrees in a fisheye
        with self.assertRaisesRegex(CandelaError, "at any scale"):
            got.save(path, "depth")
        got["class"][0, 0] = 65536
        with self.assertRaisesRegex(CandelaError, "the class 65536 does not fit"):
            got.save(path, "class")
        self.assertFalse(path.exists())

    def assert_as_if_alone(self, camera, share=0.0, **settings):
        """Each amodal mask is what the object shows to a camera that sees only its layer."""
        notes = {note.object: note for note in self.world.annotate(SIZE, camera, **settings)}
        together = self.world.render(SIZE, camera, "instance", **PLAIN, **settings)["instance"]
        self.assertEqual(set(notes), {each for each in self.world if each.label})
        for top, note in notes.items():
            top.layers = 2
            lone = self.world.render(SIZE, dataclasses.replace(camera, layer_mask=2), "instance", **PLAIN, **settings)
            alone, top.layers = lone["instance"] == top.number, 0
            assert_array_equal(note.mask, together == top.number)
            self.assertLessEqual((note.amodal_mask != alone).sum(), share * alone.sum(), top.label)
            self.assertEqual((note.box, note.amodal_box), (find_box(note.mask), find_box(note.amodal_mask)))
            self.assertEqual(note.visible_fraction, note.mask.sum() / note.amodal_mask.sum())
        return notes

    def test_the_pose_and_the_box_project_onto_the_amodal_mask(self):
        top, parts = self.add_model()
        self.world.add(self.ball, position=(0.4, 0.9, 0.9))
        hidden = self.world.add(self.ball, position=(0, -0.7, -1))
        hidden.label = 2
        self.world.add(self.ball, position=(0, 0, 9)).label = 3  # behind the camera
        note, below = notes = self.world.annotate(SIZE, CAMERA)
        self.assertEqual((note.object, note.id, note.label), (top, top.number, 7))
        self.assertEqual((below.object, below.visible_fraction, below.box), (hidden, 0, (0, 0, 0, 0)))
        self.assertTrue(0.3 < note.visible_fraction < 0.9)
        assert_allclose(note.pose, TO_CAMERA @ (top.pose / (2, 1, 1, 1)), atol=1e-9)
        assert_allclose(note.bounds, [(-0.75, -0.3, -0.3), (1.25, 0.3, 0.3)], atol=1e-6)
        arrays = self.box.read()
        corners = [transform(TO_CAMERA @ each.pose, arrays.positions)[arrays.triangles] for each in parts]
        assert_silhouette(note.amodal_mask, project(np.concatenate(corners), MATRIX))

        notes.save(self.folder / "notes.json")
        for saved, own in zip(json.loads((self.folder / "notes.json").read_text()), notes, strict=True):
            assert_array_equal(coco_mask.decode(saved["mask"]), own.mask)
            assert_array_equal(coco_mask.decode(saved["amodal_mask"]), own.amodal_mask)
            self.assertEqual((saved["pose"], saved["bounds"]), (own.pose.tolist(), own.bounds.tolist()))

    def test_every_kind_of_surface_has_the_mask_that_it_would_show_alone(self):
        holes = Texture(self.engine, np.random.default_rng(1).integers(0, 256, (6, 6, 4), np.uint8))
        skin, tip = self.add_skin()
        tip.position = (0.5, 0.2, 0)
        points = Mesh.points(self.engine, np.random.default_rng(2).uniform(-0.4, 0.4, (12, 3)))
        objects = [
            skin,
            self.add_shaded(),
            self.world.add(points),
            self.world.add(self.box, Material(self.engine, {"base_color": holes}, alpha_mode="mask")),
            self.world.add(self.box, Material(self.engine, {"base_color": holes}, alpha_mode="blend")),
            self.world.add(self.ball, Material(self.engine, transmission=1, thickness=0.5)),
        ]
        for index, each in enumerate(objects):
            each.label, each.position = index + 1, (0.3 * index - 0.8, 0.25, -0.2 * index)
        self.world.add(self.box, position=(0, 0.7, 0.8), scale=(4, 0.3, 0.1))
        self.world.update(1)
        notes = self.assert_as_if_alone(CAMERA)
        self.assertTrue(all(0 < note.visible_fraction < 1 for note in notes.values()), notes)
        assert_allclose(notes[skin].bounds + skin.position, skin.bounds, atol=1e-6)

    def test_they_are_framed_as_a_picture_is_that_keeps_its_shadow_in_view(self):
        with candela.World(self.engine) as world, candela.Dataset(self.engine, self.folder, "bop") as dataset:
            world.add(self.box).label = 1
            look = {**PLAIN, "ground": True, "environment": "dusk"}
            got = world.render(SIZE, None, "instance", **look)
            (note,) = world.annotate(SIZE, **look)
            assert_array_equal(note.mask, got["instance"] == note.id)
            for other in (world.annotate(SIZE), world.annotate(SIZE, ground=True)):  # both keywords move the camera
                self.assertNotEqual(note.box, other[0].box)
            flow = world.flow(world.capture(SIZE, **look), world.capture(SIZE, Camera(pose=got.pose, fov=35)))
            assert_allclose(flow.forward, 0, atol=1e-3)
            dataset.add(0, world, SIZE, **look)
        mask, depth = (next(self.folder.glob(f"train/*/{kind}/*")) for kind in ("mask_visib", "depth"))
        assert_array_equal(np.asarray(Image.open(mask)) > 0, np.asarray(Image.open(depth)) > 0)

    def test_the_hardware_rasteriser_gives_them_too(self):
        self.add_model()
        self.world.add(self.ball, position=(0.4, 0.9, 0.9)).label = 1
        self.assert_as_if_alone(CAMERA, raster="hardware")

    def test_they_follow_a_lens_across_its_faces(self):
        top, _ = self.add_model()
        front = self.world.add(self.ball, position=(0.5, 0.9, 0.7), scale=(0.5, 0.5, 0.5))
        front.label = 1
        notes = self.assert_as_if_alone(FISHEYE, share=0.01)
        self.assertTrue(notes[front].visible_fraction == 1 and notes[top].visible_fraction < 0.95, notes)

    def test_hundreds_of_layers_outgrow_the_first_buffers(self):
        sheets = [self.world.add(self.box, position=(0, 0, -0.01 * i), scale=(9, 9, 0.001)) for i in range(450)]
        for sheet in sheets:
            sheet.label = 1
        notes = self.world.annotate(SIZE, Camera(pose=candela.look_at((0, 1.5, 2), (0, 1.5, 0)), ortho=2))
        self.assertEqual([note.visible_fraction for note in notes], [1] + [0] * 449)
        self.assertTrue(all(note.amodal_mask.all() for note in notes))

    def test_it_leaves_motion_and_an_empty_world_alone(self):
        self.assertEqual(candela.World(self.engine).annotate(SIZE, CAMERA), [])
        top, _ = self.add_model()
        self.world.render(SIZE, CAMERA, "depth", **PLAIN)
        top.position += (0.1, 0, 0)
        self.world.annotate(SIZE, CAMERA)
        self.world.capture(SIZE, CAMERA)
        got = self.world.render(SIZE, CAMERA, ["displacement", "class"], **PLAIN)
        assert_allclose(got["displacement"], np.where(got["class"][..., None], (0.1, 0, 0), 0), atol=1e-6)

    def paint_smoothly(self):
        waves = np.sin(np.indices((32, 32, 3)).T @ (0.2, 0.196, 2)).T * 0.3 + 0.5
        return Material(self.engine, {"base_color": Texture(self.engine, waves.astype(np.float32))})

    def test_warping_either_picture_by_its_flow_gives_the_other(self):
        size, paint = (240, 176), self.paint_smoothly()
        self.floor.destroy()
        self.world.add(Mesh.plane(self.engine, 6, 6), paint)
        box = self.world.add(self.box, paint, position=(-0.4, 0.5, 0.3), scale=(1.5, 1.5, 1.5))
        lenses = ({"fov": 50}, {"ortho": 3}, {"fov": 200, "fisheye": (0, 0, 0, 0)}, {"panorama": True})
        for lens in lenses:
            states, images = [], []
            for step in range(2):
                box.pose = candela.look_at((0.2 * step - 0.3, 0.5, 0.3), (step, 0.5, -3)) @ np.diag((1.5, 1.5, 1.5, 1))
                camera = Camera(pose=candela.look_at((0.3 + 0.15 * step, 1.3, 1.6), (0, 0.4, 0)), **lens)
                states.append(self.world.capture(size, camera))
                images.append(self.world.render(size, camera, "albedo", **PLAIN)["albedo"])
            flow = self.world.flow(*states)
            ways = (
                (flow.forward, flow.forward_occluded, *images),
                (flow.backward, flow.backward_occluded, *images[::-1]),
            )
            for vectors, occluded, own, other in ways:
                errors = sample(other, np.stack(np.indices(size[::-1])[::-1], -1) + vectors) - own
                self.assertGreater(-10 * np.log10(np.mean(errors[~occluded] ** 2)), 40, lens)
                self.assertLess(occluded.mean(), 0.2, lens)

    def test_skins_vertices_and_shaders_move_as_their_formulas_say(self):
        (skin, tip), shaded = self.add_skin(), self.add_shaded()
        arrays = self.ball.read()
        mesh = Mesh(self.engine, arrays.positions, arrays.triangles)
        grown, gone = self.world.add(mesh), self.world.add(self.box, position=(0, 0.3, -1.5))
        skin.position, shaded.position, grown.position = (-1, 0.5, 0), (-0.1, 0.5, 0), (1, 0.5, 0)
        first, got = (
            self.world.capture(SIZE, CAMERA),
            self.world.render(SIZE, CAMERA, ["instance", "position"], **PLAIN),
        )
        lost = got["instance"] == gone.number
        gone.destroy()
        self.world.add(self.box, position=(9, 9, 9))  # it takes that slot
        tip.position = (0, 0, 0.3)
        mesh.update(arrays.positions * 1.1)
        self.world.update(1)
        flow = self.world.flow(first, self.world.capture(SIZE, CAMERA))

        points, moves = got["position"].astype(float), np.zeros((*SIZE[::-1], 3))
        moves[..., 2] = (got["instance"] == skin.number) * 0.3 * ((points[..., 1] - 0.5) / 0.8 + 0.5)
        moves[got["instance"] == shaded.number] = (0.2, 0, 0)
        moves += (got["instance"] == grown.number)[..., None] * 0.1 * (points - grown.position)
        wanted = project(transform(TO_CAMERA, points + moves), MATRIX) - PIXELS
        assert_allclose(flow.forward[got["instance"] != 0], wanted[got["instance"] != 0], atol=0.01)
        self.assertTrue(lost.any() and flow.forward_occluded[lost].all())
        flow.save(self.folder / "flow.npy", backward=True)
        assert_array_equal(np.load(self.folder / "flow.npy"), np.dstack([flow.backward, flow.backward_occluded]))

    def test_a_side_that_turns_away_is_occluded_and_nothing_else_is(self):
        self.floor.destroy()
        box, camera = self.world.add(self.box), Camera(pose=candela.look_at((0, 0, 3), (0, 0, 0)), ortho=1.1)
        first, seen = self.world.capture(SIZE, camera), self.world.render(SIZE, camera, "id", **PLAIN).id != 0
        box.rotation = (0, 1, 0, 0)  # the same picture, and the two flows agree
        assert_array_equal(self.world.flow(first, self.world.capture(SIZE, camera)).forward_occluded, seen)
        still = self.world.flow(first, first)
        self.assertFalse(still.forward_occluded.any() or np.abs(still.forward).max() > 1e-4)

    def test_states_that_do_not_belong_together_are_refused(self):
        first = self.world.capture(SIZE, CAMERA)
        for pattern, second in (
            ("one size", self.world.capture((8, 8), CAMERA)),
            ("same lens", self.world.capture(SIZE, FISHEYE)),
            ("this world", self.enterContext(candela.World(self.engine)).capture(SIZE, CAMERA)),
        ):
            with self.assertRaisesRegex(CandelaError, pattern):
                self.world.flow(first, second)
