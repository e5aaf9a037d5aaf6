"""The editor in a real window, with validation. Places are those of the first layout at 1280 by 720."""

import json
import os
import shutil
import subprocess
import time

import numpy as np
from PIL import Image

from support.command import DEVICE, PROGRAM, ROOT, CommandTest
from support.display import WindowTest
from support.gltf import Gltf, rectangle, sphere

SCENE = np.s_[92:505, 230:962]
ACCENT, Y_AXIS = (245, 169, 60), (134, 206, 74)
PLAIN = ("--effects", "off", "--samples", 1, "--exposure", 1, "--tonemap", "none", "--background", "0,0,0")
BLANK = (300, 470)  # in the picture, where nothing is


def find(picture, color, region=SCENE):
    """The number of pixels of a colour, and their middle."""
    rows, columns = (np.abs(picture[region] - color).max(2) < 12).nonzero()
    middle = (int(columns.mean()) + region[1].start, int(rows.mean()) + region[0].start) if len(rows) else None
    return len(rows), middle


def add_ball(file, name, color, x=0):
    """It is unlit, so the colour is that of its pixels."""
    file.uses("KHR_materials_unlit")
    material = file.material(color)
    file.doc["materials"][material]["extensions"] = {"KHR_materials_unlit": {}}
    return file.node(name=name, mesh=file.mesh(sphere(12), material), translation=[x, 0, 0])


def write_balls(path, *balls):
    file = Gltf()
    for ball in balls:
        add_ball(file, *ball)
    return file.save(path)


RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
ODD_NAME = "50%s ##red"
BUILD = PROGRAM.parents[1]
# As 0.1 wrote it. The Assets panel joins it behind Output, so no thumbnails are drawn.
OLD_PREFERENCES = """{"layout": {"row": [{"row": [{"tabs": ["Hierarchy"], "shown": 0}, {"column": [
  {"tabs": ["Scene"], "shown": 0}, {"tabs": ["Output", "Performance", "Frame graph", "Timeline"], "shown": 0}],
  "share": 0.72}], "share": 0.235}, {"tabs": ["Inspector", "Render settings"], "shown": 0}], "share": 0.755},
  "grid": true, "markers": true, "vsync": true, "log_interval": 30.0}"""


class EditorTest(WindowTest):
    def setUp(self):
        super().setUp()
        self.preferences = self.folder / "candela/editor.json"
        self.preferences.parent.mkdir()
        self.preferences.write_text(OLD_PREFERENCES)

    def click_part(self, at):
        """The first click takes the whole model."""
        self.click(at)
        self.click(at)

    def open(self, *arguments):
        write_balls(self.folder / "balls.glb", (ODD_NAME, (1, 0, 0), -2), ("green", (0, 1, 0), 2))
        self.start(PROGRAM, *(arguments or ["balls.glb"]), "--validate", "--device", DEVICE, *PLAIN)
        self.until(lambda: "Untitled" not in self.title() and " - " in self.title(), "the file")
        self.screen.do("mousemove", *BLANK)
        return self.settle()

    def answer(self, keys, text):
        self.keys(keys)
        self.settle()
        self.type(text)
        return self.settle()

    def save(self):
        """Gives the objects by name."""
        self.settle()
        if self.title().startswith("saved"):
            self.keys("ctrl+s")
        else:
            self.answer("ctrl+s", "saved")
        self.until(lambda: self.title() == "saved.scene.json - Candela", "the scene to be saved")
        return {
            each.get("name"): each for each in json.loads((self.folder / "saved.scene.json").read_text())["objects"]
        }

    def quit(self):
        self.keys("ctrl+q")
        self.expect_end()


class Editing(EditorTest):
    def test_the_view_orbits_zooms_pans_flies_and_frames_and_then_rests(self):
        first = self.open()
        size, middle = find(first, RED)
        self.assertLess(middle[0], find(first, GREEN)[1][0])
        self.drag(BLANK, (BLANK[0] + 500, BLANK[1]))  # about half a turn
        turned = self.settle()
        self.assertGreater(find(turned, RED)[1][0], find(turned, GREEN)[1][0])
        self.screen.do("click", "--repeat", 4, "--delay", 20, 5)
        far = find(self.settle(), RED)
        self.assertLess(far[0], size / 2)
        self.drag(BLANK, (BLANK[0], BLANK[1] - 60), button=2)
        self.assertAlmostEqual(find(self.settle(), RED)[1][1], far[1][1] - 60, delta=12)
        self.screen.do("keydown", "s")
        self.until(lambda: find(self.screen.look(), RED)[0] < far[0] * 0.7, "the camera to fly back")
        self.screen.do("keyup", "s")
        self.click_part(find(self.settle(), GREEN)[1])
        self.keys("f")
        self.assertLess(np.abs(np.subtract(find(self.settle(), GREEN)[1], (596, 298))).max(), 8)
        before = self.get_processor_seconds()
        time.sleep(2)
        self.assertLess(self.get_processor_seconds() - before, 0.05 * 2)
        self.assertEqual(self.title(), "balls.glb - Candela")
        self.quit()

    def test_picking_the_gizmo_and_the_inspector_edit_and_undo_and_all_is_there_after_a_restart(self):
        first = self.open()
        x, y = find(first, RED)[1]
        self.click_part((x, y))
        self.screen.do("mousemove", *BLANK)
        picked = self.settle()
        self.assertEqual(find(first, ACCENT)[0], 0)
        self.assertLess(np.abs(np.subtract(find(picked, ACCENT)[1], (x, y))).max(), 15)  # the outline rings it
        handle = find(picked, Y_AXIS, np.s_[y - 100 : y, x - 12 : x + 12])[1]
        self.drag(handle, (handle[0] + 25, handle[1] - 50))
        self.assertAlmostEqual(find(self.settle(), RED)[1][1], y - 50, delta=10)
        moved = self.save()[ODD_NAME]["position"]
        self.assertEqual([moved[0], moved[1] > 0.2, moved[2]], [-2, True, 0])

        self.click((1235, 132))  # its z
        self.settle()
        self.type("-1.5")
        self.assertEqual(self.save()[ODD_NAME]["position"], [-2, moved[1], -1.5])
        self.keys("ctrl+z", "ctrl+z")
        self.assertEqual(self.save()[ODD_NAME]["position"], [-2, 0, 0])
        np.testing.assert_array_equal(self.settle()[SCENE], picked[SCENE])
        self.keys("ctrl+y", "ctrl+y")
        self.assertEqual(self.save()[ODD_NAME]["position"], [-2, moved[1], -1.5])
        self.quit()

        again = self.open("view", "saved.scene.json")
        self.assertLess(find(again, RED)[1][1], find(again, GREEN)[1][1] - 40)
        self.quit()

    def test_the_handles_rotate_and_scale_by_steps(self):
        x, y = find(self.open(), RED)[1]
        self.click_part((x, y))
        self.keys("2")
        ring = find(self.settle(), Y_AXIS, np.s_[y : y + 60, x - 2 : x + 2])[1]
        self.screen.do("keydown", "ctrl")
        self.drag(ring, (ring[0] + 60, ring[1]))  # at a radius of 76, that is 45 degrees
        self.screen.do("keyup", "ctrl", "sleep", 0.1, "key", "3", "keydown", "ctrl")
        self.drag((x, y), (x + 30, y - 30))  # half of an axis's length
        self.screen.do("keyup", "ctrl")
        ball = self.save()[ODD_NAME]
        np.testing.assert_allclose(ball["rotation"], [0, np.sin(np.pi / 8), 0, np.cos(np.pi / 8)], atol=1e-9)
        np.testing.assert_allclose(ball["scale"], 1.5)
        self.keys("ctrl+z", "ctrl+z")
        self.assertFalse({"rotation", "scale"} & self.save()[ODD_NAME].keys())
        self.quit()

    def test_100000_imported_objects_keep_their_names_and_a_row_is_dragged_beyond_the_list(self):
        names = ["a\nb\x1b[31m %s%n ###c", "\u00e9" * 300, *map(str, range(2, 100_000))]
        objects = [{"id": i + 1, "name": name} for i, name in enumerate(names)]
        objects[0]["components"] = [{"type": "odd\n%s"}]
        scene = {"format": "candela-scene", "version": 1, "objects": objects}
        (self.folder / "many.scene.json").write_text(json.dumps(scene))
        self.open()
        self.answer("ctrl+i", "many.scene.json")
        self.assertEqual(self.log().count("is not registered"), 1)
        self.click((130, 216))
        self.keys("F2")
        self.settle()
        self.keys("Return")  # the long name stays whole
        self.screen.do("mousemove", 130, 194, "sleep", 0.05, "mousedown", 1, "sleep", 0.05, "mousemove", 130, 400)
        self.screen.do("sleep", 0.1, "click", "--repeat", 10, "--delay", 20, 5)  # its own row goes out of sight
        self.settle()
        self.screen.do("mouseup", 1)
        saved = self.save()
        self.assertEqual(saved[names[1]]["parent"], saved["many.scene.json"]["id"])
        self.assertGreater(list(saved).index(names[0]), 40)
        self.click((870, 555))  # copies the log, which then becomes the selection's name
        self.click((1130, 76))
        self.settle()
        self.keys("ctrl+v", "Return")
        self.assertEqual(sum('"odd %s" is not registered' in name for name in self.save()), 1)
        self.keys("ctrl+z", "ctrl+z", "ctrl+z")
        self.assertEqual(len(self.save()), 3)
        self.quit()

    def test_a_debug_view_from_a_flag_can_be_left_and_a_shader_s_parameter_is_edited_and_undone(self):
        shutil.copytree(ROOT / "examples/shaders", self.folder, dirs_exist_ok=True)
        (self.folder / "toon.scene.json").rename(self.folder / "saved.scene.json")

        def get_parameters():
            self.save()
            assets = json.loads((self.folder / "saved.scene.json").read_text())["assets"].values()
            return next(each["parameters"] for each in assets if "shader" in each)

        self.assertGreater(find(self.open("saved.scene.json", "--view", "normal"), (128, 255, 128))[0], 1000)
        for place in ((130, 106), (900, 73), (890, 103)):  # the ball; the list of views, and its first
            self.click(place)
            first = self.settle()
        self.assertLess(find(first, (128, 255, 128))[0], 100)
        self.click((1178, 490))
        self.type("0.9")
        self.assertAlmostEqual(get_parameters()["ink"], 0.9)
        self.assertGreater(find(self.settle(), (0, 0, 0))[0], find(first, (0, 0, 0))[0] + 10_000)
        self.keys("ctrl+z")
        self.assertEqual(get_parameters().keys(), {"tint", "bands"})  # as in the file
        np.testing.assert_array_equal(self.settle()[SCENE], first[SCENE])
        self.quit()

    def test_the_hierarchy_renames_duplicates_reparents_hides_deletes_and_searches(self):
        self.open()
        rows = [(130, 106 + 22 * i) for i in range(4)]
        self.click(rows[2])
        self.keys("ctrl+d")
        self.answer("F2", "twin")
        self.drag(rows[3], rows[1])
        objects = self.save()
        self.assertEqual(objects["twin"]["parent"], objects[ODD_NAME]["id"])
        self.assertEqual(objects["twin"]["position"], [4, 0, 0])
        self.click((100, 73))
        self.type("##")
        self.settle()
        self.click(rows[0])
        self.keys("h")
        self.assertEqual(find(self.settle(), RED)[0], 0)
        self.keys("Delete")
        self.assertEqual(set(self.save()), {"balls.glb", "green"})
        self.keys("ctrl+z", "ctrl+z")
        self.assertEqual(self.save().keys(), objects.keys())
        self.assertGreater(find(self.settle(), RED)[0], 1000)
        self.quit()

    def test_materials_components_and_settings_are_edited_and_undone(self):
        self.click_part(find(self.open(), RED)[1])
        self.screen.do("mousemove", *BLANK)
        first = self.settle()
        self.click((1178, 409))  # its material's alpha
        self.type("0.25")
        self.click((1247, 215))  # removes its mesh renderer
        self.assertEqual(find(self.settle(), RED)[0], 0)
        self.keys("ctrl+z")
        self.click((1120, 44))  # the render settings, and there, the exposure
        self.settle()
        self.click((1178, 105))
        self.type("2")
        self.assertEqual(self.save()["Render settings"]["components"][0]["fields"]["exposure"], 2)
        self.assertIn('"alpha": 0.25', (self.folder / "saved.scene.json").read_text())
        self.assertEqual(find(self.settle(), RED)[1], find(first, RED)[1])
        self.keys("ctrl+z", "ctrl+z")
        self.assertNotIn("Render settings", self.save())
        self.assertNotIn('"alpha": 0.25', (self.folder / "saved.scene.json").read_text())
        self.quit()

    def test_layers_and_a_camera_s_mask_target_and_main_flag_are_edited_and_undone(self):
        path = self.folder / "saved.scene.json"
        objects = [{"id": 1, "name": "eye", "components": [{"type": "camera"}]}]
        path.write_text(json.dumps({"format": "candela-scene", "version": 1, "objects": objects}))
        self.open(path.name)
        outside = (1120, 650)  # closes a drop-down
        layer_2, mask_1, target = [(1200, 76), (1101, 130)], [(1180, 406), (1071, 460)], [(1180, 433), (1180, 489)]
        for place in ((130, 106), (1110, 244), *layer_2, outside, *mask_1, outside, *target):
            self.click(place)
            self.settle()
        eye, scene = self.save()["eye"], json.loads(path.read_text())
        camera = eye["components"][0]["fields"]
        self.assertEqual((eye["layers"], camera["layer_mask"], scene["main_camera"]), (4, 2, {"object": eye["id"]}))
        self.assertEqual([each["width"] for each in scene["assets"].values() if each.get("target")], [256])
        self.keys(*["ctrl+z"] * 4)
        self.save()
        self.assertNotRegex(path.read_text(), r'"layers"|"main_camera"|"target": true|"layer_mask": 2')
        self.quit()

    def test_the_timeline_scrubs_and_space_plays_and_pauses_a_copy(self):
        file = Gltf()
        node = add_ball(file, "ball", (1, 0, 0))
        sampler = {"input": file.accessor([0, 100]), "output": file.accessor([(0, 0, 0), (2, 0, 0)])}
        channel = {"sampler": 0, "target": {"node": node, "path": "translation"}}
        file.add("animations", {"samplers": [sampler], "channels": [channel]})
        start = find(self.open(file.save(self.folder / "slide.glb")), RED)[1]
        self.click((565, 524))
        self.settle()
        self.click((596, 610))  # the middle of the ruler
        self.assertGreater(find(self.settle(), RED)[1][0], start[0] + 60)
        self.assertAlmostEqual(self.save()["ball"]["position"][0], 1, delta=0.01)
        scrubbed = self.settle()[SCENE]
        self.keys("space")
        self.until(lambda: (self.screen.look()[SCENE] != scrubbed).any(), "it to move")
        time.sleep(0.5)
        self.keys("space")
        self.assertGreater(find(self.settle(), RED)[1][0], start[0] + 60)
        self.assertEqual(self.title(), "saved.scene.json (paused) - Candela")
        self.keys("ctrl+p")
        np.testing.assert_array_equal(self.settle()[SCENE], scrubbed)
        self.click((130, 128))
        self.click((1078, 132))  # its x, which the animation leaves alone
        self.settle()
        self.type("-3")
        self.assertEqual(self.save()["ball"]["position"][0], -3)
        self.quit()

    def test_files_are_imported_or_refused_and_unsaved_work_is_asked_about(self):
        first = self.open()
        whole = write_balls(self.folder / "blue.glb", ("blue", (0, 0, 1), 0)).read_bytes()
        (self.folder / "damaged.glb").write_bytes(whole[: len(whole) // 2])
        self.answer("ctrl+i", "damaged.glb")
        self.assertRegex(self.log(), r"damaged\.glb: ")
        self.assertGreater(find(self.screen.look(), (244, 115, 107))[0], 20)  # the dialog's title
        self.keys("Return")
        np.testing.assert_array_equal(self.settle()[SCENE], first[SCENE])
        self.assertGreater(find(self.answer("ctrl+i", "blue.glb"), BLUE)[0], 1000)
        self.answer("F12", "shot")
        self.assertGreater(
            find(np.asarray(Image.open(self.folder / "shot.png"), int)[..., :3], BLUE, np.s_[0:, 0:])[0], 1000
        )
        self.keys("ctrl+z")
        self.assertEqual(find(self.settle(), BLUE)[0], 0)
        self.desktop.drop(self.window, self.folder / "blue.glb")
        self.assertGreater(find(self.settle(), BLUE)[0], 1000)
        self.desktop.ask_to_close(self.window)
        self.settle()
        self.answer("Return", "missing/lost")  # a save that fails takes back the wish to quit
        self.assertIn("lost.scene.json: cannot write", self.log())
        self.keys("Return")
        self.assertIn("blue.glb", self.save())
        self.keys("ctrl+z", "ctrl+q")
        self.settle()
        self.keys("Escape")
        self.settle()
        self.keys("ctrl+y", "ctrl+q")
        self.expect_end()

    def test_a_scene_that_is_opened_later_may_ask_for_rays(self):
        self.open()
        blue = write_balls(self.folder / "blue.glb", ("blue", (0, 0, 1), 0))
        path = self.folder / "traced.scene.json"
        subprocess.run(
            [PROGRAM, "render", blue, *map(str, PLAIN), "--save-scene", path, "-o", f"{blue}.png"], check=True
        )
        scene = json.loads(path.read_text())
        scene["objects"][0]["components"] = [{"type": "render_settings", "fields": {"pipeline": "pathtrace"}}]
        path.write_text(json.dumps(scene))
        self.assertGreater(find(self.answer("ctrl+o", "traced.scene.json"), BLUE)[0], 1000)
        self.quit()

    def test_quitting_saves_unsaved_work_where_the_user_says(self):
        self.click_part(find(self.open(), RED)[1])
        self.keys("Delete", "ctrl+q")
        self.settle()
        self.keys("Return")
        self.settle()
        self.type("kept")
        self.expect_end()
        objects = json.loads((self.folder / "kept.scene.json").read_text())["objects"]
        self.assertEqual([each["name"] for each in objects], ["balls.glb", "green"])

    def test_the_window_answers_while_a_large_model_is_imported(self):
        file = Gltf()
        ball = sphere(160)
        for i in range(12):
            file.node(mesh=file.mesh(ball + i, file.material((0, 0, 1))))
        file.save(self.folder / "large.glb")
        self.open()
        self.keys("ctrl+i")
        self.settle()
        self.type("large.glb")
        self.click((1120, 44))

        def shows_both():  # the mark of the tab that was clicked, and the bar of progress
            picture = self.screen.look()
            return all(find(picture, ACCENT, part)[0] for part in (np.s_[29:31, 1100:1150], np.s_[700:720, 0:200]))

        self.until(shows_both, "an answer during the import")
        self.keys("ctrl+p")  # it waits, so that the model joins the scene and not its copy
        self.until(lambda: "*" in self.title(), "the import")
        self.until(lambda: "(playing)" in self.title(), "Play")


def get_tile(index):
    return (284 + 100 * index, 620)


def get_components(saved):
    return {each["type"]: each.get("fields") for each in saved["components"]}


class Levels(EditorTest):
    def write_scene(self, *objects):
        scene = {"format": "candela-scene", "version": 2, "objects": objects}
        (self.folder / "saved.scene.json").write_text(json.dumps(scene))

    def add_component(self, y, name):
        self.click((1120, y))
        self.settle()
        self.type(name)
        self.settle()

    def test_a_level_is_built_from_the_browser_played_saved_reopened_and_run_by_the_game(self):
        self.preferences.unlink()
        floor = Gltf()
        floor.node(mesh=floor.mesh(rectangle(-9, -9, 9, 9)[..., [0, 2, 1]] * (1, 1, -1), floor.material((0.2,) * 3)))
        floor.save(self.folder / "floor.glb")
        write_balls(self.folder / "jewel.glb", ("cut", (0, 0, 1), 0))
        self.write_scene()
        flags = ("saved.scene.json", "--plugin", BUILD / "examples/game.so")
        self.open(*flags)  # the tiles are a folder, balls.glb, floor.glb, jewel.glb and the scene
        self.drag(get_tile(2), (596, 298))
        self.settle()
        self.add_component(214, "walker")
        self.drag(get_tile(3), (450, 330))
        self.settle()
        self.add_component(214, "hover")
        self.add_component(298, "trigger")
        self.answer("ctrl+shift+g", "gem")
        self.drag(get_tile(3), (750, 330))
        objects = self.save()
        path = self.folder / "saved.scene.json"
        gems = [each for each in json.loads(path.read_text())["objects"] if each.get("prefab") == "gem.scene.json"]
        np.testing.assert_allclose([each["position"][1] for each in gems], [1, 1], atol=1e-6)  # on the floor
        self.assertEqual(get_components(objects["floor.glb"]), {"walker": {"speed": 3}})
        before = path.read_bytes()

        self.keys("ctrl+p")
        hud = np.s_[72:108, 246:404]
        self.until(lambda: find(self.screen.look(), (32, 64, 128), hud)[0] > 2000, "the HUD")
        resting = self.screen.look()[hud]
        self.screen.do("keydown", "d")
        self.until(lambda: (self.screen.look()[hud] != resting).any(), "the walker to take the key")
        self.screen.do("keyup", "d", "key", "F10")
        self.assertGreater(find(self.settle(), (32, 64, 128), hud)[0], 2000)
        for keys in (["ctrl+s"], ["ctrl+p", "ctrl+s"]):
            path.unlink()
            self.keys(*keys)
            self.until(path.exists, "the scene to be saved")
            self.assertEqual(path.read_bytes(), before)
        self.quit()

        self.assertGreater(find(self.open(*flags), BLUE)[0], 100)
        self.save()
        self.assertEqual((path.read_bytes(), self.log()), (before, ""))
        self.quit()
        self.start(BUILD / "examples/game", path)
        self.until(lambda: self.title() == "0 of 2 gems", "the game to count the level's gems")

    def test_a_plugin_is_rebuilt_and_a_killed_editor_gives_back_its_work(self):
        plugin = shutil.copy(BUILD / "tests/plugin_1.so", self.folder / "game.so")
        self.write_scene({"id": 1, "name": "a", "components": [{"type": "mover", "fields": {"speed": 2, "count": 3}}]})
        self.open("saved.scene.json", "--plugin", "game.so")
        self.click((130, 106))
        self.answer("F2", "kept")
        plugin.write_bytes(b"half a library")
        self.until(lambda: "game.so: it is not a shared library" in self.log(), "the refusal")
        shutil.copy(BUILD / "tests/plugin_2.so", plugin)
        copies = self.folder / "candela/recovery"
        self.until(lambda: any('"glow"' in each.read_text() for each in copies.glob("*.scene.json")), "the new build")
        self.process.kill()
        self.process.wait()
        self.start(PROGRAM, "view", "saved.scene.json", "--validate", "--device", DEVICE, *PLAIN)
        self.settle()
        self.keys("Return")
        self.until(lambda: self.title() == "saved.scene.json* - Candela", "the restored work")
        fields = get_components(self.save()["kept"])["mover"]
        self.assertEqual((fields["speed"], fields["glow"], "count" in fields), (2, 7, False))
        self.quit()
        self.assertEqual(list(copies.iterdir()), [])

    def test_a_camera_with_a_lens_is_looked_through_and_what_is_picked_gets_a_label(self):
        fields = {"lens": "fisheye", "fov": 1.2, "aspect": 1.5}
        self.write_scene({"id": 1, "position": [0, 0, 6], "components": [{"type": "camera", "fields": fields}]})
        x, y = find(self.open("saved.scene.json", "balls.glb"), RED)[1]
        self.assertAlmostEqual(x, 596 - 413 / 1.2 * 2 / 6, delta=8)  # as by a pinhole, with the panel's height
        self.click(BLANK)
        self.click((x, y))
        self.settle()
        self.click((1178, 253))
        self.type("5")
        self.assertEqual(self.save()["balls.glb"]["label"], 5)
        self.keys("ctrl+z")
        self.assertNotIn("label", self.save()["balls.glb"])
        self.click((x, y))
        self.assertLess(np.abs(np.subtract(find(self.settle(), ACCENT)[1], (x, y))).max(), 15)  # the outline rings it
        self.quit()

    def test_the_browser_searches_10000_files_marks_a_damaged_one_and_rests(self):
        self.preferences.unlink()
        for i in range(10_000):
            (self.folder / f"scrap {i}.glb").write_bytes(b"glTF")
        Image.new("RGB", (4, 4), BLUE).save(self.folder / "zinc.png")
        tiles = np.s_[575:690, 230:950]
        first = self.open()
        self.assertGreater(find(first, (244, 115, 107), tiles)[0], 100)
        self.click((830, 555))
        self.type("zinc")
        self.until(lambda: find(self.screen.look(), BLUE, tiles)[0] > 5000, "the texture's thumbnail")
        self.drag(get_tile(0), find(first, RED)[1])
        self.assertEqual(find(self.settle(), RED)[0], 0)
        self.save()
        self.assertIn('"path": "zinc.png"', (self.folder / "saved.scene.json").read_text())
        self.click((830, 555))
        self.keys("BackSpace", "Return")
        self.settle()
        before = self.get_processor_seconds()
        time.sleep(2)
        self.assertLess(self.get_processor_seconds() - before, 0.05 * 2)
        self.quit()

    def test_a_box_selects_several_that_move_together_and_a_pane_is_picked_by_its_shape(self):
        file = Gltf()
        glass = file.material((1, 1, 1))
        file.doc["materials"][glass] = {
            "alphaMode": "BLEND",
            "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.1]},
        }
        file.node(name="pane", mesh=file.mesh([[(-4, -2, 0), (4, -2, 0), (-4, 2, 0)]], glass), translation=[0, 0, 1.2])
        first = self.open("view", "balls.glb", file.save(self.folder / "pane.glb"))
        self.click(find(first, GREEN)[1])  # within the pane's bounds, but beside its triangle
        self.answer("F2", "behind")
        self.click(find(first, (255, 89, 89))[1])  # where it covers the red ball
        self.answer("F2", "in front")
        self.screen.do("keydown", "ctrl")
        self.drag((240, 100), (950, 495))
        self.screen.do("keyup", "ctrl")
        self.click((1157, 132))  # their y
        self.settle()
        self.type("3")
        self.click((30, 14))
        self.keys("Escape", "ctrl+c", "ctrl+v")  # an open menu would take no shortcut
        saved = self.save()
        self.assertEqual(saved["pane"]["parent"], saved["in front (1)"]["id"])
        self.assertEqual([saved[name]["position"][1] for name in ("behind", "in front", "behind (1)")], [3, 3, 3])
        self.quit()


class Layout(EditorTest):
    def test_a_panel_is_redocked_and_stays_there_until_the_layout_is_reset(self):
        everywhere = np.s_[0:505, 0:]
        first = find(self.open(), RED, everywhere)[1]
        self.drag((40, 42), (1275, 400))  # the hierarchy, to the right edge
        moved = find(self.settle(), RED, everywhere)[1]
        self.assertLess(moved[0], first[0] - 150)
        self.quit()
        layout = json.loads((self.folder / "candela/editor.json").read_text())["layout"]
        self.assertEqual(layout["row"][1]["tabs"], ["Hierarchy"])
        self.assertIn('{"tabs": ["Scene", "Game"], "shown": 0}', json.dumps(layout))
        self.assertAlmostEqual(find(self.open(), RED, everywhere)[1][0], moved[0], delta=20)
        self.click((270, 14))
        self.settle()
        self.click((300, 305))
        self.assertAlmostEqual(find(self.settle(), RED, everywhere)[1][0], first[0], delta=40)
        self.quit()

    def test_a_splitter_moves_and_a_closed_panel_opens_where_it_was(self):
        first = self.open()
        self.click((80, 43))  # the cross of the hierarchy's tab
        self.assertLess(find(self.settle(), GREEN)[1][0], find(first, GREEN)[1][0] - 50)
        self.click((270, 14))
        self.settle()
        self.click((300, 72))
        self.settle()
        self.screen.do("mousemove", *BLANK)  # off the tool that now lies there, whose tooltip would cover the scene
        np.testing.assert_array_equal(self.settle()[SCENE], first[SCENE])
        self.drag((600, 508), (600, 363))
        self.quit()
        layout = json.loads((self.folder / "candela/editor.json").read_text())["layout"]
        self.assertAlmostEqual(layout["row"][0]["row"][1]["share"], 0.5, delta=0.01)

    def test_200_quick_resizes_and_minimising_leave_no_message_and_no_leak(self):
        first = self.open()
        sizes = np.random.default_rng(7).integers(1, (900, 600), (200, 2))
        sizes[::20], sizes[5::20, 0], sizes[10::20, 1] = 1, 1, 1
        self.screen.do(*(word for size in sizes for word in ("windowsize", self.window, *size, "sleep", 0.015)))
        self.screen.do("windowsize", self.window, 1, 1)
        self.settle()
        for minimised in (True, False):
            self.desktop.set_minimised(self.window, minimised)
            self.settle()
        self.screen.do("windowsize", self.window, 1280, 720, "windowfocus", self.window)
        np.testing.assert_array_equal(self.settle()[SCENE], first[SCENE])
        self.quit()
        self.assertEqual(self.log(), "")

    def test_a_screen_of_double_scale_gets_twice_the_pixels(self):
        self.desktop.set_scale(2)
        picture = self.open("balls.glb", "--size", "640x360")
        self.assertIn("1280x720", self.screen.do("getwindowgeometry", self.window))
        self.assertEqual(find(picture, ACCENT, np.s_[50:70, 1000:1001])[0], 4)  # a tab's mark is 2 points high
        self.quit()


class NoDisplay(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}

    def test_view_says_so_and_points_to_render(self):
        for words in (["view"], ["model.glb"]):
            done = self.candela(*words, env=self.environment)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, "no display.*candela render")
        self.refuse(2, "no option --frames", "view", "--frames", 3)

    def test_render_loads_no_library_of_windows(self):
        # Lavapipe links XCB, which comes with it. A machine's own Vulkan layers are not Candela's doing.
        words = [PROGRAM, "render", "--device", DEVICE, "--size", "8x8", "-o", self.folder / "a.png", *map(str, PLAIN)]
        done = subprocess.run(
            words,
            env=self.environment | {"LD_DEBUG": "libs", "VK_LOADER_LAYERS_DISABLE": "~implicit~"},
            capture_output=True,
            text=True,
            check=True,
        )
        self.assertIn("libvulkan_lvp", done.stderr)
        self.assertNotRegex(done.stderr, r"calling init: \S*lib(X11\.so|wayland|GL|EGL|OpenGL|glfw|imgui|SDL)")
