"""Writes the benchmark's scenes as GLB files."""

import colorsys
import json
import struct
from array import array
from math import cos, radians, sin
from typing import Any

from shapes import Geometry, Vector

Json = dict[str, Any]
Accessors = tuple[int, ...]  # positions, normals, indices, and maybe UVs


def rounded(values: Vector) -> list[float]:
    return [round(v, 6) + 0.0 for v in values]


def rotation(yaw: float, pitch: float = 0) -> list[float]:
    """Quaternion: pitch about X, then yaw about Y, in degrees."""
    y, p = radians(yaw) / 2, radians(pitch) / 2
    return rounded([cos(y) * sin(p), sin(y) * cos(p), -sin(y) * sin(p), cos(y) * cos(p)])


class Glb:
    def __init__(self) -> None:
        self.bin = bytearray()
        self.lights: list[Json] = []
        self.meshes: dict[tuple[Accessors, int], int] = {}
        self.doc: Json = {k: [] for k in ("nodes", "meshes", "materials", "cameras", "accessors", "bufferViews")}

    def add(self, kind: str, item: Json) -> int:
        self.doc.setdefault(kind, []).append(item)
        return len(self.doc[kind]) - 1

    def accessor(self, data: "array[Any]", **extra: object) -> int:
        vec = data.typecode == "f"
        view = self.add(
            "bufferViews",
            {
                "buffer": 0,
                "byteOffset": len(self.bin),
                "byteLength": len(data) * data.itemsize,
                "target": 34962 if vec else 34963,
            },
        )
        self.bin += data.tobytes()
        self.bin += bytes(-len(self.bin) % 4)
        return self.add(
            "accessors",
            {
                "bufferView": view,
                "componentType": {"f": 5126, "H": 5123, "I": 5125}[data.typecode],
                "count": len(data) // (3 if vec else 1),
                "type": "VEC3" if vec else "SCALAR",
                **extra,
            },
        )

    def geometry(self, geometry: Geometry) -> Accessors:
        pos, nrm, idx = geometry
        box = {k: [f(pos[i::3]) for i in range(3)] for k, f in (("min", min), ("max", max))}
        return (
            self.accessor(pos, **box),
            self.accessor(nrm),
            self.accessor(array("H", idx) if len(pos) // 3 < 65535 else idx),
        )

    def material(self, color: Vector, metallic: int, roughness: float) -> int:
        return self.add(
            "materials",
            {
                "pbrMetallicRoughness": {
                    "baseColorFactor": rounded([*color, 1]),
                    "metallicFactor": metallic,
                    "roughnessFactor": round(roughness, 3),
                }
            },
        )

    def palette(self, saturation: float, metals: bool = True) -> list[int]:
        """16 materials; every fourth is a metal."""
        return [
            self.material(
                colorsys.hsv_to_rgb(i / 16, saturation, 0.8), int(metals and i % 4 == 3), 0.3 + 0.04 * (i * 7 % 16)
            )
            for i in range(16)
        ]

    def place(self, geometry: Accessors, material: int, **transform: Vector) -> int:
        if (geometry, material) not in self.meshes:
            self.meshes[geometry, material] = self.add(
                "meshes",
                {
                    "primitives": [
                        {
                            "attributes": dict(
                                zip(("POSITION", "NORMAL", "TEXCOORD_0"), geometry[:2] + geometry[3:], strict=False)
                            ),
                            "indices": geometry[2],
                            "material": material,
                        }
                    ]
                },
            )
        return self.add(
            "nodes", {"mesh": self.meshes[geometry, material], **{k: rounded(v) for k, v in transform.items()}}
        )

    def light(self, light: Json, **transform: Vector) -> None:
        self.add("nodes", {"extensions": {"KHR_lights_punctual": {"light": len(self.lights)}}, **transform})
        self.lights.append(light)

    def sun(self, yaw: float, pitch: float) -> None:
        self.light({"type": "directional", "color": [1, 0.97, 0.92], "intensity": 3}, rotation=rotation(yaw, pitch))

    def camera(self, position: Vector, yaw: float, pitch: float, near: float, far: float) -> None:
        camera = self.add(
            "cameras",
            {
                "type": "perspective",
                "perspective": {
                    "yfov": round(radians(50), 6),
                    "aspectRatio": round(16 / 9, 6),
                    "znear": near,
                    "zfar": far,
                },
            },
        )
        self.add("nodes", {"camera": camera, "translation": rounded(position), "rotation": rotation(yaw, pitch)})

    def encode(self) -> bytes:
        text = json.dumps(
            {
                "asset": {"version": "2.0", "generator": "make_scenes.py"},
                "extensionsUsed": ["KHR_lights_punctual"],
                "extensions": {"KHR_lights_punctual": {"lights": self.lights}},
                "scene": 0,
                "scenes": [{"nodes": list(range(len(self.doc["nodes"])))}],
                "buffers": [{"byteLength": len(self.bin)}],
                **self.doc,
            },
            separators=(",", ":"),
        ).encode()
        text += b" " * (-len(text) % 4)
        return (
            struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.bin), len(text), b"JSON")
            + text
            + struct.pack("<I4s", len(self.bin), b"BIN\0")
            + self.bin
        )
