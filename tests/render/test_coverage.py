"""The very pixels that triangles cover, against the top-left rule in whole numbers."""

import numpy as np
from rays import Camera

from support.command import PLAIN, CommandTest
from support.gltf import Gltf

STEPS = 256  # of a pixel; corners lie on these, so no rasteriser rounds them


def cover(corners, width, height):
    """For corners in steps, with y down and pixels' centres at whole pixels."""
    (ax, ay), (bx, by), (cx, cy) = corners.tolist()
    turn = np.sign((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))
    x, y = STEPS * np.arange(width), STEPS * np.arange(height)[:, None]
    inside = np.full((height, width), turn != 0)
    for start, end in zip(corners, np.roll(corners, -1, 0), strict=True):
        dx, dy = turn * (end - start)  # clockwise, so a top edge runs right and a left one runs up
        owns = dy < 0 or (dy == 0 and dx > 0)
        inside &= dx * (y - start[1]) + owns > dy * (x - start[0])
    return inside


def find_nearest(triangles, drawn, width, height):
    """The first of the `drawn` triangles at each pixel, or infinity."""
    nearest = np.full((height, width), np.inf)
    for index in np.flatnonzero(drawn)[::-1]:
        nearest[cover(triangles[index], width, height)] = index
    return nearest


def stack(triangles, width, height):
    """In the world, where a pixel is a metre, and each lies a metre behind the one before."""
    xy = (triangles / STEPS - ((width - 1) / 2, (height - 1) / 2)) * (1, -1)
    return np.dstack([xy, -np.arange(len(xy)).repeat(3).reshape(-1, 3)])


class Coverage(CommandTest):
    def see(self, file, width, height, *flags):
        """How far behind the origin each pixel's surface lies, or infinity; and all outputs."""
        camera = Camera((0, 0, 1), size=(width, height), ortho=height)
        model = file.save(self.folder / "stack.glb")
        got = self.render(model, *PLAIN, "--env", "none", *camera.flags(), *flags, aovs=["depth", "id"])
        return np.where(got["depth"] > 0, got["depth"].round() - 1, np.inf), got

    def test_slivers_of_every_slant_cover_their_pixels_and_no_other(self):
        random, width, height, slivers = np.random.default_rng(5), 512, 256, []
        for across in (0.02, 0.4, 1, 3, 5.9, 6.5, 14):
            for degrees in (*range(0, 360, 45), *random.uniform(0, 360, 24), 0.2, 89.9):
                along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
                length = random.choice([30, 70, 200, 600, 9000] if across < 2 else [30, 70, 200])
                shape = np.array([(-0.5, 0), (0.5, 0), (random.choice([-0.5, 0.5, random.uniform(-0.7, 0.7)]), 1)])
                corners = random.uniform(0, (width, height)) + shape @ [length * along, across * along[::-1] * (-1, 1)]
                grid = STEPS if degrees % 45 == 0 and across >= 1 else 1  # these have centres on their edges
                slivers.append(random.permutation((corners * STEPS / grid).round().astype(np.int64) * grid))
        slivers, file = np.array(slivers), Gltf()
        file.node(mesh=file.mesh(stack(slivers, width, height), file.material(doubleSided=True)))
        wanted = find_nearest(slivers, np.ones(len(slivers)), width, height)
        self.assertGreater(len(np.unique(wanted)), 200)
        np.testing.assert_array_equal(self.see(file, width, height, "--raster", "compute")[0], wanted)

    def test_more_triangles_than_the_hardware_has_indices_for_are_all_drawn(self):
        """A picture of 64 by 64 has indices for 16,384. Copies are mirrored, and many tie in depth."""
        random, side, file = np.random.default_rng(6), 64, Gltf()
        triangles = random.integers(STEPS, 31 * STEPS, (600, 3, 2))
        u, v = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
        in_front = u[:, 0] * v[:, 1] < u[:, 1] * v[:, 0]
        forms = {1: triangles, -1: triangles * (-1, 1) + ((side - 1) * STEPS, 0)}
        nearest = {mirror: find_nearest(form, in_front, side, side) for mirror, form in forms.items()}
        mesh = file.mesh(stack(triangles, side, side), file.material())
        wanted, names = np.full((side, side), np.inf), np.full((side, side), -1)
        for copy in range(120):
            mirror, (x, y) = int(random.choice([1, -1])), random.integers(0, 32, 2).tolist()
            file.node(name=str(copy), mesh=mesh, translation=[mirror * x, -y, 0], scale=[mirror, 1, 1])
            own = np.roll(nearest[mirror], (y, mirror * x), (0, 1))
            names[(own <= wanted) & np.isfinite(own)] = copy
            wanted = np.minimum(wanted, own)
        depths, got = self.see(file, side, side, "--raster", "hardware", "--culling", "frustum")
        np.testing.assert_array_equal(depths, wanted)
        copies = {entry["id"]: int(entry["name"]) for entry in got["stats"]["objects"] if entry["name"].isdigit()}
        np.testing.assert_array_equal(np.vectorize((copies | {0: -1}).get)(got["id"]), names)
