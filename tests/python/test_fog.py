"""Fog and shafts of light, against the integrals of single scattering."""

import numpy as np

import candela
from candela import BatchRenderer, Camera, Mesh
from support.copies import PLAIN, BatchTest

SIDE, FOCAL = 48, 48
EYE = np.array([0, 1.5, 4])
CAMERA = Camera(pose=candela.look_at(EYE, (0, 1.5, 0)), intrinsics=(FOCAL, FOCAL, 23.5, 23.5))
RIGHT, DOWN = (np.indices((SIDE, SIDE))[::-1] - 23.5) / FOCAL
HEADINGS = np.stack([RIGHT, -DOWN, -np.ones_like(DOWN)], -1)
STRETCH = np.linalg.norm(HEADINGS, axis=-1)
BLACK = {"environment": (0, 0, 0), "background_color": (0, 0, 0)}


def march(depth, density, source, steps=360):
    """The light that is scattered along each pixel's ray up to a depth, and the share of it that passes."""
    step = depth * STRETCH / steps
    points = EYE + HEADINGS[:, :, None] * depth * (np.arange(steps)[:, None] + 0.5) / steps
    optical = np.broadcast_to(density(points), points.shape[:3]) * step[..., None]
    passed = np.exp(optical / 2 - optical.cumsum(-1))
    return (source(points) * optical * passed).sum(-1), np.exp(-optical.sum(-1))


def phase(g, towards):
    cosine = (HEADINGS[:, :, None] * towards).sum(-1) / STRETCH[..., None]
    return (1 - g * g) / (4 * np.pi * (1 + g * g - 2 * g * cosine) ** 1.5)


class FogTest(BatchTest):
    def setUp(self):
        super().setUp()
        self.floor.destroy()

    def add_wall(self, z, material, size=(8, 8)):
        return self.world.add(Mesh.box(self.engine, (*size, 0.002)), material, position=(0, 1.5, z - 0.001))

    def draw(self, **settings):
        return self.world.render((SIDE, SIDE), CAMERA, "radiance", **PLAIN | BLACK | settings)["radiance"]

    def add_window(self):
        """The sun shines down through a gap from x = -0.5 to 0.5 and z = 0 to 2, in front of a black wall."""
        black = self.paint(0, 0, 0, specular=0)
        self.add_wall(-2, black)
        for size, x, z in (((4, 12), -2.5, 1), ((4, 12), 2.5, 1), ((1, 5), 0, -2.5), ((1, 5), 0, 4.5)):
            self.world.add(Mesh.box(self.engine, (size[0], 0.01, size[1])), black, position=(x, 5.6, z))
        sun = self.world.add()
        sun.pose = candela.look_at((0, 9, 0), (0, 0, 0), (0, 0, 1))
        sun.add("light", kind="directional", intensity=20)
        self.fog = self.world.add().add(
            "fog", color=(0, 0, 0), density=0.1, volumetric=True, albedo=(0.8,) * 3, anisotropy=0.3
        )
        sunlight = 0.8 * 20 * phase(0.3, (0, 1, 0))
        return march(6, lambda _: 0.1, lambda p: sunlight * (abs(p[..., 0]) < 0.5) * (abs(p[..., 2] - 1) < 1))[0]

    def assert_shaft(self, got, wanted):
        """Within the shaft and well beside it, since a froxel blurs its edges."""
        np.testing.assert_allclose(got[:, 21:27].mean(1), wanted[:, 21:27].mean(1), rtol=0.1)
        np.testing.assert_allclose(got.mean(), wanted.mean(), rtol=0.1)
        self.assertLess(got[:, :4].max(), 0.01 * wanted.max())


class Plain(FogTest):
    def test_height_fog_covers_surfaces_and_the_background_by_its_integral(self):
        self.world.add().add("fog", color=(0, 2, 0), density=0.3, falloff=0.8, height=1, reach=9)

        def density(points):
            return 0.3 * np.exp(-0.8 * (points[..., 1] - 1)) * (np.linalg.norm(points - EYE, axis=-1) < 9)

        scattered, passed = march(9, density, lambda _: 2)
        got = self.draw(background_color=(1, 0, 0))
        np.testing.assert_allclose(got[..., :2], np.stack([passed, scattered], -1), atol=0.005)
        self.assertFalse(
            self.world.render((8, 8), CAMERA, "radiance", **PLAIN, background="transparent")["radiance"].any()
        )

        self.add_wall(0, self.paint(0, 0, 0, emissive=(1, 0, 0)))
        scattered, passed = march(4, density, lambda _: 2)
        np.testing.assert_allclose(self.draw()[..., :2], np.stack([passed, scattered], -1), atol=0.005)

    def test_each_layer_is_fogged_by_its_own_distance_and_clear_glass_changes_nothing(self):
        self.add_wall(-1, self.paint(1, 0, 0, unlit=True))
        self.add_wall(1, self.paint(0, 0, 1, unlit=True, alpha=0.25, alpha_mode="blend"))
        self.add_wall(2, self.paint(1, 1, 1, transmission=1, roughness=0, ior=1))
        self.world.add().add("fog", color=(0, 1, 0), density=0.2)
        far, near = np.exp(-0.2 * 5 * STRETCH), np.exp(-0.2 * 3 * STRETCH)
        wanted = np.stack([0.75 * far, 1 - 0.75 * far - 0.25 * near, 0.25 * near], -1)
        np.testing.assert_allclose(self.draw()[..., :3], wanted, atol=0.01)


class Shafts(FogTest):
    def test_a_shaft_of_sunlight_is_single_scattering_in_pictures_and_batches(self):
        wanted = self.add_window()
        self.assert_shaft(self.draw(shadows="pcf")[..., 0], wanted)
        self.assert_shaft(self.draw(shadows="pcf", samples=8)[..., 0], wanted)
        batch = BatchRenderer(
            self.world,
            [],
            copies=3,
            size=(SIDE, SIDE),
            cameras=[CAMERA],
            outputs=["radiance"],
            **PLAIN | BLACK | {"shadows": "pcf"},
        )
        for picture in np.asarray(batch.render()["radiance"])[:, 0]:
            self.assert_shaft(picture[..., 0], wanted)

    def test_a_lamp_glows_by_the_inverse_square_and_not_through_a_wall(self):
        lamp = np.array([0.5, 4.5, 0])
        self.add_wall(-2, self.paint(0, 0, 0, specular=0))
        self.world.add(position=lamp).add("light", intensity=30, range=100)
        self.world.add().add("fog", color=(0, 0, 0), density=0.15, volumetric=True, anisotropy=-0.2)

        def source(points):
            distance = np.linalg.norm(lamp - points, axis=-1)
            return 30 / distance**2 * phase(-0.2, (lamp - points) / distance[..., None])

        wanted = march(6, lambda _: 0.15, source)[0]
        for pipeline in ("deferred", "tiled"):
            got = self.draw(shadows="pcf", pipeline=pipeline)[..., 0]
            np.testing.assert_allclose(got[2:-2, 2:-2], wanted[2:-2, 2:-2], rtol=0.1)
        self.add_wall(0.3, self.paint(0, 0, 0, specular=0), (30, 30))
        self.assertLess(self.draw(shadows="pcf")[..., 0].max(), 0.02 * wanted.mean())


class Paths(FogTest):
    def test_the_path_tracer_has_the_same_fog_and_shafts(self):
        wanted = self.add_window()
        self.fog.set(color=(0, 0.5, 0))
        got = self.draw(pipeline="pathtrace", samples=96)
        self.assert_shaft(got[..., 0], wanted)
        np.testing.assert_allclose(got[..., 1] - got[..., 0], 0.5 * (1 - np.exp(-0.6 * STRETCH)), atol=0.01)

        self.fog.set(reach=3)  # which is from the camera, also behind a pane
        self.add_wall(3, self.paint(1, 1, 1, transmission=1, roughness=0, ior=1, specular=0))
        got = self.draw(pipeline="pathtrace", samples=4)
        np.testing.assert_allclose(got[..., 1] - got[..., 0], 0.5 * (1 - np.exp(-0.3)), atol=0.01)
