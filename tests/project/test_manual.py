"""The manual's code, and its links."""

import json
import os
import re
import subprocess
import sys

import numpy as np
from PIL import Image

from support.command import PLAIN, PROGRAM, ROOT, CommandTest
from support.gltf import Gltf, sphere
from support.links import find_dead_links
from support.robots import ARM

BUILD = PROGRAM.parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# What fragments take for granted.
CONTEXT = """#include <candela/candela.h>
#include <math.h>
#include <stdio.h>
cd_error error; cd_engine *engine; cd_world *world; cd_object object, fox; cd_texture texture; cd_gpu *gpu;
cd_assets *assets; cd_window *window;
cd_graph *graph; cd_pipeline pipeline; cd_image photo, result; cd_graph_image picture; cd_structure mesh, scene;
uint64_t vertices, indices; uint32_t vertex_count, index_count, count; cd_ray_instance *instances; int arguments;
void record(cd_commands *commands, const cd_pass *pass, void *user);
"""
DEFINITION = re.compile(r"^(?:typedef|static) (?:.*;|.*\n(?: .*\n|\n(?= ))*(?:}.*)?)$", re.MULTILINE)


def read_listings(page):
    """The file name that each is to be saved as, if any; its language; and its text."""
    return re.findall(r"(?:\sas\s`(\S+)`:\n\n)?```(\w*)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


class Manual(CommandTest):
    def setUp(self):
        super().setUp()
        file = Gltf()
        file.node(mesh=file.mesh(sphere(8), file.material((0.8, 0.3, 0.1)), normals=sphere(8)))
        file.save(self.folder / "helmet.glb")

    def run_script(self, *command, text):
        environment = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
        done = subprocess.run(command, input=text, cwd=self.folder, env=environment, text=True, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def follow(self, page, before="", after=""):
        steps = [
            f"cat >{name} <<'END'\n{text}END\n" if name else text
            for name, language, text in read_listings(page)
            if name or language == "sh"
        ]
        return self.run_script("bash", "-e", text=before + "".join(steps) + after)

    def test_the_tutorial_draws_what_it_says(self):
        (self.folder / "build").mkdir()
        for name in ("bin", "lib", "include"):
            (self.folder / "build" / name).symlink_to(BUILD / name)
        self.follow("docs/tutorial.md", before="make() { :; }\n")
        tent, paint, hop, stripes, fog = (
            np.asarray(Image.open(self.folder / f"build/tutorial/{name}.png"), int)[..., :3]
            for name in ("tent", "paint", "hop", "stripes", "fog")
        )

        def is_mostly(image, channel):
            return image[..., channel] > np.delete(image, channel, -1).max(-1) + 30

        ball = np.s_[125:175, 240]  # a column through it, where it rests
        self.assertGreater(np.ptp(tent), 50)
        self.assertGreater(is_mostly(paint[ball], 0).mean(), 0.9)
        self.assertGreater(np.abs(hop - paint)[45:95, 240].mean(), 20)
        self.assertGreaterEqual(np.abs(np.diff(is_mostly(stripes[ball], 2).astype(int))).sum(), 4)
        self.assertTrue(is_mostly(fog[:100], 1).all() and not is_mostly(fog[-1], 1).any())

    def test_the_page_on_python_runs(self):
        self.run_script(sys.executable, text="".join(text for _, _, text in read_listings("docs/python.md")))
        self.assertEqual(len(list(self.folder.glob("*.png"))), 4)
        self.succeed("info", "ball.scene.json", "--strict")

    def test_the_page_on_mujoco_runs(self):
        (self.folder / "arm.xml").write_text(ARM)
        self.run_script(sys.executable, text="".join(text for _, _, text in read_listings("docs/mujoco.md")))
        self.assertGreater(np.ptp(np.asarray(Image.open(self.folder / "arm.png"))[..., :3]), 100)

    def test_the_page_on_the_batch_renderer_runs_without_pytorch(self):
        listings = [text for _, language, text in read_listings("docs/batch-renderer.md") if language == "python"]
        self.assertIn("(8, 1, 64, 64, 4)", self.run_script(sys.executable, text=listings[0] + listings[2]))
        compile(listings[1], "the training loop", "exec")

    def test_the_page_on_views_draws_the_same_in_python(self):
        self.follow("docs/views.md")
        listings = [text for _, language, text in read_listings("docs/views.md") if language == "python"]
        self.run_script(sys.executable, text="".join(listings))
        for view in range(8):
            own, theirs = (np.asarray(Image.open(self.folder / f"{name}-0{view}.png")) for name in ("python", "view"))
            np.testing.assert_allclose(own, theirs, atol=1)

    def test_the_page_on_datasets_runs_with_plain_settings(self):
        (self.folder / "shop").mkdir()
        (self.folder / "helmet.glb").rename(self.folder / "shop/helmet.glb")
        Image.new("RGB", (4, 4), "red").save(self.folder / "photo.jpg")
        self.follow(
            "docs/datasets.md", before=f'candela() {{ command candela "$@" {" ".join(PLAIN)} --size 32x32; }}\n'
        )
        self.assertGreater(Image.open(self.folder / "thumbnails/helmet.jpg").getpixel((0, 0))[0], 240)
        self.assertEqual(
            len(json.loads((self.folder / "views/train/000000/transforms.json").read_text())["frames"]), 12
        )
        program = "".join(text for _, language, text in read_listings("docs/datasets.md") if language == "python")
        program = program.replace("(640, 480)", "(64, 48)").replace(
            "world, size, camera", "world, size, camera, samples=1, effects=False"
        )
        self.assertRegex(self.run_script(sys.executable, text=program), r"helmet.glb 1 .* 100%\n\(48, 64, 2\)")
        self.assertEqual(len(json.loads((self.folder / "table/coco.json").read_text())["annotations"]), 4)

    def test_the_page_on_batches_runs(self):
        self.assertIn("2 of 2 succeeded", self.follow("docs/batch.md", after=f"'{sys.executable}' cluster.py\n"))
        self.assertEqual(len(list(self.folder.glob("helmet/*"))), 6)

    def test_the_shader_and_the_scene_file_draw(self):
        (_, _, shader), (_, _, stages), *_ = read_listings("docs/shaders.md")
        (self.folder / "glow.shader").write_text(shader)
        (self.folder / "glow.glsl").write_text(stages)
        scene = json.loads(read_listings("docs/scene-files.md")[0][2])
        scene["assets"]["gold"] = {"type": "material", "shader": "glow.shader"}
        (self.folder / "room.scene.json").write_text(json.dumps(scene))
        color = self.render("room.scene.json", *PLAIN, "--size", "9x9", "--strict")["color"]
        np.testing.assert_allclose(color[4, 4, :3], json.loads(shader)["defaults"]["tint"], atol=0.01)

    def test_fragments_of_c_compile(self):
        for page in PAGES:
            for name, language, text in read_listings(page):
                if language == "c" and not name and page.name != "architecture.md":  # which shows the inside
                    source = "\n".join(
                        [CONTEXT, *DEFINITION.findall(text), "void f(void) {", DEFINITION.sub("", text), "}"]
                    )
                    with self.subTest(page=page.name, text=text[:60]):
                        self.run_script(
                            "cc", "-fsyntax-only", "-Werror", "-I", ROOT / "include", "-xc", "-", text=source
                        )

    def test_links_lead_somewhere(self):
        self.assertEqual(find_dead_links(ROOT), [])
