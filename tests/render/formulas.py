"""The formulas of the glTF specification and its extensions, in double precision. Vectors lie along the last axis."""

import numpy as np
from numpy.typing import ArrayLike
from rays import unit

UP = np.array([0, 0, 1.0])


def dot(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    return np.asarray(np.multiply(a, b).sum(-1, keepdims=True))


def srgb(linear: np.ndarray) -> np.ndarray:
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055)


def schlick(f0: ArrayLike, cosine: np.ndarray, f90: float = 1) -> np.ndarray:
    return np.asarray(f0 + np.subtract(f90, f0) * (1 - cosine) ** 5)


def ggx(roughness: float, normal: ArrayLike, view: np.ndarray, light: np.ndarray) -> np.ndarray:
    """The distribution times the visibility."""
    alpha2 = roughness**4
    nv, nl, nh = dot(normal, view), np.maximum(dot(normal, light), 1e-9), dot(normal, unit(view + light))
    masking = nl * np.sqrt(nv**2 * (1 - alpha2) + alpha2) + nv * np.sqrt(nl**2 * (1 - alpha2) + alpha2)
    return np.asarray(alpha2 / (np.pi * (nh**2 * (alpha2 - 1) + 1) ** 2) * 0.5 / masking)


def reflectance(
    color: ArrayLike, metallic: float, roughness: float, normal: ArrayLike, view: np.ndarray, light: np.ndarray
) -> np.ndarray:
    """The BRDF of appendix B, times the cosine."""
    vh, lobe = dot(view, unit(view + light)), ggx(roughness, normal, view, light)
    dielectric = schlick(0.04, vh) * lobe + (1 - schlick(0.04, vh)) * color / np.pi
    return np.asarray(
        np.maximum(dot(normal, light), 0) * (metallic * schlick(color, vh) * lobe + (1 - metallic) * dielectric)
    )


def refract(ray: np.ndarray, normal: np.ndarray, ratio: float) -> np.ndarray:
    """Snell's law, with the normal against the ray."""
    cosine = -dot(ray, normal)
    return np.asarray(ratio * ray + (ratio * cosine - np.sqrt(np.maximum(1 - ratio**2 * (1 - cosine**2), 0))) * normal)


def film_reflectance(base_ior: float, film_ior: float, thickness: float) -> np.ndarray:
    """Linear sRGB of a film seen head on: Airy's formula, summed over the spectrum with the colour-matching fits of
    Wyman, Sloan and Shirley (2013)."""
    nm = np.arange(380, 780.0)

    def bell(middle: float, below: float, above: float) -> np.ndarray:
        return np.exp(-0.5 * ((nm - middle) / np.where(nm < middle, below, above)) ** 2)

    x = 1.056 * bell(599.8, 37.9, 31.0) + 0.362 * bell(442.0, 16.0, 26.7) - 0.065 * bell(501.1, 20.4, 26.2)
    y = 0.821 * bell(568.8, 46.9, 40.5) + 0.286 * bell(530.9, 16.3, 31.1)
    z = 1.217 * bell(437.0, 11.8, 36.0) + 0.681 * bell(459.0, 26.0, 13.8)
    top, bottom = (1 - film_ior) / (1 + film_ior), (film_ior - base_ior) / (film_ior + base_ior)
    wave = bottom * np.exp(4j * np.pi * film_ior * thickness / nm)
    spectrum = np.abs((top + wave) / (1 + top * wave)) ** 2
    to_rgb = np.array([[3.2405, -1.5371, -0.4985], [-0.9693, 1.8760, 0.0416], [0.0556, -0.2040, 1.0572]])
    return np.asarray(spectrum.mean() + to_rgb @ (np.array([x, y, z]) @ (spectrum - spectrum.mean()) / y.sum()))
