"""Writes small FBX 7 files, as text or binary."""

import base64
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

SECOND = 46186158000  # in FBX's ticks
SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)
BLENDER = "Blender (stable FBX IO) - 3.4.1"
HOLD, HOLD_NEXT, LINEAR, AUTOMATIC, TCB, USER = 0x2, 0x102, 0x4, 0x108, 0x208, 0x408  # of KeyAttrFlags

Element = tuple[str, list[Any], list[Any]]  # its name, values and children


def element(name: str, *values: object, children: list[Element] | None = None) -> Element:
    return name, list(values), children or []


def array(name: str, values: ArrayLike, kind: str = "<f8") -> Element:
    return element(name, np.asarray(values, kind).ravel())


def properties(fields: dict[str, Any]) -> Element:
    """The underscore of such as Lcl_Rotation stands for a space. A float is a number, and an int an enum or a time."""
    rows = []
    for key, value in fields.items():
        name = key.replace("Lcl_", "Lcl ")
        kind = {str: "KString", tuple: "Vector3D", float: "Number", int: "enum"}[type(value)]
        values = [float(each) for each in value] if isinstance(value, tuple) else [value]
        rows.append(element("P", name, "KTime" if name.startswith("Local") else kind, "", "A", *values))
    return element("Properties70", children=rows)


def layer(kind: str, mapping: str, *arrays: Element, name: str = "", number: int = 0) -> Element:
    reference = "IndexToDirect" if len(arrays) > 1 or kind == "Material" else "Direct"
    fields = {"Name": name, "MappingInformationType": mapping, "ReferenceInformationType": reference}
    return element(f"LayerElement{kind}", number, children=[*(element(*field) for field in fields.items()), *arrays])


def write_text(item: Element) -> str:
    name, values, children = item
    words = []
    for value in values:
        if isinstance(value, np.ndarray):
            numbers = value.view("<i4") if name == "KeyAttrDataFloat" else value
            words.append(f"*{len(value)} {{\na: {','.join(map(str, numbers.tolist()))}\n}}")
        elif isinstance(value, bytes):
            words.append(f', "{base64.b64encode(value).decode()}"')
        else:
            words.append(f'"{value}"' if isinstance(value, str) else str(value))
    inside = " {\n" + "".join(map(write_text, children)) + "}" if children or not values else ""
    return f"{name}: {', '.join(words)}{inside}\n"


def write_binary(items: list[Element], offset: int, version: int, order: str) -> bytes:
    """Arrays of more than a dozen numbers are compressed."""
    head, out = struct.Struct(order + ("3QB" if version >= 7500 else "3IB")), b""
    for name, values, children in items:
        body = b""
        for value in values:
            if isinstance(value, np.ndarray):
                raw, packed = value.astype(value.dtype.newbyteorder(order)).tobytes(), len(value) > 12
                raw = zlib.compress(raw) if packed else raw
                body += value.dtype.char.encode() + struct.pack(order + "3I", len(value), packed, len(raw)) + raw
            elif isinstance(value, str | bytes):
                raw = "\0\1".join(value.split("::")[::-1]).encode() if isinstance(value, str) else value
                body += (b"S" if isinstance(value, str) else b"R") + struct.pack(order + "I", len(raw)) + raw
            else:
                whole = isinstance(value, int)
                body += (b"L" if whole else b"D") + struct.pack(order + ("q" if whole else "d"), value)
        start = offset + len(out) + head.size + len(name) + len(body)
        inside = write_binary(children, start, version, order) if children else b""
        out += head.pack(start + len(inside), len(values), len(body), len(name)) + name.encode() + body + inside
    return out + bytes(head.size)


class Fbx:
    """Objects are known by their ids. The unit is a metre, unless the settings say otherwise."""

    def __init__(self, creator: str = "tests", version: int = 7400, **settings: object) -> None:
        self.creator, self.version, self.settings = creator, version, {"UnitScaleFactor": 100.0} | settings
        self.objects: list[Element] = []
        self.links: list[Element] = []
        self.geometry = self.material = self.stack = self.layer = 0  # the last of each

    def add(self, kind: str, name: str, subtype: str, *children: Element, to: int | None = None, slot: str = "") -> int:
        number = len(self.objects) + 1
        prefix = {"AnimationStack": "AnimStack", "AnimationLayer": "AnimLayer"}.get(kind, kind)
        self.objects.append(
            element(kind, number, f"{prefix}::{name}", subtype, children=[element("Version", 232), *children])
        )
        if to is not None:
            self.link(number, to, slot)
        return number

    def link(self, source: int, target: int, slot: str = "") -> None:
        self.links.append(element("C", "OP", source, target, slot) if slot else element("C", "OO", source, target))

    def node(self, name: str, parent: int = 0, subtype: str = "Null", /, **fields: Any) -> int:
        return self.add("Model", name, subtype, properties({"InheritType": 1} | fields), to=parent)

    def attribute(self, name: str, subtype: str, place: dict[str, Any] | None = None, **fields: Any) -> int:
        """A node with a camera, a light or a LOD group. Gives the attribute, which follows its node."""
        return self.add("NodeAttribute", "", subtype, properties(fields), to=self.node(name, 0, subtype, **place or {}))

    def mesh(
        self,
        name: str,
        parent: int = 0,
        *layers: Element,
        points: ArrayLike = SQUARE,
        faces: Any = ((0, 1, 2, 3),),
        **fields: Any,
    ) -> int:
        node = self.node(name, parent, "Mesh", **fields)
        indices = [each for face in faces for each in (*face[:-1], ~face[-1])]
        if all(kind != "LayerElementMaterial" for kind, _, _ in layers):
            layers = (*layers, layer("Material", "AllSame", array("Materials", [0], "<i4")))
        listed = [
            element("LayerElement", children=[element("Type", kind), element("TypedIndex", *number)])
            for kind, number, _ in layers
            if kind.startswith("LayerElement")
        ]
        arrays = array("Vertices", points), array("PolygonVertexIndex", indices, "<i4")
        self.geometry = self.add(
            "Geometry", "", "Mesh", *arrays, *layers, element("Layer", 0, children=listed), to=node
        )
        return node

    def paint(self, node: int, fields: dict[str, Any], model: str = "phong") -> int:
        self.material = self.add("Material", "paint", "", element("ShadingModel", model), properties(fields), to=node)
        return self.material

    def texture(self, slot: str, file: str, content: bytes = b"", to: int = 0, **fields: Any) -> int:
        names = element("FileName", f"C:/gone/{file}"), element("RelativeFilename", file)
        texture = self.add("Texture", file, "", properties(fields), *names, to=to or self.material, slot=slot)
        self.add("Video", file, "Clip", *names, *[element("Content", content)] * bool(content), to=texture)
        return texture

    def skin(self, bones: dict[int, tuple[ArrayLike, dict[int, float]]], method: str = "Linear") -> None:
        """For each bone, where it stood when the last geometry was bound, and the weights of its points."""
        skin = self.add("Deformer", "", "Skin", element("SkinningType", method), to=self.geometry)
        for bone, (place, weights) in bones.items():
            link = np.eye(4)
            link[3, :3] = place
            arrays = array("Indexes", list(weights), "<i4"), array("Weights", list(weights.values()))
            matrices = array("Transform", np.linalg.inv(link)), array("TransformLink", link)
            self.link(bone, self.add("Deformer", "", "Cluster", *arrays, *matrices, to=skin))

    def shapes(self, *channels: tuple[float, dict[float, ArrayLike]], count: int = 4) -> list[int]:
        """A channel is its percentage, and the offset of all points of the last geometry at each full percentage."""
        deformer, made = self.add("Deformer", "blend", "BlendShape", to=self.geometry), []
        for number, (percent, stops) in enumerate(channels):
            fields = element("DeformPercent", float(percent)), array("FullWeights", list(stops))
            made.append(self.add("Deformer", f"blend.c{number}", "BlendShapeChannel", *fields, to=deformer))
            for offset in stops.values():
                arrays = array("Indexes", range(count), "<i4"), array("Vertices", np.tile(offset, count))
                self.add("Geometry", "shape", "Shape", *arrays, to=made[-1])
        return made

    def take(self, name: str = "take", start: float = 0, stop: float = 2) -> None:
        times = {"LocalStart": round(start * SECOND), "LocalStop": round(stop * SECOND)}
        self.stack = self.add("AnimationStack", name, "", properties(times))
        self.layer = self.add("AnimationLayer", "base", "", to=self.stack)

    def animate(
        self,
        target: int,
        slot: str,
        *more: Element,
        flags: int = LINEAR,
        data: Any = (0, 0, 0, 0),
        **curves: dict[float, float],
    ) -> None:
        """Each curve has the name of its axis, and maps seconds to values. All keys share `flags` and `data`."""
        if not self.layer:
            self.take()
        node = self.add("AnimationCurveNode", "", "", properties({}), to=self.layer)
        self.link(node, target, slot)
        for axis, keys in curves.items():
            arrays = [
                array("KeyTime", [round(time * SECOND) for time in keys], "<i8"),
                array("KeyValueFloat", list(keys.values()), "<f4"),
                array("KeyAttrFlags", [flags], "<i4"),
                array("KeyAttrDataFloat", data, "<f4"),
                array("KeyAttrRefCount", [len(keys)], "<i4"),
            ]
            self.add("AnimationCurve", "", "", *arrays, *more, to=node, slot=f"d|{axis}")

    def encode(self, binary: bool = False, order: str = "<") -> bytes:
        header = [element("FBXVersion", self.version), element("Creator", self.creator)]
        top = [
            element("FBXHeaderExtension", children=header),
            element("GlobalSettings", children=[properties(self.settings)]),
            element("Objects", children=self.objects),
            element("Connections", children=self.links),
        ]
        if not binary:
            return (f"; FBX {self.version / 1000}.0 project file\n" + "".join(map(write_text, top))).encode()
        head = b"Kaydara FBX Binary  \0\x1a" + struct.pack(order + "?I", order == ">", self.version)
        return head + write_binary(top, len(head), self.version, order)

    def save(self, path: Path, binary: bool = False) -> Path:
        path.write_bytes(self.encode(binary))
        return path
