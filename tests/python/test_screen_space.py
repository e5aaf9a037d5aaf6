"""What is worked out from the picture: occlusion in a corner, thin glass, and the background's dither."""

import numpy as np

import candela
from candela import Camera, Mesh, look_at
from support.copies import BatchTest
from support.gltf import sphere


class ScreenSpace(BatchTest):
    def setUp(self):
        super().setUp()
        self.floor.destroy()

    def draw(self, size, camera, environment, **settings):
        settings = {"effects": False, "exposure": 1, **settings}
        return self.world.render(size, camera, ["color", "radiance"], environment, **settings)

    def test_a_wall_grows_no_paler_towards_an_inner_corner(self):
        """The floor is black, and hides only the sky's dim half."""
        cube, sky = Mesh.box(self.engine), np.full((16, 32, 3), 0.2, np.float32)
        sky[:8] = 2
        self.world.add(cube, self.paint(0.8, 0.8, 0.8, specular=0), position=(0, 4, -0.5), scale=(40, 8, 1))
        self.world.add(cube, self.paint(0, 0, 0, specular=0), position=(0, -0.5, 4), scale=(40, 1, 8))
        camera = Camera(pose=look_at((0, 2, 2), (0, 0, 0)), fov=40)
        for gi in ("off", "on"):
            with self.subTest(gi=gi):
                picture = self.draw((32, 96), camera, candela.Environment(self.engine, sky), ssao="on", gi=gi)
                rows = picture["radiance"][:47, 8:24, 0].mean(1)
                self.assertLess((rows / np.minimum.accumulate(rows)).max(), 1.02)
                np.testing.assert_allclose(rows[-3], 0.8 * 2 / 2, rtol=0.1)

    def test_thin_hollow_glass_leaves_an_edge_where_it_is(self):
        """So thin a wall moves it by under a pixel. The inner normals are 5 degrees off, as smoothed ones often are."""
        outer = sphere(24).reshape(-1, 3)
        normals = np.vstack([outer, (0.09, 0, 0) - outer[::-1]])
        shell = Mesh(self.engine, np.vstack([outer, 0.98 * outer[::-1]]), normals=normals)
        self.world.add(shell, self.paint(1, 1, 1, transmission=1, thickness=0.02, roughness=0))
        for x, grey in ((-4.4, 0), (5.6, 1)):
            paint = self.paint(0, 0, 0, specular=0, emissive=(grey,) * 3)
            self.world.add(Mesh.box(self.engine, (10, 10, 0.1)), paint, position=(x, 0, -3))
        camera = Camera(pose=look_at((0, 0, 5), (0, 0, 0)), ortho=2.4)
        rows = self.draw((48, 48), camera, (0, 0, 0))["radiance"][16:32, :, 0]
        self.assertLess(rows[:, 10:35].max(), 0.05)
        self.assertGreater(rows[:, 37:40].min(), 0.6)

    def test_a_background_between_two_steps_has_the_right_mean(self):
        for level in (100.25, 100.5, 100.75):
            radiance = ((level / 255 + 0.055) / 1.055) ** 2.4
            sky = candela.Environment(self.engine, np.full((8, 16, 3), radiance, np.float32))
            color = self.draw((32, 32), Camera(), sky, tonemap="none", background="env").color[..., :3]
            self.assertEqual(set(color.flat), {100, 101})
            self.assertAlmostEqual(color.mean(), level, delta=0.08)
