"""Particles as they are drawn, against the formulas of their motion and their light."""

import numpy as np

import candela
from candela import BatchRenderer, Camera, Mesh, Texture
from support.copies import PLAIN, BatchTest

SIDE, METRES = 64, 4
CAMERA = Camera(pose=candela.look_at((0, 0, 5), (0, 0, 0)), ortho=METRES)
X, Y = (np.indices((SIDE, SIDE))[::-1] + 0.5 - SIDE / 2) * METRES / SIDE * np.array([1, -1])[:, None, None]
LOOK = PLAIN | {"environment": (0, 0, 0), "background_color": (0, 0, 0)}
ONE = {"rate": 0, "burst": 1, "speed": 0, "spread": 0, "variation": 0, "alpha_over_life": [1], "lifetime": 9}


def disc(size, x=0, y=0):
    return np.maximum(1 - ((X - x) ** 2 + (Y - y) ** 2) / (size / 2) ** 2, 0) ** 2


class Particles(BatchTest):
    def setUp(self):
        super().setUp()
        self.floor.destroy()
        self.wall = self.world.add(Mesh.box(self.engine, (9, 9, 0.002)), self.paint(0, 0, 0, specular=0))
        self.wall.position = (0, 0, -4.001)

    def emit(self, position=(0, 0, 0), **fields):
        return self.world.add(position=position).add("particles", **ONE | fields)

    def draw(self, **settings):
        return self.world.render((SIDE, SIDE), CAMERA, "radiance", **LOOK | settings)["radiance"]

    def test_one_follows_gravity_drag_and_wind_and_changes_over_its_life(self):
        keys = {"color_over_life": [(1, 0, 0), (0, 0, 1)], "size_over_life": [1, 3, 1], "alpha_over_life": [1, 0]}
        self.emit(speed=3, gravity=(0, -2, 0), drag=0.7, wind=(1, 0, 0), size=0.5, color=(4, 4, 4), lifetime=4, **keys)
        self.world.update(1)
        final, coasted = np.array([1, -2 / 0.7]), (1 - np.exp(-0.7)) / 0.7
        wanted = disc(1, *(final + (np.array([0, 3]) - final) * coasted))[..., None] * (3, 0, 1) * 0.75
        np.testing.assert_allclose(self.draw()[..., :3], wanted, atol=0.005)
        self.world.update(3.01)
        np.testing.assert_array_equal(self.draw()[..., :3], 0)

    def test_many_below_a_pixel_keep_their_light_and_fill_their_shape(self):
        """A soft disc of radius r gives pi r^2 / 3."""
        self.emit(burst=40000, size=0.01, shape="box", extent=(3, 1, 0))
        got = self.draw()[..., 0]
        density = 40000 * np.pi * 0.005**2 / 3 / 3
        np.testing.assert_allclose(got[(abs(X) < 1.4) & (abs(Y) < 0.4)].mean(), density, rtol=0.03)
        self.assertEqual(got[(abs(X) > 1.6) | (abs(Y) > 0.6)].max(), 0)

    def test_a_great_burst_in_one_place_does_not_overflow(self):
        self.emit(burst=20000, size=0.25, color=(500, 500, 500))
        np.testing.assert_allclose(self.draw()[..., 0], 1e7 * disc(0.25), atol=2e3)

    def test_one_seed_gives_the_same_ones_at_any_frame_rate_and_in_a_batch(self):
        particles = self.world.add().add("particles", rate=200, spread=3, turbulence=0.3, size=0.3, seed=5)
        for _ in range(90):
            self.world.update(1 / 60)
        first = self.draw()
        self.assertGreater(first[..., 0].max(), 1)
        np.testing.assert_array_equal(self.draw(), first)
        particles.set(time=0)
        for seconds in (0.7, 0.01, 0.79):
            self.world.update(seconds)
        np.testing.assert_allclose(self.draw(), first, atol=0.002)
        batch = BatchRenderer(
            self.world, [], copies=2, size=(SIDE, SIDE), cameras=[CAMERA], outputs=["radiance"], **LOOK
        )
        np.testing.assert_allclose(np.asarray(batch.render()["radiance"])[1, 0], first, atol=0.002)
        particles.set(seed=6)
        self.assertGreater(abs(self.draw() - first).max(), 0.5)

    def test_they_fade_before_a_surface_and_in_fog_and_keep_to_their_layers(self):
        emitter = self.world.add(position=(0, 0, -3.75))
        emitter.add("particles", **ONE, size=2, softness=1)
        np.testing.assert_allclose(self.draw()[..., 0], 0.25 * disc(2), atol=0.002)
        self.world.add().add("fog", color=(0, 1, 0), density=0.1)
        np.testing.assert_allclose(self.draw()[..., 0], 0.25 * disc(2) * np.exp(-0.875), atol=0.002)
        emitter.position = (0, 0, -4.1)
        self.assertEqual(self.draw()[..., 0].max(), 0)
        emitter.position, emitter.layers = (0, 0, 0), 2
        camera = Camera(pose=CAMERA.pose, ortho=METRES, layer_mask=1)
        self.assertEqual(self.world.render((SIDE, SIDE), camera, "radiance", **LOOK)["radiance"][..., 0].max(), 0)

    def test_a_texture_stands_upright(self):
        texels = np.zeros((32, 32, 4), "u1")
        texels[:16, :16], texels[16:, 16:] = (255, 0, 0, 255), (0, 255, 0, 51)
        self.emit(size=3, texture=Texture(self.engine, texels))
        got = self.draw()
        np.testing.assert_allclose(got[[20, 44, 20], [20, 44, 44], :2], [(1, 0), (0, 0.2), (0, 0)], atol=0.003)

    def test_lit_ones_take_light_and_shadow_and_the_nearer_hides_the_farther(self):
        """Each takes half of what a surface would that faced the lamp."""
        sun = self.world.add()
        sun.pose = candela.look_at((9, 0, 0), (0, 0, 0))
        sun.add("light", kind="directional", intensity=2 * np.pi)
        self.emit((0, 0, -1), shading="lit", size=3, color=(0, 1, 0), softness=0.01)
        np.testing.assert_allclose(self.draw(shadows="pcf")[..., 1], disc(3), atol=0.005)

        self.emit((0, 0, 1), shading="lit", size=3, color=(1, 0, 0), softness=0.01)
        self.emit((0, 0, -2), size=3, color=(0, 0, 1), softness=0.01)
        alpha, got = disc(3), self.draw(shadows="pcf")
        wanted = np.stack([alpha, alpha * (1 - alpha), alpha * (1 - alpha) ** 2], -1)
        np.testing.assert_allclose(got[..., :3], wanted, atol=0.08)

        self.world.add(Mesh.box(self.engine, (0.1, 1, 1)), position=(3, 0, 1))
        self.assertLess(self.draw(shadows="pcf")[..., 0].max(), 0.01)

    def test_a_blended_pane_dims_only_those_behind_it(self):
        pane = self.paint(0, 0, 0, unlit=True, alpha=0.75, alpha_mode="blend")
        self.world.add(Mesh.box(self.engine, (9, 9, 0.01)), pane)
        self.emit((-1, 0, 1), size=1.5)
        self.emit((1, 0, -1), size=1.5)
        np.testing.assert_allclose(self.draw()[..., 0], disc(1.5, -1) + 0.25 * disc(1.5, 1), atol=0.003)

    def test_they_show_on_a_transparent_background_and_move_in_a_run_of_frames(self):
        self.wall.destroy()
        self.emit(size=1, speed=1, color=(0.5, 0, 0))
        viewport = self.enterContext(candela.Viewport(self.world))
        for _ in range(3):
            self.world.update(0.5)
            got = viewport.render((SIDE, SIDE), CAMERA, "radiance", background="transparent", taa=True, **PLAIN)[
                "radiance"
            ]
        np.testing.assert_allclose(got[..., ::3], disc(1, 0, 1.5)[..., None] * (0.5, 0.5), atol=0.003)

    def test_those_behind_a_pane_leave_no_ghost_in_a_run_of_frames(self):
        pane = self.paint(0, 0, 0, unlit=True, alpha=0.75, alpha_mode="blend")
        self.world.add(Mesh.box(self.engine, (9, 9, 0.01)), pane)
        particles = self.emit((0, 0, -1), size=3)
        viewport = self.enterContext(candela.Viewport(self.world))
        for wanted in (0.25 * disc(3), 0):
            for _ in range(3):
                got = viewport.render((SIDE, SIDE), CAMERA, "radiance", taa=True, **LOOK)["radiance"]
            np.testing.assert_allclose(got[..., 0], wanted, atol=0.01)
            particles.enabled = False
