"""The arrays of a mesh of trimesh, or of any object with the same attributes. It does not import trimesh."""

from typing import Any

import numpy as np


def _get_rows(owner: Any, name: str) -> Any:
    """trimesh has empty arrays, or None, for what a mesh lacks."""
    rows = getattr(owner, name, None)
    return np.asarray(rows) if rows is not None and len(rows) else None


def take_arrays(source: Any, smooth: bool) -> tuple[Any, Any, dict[str, Any]]:
    """The positions, the triangles or None for a point cloud, and the attributes by Candela's names."""
    if not hasattr(source, "vertices"):
        raise TypeError(
            f"expected a mesh with vertices and faces, not {type(source).__name__}; "
            "for a trimesh.Scene, pass each of its geometries, or load its file with World.load"
        )
    positions, visual = np.asarray(source.vertices), getattr(source, "visual", None)
    kind = getattr(visual, "kind", "vertex")  # where it is None, trimesh makes up grey colours
    colors = _get_rows(visual, "vertex_colors") if kind == "vertex" else None
    if not hasattr(source, "faces"):
        return positions, None, {"colors": colors}
    triangles, uvs = np.asarray(source.faces), _get_rows(visual, "uv")
    attributes = {
        "normals": np.asarray(source.vertex_normals) if smooth else None,
        "uvs": None if uvs is None else uvs * (1, -1) + (0, 1),  # its v runs up the image
        "colors": colors,
    }
    if kind != "face":
        return positions, triangles, attributes
    corners = triangles.ravel()
    attributes = {name: None if rows is None else rows[corners] for name, rows in attributes.items()}
    attributes["colors"] = np.repeat(_get_rows(visual, "face_colors"), 3, 0)
    return positions[corners], np.arange(len(corners)).reshape(-1, 3), attributes
