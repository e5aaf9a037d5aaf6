"""A tint multiplies an instance's base colour everywhere, and users' shaders read it, the depth and the camera."""

import json
import tempfile
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

import candela
from candela import BatchRenderer, Camera, Mesh
from support.copies import PLAIN, BatchTest

CAMERA = Camera(pose=candela.look_at((0, 0, 5), (0, 0, 0)), ortho=4)
STAGES = """
#include <candela/glsl/material.glsl>
#pragma stage vertex
layout(location = 0) in vec3 position;
void main() {
    gl_Position = cd_clip_from_world(cd_world_from_object(vec3(0)) + cd_camera_axes() * position * cd_custom().x);
}
#pragma stage fragment
layout(location = 0) out vec4 color;
void main() {
    color = vec4(cd_tint().r + cd_custom().w, cd_view_depth(), min(cd_scene_depth(), 50), 1);
}
"""


class Tints(BatchTest):
    def setUp(self):
        super().setUp()
        self.floor.destroy()

    def draw(self, output):
        return self.world.render((32, 32), CAMERA, output, **PLAIN)[output]

    def test_the_nearest_one_counts_and_a_batch_multiplies_it(self):
        grey, group = self.paint(0.5, 0.5, 0.5), self.world.add()
        boxes = [self.world.add(self.box, grey, position=(x, 0, 0)) for x in (-1, 0, 1)]
        boxes[1].parent = boxes[2].parent = group
        group.add("tint", color=(1, 0.5, 0))
        own = boxes[2].add("tint", color=(0, 1, 4))
        wanted = np.array([(0.5, 0.5, 0.5), (0.5, 0.25, 0), (0, 0.5, 1)])
        assert_allclose(self.draw("albedo")[16, [8, 16, 24], :3], wanted, atol=0.01)

        options = {"copies": 2, "size": (32, 32), "cameras": [CAMERA], "outputs": ["albedo"]}
        batch = BatchRenderer(self.world, [boxes[1]], **options, **PLAIN)
        assert_allclose(np.asarray(batch.render()["albedo"])[1, 0, 16, [8, 16, 24], :3], wanted, atol=0.01)
        got = np.asarray(batch.render(tints=np.full((2, 1, 3), 0.5, "f4"))["albedo"])
        assert_allclose(got[1, 0, 16, [8, 16, 24], :3], wanted * [[1], [0.5], [1]], atol=0.01)

        own.destroy()
        boxes[1].parent = None
        assert_allclose(self.draw("albedo")[16, [8, 16, 24], :3], wanted[[0, 0, 1]], atol=0.01)

    def test_a_shader_reads_its_numbers_the_depth_behind_it_and_the_cameras_axes(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "card.glsl").write_text(STAGES)
        shader = {"format": "candela-shader", "version": 1, "stages": "card.glsl", "blend": "alpha", "padding": 2}
        (folder / "card.shader").write_text(json.dumps(shader))
        card = self.world.add(Mesh.box(self.engine, (1, 1, 1e-4)), self.paint(1, 1, 1), position=(0, 0, 2))
        card.look_at((9, 0, 2))  # edge on, until the shader turns it
        card.add("tint", color=(0.25, 1, 1), custom=(2, 0, 0, 7))
        self.world.save(folder / "card.scene.json")
        scene = json.loads((folder / "card.scene.json").read_text())
        for asset in scene["assets"].values():
            if asset["type"] == "material":
                asset.clear()
                asset.update(type="material", shader="card.shader")
        (folder / "card.scene.json").write_text(json.dumps(scene))
        card.destroy()
        self.world.load(folder / "card.scene.json")
        self.world.add(self.box, position=(-0.5, 0, -1.3))
        assert_allclose(self.draw("radiance")[16, [12, 22], :3], [(7.25, 3, 6), (7.25, 3, 50)], atol=0.001)
