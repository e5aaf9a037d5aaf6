"""What each pixel sees: both rasterisers, culling, and the queues between them."""

import numpy as np
from PIL import Image
from rays import Camera, cast, unit

from support.command import PLAIN, CommandTest
from support.gltf import Gltf, rectangle, sphere

RASTERISERS = ("compute", "hardware")
DARK = (*PLAIN, "--env", "none")


def soup(random, count, size):
    return (random.uniform(-2, 2, (count, 1, 3)) + random.normal(0, size, (count, 3, 3))).astype(np.float32)


def names_seen(got):
    names = {entry["id"]: entry["name"] for entry in got["stats"]["objects"]} | {0: ""}
    return np.vectorize(names.get)(got["id"])


class Visibility(CommandTest):
    def one_mesh(self, triangles, **node):
        file = Gltf()
        file.node(mesh=file.mesh(triangles, file.material(doubleSided=True)), **node)
        return file.save(self.folder / "mesh.glb")

    def matches_rays(self, triangles, camera, *flags):
        """Pixels whose triangle changes within the reach of snapping are left out."""
        triangles = np.asarray(triangles, np.float32).astype(float)
        shifts = [(0, 0), (-0.01, -0.01), (0.01, -0.01), (-0.01, 0.01), (0.01, 0.01)]
        hits, depths = map(np.array, zip(*(cast(camera, triangles, *shift) for shift in shifts), strict=True))
        settled = (hits == hits[0]).all(0)
        seen = settled & (hits[0] >= 0)
        self.assertGreater(seen.mean(), 0.1)
        origins, directions = camera.rays()
        normals = unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))[hits[0]]
        normals *= -np.sign((normals * directions).sum(-1, keepdims=True))
        for raster in RASTERISERS:
            with self.subTest(raster):
                arguments = (*DARK, *camera.flags(), "--raster", raster, *flags)
                got = self.render(self.one_mesh(triangles), *arguments, aovs=["depth", "normal", "position"])
                wrong = (got["depth"] < depths.min(0) * 0.9998) | (got["depth"] > depths.max(0) * 1.0002)
                self.assertEqual((wrong & settled).sum(), 0)
                self.assertGreater((got["normal"] * normals).sum(-1)[seen].min(), 0.9999)
                points = origins + directions * got["depth"][..., None]
                np.testing.assert_allclose(got["position"][seen], points[seen], atol=1e-5 * np.abs(triangles).max())

    def test_triangles_of_every_size_match_a_ray_caster(self):
        random = np.random.default_rng(1)
        triangles = np.concatenate([soup(random, 300, 0.05), soup(random, 60, 0.4), soup(random, 6, 2)])
        self.matches_rays(triangles, Camera((1, 1, 5), size=(151, 101)))
        self.matches_rays(triangles, Camera((3, 2, 9), ortho=5))

    def test_triangles_that_reach_behind_the_camera_are_clipped(self):
        self.matches_rays(soup(np.random.default_rng(2), 40, 1.5), Camera((0.2, 0.1, 0.3), (0, 0, -2), fov=100))

    def test_a_floor_of_twenty_kilometres_runs_to_the_horizon(self):
        self.matches_rays(rectangle(-1e4, -1e4, 1e4, 1e4, -1)[..., [1, 2, 0]], Camera((0.3, 20, 4), (9, 8, -30)))

    def test_nothing_is_clipped_at_any_scale(self):
        for scale in (1e-6, 1e6):
            self.matches_rays(soup(np.random.default_rng(3), 30, 1) * scale, Camera(np.multiply((1, 1, 5), scale)))

    def test_near_and_far_planes_cut_at_their_distance(self):
        floor = rectangle(-50, -50, 50, 50, -1)[..., [1, 2, 0]]
        for camera in (Camera((0, 1, 4), fov=70), Camera((0, 3, 6), ortho=6)):
            _, depth = cast(camera, floor)
            for raster in RASTERISERS:
                flags = (*DARK, *camera.flags(), "--near", 5, "--far", 9, "--raster", raster)
                got = self.render(self.one_mesh(floor), *flags, aovs=["depth"])
                np.testing.assert_allclose(got["depth"], np.where((depth > 5) & (depth < 9), depth, 0), rtol=1e-3)

    def test_a_centre_on_an_edge_belongs_to_the_top_and_left(self):
        for size in (4, 40, 100):  # one thread, one group, and tiles
            file = Gltf()
            mesh = file.mesh(rectangle(0, 0, size, size), file.material())
            for name, x, y in (("a", -size, 0), ("b", 0, 0), ("c", -size, -size), ("d", 0, -size)):
                file.node(name=name, mesh=mesh, translation=[x, y, 0])
            wanted, low, high = np.full((257, 257), ""), np.s_[128 - size : 128], np.s_[128 : 128 + size]
            wanted[low, low], wanted[low, high], wanted[high, low], wanted[high, high] = "abcd"
            for raster in RASTERISERS:
                flags = (*DARK, *Camera((0, 0, 8), size=(257, 257), ortho=257).flags(), "--raster", raster)
                got = self.render(file.save(self.folder / "squares.glb"), *flags, aovs=["id"])
                np.testing.assert_array_equal(names_seen(got), wanted)

    def test_a_closed_surface_has_no_cracks(self):
        for rings in (3, 150):
            camera = Camera((0.5, 0.2, 0.1), (0, 1, -1), size=(400, 300), fov=130)
            got = self.render(self.one_mesh(sphere(rings)), *DARK, *camera.flags(), aovs=["depth"])
            self.assertTrue((got["depth"] > 0).all())

    def test_only_front_faces_are_seen_also_in_a_mirror(self):
        file = Gltf()
        square = rectangle(-0.4, -0.4, 0.4, 0.4)
        front, back = (file.mesh(triangles, file.material()) for triangles in (square, square[:, ::-1]))
        for x, (mesh, scale) in enumerate([(front, 1), (back, 1), (front, -1), (back, -1)]):
            file.node(name=str(x), mesh=mesh, translation=[x - 1.5, 0, 0], scale=[scale, 1, 1])
        for raster in RASTERISERS:
            flags = (*DARK, *Camera((0, 0, 5)).flags(), "--raster", raster)
            got = self.render(file.save(self.folder / "faces.glb"), *flags, aovs=["id", "normal"])
            self.assertEqual(set(names_seen(got).flat), {"", "0", "2"})
            self.assertGreater(got["normal"][got["id"] > 0][:, 2].min(), 0.999)

    def test_a_mask_shows_what_lies_behind_it(self):
        Image.fromarray(np.array([[(255, 0, 0, 0), (255, 0, 0, 255)]], np.uint8)).save(self.folder / "leaf.png")
        file = Gltf()
        leaf = file.material(texture=file.texture("leaf.png", magFilter=9728, minFilter=9728), alphaMode="MASK")
        file.node(name="leaf", mesh=file.square(leaf))
        file.node(name="wall", mesh=file.square(file.material()), translation=[0, 0, -1])
        for size in (8, 40, 200):
            for raster in RASTERISERS:
                camera = Camera((0.5, 0.5, 3), (0.5, 0.5, 0), size=(size, size), ortho=1)
                flags = (*DARK, *camera.flags(), "--raster", raster)
                seen = names_seen(self.render(file.save(self.folder / "leaf.gltf"), *flags, aovs=["id"]))
                self.assertTrue((seen[:, : size // 2] == "wall").all() and (seen[:, size // 2 :] == "leaf").all())

    def test_of_surfaces_that_coincide_the_last_is_seen(self):
        file = Gltf()
        mesh = file.mesh(sphere(12), file.material())
        for index in range(100):
            file.node(name=str(index), mesh=mesh)
        for raster in RASTERISERS:
            flags = (*DARK, *Camera((1, 2, 3)).flags(), "--raster", raster, "--samples", 3)
            got = self.render(file.save(self.folder / "same.glb"), *flags, aovs=["id"])
            self.assertEqual(set(names_seen(got).flat), {"", "99"})

    def crowd(self, count):
        """Balls behind a wall with a doorway, and outside the view."""
        random, file = np.random.default_rng(4), Gltf()
        walls = [rectangle(-9, -9, -0.3, 9, 2), rectangle(0.3, -9, 9, 9, 2), rectangle(-0.3, 0.3, 0.3, 9, 2)]
        file.node(mesh=file.mesh(np.concatenate(walls), file.material()))
        ball = file.mesh(sphere(24), file.material(), normals=sphere(24))
        for at in random.uniform((-12, -3, -8), (12, 3, 0), (count, 3)):
            scale = random.uniform(0.1, 0.5, 3) * random.choice([-1, 1], 3)
            file.node(mesh=ball, translation=at.tolist(), scale=scale.tolist())
        return file.save(self.folder / "crowd.glb")

    def test_culling_saves_work_and_changes_no_byte(self):
        for camera in (Camera((0.1, 0, 4), size=(203, 117)), Camera((0.1, 0, 4), size=(131, 77), ortho=4)):
            for raster in RASTERISERS:
                flags = (*camera.flags(), "--env", "1,1,1", "--samples", 3, "--raster", raster, "--culling")
                modes = ("off", "frustum", "occlusion")
                off, *culled = (self.render(self.crowd(600), *flags, mode, aovs=["id", "depth"]) for mode in modes)
                for got in culled:
                    for name in ("color", "id", "depth"):
                        np.testing.assert_array_equal(got[name], off[name])
                drawn = [got["stats"]["triangles"]["drawn"] for got in (off, *culled)]
                self.assertEqual(drawn[0], off["stats"]["triangles"]["total"])
                self.assertLess(drawn[1], drawn[0] / 2)
                self.assertLess(drawn[2], drawn[1] / 2)

    def test_clusters_that_face_away_are_culled(self):
        file = Gltf()
        file.node(mesh=file.mesh(sphere(100), file.material(), normals=sphere(100)), scale=[1, -2, 1])
        flags = (*DARK, *Camera((0, 0, 6), size=(300, 300)).flags(), "--culling", "frustum")
        stats = self.render(file.save(self.folder / "ball.glb"), *flags)["stats"]
        self.assertLess(stats["clusters"]["drawn"], 0.7 * stats["clusters"]["total"])

    def test_passes_and_draws_do_not_grow_with_the_scene(self):
        for raster in RASTERISERS:
            flags = (*DARK, *Camera((0.1, 0, 4)).flags(), "--raster", raster)
            few, many = (self.render(self.crowd(count), *flags)["stats"] for count in (2, 3000))
            self.assertEqual([item["name"] for item in few["passes"]], [item["name"] for item in many["passes"]])
            self.assertEqual(few["draw_calls"], many["draw_calls"])

    def test_full_queues_grow_and_lose_nothing(self):
        """Each needle is as wide as the picture, and alone covers the centres of half a row."""
        width, rows, layers = 200, 400, 170
        y = np.repeat(np.arange(rows) - rows / 2 + 0.5, layers)
        z = -np.tile(np.arange(layers), rows)
        needles = np.stack(
            [np.c_[0 * y - 100, y - 0.2, z], np.c_[0 * y + 100, y + 0.2, z], np.c_[0 * y - 100, y + 0.2, z]], 1
        )
        camera = Camera((0, 0, 1), size=(width, rows), ortho=rows)
        depth = self.render(self.one_mesh(needles), *DARK, *camera.flags(), aovs=["depth"])["depth"]
        np.testing.assert_allclose(depth[:, :98], 1, atol=1e-3)
        self.assertTrue((depth[:, 102:] == 0).all())

    def field(self, count):
        """Copies of a ball of over 1,000 clusters in a row; the first is the nearest."""
        file = Gltf()
        ball = file.mesh(sphere(190), file.material(), normals=sphere(190))
        for index in reversed(range(count)):
            file.node(name=str(index), mesh=ball, translation=[0, 0, -3 * index])
        return file.save(self.folder / "field.glb")

    def test_a_million_candidates_are_all_numbered(self):
        got = self.render(self.field(1000), *DARK, *Camera((0, 0, 5), size=(3, 3), ortho=9).flags(), aovs=["id"])
        self.assertGreater(got["stats"]["clusters"]["total"], 2**20)
        self.assertEqual(names_seen(got)[1, 1], "0")

    def test_more_candidates_than_ids_is_an_error_that_names_the_limit(self):
        flags = Camera((0, 0, 5), size=(3, 3), ortho=9).flags()
        self.refuse(1, "clusters.*limit is 33554431", "render", self.field(31000), *DARK, *flags, "-o", "a.png")

    def test_too_large_a_picture_is_an_error_that_names_the_limit(self):
        self.refuse(1, "16384", "render", self.one_mesh(sphere(3)), *DARK, "--size", "16385x2", "-o", "a.png")

    def test_the_widest_and_the_smallest_picture_are_right(self):
        wall = rectangle(-1e5, -1e5, 1e5, 1e5)
        for size in ((16384, 3), (3, 16384), (1, 1)):
            got = self.render(self.one_mesh(wall), *DARK, *Camera((0, 0, 2), size=size, fov=20).flags(), aovs=["depth"])
            np.testing.assert_allclose(got["depth"], 2, rtol=1e-4)

    def test_samples_give_an_edge_its_coverage_under_a_tent(self):
        triangle = np.array([[(-50, -1.3, 0), (50, 1.7, 0), (0, 900, 0)]])
        camera = Camera((0, 0, 5), size=(64, 8), ortho=8)
        shifts = (np.arange(20) + 0.5) / 10 - 1
        tent = np.outer(1 - np.abs(shifts), 1 - np.abs(shifts)).ravel()
        wanted = np.average([cast(camera, triangle, dx, dy)[0] == 0 for dx in shifts for dy in shifts], 0, tent)
        flags = (*DARK, *camera.flags(), "--background", "transparent", "--samples", 64)
        got = self.render(self.one_mesh(triangle), *flags, aovs=["id"])
        np.testing.assert_allclose(got["color"][..., 3], wanted, atol=0.06)
        self.assertAlmostEqual(got["color"][..., 3].sum(), wanted.sum(), delta=0.3)
        np.testing.assert_array_equal(got["id"] > 0, cast(camera, triangle)[0] == 0)
