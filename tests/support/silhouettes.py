"""Masks worked out without Candela: OpenCV's pinhole model, and a test of each pixel's centre against each triangle."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def project(points: Array, matrix: Array) -> Array:
    """From the camera's space, in OpenCV's axes."""
    pixels: Array = (points / points[..., 2:]) @ matrix[:2].T
    return pixels


def cover(triangles: Array, size: tuple[int, int], grow: float) -> Array:
    """The pixels whose centres lie in any of N x 3 x 2 triangles, with each edge moved outwards by `grow` pixels."""
    edges = np.roll(triangles, -1, 1) - triangles
    normals = edges[..., ::-1] * (-1, 1) / np.linalg.norm(edges, axis=-1, keepdims=True).clip(1e-12)
    normals *= np.sign((normals[:, 0] * edges[:, 1]).sum(-1))[:, None, None]
    low, high = np.ceil(triangles.min(1) - 0.1), triangles.max(1) + 0.1
    offsets = np.indices(np.ceil(high - low).max(0).astype(int) + 1).reshape(2, -1).T
    pixels = low[:, None] + offsets  # those of each triangle's box
    inside = pixels @ normals.transpose(0, 2, 1) - (normals * triangles).sum(-1)[:, None] >= -grow
    found = pixels[inside.all(-1) & ((pixels <= high[:, None]) & (pixels >= 0) & (pixels < size)).all(-1)].astype(int)
    mask = np.zeros(size[::-1], bool)
    mask[found[:, 1], found[:, 0]] = True
    return mask


def assert_silhouette(mask: Array, triangles: Array) -> None:
    """Exact, but for the pixels within a fiftieth of a pixel of an edge, since the rasteriser snaps vertices."""
    size = mask.shape[::-1]
    assert not (cover(triangles, size, -0.02) & ~mask).any(), "the mask lacks pixels"
    assert not (mask & ~cover(triangles, size, 0.02)).any(), "the mask has pixels too many"


def find_box(mask: Array) -> tuple[Any, ...]:
    rows, columns = np.nonzero(mask)
    return (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1) if mask.any() else (0, 0, 0, 0)


def sample(image: Array, places: Array) -> Array:
    """Bilinear, with pixels' centres at whole numbers. It wraps round at the sides."""
    corner = np.floor(places).astype(int)
    x, y, (right, down) = corner[..., 0], corner[..., 1], np.moveaxis(places - corner, -1, 0)[..., None]
    image = image.reshape(*image.shape[:2], -1)
    rows = [
        image[row.clip(0, len(image) - 1), x % image.shape[1]] * (1 - right)
        + image[row.clip(0, len(image) - 1), (x + 1) % image.shape[1]] * right
        for row in (y, y + 1)
    ]
    found: Array = rows[0] * (1 - down) + rows[1] * down
    return found
