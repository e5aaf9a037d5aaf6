"""What the FBX reader makes of each kind of content. Only the tests of textures draw."""

import ctypes
import io
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from PIL import Image

import candela
from candela._library import c
from support import fbx
from support.command import DEVICE
from support.fbx import SQUARE, Fbx, array, element, layer
from support.models import TILES, tile

UVS = layer("UV", "ByPolygonVertex", array("UV", SQUARE[:, :2]), name="first")


def move(x, y, z):
    return np.array([[1, 0, 0, x], [0, 1, 0, y], [0, 0, 1, z], [0, 0, 0, 1]], float)


FRONT = candela.Camera(pose=move(0.5, 0.5, 5), ortho=1)


def scale(x, y, z):
    return np.diag([x, y, z, 1.0])


def turn(degrees, order="xyz"):
    """The first axis of `order` is applied first."""
    whole = np.eye(4)
    for axis in map("xyz".index, order):
        one, angle, a, b = np.eye(4), np.radians(degrees[axis]), (axis + 1) % 3, (axis + 2) % 3
        one[[a, a, b, b], [a, b, a, b]] = np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
        whole = one @ whole
    return whole


def hermite(t, start, end, start_slope, end_slope):
    return start + (end - start) * t * t * (3 - 2 * t) + t * (1 - t) * ((1 - t) * start_slope - t * end_slope)


def png(image):
    stream = io.BytesIO()
    image.save(stream, "PNG")
    return stream.getvalue()


class FbxTest(unittest.TestCase):
    engine: candela.Engine

    @classmethod
    def setUpClass(cls):
        cls.engine = cls.enterClassContext(candela.Engine(DEVICE))

    def setUp(self):
        self.file = Fbx()

    def load(self, *expected, content=None):
        """Loads the file, which must give exactly the warnings that match `expected`."""
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "a.fbx"
        path.write_bytes(content or self.file.encode())
        self.world = self.enterContext(candela.World(self.engine))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self.top = self.world.load(path)
        self.assertEqual(len(caught), len(expected), [str(each.message) for each in caught])
        for each, pattern in zip(caught, expected, strict=True):
            self.assertRegex(str(each.message), pattern)
        return self.world

    def at(self, time, take=0):
        self.top.play(take, time, loop=False)
        return self.world

    def assert_bounds(self, low, high):
        assert_allclose(self.world.bounds, [low, high], atol=2e-3)

    def component(self, name, kind):
        return next(each.get(kind) for each in self.world if each.name == name and each.get(kind))

    def material(self, name="square", part=0):
        """The cd_material_desc that a part is drawn with."""
        renderer, desc = self.component(name, "mesh_renderer"), c.cd_material_desc()
        with self.world._handle as world, self.engine._handle as engine:
            data = ctypes.cast(renderer._open(world)[1], ctypes.POINTER(c.cd_mesh_renderer))
            handle = c.cd_mesh_renderer_get_material(c.cd_engine_get_assets(engine), data, part)
        self.engine._call_assets(c.cd_material_get, handle, ctypes.byref(desc))
        return desc

    def draw(self):
        """The albedo at the centres of the unit square's quarters, with the top row first."""
        return self.world.render((10, 10), FRONT, "albedo", samples=1, effects=False)["albedo"][2::5, 2::5, :3]


def rgb(color):
    return color.r, color.g, color.b


class Encodings(FbxTest):
    def test_text_and_each_kind_of_binary_give_the_same_mesh(self):
        points = np.random.default_rng(1).uniform(-1, 1, (9, 3))
        self.file.mesh("naïve", points=points, faces=np.arange(9).reshape(3, 3).tolist(), Lcl_Translation=(1, 2, 3))
        for version, binary, order in ((7400, False, "<"), (7400, True, "<"), (7500, True, "<"), (7100, True, ">")):
            self.file.version = version
            found = self.load(content=self.file.encode(binary, order))["naïve"]
            assert_allclose(np.sort(found.mesh.read().positions, 0), np.sort(points, 0), atol=1e-6)
            assert_allclose(found.position, (1, 2, 3))

    def test_units_become_metres_and_z_up_becomes_y_up(self):
        self.file = Fbx(UnitScaleFactor=2.54, UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
        self.file.mesh("square", Lcl_Translation=(100, 0, 0))
        assert_allclose(self.load().bounds, [(2.54, 0, -0.0254), (2.5654, 0, 0)], atol=1e-6)

    def test_survey_coordinates_keep_their_precision(self):
        self.file.mesh("square", points=np.add(SQUARE, (500000.125, 5000000.125, 0)))
        self.load()
        self.assert_bounds((500000.125, 5000000.125, 0), (500001.125, 5000001.125, 0))

    def refuse(self, pattern, content=None):
        with self.assertRaisesRegex(candela.CandelaError, r"a\.fbx: .*" + pattern):
            self.load(content=content)

    def test_fbx_6_is_refused_with_a_way_to_convert_it(self):
        self.file.version = 6100
        for binary in (False, True):
            self.refuse("it is FBX 6.1.*FBX Converter", self.file.encode(binary))

    def test_a_file_that_is_cut_anywhere_is_refused(self):
        self.file.mesh("square")
        for binary in (False, True):
            whole = self.file.encode(binary)
            for size in range(30, len(whole) - 14, 41):
                self.refuse("(cut short|stands where)", whole[:size])

    def test_wrong_counts_indices_and_cycles_are_refused(self):
        self.file.mesh("square")
        text = self.file.encode()
        self.refuse('"square": the vertex index 9 is out of range', text.replace(b"0,1,2,-4", b"0,1,9,-4"))
        self.refuse("too short for its count of 2000000000", text.replace(b"*12", b"*2000000000"))
        self.refuse(r"the array Vertices at byte \d+ does not hold its 15", text.replace(b"*12", b"*15"))
        self.refuse("nest past the limit of 64", b"; FBX 7.4.0\n" + b"A: {" * 100)
        first = self.file.node("a")
        self.file.link(first, self.file.node("b", first))
        self.refuse('"a": it is in or below a cycle')

    def test_a_small_file_cannot_ask_for_endless_keys(self):
        loop = element("Post-Extrapolation", children=[element("Type", ord("R"))])
        self.file.take(stop=100000)
        self.file.animate(self.file.node("a"), "Lcl Translation", loop, X={0: 0, 1e-6: 1})
        self.refuse("expand past the limit")


class Nodes(FbxTest):
    def test_pivots_offsets_and_every_rotation_order(self):
        names = ["Lcl_Translation", "RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot", "Lcl_Scaling"]
        fields = dict(zip(names, map(tuple, np.random.default_rng(2).uniform(0.5, 2, (6, 3))), strict=True))
        t, r_off, r_pivot, s_off, s_pivot, s = map(np.array, fields.values())
        pre, angles, post = (10, 20, 30), (40, 50, 60), (-70, 15, 5)
        orders = ["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"]
        for number, order in enumerate(orders):
            self.file.node(
                order, **fields, PreRotation=pre, Lcl_Rotation=angles, PostRotation=post, RotationOrder=number
            )
        self.file.node("inactive", PreRotation=pre, Lcl_Rotation=angles, RotationOrder=5, RotationActive=0)
        world = self.load()
        for order in orders:
            rotation = move(*r_pivot) @ turn(pre) @ turn(angles, order) @ turn(post).T @ move(*-r_pivot)
            wanted = move(*t + r_off) @ rotation @ move(*s_off + s_pivot) @ scale(*s) @ move(*-s_pivot)
            assert_allclose(world[order].pose, wanted, atol=1e-9)
        assert_allclose(world["inactive"].pose, turn(angles), atol=1e-9)

    def test_a_geometric_transform_moves_the_mesh_and_not_the_children(self):
        self.file.node("child", self.file.mesh("square", GeometricTranslation=(0, 0, 3), GeometricScaling=(2, 1, 1)))
        assert_allclose(self.load()["child"].pose, np.eye(4))
        self.assert_bounds((0, 0, 3), (2, 1, 3))

    def test_each_way_to_inherit_a_scale_that_is_even_uneven_or_animated(self):
        for size, keys in (((2, 2, 2), {}), ((2, 3, 4), {}), ((1, 1, 1), {0: 1, 2: 5})):
            self.file = Fbx()
            parent = self.file.node("parent", Lcl_Scaling=size, Lcl_Rotation=(0, 30, 0))
            for kind in range(3):
                place = {"Lcl_Translation": (1, 1, 0), "Lcl_Rotation": (0, 0, 45), "Lcl_Scaling": (1, 2, 1)}
                self.file.node(str(kind), parent, InheritType=kind, **place)
            if keys:
                self.file.animate(parent, "Lcl Scaling", X=keys)
            world = self.load()
            if keys:
                self.at(0.7)
            outer = scale(2.4, 1, 1) if keys else scale(*size)
            start, spin, own = turn((0, 30, 0)) @ move(*(outer @ (1, 1, 0, 1))[:3]), turn((0, 0, 45)), scale(1, 2, 1)
            for kind, wanted in enumerate((spin @ outer @ own, outer @ spin @ own, spin @ own)):
                assert_allclose(world[str(kind)].pose, start @ wanted, atol=3e-3)

    def shown(self):
        def is_on(item):
            return item is None or (item.active and is_on(item.parent))

        return {each.name for each in self.world if each.mesh and is_on(each)}

    def test_visibility_hides_the_children_that_inherit_it_and_show_hides_none(self):
        self.file.mesh("a child", self.file.mesh("a", Visibility=0.0))
        self.file.mesh("b child", self.file.mesh("b", Show=0))
        hidden = self.file.mesh("c", Visibility=0.0)
        self.file.mesh("c heir", hidden)
        self.file.mesh("c child", hidden, **{"Visibility Inheritance": 0})
        self.load()
        self.assertEqual(self.shown(), {"b child", "c child"})

    def test_visibility_is_animated(self):
        self.file.animate(self.file.mesh("a"), "Visibility", flags=fbx.HOLD, Visibility={0: 1, 1: 0, 1.5: 1})
        self.load()
        self.assertEqual([self.at(time)["a"].active for time in (0.99, 1, 1.49, 1.5)], [True, False, False, True])

    def test_a_lod_group_shows_its_finest_level_that_is_not_switched_off(self):
        for name, modes in (("a", (0, 0, 0)), ("b", (2, 0, 0))):
            levels = {f"DisplayLevels|Level{level}": mode for level, mode in enumerate(modes)}
            group = self.file.attribute(name, "LodGroup", **levels) - 1
            for level in range(3):
                self.file.mesh(f"{name}{level}", group)
        self.load()
        self.assertEqual(self.shown(), {"a0", "b1"})

    def test_what_is_not_drawn_as_in_the_tool_is_named(self):
        file = self.file
        file.add("Geometry", "", "NurbsSurface", to=file.node("vase"))
        ball = file.mesh("ball", 0, element("Smoothness", 3), element("PreviewDivisionLevels", 2))
        file.mesh("arm")
        file.skin({ball: ((0, 0, 0), {0: 1})}, "DualQuaternion")
        file.mesh("torn", points=[*SQUARE, (np.nan, 0, 0), (0, 3.4028e38, 0)], faces=[(0, 1, 2), (0, 2, 4), (0, 2, 5)])
        file.animate(ball, "Lcl Translation", X={0: 0, 2: 1})
        file.layer = file.add("AnimationLayer", "wobble", "", to=file.stack)
        file.animate(ball, "Lcl Translation", Y={0: 0, 2: 1})
        file.link(ball, file.add("Constraint", "aim", "Aim"), "Constrained Object")
        file.link(ball, file.add("CollectionExclusive", "off", "DisplayLayer", fbx.properties({"Show": 0})))
        self.load(
            '"vase" is NURBS',
            '"ball" is drawn without its subdivision',
            '"arm" has a dual-quaternion skin',
            '"torn" has vertices that are not finite',
            'layer "wobble" is left out',
            'constraint "aim" on "ball"',
            '"ball" is shown, though its display layer',
        )


class Meshes(FbxTest):
    def test_layers_by_corner_point_and_face_with_and_without_indices(self):
        normals = layer("Normal", "ByPolygon", array("Normals", [(0, 0.6, 0.8)]))
        uvs = layer("UV", "ByPolygonVertex", array("UV", SQUARE[::-1, :2]), array("UVIndex", [3, 2, 1, 0], "<i4"))
        colors = layer("Color", "ByVertice", array("Colors", [(x, 0.5, 0, 1) for x, _, _ in SQUARE]))
        self.file.mesh("square", 0, normals, uvs, colors)
        found = self.load()["square"].mesh.read()
        x, y, _ = found.positions.T
        assert_allclose(found.normals, [(0, 0.6, 0.8)] * 4, atol=1e-3)
        assert_allclose(found.uvs, np.transpose([x, 1 - y]))
        assert_allclose(found.colors, [(red, 0.214, 0, 1) for red in x], atol=1e-3)

    def test_smoothing_groups_stand_in_for_normals(self):
        roof = [(0, 0, 0), (0, 1, 0), (1, 0, -1), (-1, 0, -1)]
        groups = layer("Smoothing", "ByPolygon", array("Smoothing", [1, 1], "<i4"))
        self.file.mesh("roof", 0, groups, points=roof, faces=[(0, 2, 1), (0, 1, 3)])
        found = self.load()["roof"].mesh.read()
        assert_allclose(found.normals[found.positions[:, 0] == 0], [(0, 0, 1)] * 2, atol=1e-3)

    def test_a_quad_is_split_along_its_short_diagonal_unless_that_folds_it(self):
        for name, points in (("kite", [(-2, 0), (0, -1), (2, 0), (0, 1)]), ("dart", [(1, 0), (0, -1), (4, 0), (0, 1)])):
            self.file.mesh(name, points=[(x, y, 0) for x, y in points])
        world = self.load()
        for name, axis in (("kite", 0), ("dart", 1)):
            found = world[name].mesh.read()
            assert_allclose(found.positions[np.intersect1d(*found.triangles), axis], 0)

    def test_lines_are_kept(self):
        arrays = array("Points", SQUARE), array("PointsIndex", [0, 1, ~2, 3, ~0], "<i4")
        self.file.add("Geometry", "", "Line", *arrays, to=self.file.node("wire"))
        self.assertEqual(len(self.load()["wire"].mesh.read().lines), 3)

    def test_instances_share_a_mesh_unless_their_materials_differ(self):
        slots = layer("Material", "ByPolygon", array("Materials", [1, 0], "<i4"))
        nodes = [self.file.mesh("a", 0, slots, faces=[(0, 1, 2), (0, 2, 3)]), self.file.node("b"), self.file.node("c")]
        red, green = (self.file.paint(nodes[0], {"DiffuseColor": color}) for color in ((1, 0, 0), (0, 1, 0)))
        for node, paints in zip(nodes[1:], ((red, green), (green, red)), strict=True):
            for source in (self.file.geometry, *paints):
                self.file.link(source, node)
        world = self.load()
        self.assertEqual(world["a"].mesh, world["b"].mesh)
        self.assertEqual([rgb(self.material(name).base_color) for name in "ac"], [(0, 1, 0), (1, 0, 0)])

    def test_bones_alone_place_a_skin_under_a_moved_or_instanced_node_in_any_unit(self):
        for unit in (1, 0.1):
            self.file = Fbx(UnitScaleFactor=100.0 * unit)
            bone = self.file.node("bone", Lcl_Translation=(3, 0, 0), Visibility=0.0)
            self.file.mesh("body", Lcl_Translation=(9, 9, 9), GeometricTranslation=(0, 0, 1))
            self.file.link(
                self.file.geometry, self.file.node("twin", Lcl_Rotation=(0, 90, 0), GeometricTranslation=(0, 0, 1))
            )
            self.file.skin({bone: ((3, 0, 0), dict.fromkeys(range(4), 0.5))})
            self.file.animate(bone, "Lcl Translation", Y={0: 0, 2: 4})
            self.load()
            self.at(1)
            self.assert_bounds((0, 2 * unit, unit), (unit, 3 * unit, unit))

    def test_points_without_weights_stay_with_their_node_and_others_may_have_many_bones(self):
        bones = [self.file.node(str(i), Lcl_Translation=(0, i, 0)) for i in range(7)]
        self.file.mesh("body", Lcl_Translation=(-2, 0, 0))
        self.file.skin({bone: ((0, 0, 0), {2: 1}) for bone in bones})
        self.load()
        self.assert_bounds((-2, 0, 0), (1, 4, 0))

    def test_blend_shapes_have_default_weights_and_keys_of_their_own(self):
        self.file.mesh("face")
        right, up = self.file.shapes((100, {100: (2, 0, 0)}), (25, {100: (0, 4, 0)}))
        self.file.animate(right, "DeformPercent", DeformPercent={0: 0, 2: 100})
        self.file.animate(up, "DeformPercent", DeformPercent={0: 0, 1: 100, 2: 0})
        self.load()
        self.assert_bounds((2, 1, 0), (3, 2, 0))
        self.at(1)
        self.assert_bounds((1, 4, 0), (2, 5, 0))

    def test_in_betweens_are_passed_through_and_extended(self):
        self.file.mesh("face")
        (channel,) = self.file.shapes((0, {50: (0, 1, 0), 100: (1, 0, 0)}))
        self.file.animate(channel, "DeformPercent", DeformPercent={0: -50, 2: 150})
        self.load()
        for time, weights in ((0, (-1, 0)), (0.75, (0.5, 0)), (1, (1, 0)), (1.25, (0.5, 0.5)), (2, (-1, 2))):
            assert_allclose(self.at(time)["face"].get("skinned_mesh_renderer")["weights"], weights, atol=2e-3)

    def test_a_blend_shape_of_fbx_7_1_lies_in_its_geometry(self):
        shape = element("Shape", "up", children=[array("Indexes", [2], "<i4"), array("Vertices", [0, 2, 0])])
        self.file.mesh("face", 0, shape, fbx.properties({"up": 100.0}))
        self.file.animate(self.file.geometry, "up", up={0: 0, 2: 100})
        self.load()
        self.assert_bounds((0, 0, 0), (1, 3, 0))
        self.at(1)
        self.assert_bounds((0, 0, 0), (1, 2, 0))


class Curves(FbxTest):
    def assert_follows(self, keys, wanted, *more, **shape):
        """`wanted` maps times to the X of a node that the keys move."""
        self.file = Fbx()
        self.file.take(stop=4)
        self.file.animate(self.file.node("a"), "Lcl Translation", *more, X=keys, **shape)
        self.load(content=self.file.encode(binary=len(keys) % 2))
        assert_allclose([self.at(time)["a"].position[0] for time in wanted], list(wanted.values()), atol=4e-3)

    def test_steps_come_on_their_own_frame(self):
        keys = {0: 1, 1 / 3: 2, 2: 3}
        self.assert_follows(keys, {0.33: 1, 1 / 3: 2, 1.99: 2, 2: 3}, flags=fbx.HOLD)
        self.assert_follows(keys, {0: 1, 0.01: 2, 1 / 3: 2, 0.34: 3}, flags=fbx.HOLD_NEXT)

    def test_stated_slopes_and_weights(self):
        wanted = {2 * t: hermite(t, 0, 4, 2 * 3, 2 * -1) for t in (0.1, 0.37, 0.8)}
        self.assert_follows({0: 0, 2: 4}, wanted, flags=fbx.USER, data=(3, -1, 0, 0))
        self.assert_follows({0: 0, 1 / 32: 1}, {1 / 128: hermite(0.25, 0, 1, 0, 0)}, flags=fbx.USER)
        weights = np.array(8000 | 1000 << 16, "<u4").view("<f4")
        t = np.array([0.2, 0.5, 0.9])
        times = 2 * (3 * (1 - t) ** 2 * t * 0.8 + 3 * (1 - t) * t * t * 0.9 + t**3)
        wanted = dict(zip(times, hermite(t, 0, 4, 0, 0), strict=True))
        self.assert_follows({0: 0, 2: 4}, wanted, flags=fbx.USER | 0x3000000, data=(0, 0, weights, 0))

    def test_automatic_slopes(self):
        """The chords have the slopes 4 and 0.5, over 1 s and 2 s."""
        for flags, data, first, middle in (
            (fbx.AUTOMATIC, (0, 0), 4, 2.25),  # their mean
            (fbx.AUTOMATIC | 0x2000, (0, 0), 4, 5 / 3),  # from neighbour to neighbour
            (fbx.AUTOMATIC | 0x6000, (0, 0), 0, 1.5),  # the most that does not overshoot
            (fbx.AUTOMATIC, (100, -100), 4, 0.5),  # biased wholly to the right
            (fbx.TCB, (0.5, 0), 2, 1.125),  # half the tension
        ):
            wanted = {t: hermite(t, 0, 4, first, middle) for t in (0.3, 0.75)}
            self.assert_follows({0: 0, 1: 4, 3: 5}, wanted, flags=flags, data=(*data, 0, 0))
        self.assert_follows({0: 0, 1: 4, 3: 4}, {2: 4}, flags=fbx.AUTOMATIC | 0x1000)

    def test_a_curve_repeats_mirrors_or_runs_on_past_its_keys(self):
        for letter, late, later in (("C", 2, 2), ("R", 0.5, 1.5), ("M", 1.5, 1.5), ("A", 2.5, 5.5), ("K", 2.5, 5.5)):
            extension = element("Post-Extrapolation", children=[element("Type", ord(letter))])
            self.assert_follows({0: 0, 1: 2}, {1.25: late, 2.75: later}, extension)

    def test_whole_turns_about_a_pivot_follow_the_angles(self):
        node = self.file.node("a", RotationPivot=(1, 1, 0), PreRotation=(90, 0, 0))
        self.file.animate(node, "Lcl Rotation", Z={0: 0, 2: 720})
        self.load()
        for time in (0.1, 0.6, 1.3):
            wanted = move(1, 1, 0) @ turn((90, 0, 0)) @ turn((0, 0, 360 * time)) @ move(-1, -1, 0)
            assert_allclose(self.at(time)["a"].pose, wanted, atol=2e-3)

    def test_every_take_starts_at_zero(self):
        node = self.file.node("a", Lcl_Translation=(0, 0, 7))
        self.file.take("walk", 10, 12)
        self.file.animate(node, "Lcl Translation", X={9: 0, 13: 4})
        self.file.take("empty")
        self.file.take("jump", 0, 0)
        self.file.animate(node, "Lcl Translation", Y={1: 0, 4: 3})
        assert_allclose(self.load()["a"].position, (0, 0, 7))
        self.assertEqual(self.top.animations, {"walk": 2, "jump": 3})
        assert_allclose(
            [self.at(1, take)["a"].position for take in ("walk", "jump")], [(2, 0, 7), (0, 1, 7)], atol=1e-6
        )


class CamerasAndLights(FbxTest):
    def test_a_camera_looks_along_x_through_its_film_gate(self):
        lens = {"ApertureMode": 3, "FocalLength": 25.4, "FilmWidth": 2.0, "FilmHeight": 1.0, "NearPlane": 0.5}
        frame = {"AspectWidth": 400.0, "AspectHeight": 300.0}
        halves = {1: 0.5, 2: 0.75, 3: 0.5, 4: 0.75}  # vertical, horizontal, fill and overscan
        for fit in halves:
            last = self.file.attribute(str(fit), "Camera", GateFit=fit, **lens, **frame)
        self.file.attribute("wide", "Camera", ApertureMode=1, FieldOfView=90.0, **frame)
        self.file.attribute("flat", "Camera", CameraProjectionType=1, OrthoZoom=2.0, GateFit=2, **frame)
        self.file.animate(last, "FocalLength", FocalLength={0: 25.4, 2: 76.2})
        world = self.load()
        for name, half in (halves | {"wide": 0.75}).items():
            self.assertAlmostEqual(np.tan(self.component(str(name), "camera")["fov"] / 2), half)
        self.assertAlmostEqual(self.component("flat", "camera")["height"], 45)
        assert_allclose(world["1"].find("1").pose[:3, 1:3].T, [(0, 1, 0), (-1, 0, 0)], atol=1e-9)
        self.at(1)
        self.assertAlmostEqual(np.tan(self.component("4", "camera")["fov"] / 2), 0.375, 3)

    def test_a_camera_faces_its_target(self):
        eye = self.file.attribute("eye", "Camera") - 1
        self.file.link(self.file.node("target", Lcl_Translation=(0, 3, 4)), eye, "LookAtProperty")
        assert_allclose(self.load()["eye"].find("eye").pose[:3, 2], (0, -0.6, -0.8), atol=1e-9)

    def test_a_light_of_100_makes_white_white_and_shines_down(self):
        self.file.mesh("floor", points=SQUARE - (0.5, 0.5, 0))
        sun = self.file.attribute("sun", "Light", LightType=1, Intensity=200.0, Color=(1, 0.5, 0))
        self.file.attribute("spot", "Light", LightType=2, DecayType=2, InnerAngle=20.0, OuterAngle=60.0)
        self.file.attribute("bulb", "Light", {"Lcl_Translation": (0, 0, 3)}, DecayType=0)
        self.file.animate(sun, "Intensity", Intensity={0: 0, 2: 100})
        world = self.load('light "bulb" fades with the square')
        found = [self.component(name, "light")["intensity"] for name in ("sun", "spot", "bulb")]
        assert_allclose(found, np.pi * np.array([2, 1, 9]), 1e-6)
        spot = self.component("spot", "light")
        assert_allclose([spot["inner_angle"], spot["outer_angle"]], np.radians([10, 30]), 1e-6)
        assert_allclose(world["sun"].find("sun").pose[:3, 2], (0, 1, 0), atol=1e-9)
        self.at(1)
        self.assertAlmostEqual(self.component("sun", "light")["intensity"], np.pi / 2, 5)

    def test_a_light_from_blender_has_a_power(self):
        self.file = Fbx(fbx.BLENDER)
        self.file.attribute("bulb", "Light", Intensity=100000.0)
        self.load()
        self.assertAlmostEqual(self.component("bulb", "light")["intensity"], 1000 / (4 * np.pi), 4)


class Materials(FbxTest):
    def read(self, fields, creator="tests", model="phong"):
        self.file = Fbx(creator)
        self.file.paint(self.file.mesh("square"), fields, model)
        self.load()
        return self.material()

    def test_transparency_as_each_exporter_writes_it(self):
        for fields, alpha in (
            ({"TransparencyFactor": 0.6}, 0.4),
            ({"TransparencyFactor": 1.0, "TransparentColor": (0.25, 0.25, 0.25)}, 0.75),
            ({"TransparencyFactor": 1.0, "TransparentColor": (1, 1, 1)}, 1),
            ({"TransparencyFactor": 1.0, "TransparentColor": (1, 1, 1), "Opacity": 0.0}, 0),
            ({"TransparencyFactor": 1.0, "Opacity": 1.0}, 1),
            ({"TransparencyFactor": 0.7, "TransparentColor": (1, 0, 0), "Opacity": 0.3}, 0.3),
        ):
            found = self.read(fields)
            assert_allclose((found.alpha, found.alpha_mode), (alpha, c.CD_ALPHA_BLEND * (alpha < 1)), 1e-6)

    def test_phong_lambert_and_blender(self):
        fields = {"DiffuseColor": (1, 0.5, 0), "DiffuseFactor": 0.5, "SpecularColor": (1, 1, 1)}
        fields |= {"ShininessExponent": 64.0, "ReflectionFactor": 0.25}
        for creator, model, wanted in (
            ("tests", "phong", ((2 / 66) ** 0.25, 0)),
            ("tests", "lambert", (1, 0)),
            (fbx.BLENDER, "Phong", (0.2, 0.25)),
        ):
            found = self.read(fields, creator, model)
            assert_allclose((*rgb(found.base_color), found.roughness, found.metallic), (0.5, 0.25, 0, *wanted), 1e-5)

    def test_the_physical_materials_of_maya_and_3ds_max(self):
        for prefix, names, more in (
            ("Maya|", "baseColor metalness specularRoughness emissionColor", {}),
            ("Maya|", "baseColor baseMetalness specularRoughness emissionColor", {"emissionLuminance": 1000.0}),
            ("Maya|", "base_color metallic roughness emissive", {"use_color_map": 0.0}),
            ("3dsMax|Parameters|", "base_color metalness roughness emit_color", {"roughness": 0.7, "roughness_inv": 1}),
            ("3dsMax|Parameters|", "base_color base_metalness specular_roughness emission_color", {}),
            ("3dsMax|main|", "baseColor metalness roughness emissionColor", {"alphaMode": 1}),
            ("3dsMax|main|", "baseColor metalness roughness emit_color", {"useGlossiness": 2}),
        ):
            fields = dict(zip(names.split(), ((1, 0.5, 0), 0.6, 0.3, (0, 0, 2)), strict=True)) | more
            found = self.read({"DiffuseColor": (0, 1, 1)} | {prefix + key: value for key, value in fields.items()})
            numbers = *rgb(found.base_color), found.metallic, found.roughness, found.emissive.b
            assert_allclose(numbers, (1, 0.5, 0, 0.6, 0.3, 2), 1e-6)

    def test_stingray_tiles_all_its_maps(self):
        found = self.read({"Maya|use_color_map": 0.0, "Maya|uv_scale": (2, 3), "Maya|uv_offset": (0.5, 0.25)}).maps[0]
        assert_allclose([*found.scale, *found.offset], (2, 3, 0.5, 1 - 3.25))

    def test_a_colour_is_animated(self):
        paint = self.file.paint(self.file.mesh("square"), {"DiffuseColor": (0, 0, 1)})
        self.file.animate(paint, "DiffuseColor", X={0: 0, 2: 1})
        self.load()
        self.at(1)
        assert_allclose(rgb(self.material().base_color), (0.5, 0, 1))

    def test_an_embedded_texture_is_turned_about_its_pivot(self):
        """Turning the UVs anticlockwise turns the picture clockwise."""
        for binary in (False, True):
            self.file = Fbx()
            self.file.paint(self.file.mesh("square", 0, UVS), {"DiffuseColor": (0.1, 0.1, 0.1)})
            self.file.texture("Bump", "flat.png", png(Image.new("L", (2, 2))))
            place = {"Rotation": (0, 0, 90), "TextureRotationPivot": (0.5, 0.5, 0)}
            self.file.texture("DiffuseColor", "tile.png", png(tile()), **place)
            self.load(content=self.file.encode(binary))
            assert_allclose(self.draw(), np.rot90(TILES, -1), atol=0.02)

    def test_a_texture_is_scaled_and_moved_on_the_uv_set_that_it_names(self):
        unused = layer("UV", "AllSame", array("UV", [0, 0]), name="unused")
        halved = layer("UV", "ByVertice", array("UV", SQUARE[:, :2] / 2), name="halved", number=1)
        self.file.paint(self.file.mesh("square", 0, unused, halved), {"DiffuseColor": (1, 1, 1)})
        self.file.texture("Bump", "tile.png")  # another Video holds it
        self.file.texture(
            "DiffuseColor", "tile.png", png(tile()), UVSet="halved", Scaling=(2, 2, 1), Translation=(0, 0.5, 0)
        )
        self.load()
        assert_allclose(self.draw(), TILES[::-1], atol=0.02)

    def test_a_glossiness_map_is_inverted(self):
        fields = {"3dsMax|main|metalness": 0.0, "3dsMax|main|useGlossiness": 1}
        self.file.paint(self.file.mesh("square", 0, UVS), fields)
        self.file.texture("3dsMax|main|Roughness_Map", "gloss.png", png(Image.new("L", (2, 2), 55)))
        self.load()
        shown = self.world.render((4, 4), FRONT, view="roughness", samples=1, effects=False).color
        self.assertAlmostEqual(shown[2, 2, 0], 200, delta=2)

    def test_of_layered_textures_the_first_is_used_with_a_warning(self):
        paint = self.file.paint(self.file.mesh("square", 0, UVS), {"DiffuseColor": (1, 1, 1)})
        layers = self.file.add("LayeredTexture", "", "", to=paint, slot="DiffuseColor")
        for size in (2, 3):
            self.file.texture("", "tile.png", png(tile()), layers, Scaling=(size, size, 1), WrapModeU=1)
        self.load('material "paint" combines textures')
        found = self.material().maps[c.CD_MAP_BASE_COLOR]
        self.assertEqual((found.scale[0], found.sampling.wrap_u), (2, c.CD_WRAP_CLAMP))
