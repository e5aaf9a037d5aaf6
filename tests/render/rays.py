"""Cameras, and a ray caster in double precision that says what each pixel must see."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def unit(vectors: ArrayLike) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def listed(values: ArrayLike) -> str:
    return ",".join(repr(float(value)) for value in np.ravel(values))


@dataclass
class Camera:
    eye: ArrayLike
    target: ArrayLike = (0, 0, 0)
    size: tuple[int, int] = (97, 65)
    fov: float = 50
    ortho: float = 0

    def flags(self) -> list[str]:
        lens = ["--ortho", repr(float(self.ortho))] if self.ortho else ["--fov", repr(float(self.fov))]
        width, height = self.size
        return ["--size", f"{width}x{height}", "--eye", listed(self.eye), "--target", listed(self.target), *lens]

    def rays(self, dx: float = 0, dy: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """Origins, and directions that advance by 1 along the view axis."""
        width, height = self.size
        forward = unit(np.subtract(self.target, self.eye))
        right = unit(np.cross(forward, (0, 1, 0)))
        x, y = np.meshgrid(np.arange(width) + dx - (width - 1) / 2, np.arange(height) + dy - (height - 1) / 2)
        aside = (x[..., None] * right + y[..., None] * np.cross(forward, right)) / height
        if self.ortho:
            return np.add(self.eye, aside * self.ortho), np.broadcast_to(forward, aside.shape)
        return np.broadcast_to(self.eye, aside.shape), forward + aside * 2 * np.tan(np.radians(self.fov) / 2)


def cast(camera: Camera, triangles: np.ndarray, dx: float = 0, dy: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """The nearest triangle, or -1, and its depth, or 0 (Moller and Trumbore). Both sides are hit."""
    origins, directions = camera.rays(dx, dy)
    nearest, depth = np.full(origins.shape[:2], -1), np.full(origins.shape[:2], np.inf)
    for index, (a, b, c) in enumerate(triangles):
        normal, turned = np.cross(b - a, c - a), np.cross(origins - a, directions)
        with np.errstate(all="ignore"):
            scale = -1 / (directions @ normal)
            u, v, t = turned @ (c - a) * scale, turned @ (a - b) * scale, (origins - a) @ normal * scale
            hit = (u >= -1e-12) & (v >= -1e-12) & (u + v <= 1 + 1e-12) & (t > 0) & (t < depth)
        nearest[hit], depth[hit] = index, t[hit]
    return nearest, np.where(nearest < 0, 0, depth)
