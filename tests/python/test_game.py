"""What a game asks of a world, against formulas. Nothing here draws, so it needs no device."""

import gc
import json
import math
import os
import signal
import subprocess
import sys
import threading
import weakref

import numpy as np
from numpy.testing import assert_allclose

import candela
from candela import Camera, CandelaError, Event, Font, Input, Material, Mesh, Texture, c
from support.command import CommandTest
from support.gltf import CORNERS, UVS, Gltf, rectangle

SQUARE = [(0, 1, 2), (0, 2, 3)]
AHEAD = (0, 0, -1)
STEP = 1 / 64
FONT = os.path.join(sys.prefix, "fonts/DejaVuSans.ttf")


class GameTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.engine = self.enterContext(candela.Engine("cpu"))
        self.world = candela.World(self.engine)
        self.world.fixed_step = STEP

    def add_box(self, size, position, **more):
        return self.world.add(Mesh.box(self.engine, size), position=position, **more)

    def count_assets(self):
        with self.engine._handle as engine:
            return c.cd_assets_get_count(c.cd_engine_get_assets(engine))

    def load_walker(self):
        """In 2 s, "walk" moves the hip and the hand 4 m along X, and "rise" moves them 2 m up."""
        file = Gltf()
        nodes = [file.node(name=name, mesh=file.square(file.material())) for name in ("hip", "hand")]
        for name, end in (("walk", (4, 0, 0)), ("rise", (0, 2, 0))):
            sampler = {"input": file.accessor([0, 2]), "output": file.accessor([(0, 0, 0), end])}
            channels = [{"sampler": 0, "target": {"node": node, "path": "translation"}} for node in nodes]
            file.add("animations", {"name": name, "samplers": [sampler], "channels": channels})
        return self.world.load(file.save(self.folder / "walker.glb"))


class Queries(GameTest):
    def test_a_ray_gives_the_object_point_normal_distance_and_uv(self):
        square = self.world.add(Mesh(self.engine, CORNERS, SQUARE, uvs=UVS), position=(0, 0, -3), scale=(4, 4, 4))
        hit = self.world.cast_ray((0, 0, 0), (2, 4, -6))
        self.assertEqual((hit.object, hit.part, hit.back), (square, 0, False))
        assert_allclose([*hit.point, *hit.normal, hit.distance], (1, 2, -3, 0, 0, 1, math.sqrt(14)), atol=1e-6)
        assert_allclose(hit.uv, (1 / 4, 1 - 2 / 4), atol=1e-6)
        self.assertTrue(self.world.cast_ray((1, 1, -4), (0, 0, 1)).back)
        self.assertIsNone(self.world.cast_ray((1, 1, 0), (0, 0, 1)))

    def test_a_filter_limits_the_distance_the_layers_and_the_objects(self):
        group = self.world.add()
        near, far = self.add_box((1, 1, 1), (0, 0, -2), parent=group), self.add_box((1, 1, 1), (0, 0, -5))
        far.layers = 1 << 3
        cases = [({"max_distance": limit}, None) for limit in (0, 1.49)]
        cases += [({"max_distance": limit}, near) for limit in (1.51, math.inf, None)]
        cases += [({"layer_mask": 1 << 3}, far), ({"layer_mask": ~1}, far), ({"ignore": group}, far)]
        for only, expected in cases:
            hit = self.world.cast_ray((0, 0, 0), AHEAD, **only)
            self.assertEqual(hit and hit.object, expected, only)

    def test_many_rays_give_arrays(self):
        wall = self.add_box((2, 2, 2), (0, 0, -4))
        directions = np.random.default_rng(1).uniform((-0.6, -0.6, -1), (0.6, 0.6, -1), (200, 3)).astype(np.float32)
        points = 3 * directions.astype(float)
        inside = np.abs(points[:, :2]).max(1) < 1
        hits = self.world.cast_rays((0, 0, 0), np.asfortranarray(directions))
        np.testing.assert_array_equal(hits.id, inside * wall.number)
        assert_allclose(hits.distance, np.where(inside, np.linalg.norm(points, axis=1), np.inf), atol=1e-6)
        assert_allclose(hits.point, points * inside[:, None], atol=1e-6)
        assert_allclose(hits.normal, np.outer(inside, (0, 0, 1)), atol=1e-6)
        self.assertEqual([hit and hit.object for hit in hits], [wall if each else None for each in inside])
        assert_allclose(hits.uv[inside], [hit.uv for hit in hits if hit])
        self.assertEqual(self.world.cast_rays(np.empty((0, 3)), AHEAD).point.shape, (0, 3))

    def test_a_sweep_stops_a_radius_short_of_a_face_or_an_edge(self):
        self.add_box((2, 2, 2), (0, 0, -4))
        self.assertAlmostEqual(self.world.sweep_sphere((0, 0, 0), 0.5, AHEAD).distance, 2.5, 5)
        edge = self.world.sweep_sphere((1.3, 0, 0), 0.5, AHEAD)
        assert_allclose([edge.distance, *edge.point, *edge.normal], (2.6, 1, 0, -3, 0.6, 0, 0.8), atol=1e-5)
        self.assertAlmostEqual(self.world.sweep_capsule((0, 0, 0), (0, 0, -1), 0.25, AHEAD).distance, 1.75, 5)
        self.assertIsNone(self.world.sweep_sphere((0, 0, 0), 0.5, AHEAD, 2.4))

    def test_overlaps_list_the_objects_in_a_shape(self):
        boxes = [self.add_box((1, 1, 1), (x, 0, 0)) for x in (0, 2, 4)]
        self.assertEqual(self.world.overlap_sphere((1, 0, 0), 0.49), [])
        self.assertEqual(self.world.overlap_sphere((1, 0, 0), 0.51), boxes[:2])
        self.assertEqual(self.world.overlap_capsule((0, 1, 0), (4, 1, 0), 0.6, ignore=boxes[1]), boxes[::2])
        moved = candela.look_at((3, 0, 0), (3, 0, -1))
        self.assertEqual(self.world.overlap_box([(-0.6, -1, -1), (0.6, 1, 1)], moved), boxes[1:])
        self.assertEqual(self.world.overlap_box(self.world.add().bounds), [])

    def test_a_wrong_query_raises(self):
        world, gone, zero = self.world, self.world.add(), (0, 0, 0)
        gone.destroy()
        self.assertRaisesRegex(CandelaError, "direction", world.cast_ray, zero, zero)
        self.assertRaisesRegex(CandelaError, "ray 1", world.cast_rays, zero, [AHEAD, zero])
        self.assertRaisesRegex(CandelaError, "max_distance", world.cast_ray, zero, AHEAD, -1)
        self.assertRaisesRegex(CandelaError, "radius", world.overlap_sphere, zero, -1)
        self.assertRaisesRegex(CandelaError, "destroyed", world.cast_ray, zero, AHEAD, ignore=gone)
        self.assertRaisesRegex(ValueError, "2 origins for 3", world.cast_rays, [zero] * 2, [AHEAD] * 3)
        self.assertRaisesRegex(ValueError, "layer_mask", world.cast_ray, zero, AHEAD, layer_mask=0)
        self.assertRaisesRegex(TypeError, "'layers'.*layer_mask", world.cast_ray, zero, AHEAD, layers=1)
        stranger = candela.World(self.engine).add()
        self.assertRaisesRegex(ValueError, "another world", world.cast_ray, zero, AHEAD, ignore=stranger)

    def test_a_character_lands_and_slides_along_a_wall(self):
        floor = self.add_box((20, 1, 20), (0, -0.5, 0))
        self.add_box((1, 4, 20), (2.5, 2, 0))
        player = self.world.add(position=(0, 1, 0))
        character = player.add("character", radius=0.25)
        self.assertEqual(character.move((0, -0.5, 0))[:4], (False, False, False, None))
        assert_allclose(character.move((0, -2, 0)).ground_normal, (0, 1, 0), atol=1e-6)
        met = character.move((3, -0.01, 3))
        assert_allclose(player.position, (1.75, 0, 3), atol=0.02)
        self.assertEqual((character["grounded"], met.grounded, met.hit_wall, met.ground), (True, True, True, floor))
        self.assertRaisesRegex(CandelaError, "character", player.add("light").move, AHEAD)

    def test_a_pixel_and_a_point_follow_the_pinhole_model(self):
        pose = candela.look_at((1, 2, 3), (0, 0, 0)) * (1, -1, -1, 1)
        view = self.world.view((128, 96), Camera(intrinsics=(200, 180, 70, 40), pose=pose, axes="opencv"))
        seen = np.array([(30 - 70) / 200, (55 - 40) / 180, 1])
        origin, direction = view.ray(30, 55)
        assert_allclose([origin, direction], [(1, 2, 3), pose[:3, :3] @ seen / np.linalg.norm(seen)], atol=1e-9)
        assert_allclose(view.project(origin + 7 * direction), (30, 55))
        self.assertIsNone(view.project(origin - direction))
        self.world.input = Input((101, 51))
        eye = self.world.add(position=(0, 0, 5))
        eye.add("camera")
        eye.look_at((1, 1, 1))
        assert_allclose(self.world.view().project((1, 1, 1)), (50, 25))


class Meshes(GameTest):
    def test_a_loaded_mesh_gives_the_triangles_of_all_its_parts(self):
        file, parts = Gltf(), [rectangle(0, 0, 1, 1), rectangle(2, 0, 4, 3, z=1)]
        primitives = [
            {"attributes": {"POSITION": file.accessor(part.reshape(-1, 3))}, "material": file.material()}
            for part in parts
        ]
        file.node(name="both", mesh=file.add("meshes", {"primitives": primitives}))
        model = self.world.load(file.save(self.folder / "parts.glb"))
        mesh = model.find("both").mesh
        self.assertIsNone(model.mesh)
        model.destroy()
        for part, area in ((None, 7), (0, 1), (1, 6)):
            arrays = mesh.read(part)
            first, second, third = arrays.positions[arrays.triangles].swapaxes(0, 1)
            assert_allclose(np.cross(second - first, third - first).sum(0) / 2, (0, 0, area))
        self.assertEqual((len(arrays.positions), arrays.uvs, len(arrays.lines)), (4, None, 0))
        self.assertRaisesRegex(CandelaError, "no part 2", mesh.read, 2)
        self.assertRaisesRegex(CandelaError, "made from arrays", mesh.update, CORNERS)

    def test_points_and_lines_come_back_with_their_colours_and_stop_no_ray(self):
        far, colors = CORNERS + 1e7, np.c_[CORNERS, np.ones(4)]
        cloud, path = Mesh.points(self.engine, far, colors=colors), Mesh.lines(self.engine, far, [(0, 2), (2, 3)])
        arrays = cloud.read()
        self.assertCountEqual(arrays.positions[arrays.points].tolist(), far.tolist())
        assert_allclose(arrays.colors[:, :3], arrays.positions - 1e7)
        for mesh, segments in ((path, [(0, 2), (2, 3)]), (Mesh.lines(self.engine, far), [(0, 1), (2, 3)])):
            arrays = mesh.read()
            self.assertCountEqual(arrays.positions[arrays.lines].tolist(), far[segments].tolist())
            self.assertIs(self.world.add(mesh).mesh, mesh)
        self.assertEqual(self.world.overlap_sphere(far[0], 5), [])
        self.assertRaisesRegex(ValueError, "each two vertices", Mesh.lines, self.engine, far[:3])
        self.assertRaises(CandelaError, Mesh.lines, self.engine, far, [(0, 4)])

    def test_an_asset_that_is_read_from_a_field_holds_a_reference_of_its_own(self):
        before = self.count_assets()
        box = self.world.add(Mesh.box(self.engine), Material(self.engine))
        mesh = box.mesh
        self.assertIsInstance(box.get("mesh_renderer")["material"], Material)
        box.destroy()
        self.assertEqual((self.count_assets(), len(mesh.read().triangles)), (before + 1, 12))
        del mesh
        self.assertEqual(self.count_assets(), before)


class Components(GameTest):
    def list_fields(self, component):
        with self.world._handle as world:
            return component._get_table(component._open(world)[0]).fields

    def test_every_field_is_set_and_read(self):
        model, font = self.load_walker(), Font.load(self.engine, FONT)
        special = {
            "animation": "rise",
            "color_over_life": [[1, 0.5, 0], [0, 0, 0.25]],
            "alpha_over_life": [1, 0.5, 0],
            "size_over_life": [2],
            "custom": [1, -2, 3, 0.5],
            "mask": [model.find("hand")],
            "fallbacks": [font, font],
        }
        usual = {
            c.CD_TYPE_BOOL: True,
            c.CD_TYPE_UINT: 3,
            c.CD_TYPE_COLOR: [0.25, 0.5, 0.75],
            c.CD_TYPE_VEC3: [1, 2, 3],
            c.CD_TYPE_TEXT: "Привет, 1",
            c.CD_TYPE_OBJECT: model,
            c.CD_TYPE_TEXTURE: Texture(self.engine, np.ones((1, 1, 3))),
            c.CD_TYPE_FONT: font,
        }
        choices = {"shape": "sphere", "shading": "lit", "align": "right"}
        kinds = ("fog", "particles", "text", "tint", "character", "trigger", "clip", "animation_event", "interpolator")
        for kind in kinds:
            component = model.add(kind)
            for name, field in self.list_fields(component).items():
                with self.subTest(kind=kind, name=name):
                    value = (special | choices).get(name, usual.get(field.type, 0.75))
                    component.set(**{name: value})
                    self.assertEqual(component[name], value)
                    component.set(**{name: component[name]})

    def test_an_explicit_black_or_zero_is_kept(self):
        black, model = [0, 0, 0], self.load_walker()
        cases = {
            "light": {"color": black, "intensity": 0},
            "tint": {"color": black},
            "text": {"text": "a", "color": black},
            "fog": {"color": black, "albedo": black, "density": 0},
            "particles": {"color": black, "rate": 0, "speed": 0, "extent": black, "color_over_life": []},
            "character": {"step_height": 0, "max_slope": 0},
            "clip": {"animation": "walk", "weight": 0, "speed": 0},
        }
        for kind, fields in cases.items():
            component = model.add(kind, **fields)
            self.assertEqual({name: component[name] for name in fields}, fields)

    def test_a_wrong_value_raises_and_changes_nothing(self):
        sparks = self.world.add().add("particles", size_over_life=[1, 2])
        self.assertRaisesRegex(CandelaError, "at most 8", sparks.set, size_over_life=range(9))
        self.assertRaisesRegex(ValueError, "3 numbers", sparks.set, color_over_life=[(1, 1, 1, 1)])
        self.assertRaisesRegex(TypeError, "Texture", sparks.set, texture=Font.load(self.engine, FONT))
        self.assertRaisesRegex(ValueError, "whole numbers", sparks.emit, -1)
        self.assertRaisesRegex(CandelaError, "particles", self.world.add().add("fog").emit, 1)
        self.assertRaisesRegex(CandelaError, "longer", self.world.add().add, "text", text="a" * 2000)
        self.assertEqual(sparks["size_over_life"], [1, 2])

    def test_a_prefab_is_instantiated_and_saved_by_reference(self):
        tower, path = self.add_box((1, 4, 1), (0, 2, 0), name="tower"), self.folder / "tower.scene.json"
        self.world.add(name="lamp", parent=tower).add("light", intensity=5)
        self.world.add(name="left out")
        tower.save(path)
        world = candela.World(self.engine)
        town = world.add(name="town", position=(0, 0, -10))
        first, second = (world.instantiate(path, parent=town, position=(x, 0, 0), name=f"at {x}") for x in (0, 3))
        second.find("lamp").get("light").set(intensity=7)
        self.assertEqual((first.mesh, first.get("prefab")["path"]), (second.mesh, str(path)))
        self.assertRaises(ValueError, world.instantiate, path, position=(1, 2))
        self.assertRaises(CandelaError, world.instantiate, self.folder / "none.scene.json")
        world.instantiate(second, name="copy")
        world.time = 12.5
        world.save(self.folder / "town.scene.json")
        loaded = candela.World(self.engine, self.folder / "town.scene.json")
        self.assertEqual([each.name for each in loaded], ["town", "at 0", "lamp", "at 3", "lamp", "copy", "lamp"])
        self.assertEqual([each.get("light")["intensity"] for each in loaded if each.name == "lamp"], [5, 7, 7])
        self.assertEqual((loaded.cast_ray((3, 0, -5), AHEAD).distance, loaded.time), (4.5, 12.5))


class Animation(GameTest):
    def test_an_animation_fades_in_by_name_and_its_end_is_seen(self):
        model = self.load_walker()
        self.assertEqual(model.animations, {"walk": 2, "rise": 2})
        self.assertRaisesRegex(CandelaError, '"wlak".*"walk", "rise"', model.play, "wlak")
        model.play("walk", 1)
        model.play("rise", fade=1, loop=False)
        self.world.update(0.25)
        assert_allclose(model.find("hip").position, (0.75 * 2 * 1.25, 0.25 * 0.25, 0), atol=1e-6)
        self.assertFalse(model.get("animator")["finished"])
        self.world.update(2)
        self.assertTrue(model.get("animator")["finished"])
        self.assertEqual(self.world.notices, [("animation_end", model, None, "rise")])

    def test_a_clip_moves_its_mask_by_its_weight(self):
        model = self.load_walker()
        model.play("walk")
        clip = model.add("clip", animation="rise", weight=0.5, mask=[model.find("hand")])
        self.world.update(1)
        assert_allclose([model.find(name).position for name in ("hip", "hand")], [(2, 0, 0), (1, 0.5, 0)], atol=1e-6)
        clip.enabled = False
        self.world.update(0.5)
        assert_allclose(model.find("hand").position, (3, 0, 0), atol=1e-6)
        self.assertRaisesRegex(CandelaError, "no animation", model.add, "clip", animation="fly")

    def test_root_motion_moves_the_object_and_events_rise_to_its_ancestors(self):
        model, heard = self.load_walker(), []
        model.parent = self.world.add()
        model.get("animator").set(root_motion="move", root=model.find("hip"))
        model.add("animation_event", animation="walk", time=0.5, name="step")
        model.parent.on("animation_event", lambda notice: heard.append((notice.name, self.world.time)))
        self.world.add().on("animation_event", heard.append)
        model.play("walk")
        for _ in range(4):
            self.world.update(0.75)
        assert_allclose([model.position, model.find("hip").position], [(6, 0, 0), (0, 0, 0)], atol=1e-6)
        self.assertEqual(heard, [("step", 0.75), ("step", 3)])


class Callbacks(GameTest):
    def test_phases_run_in_order_by_the_scaled_clock(self):
        calls = []
        for phase in ("late_update", "update", "fixed_update"):
            self.world.on(phase, lambda seconds, phase=phase: calls.append((phase, seconds / STEP)))
        self.world.time_scale = 0.5
        self.world.update(4.5 * STEP)
        self.assertEqual(calls, [("fixed_update", 1)] * 2 + [("update", 2.25), ("late_update", 2.25)])
        self.assertEqual((self.world.time, self.world.interpolation), (2.25 * STEP, 0.25))
        self.assertRaisesRegex(CandelaError, "time scale", setattr, self.world, "time_scale", -1)

    def test_an_interpolator_shows_an_object_between_its_last_two_steps(self):
        ball = self.world.add()
        ball.add("interpolator")

        @ball.on("fixed_update")
        def roll(seconds):
            ball.position += (1, 0, 0)

        self.world.update(3.25 * STEP)
        self.assertAlmostEqual(ball.position[0], 2.25)

    def test_a_trigger_tells_both_objects_and_the_world_within_the_fixed_steps(self):
        zone, player, heard = self.world.add(position=(3, 1, 0)), self.world.add(), []
        zone.add("trigger", size=(2, 4, 2))
        character = player.add("character", radius=0.25)
        player.on("fixed_update", lambda _: character.move((0.5, 0, 0)))
        for event in ("trigger_enter", "trigger_leave"):
            for owner in (zone, player, self.world, self.world.add()):
                owner.on(event, lambda notice: heard.append((notice.kind, player.position[0])))
        self.world.update(12 * STEP)
        self.assertEqual(heard, [("trigger_enter", 2)] * 3 + [("trigger_leave", 4.5)] * 3)
        self.assertEqual([notice[1:3] for notice in self.world.notices], [(zone, player)] * 2)

    def test_a_callback_ends_with_off_or_with_its_object_and_rests_while_that_is_inactive(self):
        calls, first, second = [], self.world.add(), self.world.add()
        first.on("update", lambda _: second.exists and second.destroy())
        second.on("update", calls.append)
        first.on("update", calls.append)
        for seconds, active in ((1, True), (2, False), (3, True)):
            first.active = active
            self.world.update(seconds)
        self.world.off(calls.append)
        self.world.update(4)
        self.assertEqual(calls, [1, 3])
        self.assertRaises(ValueError, self.world.off, calls.append)
        self.assertRaisesRegex(ValueError, "fixed_update", self.world.on, "tick", print)
        self.assertRaises(TypeError, self.world.on, "update", 5)
        self.assertRaisesRegex(CandelaError, "destroyed", second.on, "update", print)

    def test_an_exception_reaches_the_caller_and_the_world_goes_on(self):
        calls = []
        self.world.on("late_update", calls.append)
        cases = (
            (ZeroDivisionError, "division", lambda _: 1 / 0),
            (SystemExit, "done", lambda _: sys.exit("done")),
            (GeneratorExit, "", lambda _: (each for each in ()).throw(GeneratorExit)),
            (CandelaError, "cannot be updated", self.world.update),
            (CandelaError, "cannot be closed", lambda _: self.world.close()),
            (CandelaError, "cannot be closed", lambda _: self.engine.close()),
        )
        for kind, pattern, function in cases:
            self.world.on("fixed_update", function)
            self.assertRaisesRegex(kind, pattern, self.world.update, 3 * STEP)
            self.world.off(function)
        self.world.update(1)
        self.assertEqual(calls, [1])

    def test_an_interrupt_is_never_lost_on_the_way_into_a_callback(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        self.world.on("fixed_update", abs)
        gc.collect()  # an interrupt in a finalizer would be lost
        for _ in range(20):
            timer = threading.Timer(0.002, os.kill, (os.getpid(), signal.SIGINT))
            with self.assertRaises(KeyboardInterrupt):
                timer.start()
                for _ in range(100_000):
                    self.world.update(10 * STEP)
            timer.join()

    def test_callbacks_are_neither_listed_nor_saved_and_keep_no_world_alive(self):
        before, world = self.count_assets(), candela.World(self.engine)
        box = world.add(Mesh.box(self.engine))
        box.on("update", lambda _, box=box: box.world.save(self.folder / "a.json"))
        world.update(1)
        self.assertEqual(list(world), [box])
        self.assertRaises(KeyError, world.__getitem__, box.number + 1)
        self.assertEqual(len(json.loads((self.folder / "a.json").read_text())["objects"]), 1)
        reference = weakref.ref(world)
        del world, box
        gc.collect()
        self.assertEqual((reference(), self.count_assets()), (None, before))


class Inputs(GameTest):
    def test_a_script_presses_keys_and_moves_the_pointer(self):
        keys = self.world.input
        keys.advance(pointer=(10, 20), press=["W", "space"], release="space", wheel=2, text="é!")
        states = [(keys.down(key), keys.pressed(key), keys.released(key)) for key in ("w", "space", "f12")]
        self.assertEqual(states, [(True, True, False), (False, True, True), (False, False, False)])
        self.assertEqual((keys.wheel, keys.text, keys.events[1]), (2, "é!", Event("press", "w")))
        keys.advance([Event("drop", path="a.glb"), Event("close")], pointer=(13, 16))
        self.assertEqual((keys.down("w"), keys.pressed("w"), keys.moved, keys.wheel), (True, False, (3, -4), 0))
        self.assertEqual((keys.events[0].path, keys.closing, keys.pointer), ("a.glb", True, (13, 16)))
        self.assertRaisesRegex(ValueError, "'spcae'.* space ", keys.down, "spcae")
        self.assertRaisesRegex(ValueError, "finite", keys.advance, pointer=(math.nan, 0))

    def test_a_built_in_component_reads_the_script(self):
        eye = self.world.add()
        eye.add("fly_camera", speed=2)
        self.world.input = Input((64, 64))
        self.world.input.advance(press="w")
        gc.collect()
        self.world.update(0.25)
        assert_allclose(eye.position, (0, 0, -0.5))

    def test_fixed_steps_see_each_press_once_at_any_frame_rate(self):
        keys, seen = self.world.input, []
        pad = keys.gamepads[1]
        self.world.on("fixed_update", lambda _: seen.append((keys.pressed("space"), pad.pressed("a"), pad.down("a"))))
        keys.advance(press="space", release="space")
        pad.set(press="a", left_stick=(3, -4), triggers=(0.5, 2))
        self.world.update(STEP / 2)
        keys.advance()
        self.world.update(2 * STEP)
        self.assertEqual(seen, [(True, True, True), (False, False, True)])
        assert_allclose([pad.left_stick, pad.right_stick, pad.triggers], [(0.6, -0.8), (0, 0), (0.5, 1)], atol=1e-6)
        self.assertEqual([each.connected for each in keys.gamepads], [False, True, False, False])

    def test_a_program_that_is_no_game_imports_none_of_it(self):
        script = "import sys, candela; candela.World(candela.Engine()).update(1); print(*sys.modules)"
        modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
        self.assertNotRegex(modules, r"candela\._(casts|input|window|callbacks|overlay|text|debug)\b")
        self.assertEqual([name for name in candela.__all__ if not hasattr(candela, name)], [])


class Text(GameTest):
    def test_text_is_measured_by_its_fonts_metrics(self):
        """DejaVu Sans has 2048 units to the em. A digit takes 1303, a space 651, and a line 1901 + 483."""
        style = {"font": Font.load(self.engine, FONT), "size": 204.8}
        assert_allclose(self.world.overlay.measure("12 3", **style), (3 * 130.3 + 65.1, 238.4), atol=0.1)
        layout = candela.lay_out_text(self.engine, "12 3", width=300, align="right", line_spacing=2, **style)
        self.assertEqual(layout.line_count, 2)
        assert_allclose(layout.glyphs["x"][[0, -1]], (300 - 260.6, 300 - 130.3), atol=0.1)
        self.assertAlmostEqual(layout.glyphs["y"][-1] - layout.glyphs["y"][0], 2 * 238.4, delta=0.1)

    def test_glyphs_name_their_characters_and_fonts(self):
        glyphs = candela.lay_out_text(self.engine, "яa אב", fallbacks=[Font.load(self.engine, FONT)]).glyphs
        self.assertEqual((glyphs["offset"].tolist(), set(glyphs["font"])), ([0, 1, 2, 4, 3], {0}))
        self.assertEqual(len(candela.lay_out_text(self.engine, "").glyphs), 0)
        marks = candela.lay_out_text(self.engine, "\ufffd\0\udc80").glyphs
        self.assertEqual((len(set(marks["index"])), marks["offset"].tolist()), (1, [0, 1, 2]))

    def test_a_wrong_drawing_raises_at_its_call(self):
        overlay, debug, rect = self.world.overlay, self.world.debug, (0, 0, 4, 4)
        cases = {
            "not bytes": lambda: overlay.rect(rect, (255, 0, 0)),
            "#rrggbb": lambda: overlay.rect(rect, "red"),
            "#ff8000": lambda: overlay.rect(rect, 0xFF0000),
            "from 0 to 1": lambda: overlay.rect(rect, (2.0, 0, 0)),
            "finite": lambda: overlay.line((0, 0), (math.inf, 0)),
            "a pose must be finite": lambda: debug.axes(np.diag([math.nan, 1, 1, 1])),
            "size must be above 0": lambda: overlay.text("a", (0, 0), size=0),
            "'colour'": lambda: overlay.text("a", (0, 0), colour="#fff"),
            "alignments": lambda: overlay.measure("a", align="middle"),
            "expected str": lambda: overlay.text(5, (0, 0)),
            "expected Texture": lambda: overlay.image(None, rect),
            "leave some over": lambda: overlay.triangles([(0, 0)]),
            "'ontop'": lambda: debug.sphere((0, 0, 0), 1, ontop=True),
        }
        for pattern, draw in cases.items():
            self.assertRaisesRegex((TypeError, ValueError), pattern, draw)
        (self.folder / "a.ttf").write_text("no font")
        self.assertRaisesRegex(CandelaError, "a.ttf", Font.load, self.engine, self.folder / "a.ttf")
        self.assertRaisesRegex(CandelaError, "no window", self.world.present)
        self.world.close()
        self.assertRaisesRegex(CandelaError, "closed", overlay.rect, rect)
