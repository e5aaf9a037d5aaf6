"""--plugin, for `render` and `batch`."""

import json
import shutil

from support.command import PLAIN, PROGRAM, CommandTest

BUILDS = PROGRAM.parents[1] / "tests"


class Plugins(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copy(BUILDS / "plugin_1.so", self.folder / "game.so")
        objects = [{"id": 1, "name": "cart", "components": [{"type": "mover", "fields": {"speed": 3}}]}]
        scene = {"format": "candela-scene", "version": 2, "objects": objects}
        (self.folder / "level.scene.json").write_text(json.dumps(scene))

    def test_render_runs_its_components_and_only_when_asked(self):
        words = ("render", "level.scene.json", *PLAIN, "--size", "8x8", "--time", 2, "--save-scene", "later.scene.json")
        for flags, position in ((["--plugin", "game.so", "--strict"], [6, 0, 0]), ([], None)):
            self.succeed(*words, *flags, "-o", "a.png")
            saved = json.loads((self.folder / "later.scene.json").read_text())
            self.assertEqual(saved["objects"][0].get("position"), position)

    def test_what_is_no_plugin_is_refused_by_name(self):
        shutil.copy(BUILDS.parent / "lib/libcandela.so", self.folder / "other.so")
        for name, reason in (("gone.so", ""), ("level.scene.json", "not a shared"), ("other.so", "cd_plugin_types")):
            self.refuse(1, f"{name}: .*{reason}", "render", "--plugin", name, "-o", "a.png")

    def test_a_batch_draws_again_when_its_plugin_has_changed(self):
        job = {"model": "level.scene.json", "outputs": {"color": "a.png"}}
        (self.folder / "jobs.jsonl").write_text(json.dumps(job) + "\n")

        def run(*flags):
            self.succeed("batch", "jobs.jsonl", *PLAIN, "--size", "8x8", *flags)
            return (self.folder / "a.png").stat().st_mtime_ns

        without, first = run(), run("--plugin", "game.so")
        self.assertNotEqual(first, without)
        self.assertEqual(run("--plugin", "game.so"), first)
        shutil.copy(BUILDS / "plugin_2.so", self.folder / "game.so")
        self.assertNotEqual(run("--plugin", "game.so"), first)
