"""The sun of an environment is found in its map, keeps its light, and casts shadows as soft as its disc."""

import numpy as np

import candela
from candela import BatchRenderer, Camera, Environment, Mesh
from support.copies import SIZE, BatchTest, orbit

SKY, SUN, SIDE = 0.1, 3, 32  # a radiance, an irradiance, and pixels
ABOVE = Camera(pose=candela.look_at((0, 0.5, 0), (0, 0, 0), (0, 0, -1)), ortho=2)
ACROSS = (np.arange(SIDE) + 0.5) / SIDE * 2 - 1
LOOK = {"gi": False, "ssao": False, "reflections": False, "exposure": 1}


def paint_sky(towards, radius):
    down, turn = np.meshgrid(
        (np.arange(256) + 0.5) / 256 * np.pi, (np.arange(512) - 255.5) / 256 * np.pi, indexing="ij"
    )
    directions = np.stack([np.sin(down) * np.cos(turn), np.cos(down), np.sin(down) * np.sin(turn)], -1)
    disc = directions @ (np.array(towards) / np.linalg.norm(towards)) > np.cos(radius)
    radiance = SKY + disc * SUN / (disc * np.sin(down) * (np.pi / 256) ** 2).sum()
    return np.repeat(radiance[..., None], 3, -1).astype("f4")


class Sun(BatchTest):
    def setUp(self):
        super().setUp()
        self.floor.destroy()
        self.floor = self.world.add(Mesh.plane(self.engine, 4, 4), self.paint(1, 1, 1, specular=0))

    def make_sky(self, towards, radius=0.02):
        return Environment(self.engine, paint_sky(towards, radius))

    def draw(self, sky, camera=ABOVE, **settings):
        return self.world.render((SIDE, SIDE), camera, "radiance", environment=sky, **LOOK | settings)["radiance"][
            ..., 0
        ]

    def test_its_light_is_kept_and_its_penumbra_is_that_of_its_disc(self):
        """A narrow awning ends 10 m above x = 0, so a sun of 0.05 radians gives a penumbra from -0.5 to 0.5."""
        sky = self.make_sky((0, 1, 0), 0.05)
        self.world.add(Mesh.box(self.engine, (2, 0.01, 4)), position=(-1, 10, 0))
        x = np.clip(ACROSS / 0.5, -1, 1)
        wanted = SKY + SUN / np.pi * (0.5 + (x * np.sqrt(1 - x * x) + np.arcsin(x)) / np.pi)
        for shadows, tolerance in (("pcss", 0.07), ("traced", 0.03)):
            with self.subTest(shadows=shadows):
                got = self.draw(sky, shadows=shadows).mean(0)
                np.testing.assert_allclose(got, wanted, atol=tolerance)
                np.testing.assert_allclose(got[[0, -1]], wanted[[0, -1]], rtol=0.02)
        np.testing.assert_allclose(self.draw(sky, shadows="off"), SKY + SUN / np.pi, rtol=0.02)

    def test_its_shadow_lies_where_the_path_tracer_has_it(self):
        self.world.add(Mesh.box(self.engine, (0.5, 0.01, 0.5)), position=(0, 0.7, 0))
        light = self.world.add().add("sky_light")
        for towards, turn in (((-1, 2, 0), 0), ((1, 2, 0.5), 1.2)):  # the first lies on the map's seam
            light.set(environment=self.make_sky(towards), rotation=turn)
            got, wanted = (self.draw(None, **more) for more in ({}, {"pipeline": "pathtrace", "samples": 64}))
            self.assertLess(got.min(), 2 * SKY)
            self.assertLess(((got < 0.5) != (wanted < 0.5)).mean(), 0.015)

    def test_a_broad_light_stays_in_the_environment(self):
        sky = self.make_sky((0, 1, 0), 0.4)
        self.world.add(self.box, position=(0, 2, 0))
        np.testing.assert_array_equal(self.draw(sky), self.draw(sky, shadows="off"))

    def test_a_blurred_background_and_the_meter_still_see_it(self):
        sky, up = self.make_sky((0, 1, 0)), Camera(pose=candela.look_at((0, 1, 0), (0, 2, 0), (0, 0, 1)), fov=90)
        for blur in (0.5, 0.9):
            got, wanted = (self.draw(sky, up, background_blur=blur, **more) for more in ({}, {"shadows": "off"}))
            self.assertAlmostEqual(got.mean() / wanted.mean(), 1, delta=0.1)
        skies = Environment(self.engine, 100 * paint_sky((0, 1, 0), 0.02)), 3 * (100 * (SKY + SUN / np.pi),)
        got, wanted = (self.world.render((8, 8), up, environment=each).exposure for each in skies)
        self.assertAlmostEqual(got / wanted, 1, delta=0.01)

    def test_the_ground_catches_its_shadow(self):
        self.floor.destroy()
        self.world.add(Mesh.box(self.engine, (0.05, 0.01, 0.05)), position=(0.9, 0, 0.9))
        self.world.add(Mesh.box(self.engine, (0.5, 0.01, 0.5)), position=(1, 2, 0))
        look = LOOK | {"environment": self.make_sky((1, 2, 0)), "ground": True, "background": "transparent"}
        alpha = self.world.render((SIDE, SIDE), ABOVE, **look).color[..., 3] / 255
        direct = SUN * 2 / np.sqrt(5) / np.pi
        np.testing.assert_allclose(alpha[15:17, 15:17], direct / (direct + SKY), atol=0.02)
        self.assertLess(alpha[16, 6], 0.02)

    def test_each_copy_of_a_batch_has_the_sun_of_its_environment(self):
        self.world.add(self.ball, position=(0, 0.5, 0))
        self.add_light((0, 3, 2), kind="directional", intensity=0.3)
        skies = [self.make_sky((1, 1, 0)), self.make_sky((0, 1, 0), 0.4), self.make_sky((-1, 2, 1))]
        camera, look = Camera(pose=orbit(1)[0, 0]), LOOK | {"samples": 1}
        renderer = BatchRenderer(
            self.world, copies=3, size=SIZE, cameras=[camera], environments=skies[:2], environment=skies[2], **look
        )
        colors = np.asarray(renderer.render(environments=[0, 1, -1])["color"])
        for copy, sky in enumerate(skies):
            self.assert_alike(colors[copy, 0], self.world.render(SIZE, camera, environment=sky, **look).color, 2)
