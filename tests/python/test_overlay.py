"""What a game draws from Python: the overlay, debug lines, and the components that show in a picture."""

import os

import numpy as np
from numpy.testing import assert_allclose

import candela
from candela import Camera, Input, Material, Mesh, Texture
from support.command import CommandTest

PLAIN = {"samples": 1, "effects": False, "exposure": 1, "tonemap": "none", "background_color": (0, 0, 0)}
FRONT = Camera(pose=candela.look_at((16, -16, 50), (16, -16, 0)), ortho=32)  # a metre is a pixel


class Overlay(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.engine = cls.enterClassContext(candela.Engine(os.environ.get("CANDELA_TEST_DEVICE", "cpu"), validate=True))

    def setUp(self):
        super().setUp()
        self.world = self.enterContext(candela.World(self.engine))
        self.hud = self.world.overlay

    def draw(self, **settings):
        return self.world.render((32, 32), FRONT, environment=(1, 1, 1), **PLAIN | settings).color[..., :3].astype(int)

    def add_wall(self, color):
        material = Material(self.engine, base_color=color, unlit=True)
        return self.world.add(Mesh.box(self.engine, (16, 64, 1)), material, position=(8, -16, 0))

    def test_shapes_take_their_places_and_colours_for_one_picture(self):
        expected = np.zeros((32, 32, 3))
        self.hud.rect((2, 4, 6, 3), "#ff8000")
        expected[4:7, 2:8] = 255, 128, 0
        self.hud.outline((10, 2, 8, 8), (0.5, 0, 1), thickness=2)
        expected[2:10, 10:18] = 255 * (1.055 * 0.5 ** (1 / 2.4) - 0.055), 0, 255
        expected[4:8, 12:16] = 0
        self.hud.line((-5, 13), (40, 13), "#0f0", thickness=2)
        expected[12:14] = 0, 255, 0
        self.hud.triangles([(0, 16), (4, 16), (0, 20), (4, 16), (4, 20), (0, 20)], [(0, 0, 1)] * 6)
        expected[16:20, :4] = 0, 0, 255
        image = np.random.default_rng(1).integers(0, 256, (8, 8, 3), np.uint8)
        self.hud.image(Texture(self.engine, image), (20, 20, 4, 8), source=(0.5, 0, 0.5, 1))
        expected[20:28, 20:24] = image[:, 4:]
        self.hud.text("unseen", (0, 0), (0, 0, 0, 0))
        assert_allclose(self.draw(), expected, atol=1.5)
        self.assertFalse(self.draw().any())

    def test_a_line_keeps_its_place_however_far_its_ends_are(self):
        self.hud.line((-1e30, 4), (1e30, 4), "#f00", thickness=2)
        self.hud.line((1e9, 1e9), (-9, -9), "#0f0", thickness=4)
        self.hud.line((-1e9, 20), (20, 1e9), "#00f", thickness=4)
        y, x = np.indices((32, 32))
        diagonal = np.clip(2.5 - abs(x - y) / 2**0.5, 0, 1)
        assert_allclose(self.draw() / 255, np.dstack([(abs(y - 3.5) < 1) * (1 - diagonal), diagonal, 0 * x]), atol=0.01)

    def test_clips_nest_follow_the_scale_and_outlast_a_picture(self):
        self.world.input = Input((32, 32), scale=2)
        expected = np.zeros((32, 32, 3))
        expected[6:12, 4:12] = 255
        with self.hud.clip((2, 2, 4, 4)):
            self.hud.scale = 1
            with self.hud.clip((0, 6, 32, 32)):
                for _ in range(2):
                    self.hud.rect((0, 0, 32, 32))
                    assert_allclose(self.draw(), expected)
        self.hud.scale = None
        self.hud.rect((0, 0, 8, 8))
        self.assertEqual((self.hud.scale, self.draw().all(2).sum()), (2, 16 * 16))

    def test_text_lies_within_its_measure(self):
        width, height = self.hud.measure("HH", size=18)
        self.hud.text("HH", (30, 4), "#f00", size=18, align="right")
        picture = self.draw()
        rows, columns = np.nonzero(picture[..., 0])
        assert_allclose((columns.min(), columns.max() + 1), (30 - width + 1, 30 - 1), atol=1.1)
        self.assertTrue(rows.min() > 4 and rows.max() < 4 + height and not picture[..., 1:].any())
        self.assertAlmostEqual(np.ptp(rows) + 1, 0.698 * 18, delta=1)  # the height of IBM Plex Sans's capitals

    def test_debug_lines_hide_behind_surfaces_and_stay_for_their_time(self):
        self.add_wall((0, 0, 0))
        self.world.debug.line((-9, -4, -5), (40, -4, -5), "#f00", thickness=2)
        self.world.debug.box([(4, -28, -6), (28, -8, -5)], "#0f0", thickness=2, on_top=True, seconds=1)
        picture = self.draw()
        assert_allclose(picture[[3, 3, 8, 16, 16], [8, 24, 8, 28, 16], :2], [(0, 0), (255, 0), *[(0, 255)] * 2, (0, 0)])
        self.world.update(0.9)
        self.assertEqual(self.draw().max((0, 1)).tolist(), [0, 255, 0])
        self.world.debug.clear()
        self.world.debug.sphere((16, -16, 5), 10, "#00f", thickness=2)
        self.world.debug.axes(candela.look_at((2, -30, 5), (2, -30, 0)), 4, thickness=2)
        picture = self.draw()
        self.assertEqual(picture[[16, 30, 27], [25, 4, 2]].argmax(1).tolist(), [2, 0, 1])
        self.assertFalse(picture[8, 5].any())

    def test_a_black_tint_is_black_and_a_smaller_render_scale_keeps_the_size_and_the_overlay(self):
        tint = self.add_wall((1, 1, 1)).add("tint", color=(0, 0, 0))
        self.assertFalse(self.draw().any())
        tint.set(color=(0, 1, 0))
        self.hud.rect((25, 3, 1, 1))
        picture = self.draw(render_scale=0.5)
        assert_allclose(picture[3, [4, 24, 25, 26]], [(0, 255, 0), (0, 0, 0), (255, 255, 255), (0, 0, 0)], atol=1)

    def test_translucent_shapes_cover_their_exact_area_once(self):
        rim = 16 + 12 * np.stack([f(np.linspace(0, 2 * np.pi, 9)) for f in (np.cos, np.sin)], -1) + 0.5
        self.hud.triangles([at for i in range(8) for at in ((16.5, 16.5), rim[i], rim[i + 1])], "#fff8")
        self.assertEqual(set(self.draw()[9:24, 9:24].flat), {0x88})
        self.hud.rect((4.3, 5.6, 20, 20), radius=10)
        self.assertAlmostEqual(self.draw()[..., 0].sum() / 255, np.pi * 100, delta=1)
        self.hud.rect((0, 0, 4, 4), "#ff000080")
        self.hud.rect((0, 0, 4, 4), "#0000ff80")
        clear = self.world.render((32, 32), FRONT, samples=1, effects=False, exposure=1, background="transparent")
        assert_allclose(clear.color[[1, 9], 1], [(85, 0, 170, 192), (0, 0, 0, 0)], atol=1)

    def test_a_render_target_shows_this_frame_and_has_no_overlay_of_its_own(self):
        target, eye = Texture.target(self.engine, (8, 8)), self.world.add(position=(8, -16, 9))
        eye.add("camera", projection="orthographic", target=target)
        tint = self.add_wall((1, 1, 1)).add("tint")
        for color in ((1, 0, 0), (0, 0, 1)):
            tint.set(color=color)
            self.hud.rect((0, 0, 8, 8), "#0f0")
            self.hud.image(target, (20, 20, 8, 8))
            assert_allclose(self.draw()[20:28, 20:28], np.full((8, 8, 3), color) * 255)

    def test_a_scaled_picture_keeps_its_view_and_other_outputs_their_size(self):
        self.add_wall((1, 1, 1))
        whole = self.world.render((32, 32), FRONT, ["color", "depth"], **PLAIN, render_scale=0.5)
        self.assertEqual(whole["depth"].shape, (32, 32))
        for scale in (0.5, 2):
            scaled = self.world.render((32, 32), FRONT, **PLAIN, render_scale=scale)
            assert_allclose(scaled.view.project((3, -5, 0)), whole.view.project((3, -5, 0)), atol=1e-6)
            linear = (scaled.color[..., 0] / 255) ** 2
            self.assertAlmostEqual(linear.mean(), 0.5, delta=0.01)

    def test_emitted_particles_show_until_their_lifetime_ends(self):
        sparks = self.world.add(position=(8, -24, 0)).add("particles", rate=0, speed=0, size=8, color=(1, 0, 0))
        self.assertFalse(self.draw().any())
        sparks.emit(3)
        self.world.update(0.1)
        rows, columns = np.nonzero(self.draw()[..., 0])
        assert_allclose((columns.mean(), rows.mean()), (7.5, 23.5), atol=0.5)
        self.world.update(sparks["lifetime"])
        self.assertFalse(self.draw().any())
