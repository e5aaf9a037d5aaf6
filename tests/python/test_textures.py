"""DDS, KTX2 and TIFF files, on the host and on the device. Pillow is the independent decoder."""

import io
import os
import struct
import zlib

import numpy as np
from PIL import Image

import candela
from candela import Camera, CandelaError, Environment, Material, Mesh, Texture
from support.command import PLAIN as FLAGS
from support.dds import count_blocks, dds, solid_bc6h, solid_bc7
from support.gltf import Gltf
from support.ktx2 import key, ktx2, pack_bits
from support.models import ModelTest

DEVICE = os.environ.get("CANDELA_TEST_DEVICE", "cpu")
PLAIN = {"samples": 1, "effects": False, "exposure": 1, "tonemap": "none"}
CAMERA = Camera(pose=candela.look_at((0.5, 0.5, 5), (0.5, 0.5, 0)), ortho=1)
FORMATS = {"BC1": (71, 133), "BC2": (74, 135), "BC3": (77, 137), "BC4": (80, 139), "BC5": (83, 141), "BC7": (98, 145)}
COLORS = [
    (255, 0, 0, 255),
    (0, 255, 0, 255),
    (0, 0, 255, 255),
    (255, 255, 0, 255),
    (0, 255, 255, 255),
    (255, 0, 255, 255),
]
QUAD = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n"


def to_linear(codes):
    values = np.asarray(codes) / 255
    return np.where(values > 0.04045, ((values + 0.055) / 1.055) ** 2.4, values / 12.92)


def random_blocks(name, width, height):
    """Every mode of BC7 is equally likely."""
    random = np.random.default_rng(1)
    blocks = random.integers(0, 256, (count_blocks(width, height), 8 if name in ("BC1", "BC4") else 16), np.uint8)
    if name == "BC7":
        blocks[:, 0] = (blocks[:, 0] | 1) << random.integers(0, 8, len(blocks), np.uint8)
    return blocks.tobytes()


def decode(content):
    return np.array(Image.open(io.BytesIO(content)).convert("RGBA"))


def encode(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def tiff(texels, order="<", planar=False, tile=0, alpha=2):
    """RGB or RGBA of any dtype, in one strip or in tiles."""
    height, width, count = texels.shape
    padded = np.pad(texels, ((0, -height % tile), (0, -width % tile), (0, 0))) if tile else texels
    planes = np.moveaxis(padded, 2, 0) if planar else [padded]
    down, across = tile or height, tile or width
    corners = [(y, x) for y in range(0, height, down) for x in range(0, width, across)]
    stored = texels.dtype.newbyteorder(order)
    chunks = [plane[y : y + down, x : x + across].astype(stored).tobytes() for plane in planes for y, x in corners]
    offsets, sizes = [8 + i * len(chunks[0]) for i in range(len(chunks))], list(map(len, chunks))
    tags = {256: [width], 257: [height], 258: [8 * texels.itemsize], 262: [2], 277: [count], 284: [1 + planar]}
    tags |= {322: [tile], 323: [tile], 324: offsets, 325: sizes} if tile else {273: offsets, 279: sizes}
    tags |= {339: [3 if texels.dtype.kind == "f" else 1]} | ({338: [alpha]} if count == 4 else {})
    body, entries = b"".join(chunks), b""
    for tag, values in sorted(tags.items()):
        entries += struct.pack(f"{order}2H2I", tag, 4, len(values), values[0] if len(values) == 1 else 8 + len(body))
        body += struct.pack(f"{order}{len(values)}I", *values)
    head = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return head + body + struct.pack(f"{order}H", len(tags)) + entries + bytes(4)


class TextureTest(ModelTest):
    @classmethod
    def setUpClass(cls):
        cls.engine = cls.enterClassContext(candela.Engine(DEVICE, validate=True, texture_budget=200_000))

    def save(self, content):
        return self.write(f"{zlib.crc32(content)}.image", content)

    def load(self, content):
        return Texture.load(self.engine, self.save(content))


class Host(TextureTest):
    def test_blocks_decode_as_pillow_decodes_them(self):
        for name, (dxgi, vulkan) in FORMATS.items():
            with self.subTest(name):
                side = 301 if name == "BC7" else 30
                blocks = random_blocks(name, side, side)
                wanted = decode(dds((side, side), dxgi, blocks))
                for content in (dds((side, side), dxgi, blocks), ktx2(side, blocks, form=vulkan)):
                    np.testing.assert_allclose(self.load(content).read(), wanted, atol=0 if name == "BC7" else 2)
        signed = dds((32, 32), b"BC5S", random_blocks("BC5", 32, 32).replace(b"\x80", b"\x81"))
        np.testing.assert_allclose(self.load(signed).read()[..., :2], decode(signed)[..., :2], atol=2)

    def test_bc6h_decodes_as_pillow_decodes_it_up_to_white(self):
        content = dds((256, 256), 95, random_blocks("BC6H", 256, 256))
        np.testing.assert_allclose(np.minimum(self.load(content).read(), 1) * 255, decode(content), atol=1.2)

    def test_plain_texels_of_each_layout(self):
        image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (3, 5, 4), np.uint8))
        for mode in ("L", "LA", "RGB", "RGBA"):
            wanted = image.convert(mode)
            np.testing.assert_array_equal(self.load(encode(wanted, "DDS")).read(), wanted.convert("RGBA"))
        for content, wanted in (
            (dds((1, 1), 87, bytes([1, 2, 3, 4])), (3, 2, 1, 4)),
            (dds((1, 1), 85, pack_bits((0, 5), (21, 6), (31, 5))), (255, 85, 0, 255)),
            (dds((1, 1), 24, pack_bits((1023, 10), (341, 10), (0, 10), (2, 2))), (65535, 21845, 0, 43690)),
            (dds((1, 1), b"q\0\0\0", np.float16([2.5, -1, np.inf, 1e-7]).tobytes()), (2.5, 0, 65504, 2**-23)),
            (ktx2(1, struct.pack("<4H", 1, 2, 3, 4), form=91), (1, 2, 3, 4)),
            (ktx2(1, struct.pack("<f", 7), form=100), (7, 7, 7, 1)),
            (ktx2(1, pack_bits((15 << 6, 11), (16 << 6 | 32, 11), (14 << 5, 10)), form=122), (1, 3, 0.5, 1)),
            (ktx2(1, pack_bits((1, 9), (2, 9), (511, 9), (25, 5)), form=123), (2, 4, 1022, 1)),
            (ktx2(1, bytes([9, 7]), form=16, keys=key("KTXswizzle", "rrrg")), (9, 9, 9, 7)),
            (ktx2(1, b"\0\0\0\0\xff\xff\xff\xff", form=131), (0, 0, 0, 255)),
            (dds((1, 1), b"DXT2", b"\x55" * 8 + pack_bits((21 << 5, 16), (0, 48))), (0, 255, 0, 85)),
        ):
            np.testing.assert_array_equal(self.load(content).read(), [[wanted]])

    def test_tiff_as_pillow_writes_it(self):
        image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (5, 9, 4), np.uint8))
        for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK"):
            for options in ({"big_tiff": True}, {"compression": "tiff_lzw"}):
                content = encode(image.convert(mode), "TIFF", **options)
                np.testing.assert_allclose(self.load(content).read(), decode(content), atol=1, err_msg=mode)
        for orientation in range(1, 9):
            for mode in ("P", "RGB"):
                content = encode(image.convert(mode), "TIFF", tiffinfo={274: orientation}, compression="packbits")
                np.testing.assert_array_equal(self.load(content).read(), decode(content))
        grey = np.arange(6).reshape(2, 3)
        for values in (np.uint16(grey * 9001), np.float32(grey * 1.5)):
            texels = self.load(encode(Image.fromarray(values), "TIFF")).read()
            np.testing.assert_array_equal(texels[..., :3], np.dstack([values] * 3), strict=True)

    def test_deep_tiff_keeps_its_precision_in_any_layout(self):
        values = np.random.default_rng(0).integers(1, 60000, (19, 21, 4))
        for kind in (np.uint16, np.float16, np.float32, np.float64):
            for layout in ({}, {"order": ">", "planar": True}, {"tile": 16}, {"tile": 16, "planar": True}):
                texels = values.astype(kind)
                np.testing.assert_array_equal(self.load(tiff(texels, **layout)).read(), texels)
        np.testing.assert_array_equal(self.load(tiff(np.float32([[(1, 2, 3)]]))).read(), [[(1, 2, 3, 1)]])
        np.testing.assert_array_equal(
            self.load(tiff(np.uint8([[(51, 17, 0, 51)]]), alpha=1)).read(), [[(255, 85, 0, 51)]]
        )

    def test_a_gltf_texture_falls_back_where_its_dds_cannot_be_read(self):
        Image.new("RGB", (3, 2)).save(self.folder / "a.png")
        file = Gltf()
        file.node(mesh=file.square(file.material(texture=file.texture("a.png"))))
        file.doc["textures"][0]["extensions"] = {"MSFT_texture_dds": {"source": file.add("images", {"uri": "a.dds"})}}
        self.assertEqual(self.info(file.save(self.folder / "a.glb"))["warnings"], [])
        (self.folder / "a.png").unlink()
        self.assertEqual(len(self.info("a.glb")["warnings"]), 1)

    def test_bad_files_are_refused_with_the_cause(self):
        block = solid_bc7(COLORS[0])
        for content, cause in (
            (dds((8, 8), 98, block * 3), "too short"),
            (dds((4, 4), 98, block)[:140], "cut short"),
            (dds((4, 4), b"UYVY", block), "format UYVY"),
            (dds((2**20, 1), 98, block), "1000000"),
            (dds((4, 4), 98, block * 6, cube=True), "only as an environment"),
            (ktx2(8, block * 4, block[:9], form=145), "level 1 is not whole"),
            (ktx2(16384, zlib.compress(block), scheme=3), "level 0 is not whole"),
            (ktx2(4, block, form=157), "Vulkan format 157"),
            (encode(Image.new("RGB", (64, 64)), "TIFF")[:999], "TIFF image cannot be read"),
        ):
            self.assertRaisesRegex(CandelaError, rf"\.image: .*{cause}", self.load, content)


class Device(TextureTest):
    def draw(self, texture, size, slot="base_color", output="albedo", **options):
        engine = texture.engine
        with candela.World(engine) as world:
            corners, uvs = [(0, 1, 0), (0, 0, 0), (1, 0, 0), (1, 1, 0)], [(0, 0), (0, 1), (1, 1), (1, 0)]
            square = Mesh(engine, corners, [(0, 1, 2), (0, 2, 3)], uvs=uvs)
            world.add(square, Material(engine, {slot: texture}, metallic=0, emissive=[int(slot == "emissive")] * 3))
            (picture,) = world.render_views(size, [CAMERA], [output], "none", **PLAIN | options)
            return picture[output]

    def test_each_format_is_drawn_as_pillow_decodes_it(self):
        for name, (dxgi, _) in FORMATS.items():
            content = dds((18, 18), dxgi, random_blocks(name, 18, 18))
            np.testing.assert_allclose(
                self.draw(self.load(content), (18, 18)), to_linear(decode(content)[..., :3]), atol=0.025, err_msg=name
            )

    def test_bc6h_is_drawn_as_the_host_decodes_it(self):
        for dxgi in (95, 96):
            texture = self.load(dds((64, 64), dxgi, random_blocks("BC6H", 64, 64)))
            drawn = self.draw(texture, (64, 64), "emissive", "radiance")
            brightest = texture.read().max(2, keepdims=True)  # the G-buffer's channels share an exponent
            np.testing.assert_allclose(np.maximum(drawn, 0) / brightest, texture.read() / brightest, atol=0.01)
        halves = np.float16([(300, 70, 900), (100, 50, 500)])
        texture = self.load(dds((8, 4), 95, b"".join(solid_bc6h(half.view(np.uint16).tolist()) for half in halves)))
        np.testing.assert_allclose(self.draw(texture, (1, 1), "emissive", "radiance")[0, 0, :3], halves.mean(0), 0.02)

    def test_bc4_is_grey_and_bc5_gets_its_z(self):
        grey = self.load(dds((4, 4), b"ATI1", bytes([204]) + bytes(7)))
        np.testing.assert_allclose(self.draw(grey, (4, 4), "normal", "normal"), np.full((4, 4, 3), 3**-0.5), atol=0.01)
        for code, x, y in ((b"ATI2", 204, 128), (b"BC5S", 76, 0)):
            texture = self.load(dds((4, 4), code, bytes([x] * 2 + [0] * 6 + [y] * 2 + [0] * 6)))
            np.testing.assert_allclose(self.draw(texture, (4, 4), "normal", "normal")[1, 1], (0.6, 0, 0.8), atol=0.01)

    def test_stored_mips_are_used_and_the_rest_come_from_the_last(self):
        sides = list(zip((16, 8, 4), COLORS, strict=False))
        blocks = [solid_bc7(color) * count_blocks(side, side) for side, color in sides]
        texels = [bytes(color) * side**2 for side, color in sides]
        uastc = [pack_bits((0x17, 5), *((c, 8) for c in color), (0, 91)) * (side // 4) ** 2 for side, color in sides]
        for content in (
            dds((16, 16), 98, b"".join(blocks), levels=3),
            dds((16, 16), 28, b"".join(texels), levels=5),
            ktx2(16, *map(zlib.compress, blocks), form=145, scheme=3),
            ktx2(16, *uastc, model=166),
        ):
            texture = self.load(content)
            for side, color in (*sides, (1, COLORS[2])):
                np.testing.assert_allclose(self.draw(texture, (side, side))[0, 0], to_linear(color[:3]), atol=0.02)

    def test_missing_mips_are_made_in_linear_light(self):
        y, x = np.mgrid[:32, :32]
        image = Image.fromarray(np.uint8(np.dstack([x * 8, x * 5 + 40, 0 * x, 255 - y * 4]) * (y % 2)[..., None]))
        random = np.random.default_rng(0).integers(0, 256, (8, 8, 4))
        random[:4, :, 3] = 255
        bc7 = b"".join(solid_bc7(tuple(random[row // 4, column // 4])) for row in range(32) for column in range(32))
        files = [
            encode(image.convert("RGB"), "DDS", pixel_format="DXT1"),
            encode(image, "DDS", pixel_format="DXT3"),
            encode(image, "DDS", pixel_format="DXT5"),
        ]
        for content, side in (*((file, 16) for file in files), (dds((128, 128), 98, bc7), 32)):
            texels = to_linear(decode(content)[..., :3])
            wanted = texels.reshape(side, len(texels) // side, side, -1, 3).mean((1, 3))
            np.testing.assert_allclose(self.draw(self.load(content), (side, side)), wanted, atol=0.03)

    def test_the_path_tracer_and_the_batch_renderer_draw_blocks(self):
        content = dds((8, 8), 98, b"".join(map(solid_bc7, COLORS[:4])))
        for options in ({"pipeline": "pathtrace"}, {"batch_renderer": True}):
            drawn = self.draw(self.load(content), (8, 8), "emissive", "radiance", **options)
            np.testing.assert_allclose(drawn[1::5, 1::5], np.reshape(COLORS[:4], (2, 2, 4)) / 255, atol=0.02)

    def test_a_part_of_a_compressed_texture_is_replaced(self):
        texture = self.load(dds((4, 4), 98, solid_bc7(COLORS[0])))
        texture.update(np.uint8([[COLORS[1]]]), (1, 0))
        np.testing.assert_allclose(self.draw(texture, (4, 4))[0, :2], [(1, 0, 0), (0, 1, 0)], atol=0.01)

    def test_alpha_cuts_and_blends_in_models(self):
        self.write("a.dds", dds((12, 4), 98, b"".join(solid_bc7((255, 0, 0, alpha)) for alpha in (0, 102, 255))))
        self.write("b.dds", dds((12, 4), b"DXT1", bytes(4) + b"\xff" * 4 + bytes(16)))
        self.write("a.mtl", "newmtl a\nmap_Kd b.dds\n")
        models = [(self.write("a.obj", QUAD), (0, 1, 1))]
        for mode, alphas in (("OPAQUE", (1, 1, 1)), ("MASK", (0, 0, 1)), ("BLEND", (0, 0.4, 1))):
            file = Gltf()
            file.uses("MSFT_texture_dds", required=True)
            file.node(mesh=file.square(file.material(texture=file.texture("absent.png"), alphaMode=mode)))
            file.doc["textures"][0]["extensions"] = {
                "MSFT_texture_dds": {"source": file.add("images", {"uri": "a.dds"})}
            }
            models.append((file.save(self.folder / f"{mode}.glb"), alphas))
        for model, alphas in models:
            with candela.World(self.engine, model) as world:
                drawn = world.render((12, 12), CAMERA, "radiance", "none", background="transparent", **PLAIN)[
                    "radiance"
                ]
                np.testing.assert_allclose(drawn[5, 1::4, 3], alphas, atol=0.01)

    def test_cube_maps_are_environments(self):
        radiance = np.float16(COLORS) / 32
        blocks = b"".join(solid_bc6h(face[:3].view(np.uint16).tolist()) * 5 for face in radiance)
        files = [
            dds((8, 8), 95, blocks, levels=2, cube=True),
            ktx2(4, zlib.compress(radiance.repeat(16, 0).tobytes()), form=97, faces=6, scheme=3),
        ]
        axes = np.kron(np.eye(3), [[1], [-1]])
        with candela.World(self.engine) as world:
            for content in files:
                sky = Environment.load(self.engine, self.save(content))
                for axis, color in zip(axes, radiance, strict=True):
                    camera = Camera(pose=candela.look_at((0, 0, 0), axis + 0.01), fov=5)
                    drawn = world.render((4, 4), camera, "radiance", sky, **PLAIN)["radiance"]
                    np.testing.assert_allclose(drawn[1, 1, :3], color[:3], atol=0.02)

    def test_the_budget_drops_top_mips_with_a_warning(self):
        sides = zip((512, 256, 128), COLORS, strict=False)
        self.write("a.ktx2", ktx2(512, *(solid_bc7(color) * (side // 4) ** 2 for side, color in sides), form=145))
        self.write("a.mtl", "newmtl a\nmap_Kd a.ktx2\n")
        model, close = self.write("a.obj", QUAD), Camera(pose=CAMERA.pose, ortho=0.001)
        with candela.World(self.engine, model) as world:
            with self.assertWarnsRegex(Warning, r'texture budget .*"a.*" is drawn at 256x256 in place of 512x512'):
                drawn = world.render((4, 4), close, "albedo", "none", **PLAIN)["albedo"]
            np.testing.assert_allclose(drawn[1, 1], (0, 1, 0), atol=0.01)
        self.assertRaises(ValueError, candela.Engine, texture_budget=-1)
        self.refuse(
            1,
            "128x128 in place of",
            "render",
            model,
            *FLAGS,
            "--size",
            "4x4",
            "--env",
            "none",
            "-o",
            "a.png",
            "--texture-budget",
            0.03,
            "--strict",
        )
