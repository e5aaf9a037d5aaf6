"""A mesh's geometry, copied out as arrays."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from candela._assets import CORNERS
from candela._math import Doubles, from_doubles
from candela._picture import Floats


class MeshArrays(NamedTuple):
    """A copy of a mesh's geometry, in the mesh's own space. An attribute is None unless every part has it."""

    positions: Doubles
    triangles: NDArray[np.uint32]
    """N x 3 indices, counter-clockwise."""
    lines: NDArray[np.uint32]
    """N x 2 indices."""
    points: NDArray[np.uint32]
    """N indices."""
    normals: Floats | None
    uvs: Floats | None
    colors: Floats | None


def _view_rows(address: int | None, count: int, width: int, kind: Any) -> NDArray[Any]:
    return np.frombuffer((kind * (count * width)).from_address(address or 0), kind).reshape(count, width)


def join_parts(parts: list[Any]) -> MeshArrays:
    """Copies the arrays of some `cd_mesh_desc`s."""
    positions = [np.empty((0, 3))]
    indices = {corners: [np.empty((0, corners), np.uint32)] for corners in CORNERS.values()}
    first = 0
    for part in parts:
        corners = CORNERS[part.primitive]
        indices[corners].append(
            _view_rows(part.indices, part.triangle_count, corners, ctypes.c_uint32) + np.uint32(first)
        )
        positions.append(_view_rows(part.positions, part.vertex_count, 3, ctypes.c_float) + from_doubles(part.origin))
        first += part.vertex_count

    def join(addresses: list[int | None], width: int) -> Floats | None:
        if not (addresses and all(addresses)):
            return None
        pairs = zip(addresses, parts, strict=True)
        return np.concatenate(
            [_view_rows(address, part.vertex_count, width, ctypes.c_float) for address, part in pairs]
        )

    triangles, lines, points = (np.concatenate(indices[corners]) for corners in (3, 2, 1))
    normals, colors = join([part.normals for part in parts], 3), join([part.colors for part in parts], 4)
    uvs = join([part.uvs[0] for part in parts], 2)
    return MeshArrays(np.concatenate(positions), triangles, lines, points[:, 0], normals, uvs, colors)
