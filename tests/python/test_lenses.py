"""Distortion, fisheyes and panoramas against their formulas, and a picture as the background."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import candela
from candela import BatchRenderer, Camera, Mesh, Texture
from support.copies import PLAIN, BatchTest

WIDTH, HEIGHT = 64, 40
PIXELS = np.stack(np.indices((HEIGHT, WIDTH))[::-1], -1)
EYE = np.array([0.3, 0.2, 0.5])
POSE = candela.look_at(EYE, (1, 0.4, -3))
PINHOLE, FISHEYE = (-0.3, 0.09, 0.004, -0.006, 0.001), (-0.04, 0.006, -0.001, 0.0001)
LENSES = {
    "pinhole": {"intrinsics": (52, 50, 30.2, 20.7), "distortion": PINHOLE},
    "fisheye": {"intrinsics": (19, 19, 31.5, 19.5), "fisheye": FISHEYE},
    "panorama": {"panorama": True},
}
LABELS = ["color", "id", "depth", "position"]


def to_camera(points):
    """In OpenCV's axes."""
    return (points - EYE) @ POSE[:3, :3] * (1, -1, -1)


def project(name, points):
    x, y, z = np.moveaxis(to_camera(points), -1, 0)
    if name == "panorama":
        shares = np.stack([np.arctan2(x, z) / (2 * np.pi), np.arctan2(y, np.hypot(x, z)) / np.pi], -1)
        return (shares + 0.5) * (WIDTH, HEIGHT) - 0.5
    if name == "fisheye":
        angle = np.arctan2(np.hypot(x, y), z)
        bent = angle * np.polyval([*FISHEYE[::-1], 1], angle**2) / np.hypot(x, y)
        place = np.stack([x * bent, y * bent], -1)
    else:
        (k1, k2, p1, p2, k3), x, y = PINHOLE, x / z, y / z
        r2 = x * x + y * y
        radial = np.polyval([k3, k2, k1, 1], r2)
        place = np.stack(
            [x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x), y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y],
            -1,
        )
    return place * LENSES[name]["intrinsics"][:2] + LENSES[name]["intrinsics"][2:]


class Room(BatchTest):
    """A cube of six walls, 4 m apart, each with a colour of its own."""

    def setUp(self):
        super().setUp()
        self.floor.destroy()
        self.walls, self.colors = [], np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (0, 1, 1), (1, 0, 1)])
        for color, normal in zip(self.colors, [*np.eye(3), *-np.eye(3)], strict=True):
            slab = Mesh.box(self.engine, 6 - 5 * abs(normal))
            self.walls.append(self.world.add(slab, self.paint(*color, unlit=True), position=2.5 * normal))

    def draw(self, name, outputs=LABELS, **settings):
        return self.world.render((WIDTH, HEIGHT), Camera(pose=POSE, **LENSES[name]), outputs, **PLAIN | settings)

    def assert_exact(self, name, got):
        position = np.asarray(got["position"], float)
        assert_allclose(project(name, position), PIXELS, atol=0.02)
        self.assertLess((abs(abs(position).max(-1) - 2) > 2e-3).mean(), 0.004)
        seen = to_camera(position)
        assert_allclose(got["depth"], np.linalg.norm(seen, axis=-1) if name == "panorama" else seen[..., 2], atol=1e-4)
        wall = np.searchsorted([each.number for each in self.walls], got["id"])
        self.assertLess((np.concatenate([position, -position], -1).argmax(-1) != wall).mean(), 0.004)
        assert_array_equal(got["color"][..., :3], 255 * self.colors[wall])


class Lenses(Room):
    def test_each_pixel_shows_what_its_own_ray_meets(self):
        for name in LENSES:
            with self.subTest(name):
                got = self.draw(name)
                self.assert_exact(name, got)
                origin, direction = got.view.ray(3, 2)
                assert_allclose(project(name, origin + direction), (3, 2), atol=1e-6)
                assert_allclose(got.view.project(origin + direction), (3, 2), atol=1e-6)

    def test_a_batch_mixes_them_with_a_plain_camera(self):
        cameras = [Camera(pose=POSE, **lens) for lens in (*LENSES.values(), {"fov": 60})]
        batch = BatchRenderer(self.world, copies=2, size=(WIDTH, HEIGHT), cameras=cameras, outputs=LABELS, **PLAIN)
        for poses in (None, np.broadcast_to(POSE, (2, 4, 4, 4))):
            pictures = {output: np.asarray(array)[1] for output, array in batch.render(None, poses).items()}
            for i, name in enumerate(LENSES):
                self.assert_exact(name, {output: array[i] for output, array in pictures.items()})
            plain = self.world.render((WIDTH, HEIGHT), cameras[3], LABELS, **PLAIN)
            self.assert_alike(pictures["position"][3], plain["position"], 1e-4)

    def test_motion_is_in_the_pictures_own_pixels(self):
        for name in LENSES:
            self.draw(name, "motion")
            shift = np.array([0.05, -0.03, 0.04]) * (1 if self.walls[0].position[0] == 2.5 else -1)
            for wall in self.walls:
                wall.position = wall.position + shift
            got = self.draw(name, ["motion", "position"])
            wanted = (project(name, got["position"]) - project(name, got["position"] - shift) + 32) % 64 - 32
            self.assert_alike(got["motion"], wanted.astype("f4"), 0.02)

    def test_a_polynomial_that_turns_back_leaves_no_corner_empty(self):
        camera = Camera(pose=POSE, intrinsics=(40, 40, 31.5, 19.5), distortion=(-0.4, 0, 0, 0))
        got = self.world.render((WIDTH, HEIGHT), camera, LABELS, **PLAIN)
        self.assertTrue(got.id.all())
        seen = to_camera(got["position"][np.arange(20, 40), np.arange(32, 64, 1.6).astype(int)])
        self.assertTrue((np.diff(np.hypot(seen[:, 0], seen[:, 1]) / seen[:, 2]) > 0).all())

    def test_the_faces_of_a_panorama_share_one_automatic_gain(self):
        """A white sky of 1000 is brought to 1.3, wherever a face looks."""
        for wall in self.walls:
            wall.destroy()
        self.world.add(self.ball, self.paint(1, 1, 1, specular=0, roughness=1), position=(0, 0, -1))
        got = self.draw("panorama", ["color", "radiance"], exposure="auto", samples=4, environment=(1000, 1000, 1000))
        self.assertAlmostEqual(got.exposure * 1000, 1.3, delta=0.15)
        self.assertLessEqual(np.ptp(got.color[:8, :, 0]) + np.ptp(got.color[:, :8, 0]), 1)
        assert_allclose(got["radiance"][:, :8, :3], 1000, rtol=1e-4)

    def test_the_depth_view_of_a_panorama_has_no_seams(self):
        share = self.draw("panorama")["depth"] / np.linalg.norm(3 + abs(EYE))
        assert_allclose(self.draw("panorama", "color", view="depth").color[..., 0] / 255, 1 - share**0.5, atol=0.03)

    def test_a_cameras_own_lens_draws_its_render_target(self):
        target, eye = Texture.target(self.engine, (WIDTH, HEIGHT)), self.world.add()
        eye.pose = POSE
        eye.add("camera", lens="panorama", target=target)
        assert_array_equal(self.draw("panorama").color, target.read())

    def test_what_makes_no_lens_is_refused(self):
        for wrong in (
            {"ortho": 2, "distortion": PINHOLE},
            {"fov": 50, "panorama": True},
            {"fisheye": (np.inf, 0, 0, 0)},
        ):
            with self.subTest(wrong), self.assertRaises((candela.CandelaError, ValueError)):
                self.world.render((8, 8), Camera(pose=POSE, **wrong), **PLAIN)


class Backdrop(BatchTest):
    def test_framing_keeps_the_grounds_shadow_in_the_picture(self):
        self.floor.destroy()
        self.world.add(Mesh.box(self.engine, (0.4, 1, 0.4)))
        self.add_light((-3, 2, -1), kind="directional", intensity=3)
        look = PLAIN | {"ground": True, "shadows": "pcf", "background": "transparent", "environment": (0, 0, 0)}
        got = self.world.render((48, 48), None, ["color", "id"], **look)
        shadow = (got.color[..., 3] > 25) & (got.id == 0)
        self.assertGreater(np.ptp(shadow.nonzero()[1]), 15)
        self.assertFalse(shadow[[0, -1]].any() or shadow[:, [0, -1]].any())

    def test_it_is_cropped_to_the_frame_and_shows_as_it_is_behind_any_lens(self):
        photo = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH + 20, 3), np.uint8)
        look = PLAIN | {"background": Texture(self.engine, photo), "exposure": 5}
        for lens in ({"fov": 50}, LENSES["pinhole"]):
            camera = Camera(pose=candela.look_at((0, 1, 5), (0, 1, 0)), **lens)
            got = self.world.render((WIDTH, HEIGHT), camera, ["color", "id"], **look)
            self.assertTrue(got.id.any() and got.color[..., 3].min() == 255)
            assert_allclose(got.color[got.id == 0][:, :3], photo[:, 10:-10][got.id == 0], atol=1)
            batch = BatchRenderer(self.world, copies=2, size=(WIDTH, HEIGHT), cameras=[camera], **look)
            self.assert_alike(np.asarray(batch.render()["color"])[1, 0], got.color, 1)

    def test_clear_glass_leaves_it_where_it_is_behind_any_lens(self):
        self.floor.destroy()
        photo = np.dstack([PIXELS * (3, 5) + 40, np.full((HEIGHT, WIDTH), 90)]).astype("u1")
        glass = self.paint(1, 1, 1, transmission=1, roughness=0, ior=1, specular=0, double_sided=True)
        self.world.add(Mesh.box(self.engine, (3, 3, 3)), glass)
        look = PLAIN | {"background": Texture(self.engine, photo)}
        cameras = [Camera(pose=POSE, **lens) for lens in (*LENSES.values(), {"fov": 60})]
        batch = BatchRenderer(self.world, copies=1, size=(WIDTH, HEIGHT), cameras=cameras, **look)
        for camera, in_batch in zip(cameras, np.asarray(batch.render()["color"])[0], strict=True):
            got = self.world.render((WIDTH, HEIGHT), camera, ["color", "id"], **look)
            self.assertTrue(got.id.all())
            for color in (got.color, in_batch):
                self.assert_alike(color[6:-6, 6:-6, :3], photo[6:-6, 6:-6], 3)  # a panorama blurs its poles
