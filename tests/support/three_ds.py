"""Writes 3DS files. Their +Z is up, so what faces +Z in Candela lies in their XZ plane."""

import struct
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)])


def chunk(number: int, *parts: bytes) -> bytes:
    return struct.pack("<HI", number, 6 + sum(map(len, parts))) + b"".join(parts)


def name(text: str) -> bytes:
    return text.encode() + b"\0"


def counted(rows: ArrayLike, kind: str) -> bytes:
    values = np.array(rows, kind)
    return struct.pack("<H", len(values)) + values.tobytes()


def share(number: int, percent: int) -> bytes:
    return chunk(number, chunk(0x30, struct.pack("<H", percent)))


def texture(file: str, tiles: float = 1) -> bytes:
    return chunk(0xA200, chunk(0xA300, name(file)), *(chunk(n, struct.pack("<f", tiles)) for n in (0xA354, 0xA356)))


def material(title: str, color: Sequence[int], *more: bytes) -> bytes:
    return chunk(0xAFFF, chunk(0xA000, name(title)), chunk(0xA020, chunk(0x11, bytes(color))), *more)


def mesh(
    title: str,
    points: ArrayLike = SQUARE,
    faces: Sequence[Sequence[int]] = ((0, 1, 2), (0, 2, 3)),
    material: str = "",
    groups: Sequence[int] = (),
    place: ArrayLike = (0, 0, 0),
    more: bytes = b"",
) -> bytes:
    """The points are stored as they lie in the world, moved to `place`."""
    painted = chunk(0x4130, name(material), counted(range(len(faces)), "<u2")) * bool(material)
    smoothed = chunk(0x4150, np.array(groups, "<u4").tobytes()) * bool(groups)
    parts = (
        chunk(0x4110, counted(np.add(points, place), "<f4")),
        chunk(0x4140, counted(np.array(points)[:, ::2], "<f4")),
        chunk(0x4160, np.vstack([np.eye(3), np.array(place)]).astype("<f4").tobytes()),
        chunk(0x4120, counted([(*face, 7) for face in faces], "<u2"), painted, smoothed),
    )
    return chunk(0x4000, name(title), more, chunk(0x4100, *parts))


def track(number: int, keys: Mapping[int, Sequence[float]]) -> bytes:
    """Each key also has a tension, of 0."""
    listed = (struct.pack(f"<iHf{len(key)}f", frame, 1, 0, *key) for frame, key in keys.items())
    return chunk(number, struct.pack("<10xI", len(keys)), *listed)


def node(
    number: int,
    title: str,
    parent: int = -1,
    pivot: Sequence[float] = (0, 0, 0),
    places: Mapping[int, float] | None = None,
    turns: Mapping[int, float] | None = None,
) -> bytes:
    """By frame, `places` lie along X, and `turns` go about Y."""
    return chunk(
        0xB002,
        chunk(0xB030, struct.pack("<H", number)),
        chunk(0xB010, name(title), struct.pack("<4xh", parent)),
        chunk(0xB013, struct.pack("<3f", *pivot)),
        track(0xB020, {frame: (x, 0, 0) for frame, x in (places or {0: 0}).items()}),
        track(0xB021, {frame: (angle, 0, 1, 0) for frame, angle in (turns or {0: 0}).items()}),
        track(0xB022, {0: (1, 1, 1)}),
    )


def scene(objects: bytes, nodes: bytes = b"") -> bytes:
    """Its master scale is that of a 3ds Max scene in metres."""
    scale = chunk(0x0100, struct.pack("<f", 39.37))
    return chunk(0x4D4D, chunk(0x3D3D, scale, objects), chunk(0xB000, nodes) * bool(nodes))
