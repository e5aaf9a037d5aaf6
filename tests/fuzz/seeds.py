"""Small, sound files from which each fuzz target starts."""

import base64
import io
import json
import struct
import sys
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import fbx, three_ds, three_mf
from support.dds import dds, solid_bc6h, solid_bc7
from support.gltf import CORNERS, Gltf
from support.ktx2 import key, ktx2, solid_uastc, striped_etc1s

ROOT = Path(__file__).resolve().parents[2]

OBJ = b"""mtllib a b
o thing
v 0 0 0 1 0 0
v 2 0 0
v 2 1e0 0
v 1 1 0
v 1 2.5 0
v 0 2 -0.5
vt 0 1
vn 0 0 1
g side
usemtl a
s 1
f 1 2 3 4 5 6
f -1 -2 -3 -4 -5 -6
s off
f 1/1/1 2/1/1 \\
 3//1
l 1 2 3
p 4 # end
"""
MTL = b"""# Blender
newmtl a
Kd 1 .5 0
Ks 1
Ke 0 0 1
Ns 20
Ni 1.5
d -halo 0.5
illum 7
map_Kd -s 2 2 -o 1 -clamp on -mm 0 1 -imfchan r a
map_d ./A
bump -bm 2 "a"
newmtl b
Tr 1
Pr .1
Pm 1
Pc 1
aniso 1
map_Pr C:\\x\\%61
map_Pm a
norm a
map_Ke b
\0"""


def image(kind: str, mode: str, **options: object) -> bytes:
    pixels = np.arange(5 * 3 * 4, dtype=np.uint8).reshape(3, 5, 4) // 16 * 60
    stream = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(stream, kind, **options)
    return stream.getvalue()


def gltf() -> list[bytes]:
    file = Gltf()
    texture = file.texture("data:;base64," + base64.b64encode(image("TGA", "L")).decode(), wrapS=33071)
    layers = {"KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0]}, "CANDELA_separate_maps": {"opacity": texture}}
    material = file.material(texture=texture, normalTexture=texture, extensions=layers)
    joints, weights = file.accessor([[0] * 4] * 4, "uint8"), file.accessor([[1, 0, 0, 0]] * 4)
    mesh = file.square(material, JOINTS_0=joints, WEIGHTS_0=weights)
    corners = file.accessor(CORNERS)
    sparse = {"count": 1, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 2}}
    file.doc["meshes"][mesh]["primitives"][0]["targets"] = [{"POSITION": file.accessor(CORNERS, sparse=sparse)}]
    file.node(mesh=mesh, skin=file.add("skins", {"joints": [0]}), matrix=np.eye(4).ravel().tolist())
    many = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": corners}}, "KHR_node_visibility": {"visible": True}}
    file.node(mesh=file.primitive({"POSITION": corners}, mode=2), extensions=many)
    file.light({"type": "spot"}, camera=file.add("cameras", {"type": "perspective", "perspective": {"yfov": 1}}))
    times = file.accessor([0, 1, 2, 3])
    pointers = [
        "/nodes/0/weights/0",
        "/nodes/1/extensions/KHR_node_visibility/visible",
        "/cameras/0/perspective/yfov",
        "/extensions/KHR_lights_punctual/lights/0/range",
        "/materials/0/normalTexture/extensions/KHR_texture_transform/rotation",
    ]
    targets = [{"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": name}}} for name in pointers]
    channels = [{"sampler": 0, "target": target} for target in targets]
    channels.append({"sampler": 1, "target": {"node": 0, "path": "scale"}})
    samplers = [{"input": times, "output": times}, {"input": times, "output": corners, "interpolation": "STEP"}]
    file.add("animations", {"channels": channels, "samplers": samplers})

    def pack(**buffer: object) -> bytes:
        return json.dumps(
            file.doc | {"buffers": [{"byteLength": len(file.data), **buffer}]}, separators=(",", ":")
        ).encode()

    def glb() -> bytes:
        body = b"".join(struct.pack("<I4s", len(d), kind) + d for kind, d in ((b"JSON", pack()), (b"BIN", file.data)))
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    files = [glb(), pack(uri="data:;base64," + base64.b64encode(file.data).decode())]
    packed = {"buffer": 0, "byteLength": 64, "byteStride": 4, "count": 4, "mode": "ATTRIBUTES", "filter": "OCTAHEDRAL"}
    file.doc["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": packed}
    files.append(glb())
    del file.doc["accessors"][corners]["bufferView"]
    draco = {"bufferView": 1, "attributes": {"POSITION": 0}}
    file.doc["meshes"][1]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": draco}
    return [*files, glb()]


def ply() -> list[bytes]:
    header = (
        "ply\nformat {} 1.0\ncomment TextureFile a\nelement vertex 3\nproperty float x\nproperty double y\n"
        "property short z\nproperty uchar red\nproperty float nx\nelement face 1\n"
        "property list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty uchar red\n"
        "element edge 1\nproperty int vertex1\nproperty int vertex2\n"
        "element tristrips 1\nproperty list int int vertex_indices\nend_header\n"
    )
    values = [0, 0, 0, 9, 1, 1, 0, 0, 9, 1, 0, 1, 0, 9, 1, 3, 0, 1, 2, 6, 0, 0, 1, 0, 0, 1, 7, 0, 1, 4, 0, 1, 2, -1]
    layout = "fdhBf" * 3 + "B3iB6fB2i5i"
    cloud = b"ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nend_header\n0 1\nnan 2\n"
    return [
        cloud,
        (header.format("ascii") + " ".join(map(str, values))).encode(),
        header.format("binary_little_endian").encode() + struct.pack("<" + layout, *values),
        header.format("binary_big_endian").encode() + struct.pack(">" + layout, *values),
    ]


def levels() -> bytes:
    """A square of one cluster, whose simpler form is a flat triangle that has moved."""
    groups = struct.pack("<6f2I6f2I", 0, 0, 0, 2, 1e30, 1, 1, 1, 0, 0, 0, 2, 1, 0, 0, 1)
    members = struct.pack("<IiIi", 0, -1, 1, 1)
    cluster = struct.pack("<7fI4f4I", 0, 0, 0, 2, 1, 1, 0, 3 | 1 << 8, 0, 0, 1, 1, 4, 2, 0, 0)
    rest = struct.pack("<4I3fI", 0x1020100, 0, 1, 2, 1, 1, 0, 0)
    return struct.pack("<6I", 2, 2, 1, 1, 3, 1) + groups + members + cluster + rest


def fbx_files() -> list[bytes]:
    """A rig, a set of materials and a stage, each as text and binary."""
    rig, paints, stage = fbx.Fbx(UpAxis=2, FrontAxis=1), fbx.Fbx(fbx.BLENDER, 7500), fbx.Fbx(version=7100)
    hip = rig.node("hip", Lcl_Scaling=(1, 2, 1), RotationPivot=(1, 0, 0), PreRotation=(0, 9, 0), RotationOrder=2)
    knee = rig.node("knee", hip, InheritType=2)
    rig.mesh("body", GeometricScaling=(2, 2, 2))
    rig.skin({hip: ((0, 0, 0), {0: 1, 1: 0.5}), knee: ((0, 1, 0), {1: 0.5})}, "Blend")
    (channel,) = rig.shapes((20, {50: (0, 1, 0), 100: (1, 0, 0)}))
    loop = fbx.element("Post-Extrapolation", children=[fbx.element("Type", ord("M")), fbx.element("Repetition", 2)])
    rig.animate(hip, "Lcl Scaling", loop, flags=fbx.AUTOMATIC | 0x4000, X={0: 1, 0.25: 2, 0.5: 3})
    rig.animate(knee, "Lcl Rotation", flags=fbx.TCB, Z={0: 0, 1: 90})
    rig.animate(channel, "DeformPercent", flags=fbx.HOLD_NEXT, X={0: 0, 1: 90})

    layers = [
        fbx.layer("UV", "ByPolygonVertex", fbx.array("UV", CORNERS[:, :2]), fbx.array("UVIndex", [0, 1, 2, 3], "<i4")),
        fbx.layer("Normal", "ByVertice", fbx.array("Normals", [0, 0, 1] * 4)),
        fbx.layer("Color", "AllSame", fbx.array("Colors", [1, 0, 0, 1])),
        fbx.layer("Material", "ByPolygon", fbx.array("Materials", [0, 1], "<i4")),
    ]
    node = paints.mesh("wall", 0, *layers, faces=[(0, 1, 2, 3), (0, 2)])
    paints.animate(paints.paint(node, {"Opacity": 0.5}), "DiffuseColor", X={0: 0, 1: 1})
    paints.animate(paints.texture("NormalMap", "a", image("TGA", "RGBA"), UVSwap=1), "Rotation", Z={0: 0, 1: 9})
    paints.paint(node, {"3dsMax|main|metalness": 1.0, "3dsMax|main|useGlossiness": 1})
    paints.texture(
        "", "b", to=paints.add("LayeredTexture", "", "", to=paints.material, slot="3dsMax|main|roughness_map")
    )

    group = stage.attribute("levels", "LodGroup") - 1
    shape = fbx.element("Shape", "s", children=[fbx.array("Indexes", [0], "<i4"), fbx.array("Vertices", [1, 2, 3])])
    stage.mesh("near", group, shape, fbx.layer("Smoothing", "ByPolygon", fbx.array("Smoothing", [1], "<i4")), Show=0)
    stage.link(stage.geometry, stage.node("far", group, "Mesh"))
    eye = stage.attribute("eye", "Camera", ApertureMode=3, GateFit=3, FocalLength=30.0)
    stage.link(group, eye - 1, "LookAtProperty")
    stage.link(group, stage.add("Constraint", "aim", ""), "Constrained Object")
    stage.animate(eye, "FocalLength", X={0: 20, 1: 50})
    stage.animate(stage.attribute("lamp", "Light", LightType=2, DecayType=1), "Intensity", X={0: 0, 1: 50})
    stage.animate(group, "Visibility", flags=fbx.HOLD, X={0: 1, 1: 0})
    return [file.encode(binary) for file in (rig, paints, stage) for binary in (False, True)]


def ktx2_files() -> list[bytes]:
    noise, keys = np.random.default_rng(0).bytes(96), key("KTXorientation", "lu") + key("KTXswizzle", "bg01")
    return [
        solid_uastc((1, 2, 3, 4)),
        striped_etc1s(),
        ktx2(2, noise[:16], noise[:4], keys=keys),
        ktx2(8, noise[:64], noise[:16], model=166),
        ktx2(5, noise[:64], noise[:16], noise[:16], form=145),
        ktx2(4, zlib.compress(noise), form=143, faces=6, scheme=3),
        *(ktx2(2, noise[:64], form=form) for form in (4, 97, 109, 122, 123, 131, 142)),
    ]


def dds_files() -> list[bytes]:
    noise = np.random.default_rng(0).bytes(96)
    return [
        *(image("DDS", mode) for mode in ("L", "LA", "RGB", "RGBA")),
        *(dds((5, 3), code, noise, levels=3) for code in (b"DXT1", b"DXT2", b"DXT5", b"BC4S", b"ATI2", 96, 98)),
        *(dds((2, 1), form, noise, levels=2) for form in (2, 11, 24, 26, b"q\0\0\0")),
        dds((4, 4), 95, solid_bc6h((1, 2, 3)) * 6, cube=True),
        dds((1, 1), 99, solid_bc7((1, 2, 3, 4))),
    ]


def three_mf_files() -> list[bytes]:
    """Parts with zeros between them, as the target takes them; then whole archives, of which the last is ZAE."""
    paints = three_mf.model(three_mf.PROPERTIES + three_mf.square(9, 'pid="2" p1="0" p2="1"', 'pid="4" pindex="0"'), 9)
    stacked = three_mf.model(three_mf.PROPERTIES + three_mf.square(9, 'pid="6"', 'name="&amp;&#xe9;"'), 9, unit="inch")
    parts = three_mf.model(three_mf.assembly(2, (1, f'p:path="/b" {three_mf.moved(1, 2, 3)}'), (1, 'p:path="b"')), 2)
    settings = (
        '<config><!-- --><object id="2"><metadata key="extruder" value="2"/><part id="1" subtype="negative_part"/>'
        '<volume firstid="0" lastid="0"><metadata key="volume_type" value="ModelPart"/></volume></object></config>'
    )
    colors = '; extruder_colour = "";#010203\n"filament_colour": ["#FF0000"]'
    sliced = [parts, three_mf.model(three_mf.square(1, 'paint_color="480C6043"')), settings, colors]
    textured = "\0".join([paints, "", "<a/>", "", three_mf.relationships("/3D/3dmodel.model"), ""])
    return [
        textured.encode() + image("TGA", "RGB"),
        stacked.encode(),
        "\0".join(sliced).encode(),
        three_mf.archive({"3D/3dmodel.model": three_mf.model(three_mf.square(1), 1)}, zip64=True),
        three_mf.archive({"manifest.xml": "<dae_root>./a/../b%20.dae#c</dae_root>", "b .dae": "<COLLADA/>"}),
    ]


def three_ds_files() -> list[bytes]:
    paint = three_ds.material("a", (255, 0, 0), three_ds.share(0xA050, 20), three_ds.texture("t", 2))
    wall = three_ds.mesh("wall", material="a", groups=(1, 3), place=(1, 0, 0))
    nodes = three_ds.node(0, "$$$DUMMY", turns={0: 1, 9: 4}) + three_ds.node(1, "wall", 0, pivot=(0, 1, 0))
    return [three_ds.scene(paint + wall), three_ds.scene(wall, nodes + three_ds.node(2, "wall", places={0: 0, 5: 1}))]


def make_seeds() -> dict[str, list[bytes]]:
    facet = b"facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
    runs = b"\3\1\0\3\1\0\1\0\0\0\0\2\1\0\0\1"
    radiance = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n"
    return {
        "gltf": gltf(),
        "obj": [OBJ, b"v 1 2 3\r\nv 5e6 5e6 0.25\r\n"],
        "mtl": [MTL + image("TGA", "RGBA")],
        "ply": ply(),
        "fbx": fbx_files(),
        "off": [
            b"# a\nOFF4 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3 255 0 0 9\n2 0 1\n",
            b"STCN4OFF\n3 1\n" + b"".join(b"%d %d 0 1 0 0 1 1 0 0 1 0 0\n" % (i, i % 2) for i in range(3)) + b"3 0 1 2",
        ],
        "3mf": three_mf_files(),
        "3ds": three_ds_files(),
        "levels": [levels()],
        "stl": [
            b"solid a\n" + facet + b"endsolid a\n",
            b"COLOR=abcd".ljust(80) + struct.pack("<I12fH", 1, 0, 0, 1, *CORNERS[:3].flat, 31),
        ],
        "scene": [path.read_bytes() for path in sorted(ROOT.glob("[te]*/**/*.scene.json"))],
        "shader": [path.read_bytes() for path in sorted(ROOT.glob("examples/**/*.shader"))],
        "hdr": [radiance + b"\2\2\0\10" + b"\x88\x80" * 3 + b"\10" + b"\x81" * 8, radiance + b"\x80" * 32],
        "ktx2": ktx2_files(),
        "dds": dds_files(),
        "tga": [image("TGA", mode, rle=rle) for mode in ("P", "LA", "RGBA") for rle in (False, True)],
        "bmp": [
            *(image("BMP", mode) for mode in ("1", "P", "RGB", "RGBA")),
            struct.pack("<2s3I3i2HI20x", b"BM", 0, 0, 62, 40, 6, 2, 1, 8, 1) + bytes(range(8)) + runs,
        ],
    }
