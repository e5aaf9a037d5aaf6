"""What TAA keeps of a view that moves."""

import numpy as np

from candela import Camera, Mesh, Texture, Viewport, look_at
from support.copies import BatchTest

SIZE = (96, 64)
LOOK = {"effects": False, "exposure": 1, "environment": (1, 1, 1)}


def look_from(x):
    return Camera(pose=look_at((x, 0.4 * x, 2.5), (x, 0.4 * x, 0)), fov=45)


class Taa(BatchTest):
    def setUp(self):
        super().setUp()
        self.floor.destroy()
        self.viewport = Viewport(self.world, SIZE, look_from(0), samples=1, taa=True, **LOOK)

    def test_a_moving_view_is_about_as_sharp_as_a_still(self):
        squares = np.kron(np.random.default_rng(0).integers(0, 256, (32, 40, 1)), np.ones((4, 4, 3))).astype("u1")
        material = self.paint(1, 1, 1, maps={"base_color": Texture(self.engine, squares)})
        self.world.add(Mesh.box(self.engine, (4, 2.4, 0.01)), material)
        for speed in (0.004, 0.015):
            for frame in range(24):
                got = self.viewport.render(camera=look_from((frame - 23) * speed)).color
            still = self.world.render(SIZE, look_from(0), **LOOK).color
            contrasts = [np.diff(picture[8:-8, 16:-16, 1].astype(float)).std() for picture in (got, still)]
            self.assertAlmostEqual(contrasts[0] / contrasts[1], 1, delta=0.1)

    def test_a_small_highlight_that_moves_keeps_its_brightness(self):
        self.world.add(Mesh.box(self.engine, (8, 8, 0.01)), self.paint(0.05, 0.05, 0.05, roughness=0.12))
        lamp, peaks = self.world.add(), []
        lamp.add("light", kind="point", intensity=0.02)
        for frame in range(20):
            lamp.position = ((frame - 14) * 0.1, 0, 0.5)
            pictures = self.viewport.render().color, self.world.render(SIZE, look_from(0), **LOOK).color
            peaks.append([picture[..., 0].max() - float(picture[0, 0, 0]) for picture in pictures])
        got, wanted = np.mean(peaks[8:], 0)
        self.assertGreater(got, 0.6 * wanted)
