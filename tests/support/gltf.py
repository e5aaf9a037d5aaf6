"""Writes small glTF files. Keyword arguments become fields of the JSON object as they are."""

import json
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
CORNERS = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)
UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)


class Gltf:
    """Each method adds an item to `doc` and gives its index."""

    def __init__(self) -> None:
        self.doc: dict[str, Any] = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.data = b""

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.doc.setdefault(kind, []).append(item)
        return len(self.doc[kind]) - 1

    def uses(self, extension: str, required: bool = False) -> None:
        for key in ("extensionsUsed", "extensionsRequired")[: 1 + required]:
            self.doc[key] = sorted({*self.doc.get(key, []), extension})

    def view(self, data: bytes, **fields: object) -> int:
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **fields})
        self.data += data + bytes(-len(data) % 4)
        return index

    def accessor(self, values: ArrayLike, dtype: str = "float32", **fields: object) -> int:
        array = np.asarray(values, dtype)
        array = array.reshape(len(array), -1)
        item: dict[str, Any] = {"componentType": COMPONENTS[dtype], "count": len(array), "type": TYPES[array.shape[1]]}
        if np.isfinite(array).all():
            item |= {"min": array.min(0).tolist(), "max": array.max(0).tolist()}
        if "bufferView" not in fields:
            item["bufferView"] = self.view(array.tobytes())
        return self.add("accessors", item | fields)

    def material(
        self,
        color: Sequence[float] = (1, 1, 1),
        metallic: float = 0,
        roughness: float = 1,
        texture: dict[str, Any] | None = None,
        **fields: object,
    ) -> int:
        pbr: dict[str, Any] = {"baseColorFactor": [*color, 1], "metallicFactor": metallic, "roughnessFactor": roughness}
        if texture:
            pbr["baseColorTexture"] = texture
        return self.add("materials", {"pbrMetallicRoughness": pbr, **fields})

    def texture(self, uri: str, **sampler: int) -> dict[str, Any]:
        """Gives what a material holds for a map."""
        item = {"source": self.add("images", {"uri": uri}), "sampler": self.add("samplers", sampler)}
        return {"index": self.add("textures", item)}

    def primitive(self, attributes: dict[str, int], **fields: object) -> int:
        """A mesh of one primitive."""
        return self.add("meshes", {"primitives": [{"attributes": attributes, **fields}]})

    def mesh(self, triangles: ArrayLike, material: int, normals: ArrayLike | None = None) -> int:
        attributes = {"POSITION": self.accessor(np.reshape(triangles, (-1, 3)))}
        if normals is not None:
            attributes["NORMAL"] = self.accessor(np.reshape(normals, (-1, 3)))
        return self.primitive(attributes, material=material)

    def square(self, material: int, **attributes: int) -> int:
        """A mesh from 0 to 1 in x and y that faces +Z and shows a texture upright."""
        attributes = {"POSITION": self.accessor(CORNERS), "TEXCOORD_0": self.accessor(UVS)} | attributes
        return self.primitive(attributes, indices=self.accessor([0, 1, 2, 0, 2, 3], "uint8"), material=material)

    def node(self, root: bool = True, **fields: object) -> int:
        index = self.add("nodes", fields)
        if root:
            self.doc["scenes"][0]["nodes"].append(index)
        return index

    def light(self, light: dict[str, Any], **node: Any) -> int:
        """Gives the light's node."""
        name = "KHR_lights_punctual"
        self.uses(name)
        lights = self.doc.setdefault("extensions", {}).setdefault(name, {"lights": []})["lights"]
        lights.append(light)
        return self.node(extensions={name: {"light": len(lights) - 1}}, **node)

    def save(self, path: Path, uri: str = "data.bin") -> Path:
        """A .gltf gets data.bin beside it, whatever `uri` it names."""
        if path.suffix.lower() == ".glb":
            text = json.dumps(self.doc | {"buffers": [{"byteLength": len(self.data)}]}).encode()
            chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.data)]
            body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
            path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        else:
            path.write_text(json.dumps(self.doc | {"buffers": [{"byteLength": len(self.data), "uri": uri}]}))
            path.with_name("data.bin").write_bytes(self.data)
        return path


def rectangle(x0: float, y0: float, x1: float, y1: float, z: float = 0) -> np.ndarray:
    """Two triangles that face +Z."""
    a, b, c, d = (x0, y0, z), (x1, y0, z), (x1, y1, z), (x0, y1, z)
    return np.array([(a, b, c), (a, c, d)], float)


def bumpy_ball(rings: int) -> tuple[np.ndarray, np.ndarray]:
    """The triangles of a closed ball with bumps of two sizes, and smooth normals for their corners."""
    triangles = sphere(rings)
    x, y, z = np.moveaxis(triangles, -1, 0)
    triangles *= (1 + 0.04 * np.sin(14 * x) * np.sin(13 * y + 1) * np.sin(15 * z) + 0.01 * np.sin(40 * x + 31 * y))[
        ..., None
    ]
    points, indices = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    faces = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    normals = np.zeros_like(points)
    np.add.at(normals, indices, np.repeat(faces, 3, 0))
    return triangles, (normals / np.linalg.norm(normals, axis=1, keepdims=True))[indices].reshape(-1, 3, 3)


def sphere(rings: int) -> np.ndarray:
    """The triangles of a closed unit sphere that faces outwards; shared corners are bit-identical."""
    polar, turn = np.meshgrid(np.linspace(0, np.pi, rings + 1), np.arange(2 * rings) * np.pi / rings, indexing="ij")
    grid = np.stack([np.sin(polar) * np.sin(turn), np.cos(polar), np.sin(polar) * np.cos(turn)], -1)
    grid[0], grid[-1] = (0, 1, 0), (0, -1, 0)
    beside = np.roll(grid, -1, axis=1)
    lower = np.stack([grid[:-2], grid[1:-1], beside[1:-1]], 2)
    upper = np.stack([grid[1:-1], beside[2:], beside[1:-1]], 2)
    return np.concatenate([lower.reshape(-1, 3, 3), upper.reshape(-1, 3, 3)])
