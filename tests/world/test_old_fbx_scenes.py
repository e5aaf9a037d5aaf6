"""Scene files that 0.1 saved from FBX models. samples/ has those that it saved from the two models written here."""

import json
import tempfile
import unittest
import warnings
from pathlib import Path

from numpy.testing import assert_allclose

import candela
from support.command import DEVICE
from support.fbx import SQUARE, Fbx, array, layer

SAMPLES = Path(__file__).with_name("samples")
STRIP = {"points": [*SQUARE, (0, 2, 0), (1, 2, 0)], "faces": [(0, 1, 2, 3), (3, 2, 5, 4)]}


def two_colors(file, name, **fields):
    """Two squares, a green one below a red one."""
    node = file.mesh(name, 0, layer("Material", "ByPolygon", array("Materials", [1, 0], "<i4")), **STRIP, **fields)
    for color in ((1, 0, 0), (0, 1, 0)):
        file.paint(node, {"DiffuseColor": color})
    return node


def pivots(extra=False):
    """In 2 s the door turns by 180 degrees about x = 1 and gains 4 in z by a blend shape, and the lid rises by 2."""
    file = Fbx()
    if extra:
        file.mesh("new", points=SQUARE * 99)
    door = two_colors(file, "door", RotationPivot=(1, 0, 0), Lcl_Translation=(5, 0, 0))
    (bulge,) = file.shapes((0, {100: (0, 0, 4)}), count=6)
    lid = file.mesh("lid", PreRotation=(0, 0, 90), GeometricTranslation=(2, 0, 0))
    file.mesh("knob", lid, Lcl_Translation=(0, 0, -3))
    file.animate(door, "Lcl Rotation", Z={0: 0, 1: 90, 2: 180})
    file.animate(bulge, "DeformPercent", DeformPercent={0: 0, 2: 100})
    file.animate(lid, "Lcl Translation", Y={0: 0, 2: 2})
    return file


def skin():
    """The bottom edge follows the hip, the middle one the knee, which turns, and the top one the foot below that."""
    file = Fbx()
    hip = file.node("hip")
    knee = file.node("knee", hip, Lcl_Translation=(0, 1, 0), RotationPivot=(0, 0, 1))
    foot = file.node("foot", knee, Lcl_Translation=(0, 1, 0))
    two_colors(file, "leg")
    file.skin({foot: ((0, 2, 0), {4: 1, 5: 1}), hip: ((0, 0, 0), {0: 1, 1: 1}), knee: ((0, 1, 0), {2: 1, 3: 1})})
    file.animate(knee, "Lcl Rotation", X={0: 0, 1: 90, 2: 180})
    return file


class OldScenes(unittest.TestCase):
    engine: candela.Engine

    @classmethod
    def setUpClass(cls):
        cls.engine = cls.enterClassContext(candela.Engine(DEVICE))

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(warnings.catch_warnings(action="error"))

    def open(self, name, model, change=None):
        """Yields the world of the old file, and then that of the file that it saves, both a second into the take."""
        model.save(self.folder / f"{name}.fbx")
        scene, path = json.loads((SAMPLES / f"fbx-{name}.scene.json").read_text()), self.folder / "a.scene.json"
        if change:
            change(scene)
        path.write_text(json.dumps(scene))
        for _ in range(2):
            with candela.World(self.engine) as world:
                top = world.load(path)
                world.save(path)
                top.play(0, 1)
                yield world

    def assert_bounds(self, item, low, high):
        assert_allclose(item.bounds, [low, high], atol=1e-3)

    def assert_pivots(self, world, door="door"):
        self.assert_bounds(world[door], (4, -1, 2), (6, 0, 2))
        self.assert_bounds(world["knob"], (-1, 1, -3), (0, 2, -3))
        self.assert_bounds(world["lid"], (-1, 1, -3), (0, 4, 0))

    def test_pivots_parts_and_blend_shapes(self):
        for world in self.open("pivots", pivots()):
            self.assert_pivots(world)
            self.assertEqual([len(each.mesh.read().triangles) for each in world if each.mesh], [4, 2, 2])

    def test_objects_are_found_by_name_in_a_model_that_has_gained_one(self):
        for world in self.open("pivots", pivots(extra=True)):
            self.assert_pivots(world)

    def test_an_object_that_was_renamed_keeps_its_animation(self):
        def rename(scene):
            next(each for each in scene["objects"] if each["name"] == "door")["name"] = "gate"

        for world in self.open("pivots", pivots(), rename):
            self.assert_pivots(world, "gate")

    def test_a_skin_whose_parts_had_joints_of_their_own(self):
        for world in self.open("skin", skin()):
            joints = world["leg"].get("skinned_mesh_renderer")["joints"]
            self.assertEqual([each.name for each in joints], ["leg", "foot", "hip", "knee"])
            self.assert_bounds(world["leg"], (0, 0, 0), (1, 2, 2))

    def test_a_part_that_was_hidden_stays_hidden(self):
        def hide_green(scene):
            [each for each in scene["objects"] if each["name"] == "leg"][1]["active"] = False

        camera = candela.Camera(pose=candela.look_at((0.5, 1, 5), (0.5, 1, 0)), ortho=2)
        for world in self.open("skin", skin(), hide_green):
            world["skin.fbx"].play(0, 0)
            albedo = world.render((10, 10), camera, "albedo", samples=1, effects=False)["albedo"]
            assert_allclose(albedo[[2, 7], 5, :3], [(1, 0, 0), (0, 0, 0)], atol=0.01)

    def test_a_mesh_that_was_taken_from_the_file_by_its_number(self):
        def take(scene):
            scene["assets"]["taken"] = {"type": "mesh", "path": "pivots.fbx", "mesh": "2"}
            renderer = {"type": "mesh_renderer", "fields": {"mesh": {"asset": "taken"}}}
            scene["objects"].append({"id": 99, "name": "copy", "components": [renderer]})

        for world in self.open("pivots", pivots(), take):
            self.assertEqual(world["copy"].mesh, world["lid"].mesh)
